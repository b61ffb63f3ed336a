"""A scheduler's summary of one job, whichever scheduler wrote it. Its counts are allocated, as sacct's."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from perfclinic.model.facts import Bound, Run, Trait
from perfclinic.readers.commands import MOST_CORES
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import Cell
from perfclinic.readers.timing.gnu_time import TOO_SHORT

MOST_JOBS = 20_000
SAMPLING = 30  # Seconds between a scheduler's looks at memory, at the least.
BUSIER = 1.05


@dataclass
class Summary:
    line: int
    id: str = ""
    name: str = ""
    cluster: str = ""
    failure: str = ""
    exit_status: int | None = None
    # Of elapsed, cpu_time, memory, cores and nodes: the value, and where it is stated.
    figures: dict[str, tuple[float, tuple[Cell, ...]]] = field(default_factory=dict)

    def note(self, name: str, value: float | None, *cells: Cell) -> None:
        if value is not None and (name not in ("cores", "nodes") or 0 < value <= MOST_CORES):
            self.figures[name] = (value, cells)

    def get(self, name: str) -> float:
        return self.figures[name][0] if name in self.figures else 0

    def ended_with(self, status: int) -> None:
        self.exit_status = status
        if status and not self.failure:
            self.failure = f"ended with exit status {status}"

    def drop_use_of_first_node(self) -> None:
        """PBS and LSF miss the ranks that a launcher starts behind their back, so cores would seem idle."""
        nodes, cores = self.get("nodes"), self.get("cores")
        if 1 in (nodes, cores):
            return
        if not (nodes and cores) or self.get("cpu_time") <= BUSIER * cores / nodes * self.get("elapsed"):
            self.figures.pop("cpu_time", None)
            self.figures.pop("memory", None)


def clock(text: str) -> float | None:
    """[D-]H:MM:SS, in seconds."""
    found = re.fullmatch(r"(?:(\d{1,6})-)?(\d{1,9}):(\d\d):(\d\d)", text)
    return (
        sum(int(n or 0) * s for n, s in zip(found.groups(), (86400, 3600, 60, 1), strict=True))
        if found
        else None
    )


def size(text: str) -> float | None:
    """Every scheduler counts in powers of 1024."""
    found = re.fullmatch(r"(\d{1,18}(?:\.\d{1,9})?) ?([KMGTP]?)B", text.upper())
    return round(float(found[1]) * (1 << 10 * " KMGTP".index(found[2] or " "))) if found else None


def collect(summaries: Iterable[Summary], out: Collector) -> None:
    jobs = list(islice(summaries, MOST_JOBS + 1))
    if len(jobs) > MOST_JOBS:
        raise out.fault(f"it holds more than {MOST_JOBS:,} jobs. Split it, or keep fewer.")
    if not jobs:
        return
    runs = [_run(job, out) for job in jobs]
    out.values["runs"] = len(jobs)
    if len(jobs) == 1:
        out.headline(runs[0], "elapsed", "cpu_time")
        if memory := jobs[0].get("memory"):
            out.values["peak_memory"] = memory
    for name, values in (
        ("cores", {run.cores for run in runs}),
        ("nodes", {run.nodes for run in runs}),
        ("exit_status", {job.exit_status for job in jobs}),
    ):
        if len(values) == 1 and None not in values:
            out.values[name] = values.pop()


def _run(job: Summary, out: Collector) -> Run:
    failure = job.failure
    if not failure and not job.get("elapsed"):
        failure = TOO_SHORT if "elapsed" in job.figures else "its summary gives no run time"
    traits = (Trait("job", "job name", job.name[:200]), Trait("machine", "cluster", job.cluster[:200]))
    run = out.run(
        "scaling",
        job.line,
        label=f"job {job.id[:60]}".strip() + (f" ({job.name[:120]})" if job.name else ""),
        failure=failure,
        traits=tuple(trait for trait in traits if trait.value),
        allocated=True,
        anonymous=not job.name,
        cores=round(job.get("cores")) or None,
        nodes=round(job.get("nodes")) or None,
    )
    out.state(run, "machine", job.cluster[:200])
    if failure:
        out.warn(f"{run.label} does not count as a timing: {failure}.", job.line)
    for metric in ("cores", "nodes", "elapsed", "cpu_time"):
        if metric in job.figures:
            out.add(run, metric, job.get(metric), cells=job.figures[metric][1])
    if job.get("memory") and (nodes := 1 if run.cores == 1 else run.nodes):
        # It is the whole job's, of which the fullest node holds at least its share.
        bound: Bound = "lower" if nodes > 1 or job.get("elapsed") < SAMPLING else "exact"
        place = f"divided among {nodes} nodes" if nodes > 1 else ""
        memory, cells = job.figures["memory"]
        out.add(run, "node_peak_memory", memory / nodes, place=place, bound=bound, cells=cells)
    return run
