"""mpiP's report, verbose or concise: how long the ranks spend in MPI."""

from collections.abc import Iterable
from statistics import fmean

from perfclinic.model.facts import Run
from perfclinic.readers.document import Document
from perfclinic.readers.profiles.mpip_calls import add_calls, add_messages
from perfclinic.readers.profiles.mpip_sections import END, Report, Row, cited, reports_in
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

OUTSIDE_MPI = {1: "AppTime", 3: "MPI%"}  # The columns that give the time of a rank outside MPI.
MOST_RANKS = 4096  # Of a larger run only the totals and efficiencies are kept.
CUT = "The mpiP report ends before its total time. Add the whole file."


def read(document: Document, collector: Collector) -> None:
    for report in reports_in(document):
        collector.version = report.heading.get("version", "")
        run = _add_verbose(collector, report) or _add_concise(collector, report)
        if not run:
            collector.warn(CUT, report.line)
            continue
        add_calls(collector, run, report)
        add_messages(collector, run, report)
        if END not in report.sections:
            collector.warn("The mpiP report is cut short, so its last table may be left out.", report.line)
        if not collector.values:
            collector.headline(run, "elapsed", "ranks", "mpi_fraction")


def _add_run(
    collector: Collector, report: Report, total: Row, longest: Row, ranks: int | None, counted: Iterable[Cell]
) -> Run:
    command, nodes = report.heading.get("command", ""), len(report.hosts) or None
    run = collector.run("profile", report.line, label=command, command=command, ranks=ranks, nodes=nodes)
    collector.add(run, "elapsed", longest.number(1), longest.line, text=longest.cells[1])
    collector.add(run, "ranks", ranks, place="ranks in the total", cells=counted)
    collector.add(run, "mpi_fraction", total.figure(3) / 100, total.line, text=total.cells[3])
    _add_times(collector, run, total)
    return run


def _add_times(collector: Collector, run: Run, row: Row, scope: str = "") -> None:
    collector.add(run, "application_time", row.number(1), row.line, text=row.cells[1], scope=scope)
    collector.add(run, "mpi_time", row.number(2), row.line, text=row.cells[2], scope=scope)


def _add_verbose(collector: Collector, report: Report) -> Run | None:
    rows = [row for row in report.rows("MPI Time (") if len(row.cells) == 4 and row.has_numbers(1, 2, 3)]
    total = next((row for row in rows if row.cells[0] == "*"), None)
    ranks = [row for row in rows if row.cells[0].isdigit()]
    if not (total and ranks):
        return None
    is_whole = [row.cells[0] for row in ranks] == [str(rank) for rank in range(len(ranks))]
    longest = max(ranks, key=lambda row: row.figure(1))
    tasks = (Cell(row.line, "Task", row.cells[0]) for row in ranks)
    run = _add_run(collector, report, total, longest, len(ranks) if is_whole else None, tasks)
    if not is_whole:
        collector.warn("Some ranks' rows are missing, so there is no load balance.", ranks[0].line)
        return run
    for row in ranks if len(ranks) <= MOST_RANKS else ():
        _add_times(collector, run, row, f"rank {row.cells[0]}")
    # MPI% has more digits than MPITime.
    quickest = min(ranks, key=lambda row: row.figure(1) * row.figure(3))
    least = quickest.figure(1) * quickest.figure(3) / 100
    collector.add(run, "least_mpi_time", least, place="AppTime × MPI%", cells=cited([quickest], OUTSIDE_MPI))
    useful = [row.figure(1) * (1 - row.figure(3) / 100) for row in ranks]
    if min(useful) >= 0 and max(useful) > 0:
        mean, most, runtime = fmean(useful), max(useful), longest.figure(1)
        for metric, value, place in (
            ("load_balance", mean / most, "mean ÷ longest time outside MPI"),
            ("communication_efficiency", most / runtime, "longest time outside MPI ÷ runtime"),
            ("mpi_efficiency", mean / runtime, "mean time outside MPI ÷ runtime"),
        ):
            collector.add(run, metric, value, place=place, cells=cited(ranks, OUTSIDE_MPI))
    return run


def _add_concise(collector: Collector, report: Report) -> Run | None:
    rows = {row.cells[0]: row for row in report.rows("Task Time Statistics") if row.has_numbers(1, 2)}
    if not ({"Max", "Mean", "Min", "Aggregate"} <= rows.keys() and rows["Aggregate"].has_numbers(3)):
        return None
    total, mean = rows["Aggregate"], rows["Mean"].figure(1)
    ranks = round(total.figure(1) / mean) if mean > 1e-6 else 0
    run = _add_run(
        collector, report, total, rows["Max"], ranks or None, cited([total, rows["Mean"]], {1: "AppTime"})
    )
    for metric, row in (("least_mpi_time", rows["Min"]), ("most_mpi_time", rows["Max"])):
        collector.add(run, metric, row.number(2), row.line, text=row.cells[2])
    return run


READER = Reader(
    "mpip",
    "mpiP",
    "mpirun -np 64 env MPIP=-p LD_PRELOAD=libmpiP.so ./app",
    "MPI share, load balance, time by call and message sizes",
    read,
    marks=("@ mpiP", "@--- MPI Time (", "@--- Task Time Statistics"),
)
