"""What is known of the code and the machine, so that advice on measuring can fit them."""

import re
from collections.abc import Iterator

from decision_trees.graph import Need
from perfclinic.model.facts import Run
from perfclinic.readers.commands import launcher_of
from perfclinic.selection.node import node_figure
from perfclinic.selection.pool import Pool
from perfclinic.selection.sampled_runs import PYTHON, without_the_script

COMMON_NODE = 128  # Cores, where no evidence describes the node.
NOT_INTEL_MPI = re.compile(r"mpi(run|exec)\.(mpich|openmpi)|^lib(mpich|open-pal|mpi\.so\.40)|\s--mca\s")
NOT_INTEL = re.compile(r"EPYC|Ryzen|Neoverse|Cortex|Grace|A64FX|POWER\d|Apple")


def runs_of_the_code(pool: Pool) -> list[Run]:
    others = ("calibration", "machine")
    return [run for run in pool.runs.values() if run.purpose not in others and not run.failure]


def ruled_out(pool: Pool) -> frozenset[Need]:
    """The needs that this case is known not to meet. What is not known rules nothing out."""
    return frozenset((*_by_the_code(pool), *_by_the_machine(pool)))


def _by_the_code(pool: Pool) -> Iterator[Need]:
    runs, models = runs_of_the_code(pool), set(pool.typed.get("code.parallel_models", ()))
    is_stated = bool(models) and "other" not in models
    trees = [tree for run in runs if (tree := pool.trees.get(run.id)) and not tree.is_instrumented]
    timed = [run for run in runs if run.purpose == "scaling" and not (run.serial or run.allocated)]
    several = any((run.ranks or 1) > 1 for run in runs)
    launched = any(launcher_of(run.command) not in ("", "srun") for run in runs)
    one_process = any(run.threads and (run.ranks or run.command) for run in timed)
    no_ranks = not (several or launched) and (one_process or (is_stated and "MPI" not in models))
    if no_ranks:
        yield "ranks"
    if several or launched:
        yield "one-process"
    only_ranks = any((run.ranks or 1) > 1 and run.workers == run.ranks for run in timed)
    if not any((run.threads or 1) > 1 and not run.allocated for run in runs) and (
        (is_stated and not models & {"OpenMP", "SYCL"}) or (only_ranks and "OpenMP" not in models)
    ):
        yield "threads"
    if no_ranks and any(frame.object.startswith("libgomp") for tree in trees for frame in tree.frames):
        yield "ranks-or-ompt"
    if any(tree.is_python for tree in trees) or any(PYTHON.search(run.command) for run in runs):
        yield "compiled"
    elif any(tree.covers_run for tree in trees):  # A command alone may be a script without its interpreter.
        yield "python"
    node = node_figure(pool, "cores_per_node")
    cores = node.value if node else COMMON_NODE
    if any(run.nodes > 1 if run.nodes else run.workers > cores for run in runs):
        yield "one-node"
    names = {*(run.command for run in runs), *(frame.object for tree in trees for frame in tree.frames)}
    if any(map(NOT_INTEL_MPI.search, names)):
        yield "intel-mpi"
    if any(tree.covers_run for tree in trees) and not without_the_script(pool):
        yield "no-profile-yet"


def lacking_in_machine(pool: Pool) -> frozenset[Need]:
    return frozenset(_by_the_machine(pool))


def _by_the_machine(pool: Pool) -> Iterator[Need]:
    def is_absent(metric: str) -> bool:
        return bool(pool.all(metric)) and not any(fact.value for fact in pool.all(metric))

    stated = (each.value for run in pool.runs.values() for each in run.setup if each.aspect == "processor")
    devices = " ".join({*stated, *(run.device for run in pool.runs.values())})
    models = set(pool.typed.get("code.parallel_models", ()))
    if is_absent("counters_work"):
        yield "counters"
    if NOT_INTEL.search(devices) and "Intel" not in devices:
        yield "intel"
    makers = {run.gpu_maker for run in pool.runs.values()}
    nvidia, amd = "nvidia" in makers, "amd" in makers
    if not (nvidia or amd):
        if is_absent("gpus_present"):
            yield from ("nvidia-gpu", "amd-gpu")
        nvidia, amd = "CUDA" in models, "HIP" in models
    if nvidia != amd:
        yield "amd-gpu" if nvidia else "nvidia-gpu"
