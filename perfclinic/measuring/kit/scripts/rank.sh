#!/bin/bash
# Part of a Perfclinic measurement kit; not evidence.
# srun starts this for every rank. The first rank is timed, which leaves out srun's own start-up.
((${SLURM_PROCID:-0} == 0)) || exec "$@"

basename -- "$1" >"$KIT_SCRATCH/program"
gnu_time=$(type -P time)
if [[ $gnu_time ]] && "$gnu_time" -v true >/dev/null 2>&1; then
  LANGUAGE=C exec "$gnu_time" -v -o "$KIT_SCRATCH/time" "$@"
fi
unset TIMEFORMAT
{ time "$@" 2>&3; } 3>&2 2>"$KIT_SCRATCH/time"
