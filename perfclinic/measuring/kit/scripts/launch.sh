#!/bin/bash
# Part of a Perfclinic measurement kit; not evidence.
# Runs the owner's run commands once. steps.sh sets the counts, and gives any tool as the arguments.
set -e
kit_tool=("$@")

launch() {
  if [[ -e $KIT_SCRATCH/launched ]]; then
    echo "The run commands may use launch only once." >&2
    rm -f -- "$KIT_SCRATCH/succeeded"
    exit 1
  fi
  printf '%s\n' "$@" >"$KIT_SCRATCH/launched"
  pwd -P >"$KIT_SCRATCH/directory"
  bash "$KIT/ranks.sh" "${#kit_tool[@]}" "${kit_tool[@]}" "$@" || return
  # A pipe or "|| true" in the run commands would hide a failure from the exit status.
  : >"$KIT_SCRATCH/succeeded"
}

set --
# shellcheck source=/dev/null
source "$KIT/owner/run-commands.txt"
