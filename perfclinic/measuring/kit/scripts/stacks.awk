# Part of a Perfclinic measurement kit; not evidence.
# Shortens the text of perf script: each frame is given once, and each sample as the numbers of its frames.
# Lists each object's addresses too, with how often they were seen calling another object.
function finish() {
  if (head != "") print "sample " head " :" stack
  head = stack = inner = ""
}

/^(rank|folded) [^ ]/ && !/ [0-9]+\/[0-9]+ +[0-9]+\.[0-9]+: / { finish(); print; next }

/^\t/ {
  if (!($0 in number)) {
    number[$0] = frames++
    print "frame " $0
    if (match($0, / \(\/.*\)$/) && length($1) < 16) place[$0] = substr($0, RSTART + 2, RLENGTH - 3) "\t" $1
  }
  stack = stack " " number[$0]
  if ($0 in place) {
    object = substr(place[$0], 1, index(place[$0], "\t"))
    calls[place[$0]] += inner != "" && inner != object
    inner = object
  }
  next
}

# Process, thread, time, and the period, which an event such as the start of the program lacks.
{
  finish()
  if (match($0, / [0-9]+\/[0-9]+ +[0-9]+\.[0-9]+: +([0-9]+|PERF_RECORD_)/)) {
    split(substr($0, RSTART + 1, RLENGTH - 1), field, /[\/: ]+/)
    head = field[1] " " field[2] " " field[3] " " (field[4] ~ /^[0-9]/ ? field[4] : 0)
  }
}

END {
  finish()
  for (each in calls) print each "\t" calls[each] > (ENVIRON["KIT_LOCAL"] "/addresses")
}
