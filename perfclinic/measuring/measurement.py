"""One measurement, from the machine's description to the last tool."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from perfclinic.files.method_file import load_method
from perfclinic.measuring import host
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.division import Division
from perfclinic.measuring.journal import Journal, opened
from perfclinic.measuring.sweep import Sweep
from perfclinic.measuring.tool_steps import ToolSteps
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import counted, listed, number
from perfclinic.model.method import default_counts
from perfclinic.readers.timing.measure_records import Timing

Say = Callable[[str], None]


@dataclass(frozen=True)
class Plan:
    """What to measure, besides the command."""

    counts: Sequence[int] = ()
    repeats: int = 3
    copies: Sequence[int] = ()
    skip: Collection[str] = ()


@dataclass(frozen=True)
class Measurement:
    """A folder whose timings have been made, open for further steps."""

    benchmark: Benchmark  # As the sweep left it, with any pinning that it had to put right.
    journal: Journal
    steps: ToolSteps
    cpus: list[int]  # A run on n cores gets the first n.
    timings: list[Timing]  # Those that succeeded; at least one.

    def take_tool_steps(self, skip: Collection[str]) -> None:
        counts = [timing.cores for timing in self.timings]
        fewest, most = self.cpus[: min(counts)], self.cpus[: max(counts)]
        if "peak" not in skip:
            self.steps.take("peak", self.cpus)
        if "flops" not in skip:
            self.steps.take("flops", fewest)
        if "io" not in skip:
            self.steps.take("io", most)
        if "gpu" not in skip:
            # The profile covers start-up too, so the program's own time would not match it.
            self.steps.take(
                "gpu", fewest, median(t.wall_time for t in self.timings if t.cores == min(counts))
            )


def measure(benchmark: Benchmark, folder: Path, plan: Plan, say: Say) -> None:
    with timed(benchmark, folder, plan, say) as measurement:
        measurement.take_tool_steps(plan.skip)


@contextmanager
def timed(benchmark: Benchmark, folder: Path, plan: Plan, say: Say) -> Iterator[Measurement]:
    """Describes the node and makes the timed runs. The folder stays locked until the block ends."""
    cpus = host.usable_cores()
    benchmark.check()
    _check_quota(say)
    counts = fitting_counts(plan.counts, len(cpus), host.node_cores(), say)
    counts = _dividing_counts(benchmark.division, counts, len(cpus), say, were_asked=bool(plan.counts))
    _check_copies(benchmark, plan.copies, counts[0], len(cpus))
    with opened(folder, benchmark.setup()) as journal:
        ToolSteps(benchmark, journal, say).take("machine", cpus)
        sweep = Sweep(replace(benchmark, pinning=journal.pinning), journal, plan.repeats, say)
        sweep.over_cores(counts)
        timings = journal.all(Timing)
        if not (good := [timing for timing in timings if not timing.failure]):
            last = timings[-1]
            raise InputError(
                f"{folder / last.output}: no run succeeded ({last.failure}). "
                "Read this output, mend the command or its options, and measure again."
            )
        if plan.copies and not sweep.benchmark.is_watchable:
            say("Leaving out the copies: a daemon starts the ranks, and would not keep them apart.")
        elif plan.copies:
            sweep.over_copies(sorted({1, *plan.copies}), counts[0])
        yield Measurement(sweep.benchmark, journal, ToolSteps(sweep.benchmark, journal, say), cpus, good)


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


def _dividing_counts(
    division: Division, counts: list[int], usable: int, say: Say, *, were_asked: bool
) -> list[int]:
    fitting = list(filter(division.fits, counts)) if were_asked else division.nearest(counts, usable)
    if not fitting:
        raise InputError(
            f"No count of cores fits ({listed(counts)}), since {division.rule}. "
            "Write {cores}, {ranks} or {threads} in place of the number, or give other --cores."
        )
    if were_asked and (odd := [count for count in counts if count not in fitting]):
        say(f"Leaving out {listed(odd)} {'core' if odd == [1] else 'cores'}: {division.rule}.")
    elif division.ranks and division.threads:
        say(f"Only {counted(fitting[0], 'core')} can be measured: {division.rule}.")
    return fitting


def _check_quota(say: Say) -> None:
    quota = host.cpu_quota()
    if quota and quota < 1:
        cure = "Give it at least one whole core."
        raise InputError(
            f"The container's CPU quota is {number(quota, 2)} of a core, which spoils any timing. {cure}"
        )
    if quota and quota < host.node_cores():
        say(f"The container's CPU quota is {number(quota, 3)} of the node's cores.")


def _check_copies(benchmark: Benchmark, copies: Sequence[int], cores: int, usable: int) -> None:
    if copies and (benchmark.binds_itself or not benchmark.is_watchable):
        cure = "Use mpirun, without binding options."
        raise InputError(f"--copies: this launcher would not keep the copies on separate cores. {cure}")
    if max(copies, default=0) * cores > usable:
        raise InputError(
            f"--copies: {max(copies)} copies of {counted(cores, 'core')} do not fit on the {usable} usable "
            f"here. Ask for at most {usable // cores}."
        )
