#!/bin/bash
# Part of a Perfclinic measurement kit; not evidence.
# The profile step. steps.sh sources it. Perfclinic's reader kit_profile.py describes the file that it leaves.
# shellcheck disable=SC2154,SC2153 # recipes.sh and steps.sh set them.

# profile RANKS THREADS SIZE: a plain run, which sets the rate, and then one with the first sampler that works.
profile() {
  local samples plain wall options library
  samples=$(mktemp -d) || return
  export KIT_LOCAL=$samples # The job removes it, even if it is cut short.
  if ! run_once 1 "$@" bash "$KIT/sample.sh" "$samples/run" plain 0 ''; then
    note "No profile on $(($1 * $2)) cores: the plain run failed$(fault)."
    return
  fi
  plain=$(times_in "$samples/run")
  wall=${plain% *}
  if is_python && has py-spy; then
    # Compiled frames tell the interpreter from NumPy, but stop the program, and so are for one worker alone.
    (($1 * $2 == 1)) && sample "$@" py-spy "$(rate "$PYTHON_SAMPLES" $((FASTEST_PYTHON / 2)))" py_spy_compiled && return
    sample "$@" py-spy "$(rate "$PYTHON_SAMPLES" "$FASTEST_PYTHON")" py_spy && return
  fi
  local each=$((SAMPLES / ($1 * $2) > SAMPLES_EACH ? SAMPLES / ($1 * $2) : SAMPLES_EACH))
  if options=$(perf_options); then
    # Each rank's perf locks a buffer for every core of the node.
    (($1 <= 16)) || options+=' --mmap-pages 64'
    sample "$@" perf "$(rate "$each" "$FASTEST")" "$options" && return
  fi
  library=$(library_named 'libprofiler.so*') && sample "$@" gperftools "$(rate "$each" "$FASTEST")" "$library" && return
  [[ ! $(fault) ]] || { note "No profile on $(($1 * $2)) cores$(fault)." && return; }
  unavailable profile "neither perf nor gperftools took samples; load a module that has libprofiler"
}

# The longest rank's seconds, and the processor time of them all.
times_in() {
  cat -- "$1"/*/time | tr , . | LC_ALL=C awk '{ if ($1 > wall) wall = $1; cpu += $2 + $3 } END { print wall + 0, cpu + 0 }'
}

# rate SAMPLES FASTEST
rate() {
  LC_ALL=C awk -v n="$1" -v most="$2" -v s="$wall" 'BEGIN { print (n > most * s ? most : n < s ? 1 : int(n / s + 0.5)) }'
}

is_python() {
  local word
  while read -r word; do
    grep -qxP "$PYTHON_NAME" <<<"${word##*/}" && return
    word=$(cd -- "$(<"$KIT_SCRATCH/directory")" && realpath -- "$(type -P -- "$word")" 2>/dev/null) &&
      head -c 200 -- "$word" | head -n 1 | grep -qa '^#!.*python' && return
  done < <(head -n 12 "$KIT_SCRATCH/launched")
  return 1
}

perf_options() {
  local event switch
  recipe perf_record
  for event in "$WITH_KERNEL" "$WITHOUT_KERNEL"; do
    for switch in "$NO_BPF" ''; do
      "${words[@]}" --event "$event" ${switch:+"$switch"} --output - -- true </dev/null >/dev/null 2>&1 &&
        echo "--event $event $switch" && return
    done
  done
  return 1
}

# sample RANKS THREADS SIZE TOOL RATE OPTION
sample() {
  local rank out=$KIT_SCRATCH/out
  rm -rf -- "${samples:?}"/*
  run_once 1 "${@:1:3}" bash "$KIT/sample.sh" "$samples/run" "${@:4}" || return
  for ((rank = 0; rank < $1; rank++)); do
    compgen -G "$samples/run/$rank/samples*" >/dev/null || return
  done
  (
    export LC_ALL=C DEBUGINFOD_URLS= # It would ask a server for symbols.
    printf '%s\n' "$PROFILE_OPENING" "tool $4" "ranks $1" "threads $2" "plain $plain" \
      "sampled $(times_in "$samples/run")" "command $(launched)" "directory $(<"$KIT_SCRATCH/directory")"
    [[ $6 != *"$WITHOUT_KERNEL "* ]] || echo "without kernel"
    [[ $6 != py_spy_compiled ]] || echo "with interpreter"
    : >"$samples/addresses"
    for ((rank = 0; rank < $1; rank++)); do "stacks_of_${4/-/_}" "$rank"; done | awk -f "$KIT/stacks.awk"
    cut -f 1 "$samples/addresses" | sort -u | while read -r object; do
      [[ ! -f $object ]] || answers_about "$object"
    done
    echo end
    cat -- "$KIT_SCRATCH/setup"
    [[ $4 == gperftools ]] || "$4" --version | sed -nE "1s/^[^0-9]*([0-9]+\.[^ ]+).*/$4 \1/p" | stated tools
  ) >"$out"
  grep -qE '^(sample|folded) ' "$out" || return
  (($(wc -c <"$out") <= LARGEST_PROFILE)) || { note "The profile by $4 is too large to keep." && return 1; }
  keep out "intra-node/profile-cores-$(($1 * $2)).txt"
  rm -rf -- "$samples"
}

stacks_of_perf() {
  echo "rank $1"
  recipe perf_script "$samples/run/$1/samples"
  "${words[@]}" 2>/dev/null
}

stacks_of_py_spy() {
  echo "rank $1"
  sed 's/^/folded /' "$samples/run/$1/samples"
}

stacks_of_gperftools() {
  local file
  echo "rank $1"
  for file in "$samples/run/$1"/samples*; do
    { grep -aoE '[0-9a-f]+-[0-9a-f]+ ..x. .*' "$file" && od -An -v -w8 -tx8 "$file"; } |
      awk -v process=$((++processes)) -f "$KIT/gperftools.awk"
  done
}

# answers_about FILE: what binutils say of its sampled addresses.
answers_about() {
  local offset calls start base size address own='' bytes=4 work=$samples/work segments=()
  [[ $(uname -m) != x86_64 ]] || bytes=5
  grep -qP "$LIBRARY_PATH_PATTERN" <<<"$1" || own=yes
  echo "object $1"
  recipe readelf
  "${words[@]}" "$1" 2>/dev/null | grep ' LOAD ' | tee "$work" | sed 's/^/segment /'
  mapfile -t segments <"$work"
  # From offsets into the file to the addresses that its symbols use.
  OBJECT=$1 awk -F '\t' '$1 == ENVIRON["OBJECT"] { print $2, $3 }' "$samples/addresses" | while read -r offset calls; do
    address=$((16#$offset))
    for segment in "${segments[@]}"; do
      read -r _ start base _ size _ <<<"$segment"
      ((address >= start && address < start + size)) && address=$((address - start + base)) && break
    done
    printf '%016x %d\n' "$address" "$calls"
  done >"$work"
  : >"$work.calls"
  if [[ $own ]]; then
    recipe objdump
    sort -k 2,2nr "$work" | head -n $((4 * MOST_CALL_SITES)) | while read -r address calls; do
      address=$((16#$address + 1))
      ((calls)) && "${words[@]}" --start-address=$((address - bytes)) --stop-address="$address" "$1" 2>/dev/null |
        tail -n 1 | sed "s/^/before $address /"
    done | tee "$work.calls"
    recipe addr2line
    # The first answer for an inlined function has its host's name, so each address is asked twice.
    { cut -d ' ' -f 1 "$work" && sed -nE 's/.*[[:space:]]([0-9a-f]+) <.*/\1/p' "$work.calls"; } | sed p |
      "${words[@]}" "$1" 2>/dev/null | sed 's/^/line /'
  fi
  recipe nm
  "${words[@]}" "$1" 2>/dev/null | grep . >"$work.names" || "${words[@]}" --dynamic "$1" >"$work.names" 2>/dev/null
  # Only the functions that hold a sampled address, or that are called through the linkage table.
  {
    { grep -E '^[0-9a-f]+ [0-9a-f]+ [TtWi] ' "$work.names" && sed 's/ .*/ ~/' "$work"; } | sort |
      awk '$2 != "~" { last = $0; next } last { print last; last = "" }'
    sed -nE 's/^[^<]*<(.*)@plt>$/ \1/p' "$work.calls" | grep -F -f - "$work.names"
  } | sed 's/^/function /'
}
