#!/bin/bash
# Part of a Perfclinic measurement kit; not evidence.
# Usage: bash submit.sh CODE_FOLDER [JOB...]
# Submits the named jobs, or all in jobs/. Earlier results are kept, and new ones count as repeats.
code=$(cd -- "${1:?Give the folder in which the run commands start.}" && pwd) || exit 1
shift
cd -- "$(dirname -- "${BASH_SOURCE[0]}")" || exit 1
# shellcheck source=/dev/null
source ./steps.sh
check_run_commands

jobs=()
for name in "$@"; do jobs+=("jobs/$name.sh"); done
(($#)) || jobs=(jobs/*.sh)
mkdir -p .logs
status=0
for job in "${jobs[@]}"; do
  printf '%s: ' "$job"
  sbatch "$job" "$code" || status=1
done
exit "$status"
