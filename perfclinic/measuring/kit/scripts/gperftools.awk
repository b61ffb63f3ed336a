# Part of a Perfclinic measurement kit; not evidence.
# From a process's memory map and the words of its gperftools profile, to the layout of perf script.
# A record is a count, a depth and the addresses. The count stands in the period's place.
function value(text,  at, sum) {
  for (at = 1; at <= length(text); at++) sum = 16 * sum + index(DIGITS, substr(text, at, 1)) - 1
  return sum
}

function hex(n,  text) {
  do { text = substr(DIGITS, n % 16 + 1, 1) text; n = int(n / 16) } while (n > 0)
  return text
}

function frame(address,  at) {
  for (at = 1; at <= maps; at++)
    if (address >= start[at] && address < end[at])
      return hex(address - start[at] + offset[at]) " [unknown] (" name[at] ")"
  return "0 [unknown] ([unknown])"
}

BEGIN { DIGITS = "0123456789abcdef" }

NF > 5 {
  split($1, range, "-")
  start[++maps] = value(range[1]); end[maps] = value(range[2]); offset[maps] = value($3)
  sub(/^[^ ]+ +[^ ]+ +[^ ]+ +[^ ]+ +[^ ]+ +/, "")
  name[maps] = $0
  next
}

NF > 1 || ++words <= 5 || over { next }
!count { over = !(count = value($1)); depth = -1; next }
depth < 0 { depth = value($1); seen = 0; print "- " process "/" process " 0.0: " count; if (!depth) count = 0; next }

{
  # A caller's address is that of the instruction after its call.
  key = $1 (seen ? "-" : "")
  if (!(key in known)) known[key] = frame(value($1) - (seen > 0))
  print "\t " known[key]
  if (++seen == depth) count = 0
}
