"""Slurm's accounting. A job is a run, unless its steps are a sweep over counts."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from perfclinic.model.errors import InputError
from perfclinic.model.facts import Run
from perfclinic.model.units.durations import parse_duration
from perfclinic.readers.collector import Collector
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Reader
from perfclinic.readers.timing.gnu_time import TOO_SHORT
from perfclinic.readers.timing.sacct_listing import Job, Row, parse_listing

# mpirun starts one of these on each node, so their tasks are not the program's ranks.
DAEMONS = ("orted", "prted", "hydra_", "pmi_proxy")
COUNT_COLUMNS = {"cores": ("AllocCPUS", "NCPUS"), "nodes": ("NNodes", "AllocNodes"), "ranks": ("NTasks",)}
TRES = {"cores": "cpu", "nodes": "node"}
TIME_COLUMNS = {
    "elapsed": ("Elapsed", "ElapsedRaw"),
    "cpu_time": ("TotalCPU",),
    "user_time": ("UserCPU",),
    "system_time": ("SystemCPU",),
}


def read(document: Document, out: Collector) -> None:
    listing = parse_listing(document)
    if not listing.jobs:
        if listing.header_line:
            raise out.fault("sacct lists no job. Check the ids after -j, or add -S.", listing.header_line)
        return
    for line in listing.cut_lines:
        out.warn("this row does not have the header's columns, so it is left out.", line)
    runs = [run for job in listing.jobs for run in _runs_of(job, out)]
    _warn(listing.jobs, runs, out)
    out.values["runs"] = len(listing.jobs)
    if len(runs) == 1:
        out.headline(runs[0], "elapsed", "cpu_time", "peak_memory")
    for name, values in (
        ("cores", {_count(job.row, "cores")[0] for job in listing.jobs}),
        ("nodes", {_count(job.row, "nodes")[0] for job in listing.jobs}),
        ("exit_status", {_exit_status(job.row) for job in listing.jobs}),
    ):
        if len(values) == 1 and None not in values:
            out.values[name] = values.pop()


def _runs_of(job: Job, out: Collector) -> list[Run]:
    steps = [s for s in job.steps if re.search(r"\.\d+$", s.id) and not s.name.startswith(DAEMONS)]
    layouts = {(_family(step), *(_count(step, count)[0] for count in COUNT_COLUMNS)) for step in steps}
    if len(layouts) > len({layout[0] for layout in layouts}):  # One program ran on different counts.
        prefix = f"steps of {_family(job.row)}".strip()
        return [_collect(s, [s], s, f"{prefix}: {_family(s)}", _failure(s), out) for s in steps]
    # A job completes if its script's last command does, whatever became of the program.
    failed = next((f"step {step.id} {why}" for step in steps if (why := _state_failure(step))), "")
    tasks = steps[0] if len({_count(step, "ranks")[0] for step in steps}) == 1 else job.row
    return [
        _collect(job.row, [job.row, *job.steps], tasks, _family(job.row), _failure(job.row) or failed, out)
    ]


def _collect(row: Row, measured: Sequence[Row], tasks: Row, family: str, failure: str, out: Collector) -> Run:
    label = f"{'step' if '.' in row.id else 'job'} {row.id}" + (f" ({row.name})" if row.name else "")
    run = out.run("scaling", row.line, label=label, family=family, failure=failure)
    for count, source in (("cores", row), ("nodes", row), ("ranks", tasks)):
        value, column = _count(source, count)
        run = out.amend(run, **{count: value})
        _add(out, run, count, value, source, column)
    for metric, columns in TIME_COLUMNS.items():
        seconds, column = _first(row, columns, _seconds)
        _add(out, run, metric, seconds or None, row, column)  # 00:00:00 means not recorded.
    user, system = (_first(row, TIME_COLUMNS[part], _seconds)[0] for part in ("user_time", "system_time"))
    if out.value(run, "cpu_time") is None and user and system is not None:
        out.add(run, "cpu_time", user + system, row.line, place="columns “UserCPU” and “SystemCPU”")
    largest = max(measured, key=lambda each: _scaled(each.cells.get("MaxRSS", "")) or 0)
    _add(out, run, "peak_memory", _scaled(largest.cells.get("MaxRSS", "")), largest, "MaxRSS")
    return run


def _add(out: Collector, run: Run, metric: str, value: float | None, row: Row, column: str) -> None:
    out.add(run, metric, value, row.line, place=f"column “{column}”", text=row.cells.get(column, ""))


def _warn(jobs: Sequence[Job], runs: Sequence[Run], out: Collector) -> None:
    columns = {column for job in jobs for column in job.row.cells}
    if not columns & set(TIME_COLUMNS["elapsed"]):
        out.warn("The listing has no times. Add Elapsed to sacct's --format.")
    if not columns & {"State", "ExitCode"}:
        out.warn("The listing does not show whether the jobs completed. Add State to sacct's --format.")
    if any(job.row.id.endswith("+") for job in jobs):
        out.warn("sacct shortened the job ids, so steps may pass for jobs. List them again with -P.")
    ranks = defaultdict(set)
    for run in runs:
        if run.ranks and run.cores and not run.failure:
            ranks[run.family, run.cores].add(run.ranks)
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
    too_short = _first(row, TIME_COLUMNS["elapsed"], _seconds)[0] == 0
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
