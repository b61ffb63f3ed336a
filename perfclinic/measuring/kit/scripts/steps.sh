#!/bin/bash
# Part of a Perfclinic measurement kit; not evidence.
# The steps that the jobs are made of. A step whose tool is missing says so in notes.txt, and is skipped.
export KIT=$PWD
unset TIMEFORMAT

stop() {
  echo "$1" >&2
  exit 1
}

note() {
  [[ -e $KIT/notes.txt ]] || sed -n 2p "$KIT/steps.sh" >"$KIT/notes.txt"
  echo "Job $SLURM_JOB_ID: $1" | tee -a "$KIT/notes.txt"
}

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
  export OMP_PLACES=cores OMP_PROC_BIND=close KIT_SCRATCH=$KIT/.scratch-$SLURM_JOB_ID
  mkdir -p -- "$KIT_SCRATCH" || exit 1
  trap 'rm -rf -- "$KIT_SCRATCH"' EXIT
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

warm_up() { run_once "$@" || note "The warm-up failed."; }

# time_once NAME NODES RANKS THREADS SIZE: a failed run is kept too, marked as failed.
time_once() {
  local name=$1 status=0 start=$SECONDS program=benchmark
  run_once "${@:2}" || status=$?
  [[ -s $KIT_SCRATCH/time ]] || ((status)) || status=1
  # Only the GPU's runtime is tied to its program, so that it alone is paired with the profile.
  [[ $name == gpu/* && -s $KIT_SCRATCH/program ]] && program=$(tr -cd '[:alnum:]._+-' <"$KIT_SCRATCH/program")
  {
    echo "# $name, job $SLURM_JOB_ID, at $(date -u +%FT%TZ)"
    if ((status)); then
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
    fi
  } >"$KIT_SCRATCH/report"
  keep report "$name.txt"
  ((status == 0)) || note "$name failed with status $status."
}

# timed FOLDER NODES RANKS THREADS SIZE REPEAT
timed() { time_once "$1/nodes-$2_ranks-$3_threads-$4_size-$5_repeat-$6" "${@:2:4}"; }

describe_node() {
  { LC_ALL=C lscpu && cat /proc/meminfo; } >"$KIT_SCRATCH/out" && keep out machine/lscpu.txt && return
  note "Skipped the node's description: lscpu failed."
}

core_peak() {
  has likwid-bench || { note "Skipped the core's peak: likwid-bench is missing." && return; }
  likwid-bench -t peakflops -W N:16kB:1 >"$KIT_SCRATCH/out" && keep out core/peak.txt && return
  note "Skipped the core's peak: likwid-bench failed."
}

# The first set of perf's events that this processor counts.
perf_events() {
  local events intel=fp_arith_inst_retired
  local narrow=$intel.scalar_double,$intel.128b_packed_double,$intel.256b_packed_double
  for events in fp_ret_sse_avx_ops.all "$narrow,$intel.512b_packed_double" "$narrow"; do
    perf stat -e "$events" -o "$KIT_SCRATCH/out" true >/dev/null 2>&1 || continue
    grep -q '<not ' "$KIT_SCRATCH/out" || { echo "$events" && return; }
  done
  return 1
}

# count_flops SIZE
count_flops() {
  local tool events
  if has likwid-perfctr && likwid-perfctr -C N:0 -g FLOPS_DP true 2>&1 | grep -q 'MFLOP/s'; then
    tool=(likwid-perfctr -C N:0 -g FLOPS_DP -o "$KIT_SCRATCH/counters.txt")
  elif has perf && events=$(perf_events); then
    tool=(perf stat -e "task-clock,$events" -o "$KIT_SCRATCH/counters.txt" --)
  else
    note "Skipped the FLOP counters: neither likwid-perfctr nor perf is there and may read them."
    return
  fi
  run_once 1 1 1 "$1" "${tool[@]}" && keep counters.txt core/counters.txt && return
  note "The run under ${tool[0]} failed."
}

# trace_io NODES RANKS THREADS SIZE
trace_io() {
  local library=${DARSHAN_LIBRARY:-} log=$KIT_SCRATCH/io.darshan settings=()
  if [[ ! $library ]] && has darshan-config; then
    library=$(dirname -- "$(command -v darshan-config)")/../lib/libdarshan.so
  fi
  [[ -r $library ]] || { note "Skipped I/O: load Darshan's module, or export DARSHAN_LIBRARY." && return; }
  (($2 > 1)) || settings=(DARSHAN_ENABLE_NONMPI=1)
  if run_once "$@" env "LD_PRELOAD=$library" "DARSHAN_LOGFILE=$log" "${settings[@]}"; then
    has darshan-parser && darshan-parser --show-incomplete "$log" >"$KIT_SCRATCH/out" &&
      keep out io/darshan.txt && return
    keep io.darshan io/log.darshan && return
  fi
  note "The run under Darshan failed, or left no log."
}

# profile_gpu SIZE REPEATS
profile_gpu() {
  local repeat
  has ncu || { note "Skipped the GPU: ncu is missing." && return; }
  warm_up 1 1 1 "$1"
  for ((repeat = 1; repeat <= $2; repeat++)); do
    time_once "gpu/unprofiled_repeat-$repeat" 1 1 1 "$1"
  done
  run_once 1 1 1 "$1" ncu --set full --csv --page raw --target-processes all \
    --log-file "$KIT_SCRATCH/ncu.csv" && grep -q 'Kernel Name' "$KIT_SCRATCH/ncu.csv" &&
    keep ncu.csv gpu/ncu.csv && return
  cat -- "$KIT_SCRATCH/ncu.csv"
  note "ncu profiled no kernel. Its counters may be closed to users; the job's log has its message."
}
