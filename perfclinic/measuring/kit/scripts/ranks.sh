#!/bin/bash
# Part of a Perfclinic measurement kit; not evidence.
# Usage: bash ranks.sh WORDS_OF_THE_TOOL [TOOL...] PROGRAM...
# Starts the ranks so that they form one MPI job on cores of their own, or fails and says why.
# shellcheck source=/dev/null disable=SC2153
source "$KIT/recipes.sh" && source "$KIT/setup.sh"
words=()
program=("${@:$1+2}")
shift

refuse() {
  echo "$1" | tee "$KIT_SCRATCH/fault" >&2
  exit 1
}

# start WAY NODES RANKS THREADS COMMAND...: the way is mpirun, default, or one of srun's MPI plug-ins.
start() (
  way=$1 nodes=$2 ranks=$3 threads=$4
  shift 4
  launcher() { printf '%s\n' "$@" >"$KIT_SCRATCH/launcher" && exec "$@" "${started[@]}"; }
  started=("$@")
  if [[ $way != mpirun ]]; then
    [[ $way == default ]] || export SLURM_MPI_TYPE=$way
    recipe ranks_inherit_mask # srun binds them, and no library is to move them afterwards.
    export "${words[@]}"
    launcher srun --nodes="$nodes" --ntasks="$ranks" --ntasks-per-node="$((ranks / nodes))" \
      --cpus-per-task="$threads" --threads-per-core=1 --cpu-bind=cores --distribution=block:block \
      --kill-on-bad-exit=1 --export=ALL
  fi
  if mpirun --version 2>&1 | grep -qE 'Open ?(MPI|RTE)'; then
    launcher mpirun -n "$ranks" --map-by "ppr:$((ranks / nodes)):node:PE=$threads" --bind-to core
  fi
  # Hydra starts one proxy on each node through srun, which must not bind it and all its ranks to one core.
  export SLURM_CPU_BIND=none
  if ((threads == 1)); then
    recipe bind_ranks && export "${words[@]}"
  elif ((ranks > 1 || threads == ${KIT_THREADS:-0})); then
    recipe bind_hybrid_ranks && export "${words[@]}"
  fi
  ((nodes > 1)) || { recipe ranks_as_children && export "${words[@]}"; }
  launcher mpirun -n "$ranks" -ppn "$((ranks / nodes))"
)

linked_libraries() {
  local word
  for word in "${program[@]}"; do
    word=$(type -P -- "$word") && ldd "$word" 2>/dev/null
  done
}

# A program that prints the size of its world, linked to the very library that the owner's is.
build_probe() {
  local library
  library=$(awk '$1 ~ /^libmpi(ch|_cray|_gnu[_0-9]*|_intel)?\.so/ { print $3; exit }' <<<"$linked")
  [[ -f $library ]] || return
  cc -x c - -x none "$library" -Wl,-rpath,"${library%/*}" -ldl -o "$KIT_JOB/probe" 2>/dev/null <<'END'
#include <dlfcn.h>
#include <stdio.h>
int MPI_Init(int *, char ***), MPI_Comm_size(void *, int *), MPI_Finalize(void);
int main(void) {
  int size = 0;
  void *world = dlsym(dlopen(0, RTLD_LAZY), "ompi_mpi_comm_world");
  MPI_Init(0, 0);
  MPI_Comm_size(world ? world : (void *)0x44000000, &size); /* MPICH's, and its descendants'. */
  printf("world of %d\n", size);
  return MPI_Finalize();
}
END
}

# joins WAY: whether ranks that are started so find each other.
joins() {
  local sign='^(PMIX_RANK|PMI_RANK|PMI_FD|PMI_CONTROL_PORT)=' ranks=$((${SLURM_NTASKS:-2} > 1 ? 2 : 1))
  if [[ -x $KIT_JOB/probe ]]; then
    start "$1" 1 "$ranks" 1 timeout 120 "$KIT_JOB/probe" </dev/null 2>&1 | grep "^world of $ranks$" >/dev/null
    return
  fi
  # Without a probe, a rank must at least be offered the interface that its library speaks.
  [[ $1 != mpirun ]] || { [[ $KIT_MPI == mpirun ]] && return; } || return
  case $linked in
  *libpmi.so*) return ;; # Slurm's own, which needs no plug-in.
  *libmpi.so.40* | *libpmix.so*) sign='^PMIX_RANK=' ;;
  *libmpich.so* | *libmpi.so.12*) sign='^(PMI_RANK|PMI_FD|PMI_CONTROL_PORT)=' ;;
  *) case $(mpirun --version 2>&1) in # A script or an interpreter is taken to match the modules' launcher.
    *'Open MPI'* | *OpenRTE*) sign='^PMIX_RANK=' ;;
    *HYDRA* | *'Intel(R) MPI'*) sign='^(PMI_RANK|PMI_FD|PMI_CONTROL_PORT)=' ;;
    esac ;;
  esac
  start "$1" 1 1 1 env </dev/null 2>&1 | grep -E "$sign" >/dev/null
}

find_way() {
  local way offered
  build_probe
  mapfile -t offered < <(srun --mpi=list 2>&1 | grep -owE 'pmix|pmi2|cray_shasta' | sort -ru)
  for way in ${KIT_MPI:-default "${offered[@]}" mpirun}; do
    joins "$way" && echo "$way" && return
  done
}

# Whether more workers were bound to some cores than those cores are many.
share_cores() {
  sort "$KIT_SCRATCH/places" | uniq -c | awk -v threads="$THREADS" 'NF == 3 {
    cores = 0
    for (n = split($3, ranges, ","); n; n--) cores += split(ranges[n], ends, "-") > 1 ? ends[2] - ends[1] + 1 : 1
    if ($1 * threads > cores) found = 1
  } END { exit !found }'
}

# is_crowded SECONDS: whether, while the kit runs nothing, another program keeps a core busy that the run needs.
is_crowded() {
  [[ ${KIT_WATCH_LOAD:-yes} == yes ]] || return
  { grep ^cpu /proc/stat && sleep "$1" && head -n 1 /proc/stat; } |
    awk -v spare="$((${SLURM_NTASKS_PER_NODE:-1} > CORES / NODES ? SLURM_NTASKS_PER_NODE - CORES / NODES : 0))" '
      $1 != "cpu" { cpus++; next }
      { busy = $2 + $3 + $4 - busy; idle = $5 + $6 - idle }
      END { exit !(busy > 0 && cpus * busy / (busy + idle) - spare >= 0.75) }'
}

way=${KIT_MPI:-default}
linked=$(linked_libraries)
if ((RANKS > 1)) || [[ $KIT_USES_MPI == yes || $linked == *libmpi* ]]; then
  [[ -e $KIT_JOB/way ]] || { find_way >"$KIT_JOB/way" && sed 's/^/The ranks are started by: /' "$KIT_JOB/way"; }
  if [[ -s $KIT_JOB/way ]]; then
    way=$(<"$KIT_JOB/way")
  elif ((RANKS > 1)); then
    refuse "the ranks would not form one MPI job (tried: ${KIT_MPI:-the plug-ins of srun}); plan with another --mpi"
  fi
fi
is_crowded 0.2 && was_crowded=yes
start "$way" "$NODES" "$RANKS" "$THREADS" bash "$KIT/rank.sh" "$@" || exit
! share_cores || refuse "the launcher put several workers on one core; plan with another --mpi"
if [[ ${was_crowded:-} ]] && is_crowded 1; then
  refuse "other programs were using its cores; run the job on a node of its own"
fi
{
  of_the_run "${program[0]}"
  [[ $way == default || $way == mpirun ]] || stated environment <<<"SLURM_MPI_TYPE=$way"
  [[ ! -s $KIT_JOB/way ]] || stated parallel_models <<<MPI
} >"$KIT_SCRATCH/setup" 2>/dev/null
