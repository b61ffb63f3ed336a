"""Slurm's accounting. A job is a run, unless its steps are a sweep over counts."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache

from perfclinic.model.errors import InputError
from perfclinic.model.facts import Bound, Run, Trait
from perfclinic.model.units.durations import parse_duration
from perfclinic.readers.days import day_in
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell
from perfclinic.readers.timing.gnu_time import TOO_SHORT
from perfclinic.readers.timing.sacct_listing import Job, Row, has_header, parse_listing

# mpirun starts one of these on each node, so their tasks are not the program's ranks.
DAEMONS = ("orted", "prted", "hydra_", "pmi_proxy")
COUNT_COLUMNS = {"cores": ("AllocCPUS", "NCPUS"), "nodes": ("NNodes", "AllocNodes"), "ranks": ("NTasks",)}
TRES = {"cores": "cpu", "nodes": "node"}
ELAPSED, CPU_TIMES = ("Elapsed", "ElapsedRaw"), ("TotalCPU", "UserCPU", "SystemCPU")
WHOLE_NODE = ("batch", "extern")
SAMPLING = 30  # Seconds between Slurm's looks at a task's memory, by default.


def read(document: Document, out: Collector) -> None:
    if not has_header(document):
        return
    listing = parse_listing(document)
    if not listing.jobs:
        if listing.cut_lines:
            fault = "this row does not have the header's columns. Add sacct's output whole and unchanged."
            raise out.fault(fault, listing.cut_lines[0])
        if listing.header_line:
            raise out.fault("sacct lists no job. Check the ids after -j, or add -S.", listing.header_line)
        return
    for line in listing.cut_lines:
        out.warn("this row does not have the header's columns, so it is left out.", line)
    runs = [run for job in listing.jobs for run in _runs_of(job, out)]
    _warn(listing.jobs, runs, out)
    out.values["runs"] = len(listing.jobs)
    if len(runs) == 1:
        out.headline(runs[0], "elapsed", "cpu_time")
        if memory := max(map(_memory, (listing.jobs[0].row, *listing.jobs[0].steps))):
            out.values["peak_memory"] = memory
    for name, values in (
        ("cores", {_count(job.row, "cores")[0] for job in listing.jobs}),
        ("nodes", {_count(job.row, "nodes")[0] for job in listing.jobs}),
        ("exit_status", {_exit_status(job.row) for job in listing.jobs}),
    ):
        if len(values) == 1 and None not in values:
            out.values[name] = values.pop()


def _runs_of(job: Job, out: Collector) -> list[Run]:
    steps = [step for step in job.steps if _is_srun(step)]
    alike = defaultdict(list)
    for step in steps:
        alike[_family(step), *(_count(step, count)[0] for count in COUNT_COLUMNS)].append(step)
    if len(alike) > len({layout[0] for layout in alike}):  # One program ran on different counts.
        return [_collect(Job(s), job.row, s, _failure(s), out) for s in steps]
    # A job completes if its script's last command does, whatever became of the program.
    failed = next((f"step {step.id} {why}" for step in steps if (why := _state_failure(step))), "")
    main = _main_step(job.row, list(alike.values()))
    return [_collect(job, job.row, main, _failure(job.row) or failed, out)]


def _is_srun(row: Row) -> bool:
    return row.id.rpartition(".")[2].isdecimal() and "." in row.id and not row.name.startswith(DAEMONS)


def _main_step(job: Row, programs: Sequence[Sequence[Row]]) -> Row | None:
    """The step that stands for the job: not a brief helper, nor one of many that ran side by side."""
    if not programs:
        return None
    steps = max(programs, key=lambda steps: sum(map(_elapsed, steps)))
    taken, whole = sum(map(_elapsed, steps)), _elapsed(job)
    side_by_side = len(steps) > 1 and taken > whole + len(steps)  # Each time is rounded to a second.
    return steps[0] if taken >= whole / 2 and not side_by_side else None


def _collect(timed: Job, job: Row, step: Row | None, failure: str, out: Collector) -> Run:
    row = timed.row
    tasks = step or row
    ranks, (cpu_time, cpu_columns) = _count(tasks, "ranks")[0], _cpu_time(row)
    # A step with a task on each of its CPUs used just those, unless unbound threads spread further.
    confirmed = bool(ranks and ranks == _count(tasks, "cores")[0])
    used = tasks if confirmed and (cpu_time or 0) <= 1.25 * (ranks or 0) * _elapsed(row) else row
    cores, nodes = _count(used, "cores"), _count(used, "nodes")
    program = job if _is_srun(job) else step  # A step may be listed without its job.
    run = out.run(
        "scaling",
        row.line,
        label=f"{'step' if '.' in row.id else 'job'} {row.id}" + (f" ({row.name})" if row.name else ""),
        command=program.name if program and not program.name.endswith("+") else "",  # Else it is cut short.
        failure=failure,
        traits=_traits(job, row),
        allocated=not ranks or ranks != cores[0],
        cores=cores[0],
        nodes=nodes[0],
        ranks=ranks,
    )
    out.state(run, "machine", job.cells.get("Cluster", ""))
    out.state(run, "date", day_in(job.cells.get("Start", "")))
    _add(out, run, "cores", cores[0], used, cores[1])
    _add(out, run, "nodes", nodes[0], used, nodes[1])
    seconds, column = _first(row, ELAPSED, _seconds)
    _add(out, run, "elapsed", seconds, row, column)
    _add(out, run, "cpu_time", cpu_time, row, *cpu_columns)
    if re.search(r"\bgres/gpu[^=,]*=[1-9]", job.cells.get("AllocTRES", "")):
        _add(out, run, "gpus_present", 1, job, "AllocTRES")
    _add_memory(out, run, [row, *timed.steps])
    return run


def _traits(job: Row, timed: Row) -> tuple[Trait, ...]:
    traits = (
        Trait("job", "job name", "" if "." in job.id else job.name),
        Trait("setting", "partition", job.cells.get("Partition", "")),
        Trait("machine", "cluster", job.cells.get("Cluster", "")),
        Trait("machine", "hosts", timed.cells.get("NodeList", "")),
    )
    return tuple(trait for trait in traits if trait.value not in ("", "None assigned"))


def _add_memory(out: Collector, run: Run, rows: Sequence[Row]) -> None:
    """MaxRSS is of a task and all its children: of the whole node, for the batch script or MPI's daemon."""

    def is_whole_node(row: Row) -> bool:
        return row.name in WHOLE_NODE or row.id.endswith(WHOLE_NODE) or row.name.startswith(DAEMONS)

    def on_a_node(row: Row) -> float:
        return _memory(row) * (_count(row, "ranks")[0] or 1) / (_count(row, "nodes")[0] or run.nodes or 1)

    largest = max(rows, key=lambda row: _memory(row) if is_whole_node(row) else on_a_node(row))
    unseen = any(_is_srun(row) and not _memory(row) and _elapsed(row) > _elapsed(largest) / 2 for row in rows)
    bound: Bound = "lower" if unseen or 0 < _elapsed(largest) < SAMPLING else "exact"
    metric = "node_peak_memory" if is_whole_node(largest) else "peak_memory"
    text = largest.cells.get("MaxRSS", "")
    out.add(run, metric, _memory(largest), largest.line, place="column “MaxRSS”", text=text, bound=bound)


def _memory(row: Row) -> float:
    return _scaled(row.cells.get("MaxRSS", "")) or 0


def _elapsed(row: Row) -> float:
    return _first(row, ELAPSED, _seconds)[0] or 0


def _cpu_time(row: Row) -> tuple[float | None, list[str]]:
    """00:00:00 means not recorded."""
    total, user, system = (_first(row, [column], _seconds)[0] for column in CPU_TIMES)
    if not total and user and system is not None:
        return user + system, ["UserCPU", "SystemCPU"]
    return total or None, ["TotalCPU"]


def _add(out: Collector, run: Run, metric: str, value: float | None, row: Row, *columns: str) -> None:
    place = "column " + " + ".join(f"“{column}”" for column in columns)
    cells = [
        Cell(row.lines.get(column, row.line), column, row.cells[column])
        for column in columns
        if column in row.cells
    ]
    out.add(run, metric, value, row.line, place=place, cells=cells)


def _warn(jobs: Sequence[Job], runs: Sequence[Run], out: Collector) -> None:
    columns = {column for job in jobs for column in job.row.cells}
    if not columns & set(ELAPSED):
        out.warn("The listing has no times. Add Elapsed to sacct's --format.")
    if not columns & {"State", "ExitCode"}:
        out.warn("The listing does not show whether the jobs completed. Add State to sacct's --format.")
    if any(job.row.id.endswith("+") for job in jobs):
        out.warn("sacct shortened the job ids, so steps may pass for jobs. List them again with -P.")
    ranks = defaultdict(set)
    for run in runs:
        if run.ranks and run.cores and not run.failure:
            ranks[run.command, run.cores].add(run.ranks)
    if any(len(found) > 1 for found in ranks.values()):
        out.warn("Runs with different ranks were allocated the same cores. Correct them if some lay idle.")
    failed = [run for run in runs if run.failure]
    if len(failed) > 10:
        reasons = Counter(re.sub(r"^step \S+", "with a step", run.failure) for run in failed).most_common(6)
        listed = ", ".join(f"{count:,} {reason}" for reason, count in reasons)
        out.warn(f"{len(failed):,} of {len(runs):,} runs do not count as timings: {listed}.")
    else:
        for run in failed:
            out.warn(f"{run.label} does not count as a timing: {run.failure}.", run.source.line)


def _family(row: Row) -> str:
    return re.sub(r"\d+", "", row.name).strip("-_.+ ")


def _failure(row: Row) -> str:
    too_short = _first(row, ELAPSED, _seconds)[0] == 0
    return _state_failure(row) or (TOO_SHORT if too_short else "")


def _state_failure(row: Row) -> str:
    if (state := row.cells.get("State")) is not None:
        return "" if state.startswith("COMPLETE") else f"marked {state.partition(' ')[0] or 'with no state'}"
    return "" if (code := row.cells.get("ExitCode", "0:0")) == "0:0" else f"ended with exit code {code}"


def _exit_status(row: Row) -> int | None:
    """A job that timed out or is still running can show 0:0."""
    code = re.fullmatch(r"([0-9]{1,3}):0", row.cells.get("ExitCode", ""))
    return int(code[1]) if code and (int(code[1]) or not _state_failure(row)) else None


def _count(row: Row, count: str) -> tuple[int | None, str]:
    value, column = _first(row, COUNT_COLUMNS[count], _scaled)
    if not value and count in TRES:
        found = re.search(rf"\b{TRES[count]}=(\d+)(,|$)", row.cells.get(column := "AllocTRES", ""))
        value = _scaled(found[1]) if found else None
    return (round(value) or None) if value else None, column


def _first(
    row: Row, columns: Sequence[str], parse: Callable[[str], float | None]
) -> tuple[float | None, str]:
    parsed = ((parse(row.cells[column]), column) for column in columns if row.cells.get(column))
    return next((each for each in parsed if each[0] is not None), (None, ""))


@lru_cache(maxsize=2**14)  # A job and its steps repeat their times.
def _seconds(text: str) -> float | None:
    try:
        return parse_duration(text, ".") if re.fullmatch(r"\d[\d:.-]*", text) else None
    except InputError:
        return None


def _scaled(text: str) -> float | None:
    """Slurm's K is 1024, for nodes as for bytes."""
    found = re.fullmatch(r"(\d{1,15}(?:\.\d{1,9})?)([KMGTP]?)", text)
    return float(found[1]) * (1 << 10 * " KMGTP".index(found[2] or " ")) if found else None


READER = Reader(
    "sacct",
    "Slurm's sacct",
    "sacct -j JOBS -P "
    "-o JobID,JobName,State,ExitCode,NNodes,NTasks,AllocCPUS,Elapsed,TotalCPU,MaxRSS,NodeList",
    "A scaling series over cores or nodes, and the benchmark's runtime and memory",
    read,
    marks=("JobID",),
)
