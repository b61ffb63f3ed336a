"""The variables with which OpenMP and each MPI launcher put workers on their cores.

They are for Open MPI 4 (OMPI_), Open MPI 5 (PRTE_), MPICH (HYDRA_), Intel MPI (I_MPI_) and srun (SLURM_).
Each ignores the others'.
"""

from collections.abc import Sequence

# Inherited values would overrule ours. Slurm exports the last two for a launch through srun.
UNWANTED = (
    "OMP_PLACES",
    "OMP_PROC_BIND",
    "GOMP_CPU_AFFINITY",
    "KMP_AFFINITY",
    "SLURM_CPU_BIND",
    "HYDRA_LAUNCHER_EXTRA_ARGS",
    "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS",
)
# In a job, Hydra would start its ranks through the scheduler: out of our sight, and bound as one task.
RANKS_AS_CHILDREN = {
    "HYDRA_BOOTSTRAP": "fork",
    "HYDRA_LAUNCHER": "fork",
    "HYDRA_RMK": "user",
    "I_MPI_HYDRA_BOOTSTRAP": "fork",
}
# By these, mpirun finds the job and spreads over its nodes. SLURM_JOB_ID stays, for the program and for srun.
JOBS_NODES = ("SLURM_JOBID", "SLURM_NODELIST", "SLURM_JOB_NODELIST", "SLURM_NNODES", "SLURM_TASKS_PER_NODE")
RANKS_INHERIT_MASK = {
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
    "HYDRA_BINDING": "none",
    "I_MPI_PIN": "off",
}
SRUN_BINDS = {"SLURM_CPU_BIND": "cores"}
THREADS_WITHIN_RANK = {"OMP_PLACES": "cores", "OMP_PROC_BIND": "close"}
# These outrank OMP_NUM_THREADS in their libraries.
SERIAL_LIBRARIES = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "NUMEXPR_NUM_THREADS"), "1"
)


def thread_on_each(cpus: Sequence[int]) -> dict[str, str]:
    return {"OMP_PLACES": ",".join(f"{{{cpu}}}" for cpu in cpus), "OMP_PROC_BIND": "close"}


def cores_for_each_rank(cores: int, threads_per_core: int) -> dict[str, str]:
    mapping = "core" if cores == 1 else f"slot:PE={cores}"
    return {
        "OMPI_MCA_hwloc_base_binding_policy": "core",
        "OMPI_MCA_rmaps_base_mapping_policy": mapping,
        "PRTE_MCA_hwloc_default_binding_policy": "core",
        "PRTE_MCA_rmaps_default_mapping_policy": mapping,
        "HYDRA_BINDING": "core" if cores == 1 else f"core:{cores}",
        "I_MPI_PIN_DOMAIN": "core" if cores == 1 else f"{cores * threads_per_core}:compact",
    }
