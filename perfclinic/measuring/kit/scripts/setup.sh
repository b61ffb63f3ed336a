#!/bin/bash
# Part of a Perfclinic measurement kit; not evidence.
# What it takes to repeat a run. steps.sh and ranks.sh source it. Reports get published, so it says nothing of who ran it.
# shellcheck disable=SC2154,SC2153 # recipes.sh and steps.sh set them.

# stated ASPECT: each line of the input is a value.
stated() { sed -n "s/^./$SETUP_MARK$1: &/p"; }

# Words, one on each line, as one command.
as_command() {
  local word
  while IFS= read -r word; do
    [[ $word =~ ^[[:alnum:]_@%+=:,./-]+$ ]] || word="'${word//\'/\'\\\'\'}'"
    echo "$word"
  done | paste -s -d ' '
}

# The compiler and its flags, which only -g records. Paths tell whose it is.
built_with() {
  local producer
  LC_ALL=C DEBUGINFOD_URLS='' timeout 10 readelf --debug-dump=info --dwarf-depth=1 "$(type -P -- "$1")" |
    sed -nE '/GNU AS /d; s/.*DW_AT_producer *: (\([^)]*\): )*//p' | sed -E 's, [^ ]*/[^ ]*,,g' |
    sort | uniq -c | sort -rn | head -n 3 | while read -r _ producer; do
    stated compilers <<<"${producer%% -*}"
    [[ $producer != *' -'* ]] || stated compiler_flags <<<"-${producer#* -}"
  done
}

# of_the_job PROGRAM: what is the same for all its runs.
of_the_job() {
  if grep -qxP "$PYTHON_NAME" <<<"${1##*/}"; then "$1" --version | stated compilers; else built_with "$1"; fi
  if [[ -s $KIT_JOB/way ]]; then
    timeout 10 mpirun --version | sed -nE '1{/[0-9]\.[0-9]/p}; 2s/^ +Version: +/Hydra (MPICH) /p' | stated libraries
  fi
  stated machine <<<"${SLURM_CLUSTER_NAME:-}"
  sed -nE '/^model name/{s/[^:]*: //p;q}' /proc/cpuinfo | stated processor
  echo "$(sed -nE 's/^PRETTY_NAME="?([^"]*).*/\1, /p' /etc/os-release)$(uname -sr)" | stated system
  stated tools <<<"Perfclinic $PERFCLINIC_VERSION"
  timeout 10 srun --version | grep -m 1 '^slurm' | stated tools
}

# of_the_run PROGRAM: in the environment that the owner's commands left.
of_the_run() {
  cat -- "$KIT_SCRATCH/launcher" "$KIT_SCRATCH/launched" | as_command | stated command
  stated pinning <<<"Each rank is bound to cores of its own, one for each of its threads"
  local name
  compgen -e | grep -xE "$SETUP_VARIABLES" | while read -r name; do
    if [[ $name=${!name} == "OMP_NUM_THREADS=$THREADS" ]]; then echo "$name={threads}"; else echo "$name=${!name:0:200}"; fi
  done | stated environment
  tr : '\n' <<<"${LOADEDMODULES:-}" | stated modules
  date -u +%F | stated date
  [[ -e $KIT_JOB/setup ]] || of_the_job "$1" </dev/null >"$KIT_JOB/setup"
  cat -- "$KIT_JOB/setup"
}
