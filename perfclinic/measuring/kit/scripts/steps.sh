#!/bin/bash
# Part of a Perfclinic measurement kit; not evidence.
# The steps that the jobs are made of. A step whose tool is missing says so in notes.txt, and is skipped.
export KIT=$PWD
unset TIMEFORMAT
words=()
# shellcheck source=/dev/null
source ./recipes.sh && source ./setup.sh && source ./profile.sh

stop() {
  echo "$1" >&2
  exit 1
}

note() {
  [[ -e $KIT/notes.txt ]] || sed -n 2p "$KIT/steps.sh" >"$KIT/notes.txt"
  echo "Job $SLURM_JOB_ID: $1" | tee -a "$KIT/notes.txt"
}

# unavailable STEP WHY [MORE_JSON]: the report says so, and the next kit does not ask again.
unavailable() {
  note "Skipped the step $1: $2."
  [[ ! -s $KIT_SCRATCH/fault ]] || return 0 # The tool was not to blame.
  printf '{"perfclinic":"tool","step":"%s","obstacle":"%s."%s}\n' "$1" "$2" "${3:+,$3}" >"$KIT_SCRATCH/out"
  keep out "unavailable/$1.jsonl"
}

# Why the last run was refused, to end a sentence with.
fault() { [[ ! -s $KIT_SCRATCH/fault ]] || echo ": $(<"$KIT_SCRATCH/fault")"; }

# The last run's command, on one line.
launched() { as_command <"$KIT_SCRATCH/launched"; }

# library_named PATTERN [ROOT...]: under the roots, on the loader's path, or known to the system.
library_named() {
  local root folder folders=() paths
  for root in "${@:2}"; do [[ ! $root ]] || folders+=("$root/lib" "$root/lib64"); done
  IFS=: read -ra paths <<<"${LD_LIBRARY_PATH:-}"
  for folder in "${folders[@]}" "${paths[@]}"; do
    compgen -G "$folder/$1" | grep -m 1 . && return
  done
  PATH=$PATH:/sbin ldconfig -p | awk -v name="${1%\*}" 'index($1, name) == 1 { print $NF }' | grep -m 1 .
}

# The folder above the one that holds this program.
root_of() { has "$1" && dirname -- "$(dirname -- "$(command -v "$1")")"; }

has() { command -v "$1" >/dev/null; }

check_read() {
  [[ -r $1 ]] || stop "$1 is missing."
  if grep -q '^# UNREAD' "$1"; then
    stop "Read $1 first: it holds the owner's commands. Then delete its UNREAD line."
  fi
}

check_run_commands() {
  local file=owner/run-commands.txt commands
  check_read "$file"
  commands=$(sed -E 's/(^|[[:space:]])#.*//' "$file")
  grep -qw launch <<<"$commands" || stop "Put the word launch before the program in $file."
  if grep -qE '(^|[[:space:]/;&|(])(mpirun|mpiexec|srun|aprun|sbatch)([[:space:].]|$)' <<<"$commands"; then
    stop "Take the launcher and its options out of $file: launch starts the ranks."
  fi
  # Otherwise one problem would be recorded under several sizes, and its efficiency would be wrong.
  if grep -q KIT_NEEDS_SIZE=yes environment.sh && ! grep -qw SIZE <<<"$commands"; then
    stop "This kit sets the problem size. Use \$SIZE in $file, or plan again with the one size 1."
  fi
}

begin_job() {
  sed -n 2p "$KIT/steps.sh"
  code=${1:?Start the jobs with submit.sh.}
  check_run_commands
  # shellcheck source=/dev/null
  (source ./environment.sh) || { note "Stopped: environment.sh failed. Check its modules." && exit 1; }
  # shellcheck source=/dev/null
  source ./environment.sh
  recipe unwanted && unset "${words[@]}"
  recipe threads_within_rank && export "${words[@]}"
  export KIT_JOB=$KIT/.scratch-$SLURM_JOB_ID
  export KIT_SCRATCH=$KIT_JOB/run KIT_LOCAL=
  mkdir -p -- "$KIT_SCRATCH" || exit 1
  trap 'rm -rf -- "$KIT_JOB" ${KIT_LOCAL:+"$KIT_LOCAL"}' EXIT
  trap 'note "Stopped early, by the time limit or scancel. Finished runs are kept."; exit 143' TERM
}

# keep FILE NAME: moves a finished file from the scratch folder into results/.
keep() {
  local target=$KIT/results/${2%.*}_job-$SLURM_JOB_ID${SLURM_RESTART_COUNT:+-$SLURM_RESTART_COUNT}.${2##*.}
  [[ -s $KIT_SCRATCH/$1 ]] && mkdir -p -- "${target%/*}" && mv -- "$KIT_SCRATCH/$1" "$target"
}

# run_once NODES RANKS THREADS SIZE [TOOL...]
run_once() {
  rm -f -- "${KIT_SCRATCH:?}"/*
  echo "== nodes $1, ranks $2, threads $3, size $4"
  (
    export NODES=$1 RANKS=$2 THREADS=$3 CORES=$(($2 * $3)) SIZE=$4 OMP_NUM_THREADS=$3
    cd -- "$code" && bash "$KIT/launch.sh" "${@:5}"
  ) && [[ -e $KIT_SCRATCH/succeeded ]]
}

warm_up() { run_once "$@" || note "The warm-up failed$(fault)."; }

# keep_log NAME: what the run printed, if it is a known program's log, which has that program's own timers.
keep_log() {
  recipe log_marks
  (($(wc -c <"$KIT_SCRATCH/.printed") <= LARGEST_EVIDENCE)) || return
  grep -qF "${words[@]/#/--regexp=}" "$KIT_SCRATCH/.printed" || return
  { echo "$TIMED_ELSEWHERE" && cat "$KIT_SCRATCH/.printed"; } >"$KIT_SCRATCH/log" && keep log "$1_log.txt"
}

# time_once NAME NODES RANKS THREADS SIZE: a failed run is kept too, marked as failed.
time_once() {
  local name=$1 status=0 start=$SECONDS program=benchmark
  run_once "${@:2}" | tee "$KIT_SCRATCH/.printed"
  status=${PIPESTATUS[0]}
  [[ -s $KIT_SCRATCH/time ]] || ((status)) || status=1
  # Only the GPU's runtime is tied to its program, so that it alone is paired with the profile.
  [[ $name == gpu/* && -s $KIT_SCRATCH/program ]] && program=$(tr -cd '[:alnum:]._+-' <"$KIT_SCRATCH/program")
  {
    echo "# $name, job $SLURM_JOB_ID, at $(date -u +%FT%TZ)"
    if ((status)); then
      [[ ! -s $KIT_SCRATCH/fault ]] || echo "Refused by the kit$(fault)"
      echo "Command exited with non-zero status $status"
      printf '\tCommand being timed: "%s"\n' "$program"
      printf '\tElapsed (wall clock) time (h:mm:ss or m:ss): %d:%02d.00\n' \
        "$(((SECONDS - start) / 60))" "$(((SECONDS - start) % 60))"
      printf '\tExit status: %d\n' "$status"
    else
      grep -q 'Command being timed' "$KIT_SCRATCH/time" || echo "+ ./$program"
      # One rank's CPU time would pass for that of them all.
      sed -E -e "s/(Command being timed: ).*/\\1\"$program\"/" \
        -e "$( (($3 > 1)) && echo '/^(user|sys)|User time|System time|Percent of CPU/d')" "$KIT_SCRATCH/time"
      cat -- "$KIT_SCRATCH/setup"
    fi
  } >"$KIT_SCRATCH/report"
  keep report "$name.txt"
  if ((status == 0)) && [[ $name == *_repeat-1 ]]; then keep_log "$name"; fi
  ((status == 0)) || note "$name failed with status $status$(fault)."
}

# timed FOLDER NODES RANKS THREADS SIZE REPEAT
timed() { time_once "$1/nodes-$2_ranks-$3_threads-$4_size-$5_repeat-$6" "${@:2:4}"; }

describe_node() {
  { LC_ALL=C lscpu && cat /proc/meminfo; } >"$KIT_SCRATCH/out" && keep out machine/lscpu.txt && return
  note "Skipped the node's description: lscpu failed."
}

core_peak() {
  has likwid-bench || { unavailable peak "likwid-bench is missing" && return; }
  recipe core_peak
  "${words[@]}" >"$KIT_SCRATCH/out" && keep out core/peak.txt && return
  unavailable peak "likwid-bench failed"
}

# counted_by_perf OPTION RECIPE: the first of the recipe's events or groups that this processor counts.
counted_by_perf() {
  local events
  recipe "$2"
  for events in "${words[@]}"; do
    perf stat "$1" "$events" -o "$KIT_SCRATCH/out" true >/dev/null 2>&1 || continue
    grep -q '<not supp' "$KIT_SCRATCH/out" || { echo "$events" && return; }
  done
  return 1
}

# without_counters STEP
without_counters() {
  local said
  said=$(perf stat -e instructions true 2>&1) && [[ $said != *'<not supp'* ]] && said=counted
  if has perf && [[ $said != counted ]]; then
    unavailable "$1" "the hardware counters are forbidden or unsupported here" '"counters_work":false'
  else
    unavailable "$1" "no tool here can count its events; load a module with LIKWID or perf"
  fi
}

# count_with NAME SIZE TOOL...
count_with() {
  run_once 1 1 1 "${@:2}" && keep counters.txt "$1.txt" && return
  note "The run under $3 failed$(fault)."
}

# count_flops SIZE: both precisions, or a single-precision code would seem to calculate nothing.
count_flops() {
  local events group out=$KIT_SCRATCH/counters.txt
  recipe flop_groups
  if has likwid-perfctr && likwid-perfctr -C N:0 -g "${words[0]}" true 2>&1 | grep -q 'MFLOP/s'; then
    for group in "${words[@]}"; do
      count_with "core/${group,,}" "$1" likwid-perfctr -C N:0 -g "$group" -o "$out"
    done
  elif has perf && events=$(counted_by_perf -e flop_events); then
    count_with core/counters "$1" perf stat -e "task-clock,$events" -o "$out" --
  else
    without_counters flops
  fi
}

# topdown RANKS THREADS SIZE
topdown() {
  local groups
  groups=$(counted_by_perf -M top_down_groups) || { without_counters topdown && return; }
  count_with intra-node/topdown "$3" perf stat -M "$groups" -o "$KIT_SCRATCH/counters.txt" --
}

# messages RANKS THREADS SIZE: Open MPI counts them itself, and other libraries need mpiP.
messages() {
  local library rank out=$KIT_SCRATCH/out name=intra-node/messages-$(($1 * $2)).txt
  recipe monitoring "$KIT_SCRATCH/rank"
  [[ ${OMPI_MCA_pml:-^} == ^* ]] || words+=("OMPI_MCA_pml=$OMPI_MCA_pml,monitoring")
  if has ompi_info; then
    run_once 1 "$@" env "${words[@]}" || { note "The run that counts messages failed$(fault)." && return; }
  fi
  if [[ -s $KIT_SCRATCH/rank.0.prof ]]; then
    echo "$MESSAGES_OPENING$(launched)" >"$out"
    for ((rank = 0; rank < $1; rank++)); do
      sed -E '/^C/d; /^[EI]/s/(,0)+$//' "$KIT_SCRATCH/rank.$rank.prof"
    done >>"$out"
    keep out "$name" && return
  elif library=$(library_named libmpiP.so "${MPIP_DIR:-}"); then
    # mpiP splits its options at spaces, which the kit's path may have.
    KIT_LOCAL=$(mktemp -d) && recipe mpip "$KIT_LOCAL" && run_once 1 "$@" env "LD_PRELOAD=$library" "${words[@]}" &&
      cat -- "$KIT_LOCAL"/*.mpiP >"$out" && keep out "$name" && rm -r -- "$KIT_LOCAL" && return
  fi
  unavailable messages "neither Open MPI's monitoring nor mpiP gave counts; load a module with mpiP"
}

# talp RANKS THREADS SIZE
talp() {
  local library name=libdlb.so
  (($1 == 1)) || name=libdlb_mpi.so
  library=$(library_named "$name" "${DLB_PREFIX:-}" "$(root_of dlb)") ||
    { unavailable talp "DLB was not found; load its module" && return; }
  KIT_LOCAL=$(mktemp -d) && recipe talp "$KIT_LOCAL/talp.json" &&
    run_once 1 "$@" env "LD_PRELOAD=$library" "${words[@]}" && mv -- "$KIT_LOCAL/talp.json" "$KIT_SCRATCH" &&
    keep talp.json "intra-node/talp-$(($1 * $2)).json" && rm -r -- "$KIT_LOCAL" && return
  unavailable talp "the run with TALP failed or left no report"
}

# trace_io NODES RANKS THREADS SIZE
trace_io() {
  local library log=$KIT_SCRATCH/io.darshan
  library=${DARSHAN_LIBRARY:-$(library_named libdarshan.so "${DARSHAN_DIR:-}" "$(root_of darshan-config)")}
  [[ -r $library ]] || { unavailable io "Darshan was not found; load its module, or export DARSHAN_LIBRARY" && return; }
  if (($2 > 1)); then recipe darshan_mpi "$log"; else recipe darshan_serial "$log"; fi
  if run_once "$@" env "LD_PRELOAD=$library" "${words[@]}"; then
    has darshan-parser && darshan-parser --show-incomplete "$log" >"$KIT_SCRATCH/out" &&
      keep out io/darshan.txt && return
    keep io.darshan io/log.darshan && return
  fi
  note "The run under Darshan failed, or left no log$(fault)."
}

# profile_gpu SIZE REPEATS
profile_gpu() {
  local repeat log=$KIT_SCRATCH/ncu.log
  has ncu || { unavailable gpu "ncu is missing" && return; }
  warm_up 1 1 1 "$1"
  for ((repeat = 1; repeat <= $2; repeat++)); do
    time_once "gpu/unprofiled_repeat-$repeat" 1 1 1 "$1"
  done
  recipe ncu "$log"
  if run_once 1 1 1 "$1" "${words[@]}" && grep -q 'Kernel Name' "$log"; then
    # The reader takes a launch count, in a command or in ncu's progress, to mean that launches are missing.
    {
      (($(grep -c '^"[0-9]' "$log") < MOST_LAUNCHES)) || echo "+ ncu --launch-count $MOST_LAUNCHES"
      grep -v '^==PROF== Profiling ' "$log"
    } >"$KIT_SCRATCH/out"
    keep out gpu/ncu.csv && return
  fi
  cat -- "$log"
  note "ncu profiled no kernel. Its counters may be closed to users; the job's log has its message."
}

# timeline RANKS THREADS SIZE: every launch is listed, unless that is too long.
timeline() {
  local report out=$KIT_SCRATCH/out
  has nsys || { unavailable timeline "nsys is missing" && return; }
  recipe nsys "$KIT_SCRATCH/run"
  if run_once 1 "$@" "${words[@]}"; then
    for report in nsys_whole nsys_summaries; do
      recipe "$report" "$KIT_SCRATCH/run.nsys-rep"
      "${words[@]}" >"$out" && (($(wc -c <"$out") <= LARGEST_EVIDENCE)) && keep out gpu/timeline.csv && return
    done
  fi
  note "The run under nsys failed, or left no report$(fault)."
}
