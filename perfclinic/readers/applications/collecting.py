"""Turns the account of each run in a log into a run with its facts."""

from functools import partial

from perfclinic.model.facts import Run, Trait
from perfclinic.readers.applications.scanning import Account, Figure, Log, logs_in
from perfclinic.readers.commands import MOST_CORES
from perfclinic.readers.document import Document
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector, Reader

MOST_RUNS = 2000
OVERLAPPING = 1.05  # Shares that add up to more cannot be ranked.
CUT = "its log ends before the run did"
# Heads a copy of the output of a run that has been timed already.
TIMED_ELSEWHERE = "# Perfclinic timed this run, and holds its time in another file."


def reader_of(kind: type[Log], format: str, command: str, *marks: str) -> Reader:
    feeds = "A point of a scaling series, with the program's own timers"
    return Reader(format, kind.PROGRAM, command, feeds, partial(_read, kind), marks)


def _read(kind: type[Log], document: Document, out: Collector) -> None:
    runs, is_timed_elsewhere = 0, document.head.startswith(TIMED_ELSEWHERE.encode())
    for log in logs_in(document, kind):
        account = log.account()
        failed_at_once = {"banner", "stop"} <= log.last.keys()
        if not account or not (account.ranks or account.cores or account.elapsed or failed_at_once):
            continue
        if (runs := runs + 1) > MOST_RUNS:
            raise out.fault(f"it holds more than {MOST_RUNS:,} runs. Split it, or keep fewer.")
        out.version = log.text("banner")[:60]
        out.values = {}  # Programs append to their logs, so the last run is the one that is meant.
        run = _add_run(out, account, log.line)
        if is_timed_elsewhere:
            out.amend(run, purpose="profile", nodes=1, remark="No scaling point: another file has its time.")
        _add_figures(out, run, account)
        _add_setup(out, run, account, log)
        counts = {"ranks": run.ranks, "threads": run.threads, "nodes": run.nodes}
        out.values |= {name: count for name, count in counts.items() if count} | account.values
        if account.elapsed:
            out.values["elapsed"] = account.elapsed.value


def _count(figure: Figure | None) -> int | None:
    return round(figure.value) if figure and 1 <= figure.value <= MOST_CORES else None


def _add_run(out: Collector, account: Account, line: int) -> Run:
    failure = account.failure or ("" if account.elapsed and account.elapsed.value else CUT)
    if failure:
        out.warn(f"this run of {account.program} does not count as a timing: {failure}.", line)
    cores = account.cores or account.ranks
    if account.ranks and account.threads and not account.cores:
        product = account.ranks.value * account.threads.value
        cores = Figure(product, [*account.ranks.cells, *account.threads.cells], "ranks × threads")
    traits = (
        Trait("program", "application", account.program),
        Trait("build", "version", out.version),
        *(Trait("input", name, value) for name, value in account.problem.items()),
        *(Trait("machine", name, value) for name, value in account.machine.items()),
        *(Trait("setting", name, value) for name, value in account.settings.items()),
    )
    run = out.run(
        "scaling",
        line,
        cores=_count(cores),
        nodes=_count(account.nodes),
        ranks=_count(account.ranks),
        threads=_count(account.threads),
        failure=failure,
        traits=tuple(trait for trait in traits if trait.value),
        self_timed=True,
        remark=account.remark,
    )
    for metric, figure in (("cores", cores), ("nodes", account.nodes), ("ranks", account.ranks)):
        _add(out, run, metric, figure if _count(figure) else None)
    return run


def _add_setup(out: Collector, run: Run, account: Account, log: Log) -> None:
    banner = log.last["banner"].number if "banner" in log.last else None
    out.state(run, "program", account.program, banner)
    out.state(run, "version", out.version, banner)
    problem = (f"{name}: {value}" for name, value in account.problem.items() if value)
    out.state(run, "input", ", ".join(problem))
    for key, count in (("ranks", run.ranks), ("threads", run.threads)):
        if count and count > 1:
            out.state(
                run, "parallel_models", account.models[key], log.last[key].number if key in log.last else None
            )
    for detail in log.details():
        out.state(run, *detail)


def _add_figures(out: Collector, run: Run, account: Account) -> None:
    if run.failure:
        return
    _add(out, run, "elapsed", account.elapsed)
    for (metric, scope), figure in account.figures.items():
        _add(out, run, metric, figure, scope)
    if sum(timer.share.value for timer in account.timers) > OVERLAPPING:
        return
    rows = [
        Function(
            name,
            share.cells[0].line,
            min(1, share.value),
            seconds.value if seconds else None,
            cells=share.cells,
            own_cells={"self_time": seconds.cells} if seconds else {},
        )
        for name, share, seconds in account.timers
    ]
    add_functions(out, run, rows)


def _add(out: Collector, run: Run, metric: str, figure: Figure | None, scope: str = "") -> None:
    if figure:
        out.add(
            run, metric, figure.value, place=figure.how, scope=scope, bound=figure.bound, cells=figure.cells
        )
