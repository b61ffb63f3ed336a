"""Files to runs: tables, sacct's listings and benchmark tools' exports, recognised by content."""

import re
from collections.abc import Sequence

from perfclinic.files.text import decode
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.units import parse_duration
from perfclinic.model.units.numbers import LARGEST, SMALLEST
from perfclinic.readers.comparisons.runs import UNNAMED, Clocks, Figure, Run, Runs
from perfclinic.readers.comparisons.suites import add_suites
from perfclinic.readers.comparisons.table import read_table
from perfclinic.readers.document import Document
from perfclinic.readers.tables.budget import Budget
from perfclinic.readers.timing.hyperfine_export import benchmarks_in
from perfclinic.readers.timing.sacct_listing import Job, parse_listing
from perfclinic.readers.timing.suite_export import Suite, suites_in
from perfclinic.readers.timing.suites import MARKS

MOST_BYTES = 100 * 10**6
MOST_TASKS = 5000
_SACCT_SIZE = re.compile(r"([0-9]{1,13}(?:\.[0-9]{1,9})?)([KMGT]?)")
_SACCT_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}
_SACCT_ROLES = (("task", "JobName"), ("memory", "MaxRSS"))
_SACCT_SETTINGS = (
    "NodeList", "Partition", "Cluster", "QOS", "Constraints", "Comment",
    "NNodes", "AllocNodes", "NCPUS", "AllocCPUS", "ReqCPUS", "NTasks", "AllocGRES",
    "ReqMem", "ReqNodes", "AllocTRES", "ReqTRES", "ReqCPUFreq", "Reservation", "SubmitLine", "Container",
)  # fmt: skip


def read_runs(files: Sequence[EvidenceFile], clocks: Clocks | None = None) -> Runs:
    if not files:
        raise InputError("One side has no file. Give the runs from before the change, and those from after.")
    runs, seen = Runs(clocks=clocks or Clocks()), set[str]()
    budget, suites = Budget(files), list[Suite]()
    for file in files:
        if file.sha256 and file.sha256 in seen:
            runs.warnings.append(f"{file.name} is a copy of another file, so it counts once.")
            continue
        seen.add(file.sha256)
        runs.files.append(file.name)
        try:
            _read(file, runs, suites, budget)
        except InputError as error:
            raise InputError(f"{file.name}: {str(error).removeprefix(file.name + ': ')}") from error
        except OSError as error:
            cure = "Check that it exists and may be read."
            raise InputError(f"{file.name}: {error.strerror}. {cure}") from error
    add_suites(suites, runs)
    if not runs.usable:
        raise InputError(f"{files[0].name}: no run succeeded and has a time. Add runs that completed.")
    if len({run.task for run in runs.usable}) > MOST_TASKS:
        cure = "Give runs of one kind the same name, and tell them apart in a column “input”."
        raise InputError(f"{files[0].name}: there are more than {MOST_TASKS:,} tasks. {cure}")
    return runs


def _read(file: EvidenceFile, runs: Runs, suites: list[Suite], budget: Budget) -> None:
    if file.error:
        raise InputError(file.error)
    if file.size > MOST_BYTES:
        raise InputError(f"it is over {MOST_BYTES // 10**6} MB. Keep fewer runs or columns.")
    with file.open() as stream:
        budget.admit_table(file.name, stream.read())
    document = Document(file)
    head = decode(document.head) or ""
    if not document.head.strip():
        raise InputError("the file is empty. Check that the runs wrote their output.")
    if document.marks_among(MARKS):
        with document.stream() as stream:
            if found := list(suites_in(stream.read())):
                suites += found
                return
    if '"command"' in head and _read_hyperfine(document, runs):
        return
    if not ("JobID" in head and _read_sacct(document, runs)):
        read_table(file, runs)


def _read_hyperfine(document: Document, runs: Runs) -> bool:
    with document.stream() as stream:
        benchmarks = list(benchmarks_in(stream.read()))
    for index, benchmark in enumerate(benchmarks):
        parameters = sorted(benchmark.parameters.items())
        unseen = [f"{name} = {value}" for name, value in parameters if value not in benchmark.command]
        task = benchmark.command + (f" ({', '.join(unseen)})" if unseen else "")
        runs.aliases[task] = str(parameters or "")
        for execution in benchmark.executions:
            time, size = execution.figures["elapsed"], execution.figures.get("peak_memory", 0)
            # Until schema 2, the memory is the most that any command has taken so far.
            own = SMALLEST < size < LARGEST and not (index and benchmark.means)
            if execution.exit_code == 0 and SMALLEST < time < LARGEST:
                runs.usable.append(Run(task, Figure(time), Figure(size) if own else None, "", {}))
            else:
                runs.fail(task)
    return bool(benchmarks)


def _read_sacct(document: Document, runs: Runs) -> bool:
    listing = parse_listing(document)
    if not listing.jobs:
        return False
    name, header = document.file.name, listing.jobs[0].row.cells
    if not {"Elapsed", "ElapsedRaw"} & header.keys():
        raise InputError("the listing has no times. Add Elapsed to sacct's --format.")
    if not {"State", "ExitCode"} & header.keys():
        runs.warnings.append(f"{name} does not show which jobs failed. Add State to sacct's --format.")
    if listing.cut_lines:
        runs.warnings.append(f"{name}: rows that lack cells are left out, from line {listing.cut_lines[0]}.")
    if any(job.row.name.endswith("+") for job in listing.jobs):
        runs.warnings.append(f"{name}: sacct shortened job names, so tasks may be mixed. List them with -P.")
    for role, column in (("time", "Elapsed" if "Elapsed" in header else "ElapsedRaw"), *_SACCT_ROLES):
        if column in header:
            runs.take(role, column)
    keys = {column: runs.describe(column) for column in _SACCT_SETTINGS if column in header}
    for job in listing.jobs:
        task = job.row.name or UNNAMED
        runs.aliases[task] = ""
        if _completed(job) and (time := _elapsed(job)):
            labels = {key: _setting(job, column) for column, key in keys.items()}
            runs.usable.append(Run(task, Figure(time, 1.0), _peak(job), "", labels))
        else:
            runs.fail(task)
    return True


def _completed(job: Job) -> bool:
    """A job completes if its script's last command does, whatever became of the program."""
    rows = [job.row, *(step for step in job.steps if step.id.rpartition(".")[2].isdigit())]
    if "State" in job.row.cells:
        return all(row.cells.get("State", "").startswith("COMPLETE") for row in rows)
    return all(row.cells.get("ExitCode", "0:0") == "0:0" for row in rows)


def _elapsed(job: Job) -> float:
    text = job.row.cells.get("Elapsed") or job.row.cells.get("ElapsedRaw") or "0"
    try:
        return max(parse_duration(text, "."), 0)
    except InputError as error:
        raise InputError(f"line {job.row.line}, column “Elapsed”: {error}") from error


def _setting(job: Job, column: str) -> str:
    """Only steps have NTasks, and that of the batch step is always 1."""
    steps = (step.cells.get(column, "") for step in reversed(job.steps) if step.id[-1:].isdigit())
    return job.row.cells.get(column) or next(steps, "")


def _peak(job: Job) -> Figure | None:
    cells = (row.cells.get("MaxRSS", "") for row in (job.row, *job.steps))
    sizes = [float(size[1]) * _SACCT_UNITS[size[2]] for size in map(_SACCT_SIZE.fullmatch, cells) if size]
    return Figure(max(sizes)) if any(sizes) else None
