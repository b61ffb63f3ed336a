#!/bin/bash
# Part of a Perfclinic measurement kit; not evidence.
# The launcher starts this for every rank. The first rank is timed, which leaves out the launcher's start-up.
# Under mpirun, Slurm's number is that of the node's daemon.
export KIT_RANK=${OMPI_COMM_WORLD_RANK:-${PMIX_RANK:-${PMI_RANK:-${SLURM_PROCID:-0}}}}
while read -r key value; do
  [[ $key != Cpus_allowed_list: ]] || echo "$HOSTNAME $value" >>"$KIT_SCRATCH/places"
done </proc/self/status
((KIT_RANK == 0)) || exec "$@"

basename -- "$1" >"$KIT_SCRATCH/program"
gnu_time=$(type -P time)
if [[ $gnu_time ]] && "$gnu_time" -v true >/dev/null 2>&1; then
  LANGUAGE=C exec "$gnu_time" -v -o "$KIT_SCRATCH/time" "$@"
fi
unset TIMEFORMAT
{ time "$@" 2>&3; } 3>&2 2>"$KIT_SCRATCH/time"
