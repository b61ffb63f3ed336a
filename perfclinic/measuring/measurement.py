"""One measurement, from the machine's description to the last tool."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from statistics import median

from perfclinic.files.method_file import load_method
from perfclinic.measuring import host
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.journal import opened
from perfclinic.measuring.sweep import Sweep
from perfclinic.measuring.tool_steps import ToolSteps
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import counted, listed
from perfclinic.model.method import default_counts
from perfclinic.readers.timing.measure_records import Timing

Say = Callable[[str], None]


def measure(
    benchmark: Benchmark,
    folder: Path,
    *,
    counts: Sequence[int] = (),
    repeats: int,
    copies: Sequence[int] = (),
    skip: Collection[str] = (),
    say: Say,
) -> None:
    cpus = host.usable_cores()
    counts = fitting_counts(counts, len(cpus), host.node_cores(), say)
    benchmark.check(counts)
    _check_copies(benchmark, copies, counts[0], len(cpus))
    with opened(folder, benchmark.setup()) as journal:
        sweep, steps = Sweep(benchmark, journal, repeats, say), ToolSteps(benchmark, journal, say)
        steps.take("machine", cpus)
        sweep.over_cores(counts)
        timings = journal.all(Timing)
        if not (good := [timing for timing in timings if not timing.failure]):
            last = timings[-1]
            raise InputError(
                f"{folder / last.output}: no run succeeded ({last.failure}). "
                "Read this output, mend the command or its options, and measure again."
            )
        if copies:
            sweep.over_copies(sorted({1, *copies}), counts[0])
        _take_tool_steps(steps, good, cpus, skip)


def fitting_counts(asked: Sequence[int], usable: int, node: int, say: Say) -> list[int]:
    """Workers that share a core would measure the scheduler, so no count exceeds the usable cores."""
    if usable < node:
        say(f"This process may use only {usable} of the node's {node} physical cores.")
    counts = sorted(set(asked or [*default_counts(max(node, usable), load_method()), usable]))
    have = f"only {counted(usable, 'physical core')} can be used here"
    if counts[0] > usable:
        raise InputError(f"--cores: {have}. Give smaller counts.")
    if too_many := [count for count in counts if count > usable]:
        say(f"Leaving out {listed(too_many)} cores: {have}.")
    return [count for count in counts if count <= usable]


def _check_copies(benchmark: Benchmark, copies: Sequence[int], cores: int, usable: int) -> None:
    if copies and (benchmark.binds_itself or not benchmark.is_watchable):
        cure = "Use mpirun, without binding options."
        raise InputError(f"--copies: this launcher would not keep the copies on separate cores. {cure}")
    if max(copies, default=0) * cores > usable:
        raise InputError(
            f"--copies: {max(copies)} copies of {counted(cores, 'core')} do not fit on the {usable} usable "
            f"here. Ask for at most {usable // cores}."
        )


def _take_tool_steps(steps: ToolSteps, good: list[Timing], cpus: list[int], skip: Collection[str]) -> None:
    fewest, most = min(timing.cores for timing in good), max(timing.cores for timing in good)
    if "peak" not in skip:
        steps.take("peak", cpus)
    if "flops" not in skip:
        steps.take("flops", cpus[:fewest])
    if "io" not in skip:
        steps.take("io", cpus[:most])
    if "gpu" not in skip:
        # The profile covers start-up too, so the program's own time would not match it.
        steps.take("gpu", cpus[:fewest], median(t.wall_time for t in good if t.cores == fewest))
