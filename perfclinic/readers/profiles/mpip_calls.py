"""mpiP's tables of call sites: time by MPI call, and the sizes of messages."""

import re
from collections import defaultdict

from perfclinic.model.facts import Bound, Run
from perfclinic.readers.profiles.mpip_sections import Report, Row, cited
from perfclinic.readers.reader import Collector

COLLECTIVE = re.compile(r"i?(all|barrier|bcast|gather|scatter|reduce|scan|exscan|neighbor_)", re.IGNORECASE)
# No rank leaves these before the last has come. The root of a broadcast may, so its time bounds nothing.
SYNCHRONISING = re.compile(r"Allreduce|Allgatherv?|Alltoall|Barrier|Reduce_scatter(_block)?")
TOP, MOST_SITES = 20, 200  # mpiP's aggregate tables end after twenty sites.


def add_calls(collector: Collector, run: Run, report: Report) -> None:
    table = report.finished_rows("Aggregate Time")
    rows = [row for row in table if row.has_numbers(1, 2, 3, 4)]
    if not rows:
        return
    bound: Bound = "lower" if len(rows) >= TOP and sum(row.figure(4) for row in rows) < 99.9 else "exact"
    has_counts = any(row.cells[5:6] == ["Count"] for row in table)  # From version 3.5.
    by_call = defaultdict(list)
    for row in rows:
        by_call[f"MPI_{row.cells[0]}"].append(row)
    columns = [("mpi_time", 2, "Time (ms)", 1e-3), ("mpi_fraction", 3, "App%", 0.01)]
    if has_counts:
        columns.append(("mpi_calls", 5, "Count", 1))
    for call, sites in by_call.items():
        place = f"sum of {len(sites)} call sites" if len(sites) > 1 else ""
        for metric, column, title, scale in columns:
            total = sum(site.figure(column) for site in sites) * scale
            # A site that takes too little time to be listed may still be called very often.
            own: Bound = "lower" if metric == "mpi_calls" and len(rows) >= TOP else bound
            collector.add(
                run, metric, total, place=place, scope=call, bound=own, cells=cited(sites, {column: title})
            )
    collectives = [row for row in rows if COLLECTIVE.match(row.cells[0])]
    share = min(1, sum(row.figure(4) for row in collectives) / 100)
    collector.add(
        run,
        "collective_share",
        share,
        rows[0].line,
        place="MPI% of collectives",
        bound=bound,
        cells=cited(collectives, {4: "MPI%"}),
    )
    _add_waiting(collector, run, report, [row for row in rows if SYNCHRONISING.fullmatch(row.cells[0])])


def _add_waiting(collector: Collector, run: Run, report: Report, sites: list[Row]) -> None:
    """The transfer takes no longer than the quickest rank spends there. The rest is waiting."""
    whole, least = collector.value(run, "mpi_time"), collector.value(run, "least_mpi_time")
    if not (sites and whole):
        return
    waiting = sum(
        sum(times) - len(times) * min(times)
        for (call, _), times in report.site_times.items()
        if SYNCHRONISING.fullmatch(call)
    )
    ranks = (
        row for (call, _), rows in report.site_rows.items() if SYNCHRONISING.fullmatch(call) for row in rows
    )
    cells = list(cited(ranks, {5: "Mean", 3: "Count"}))
    for row in report.finished_rows("Callsite Time statistics (all callsites"):  # The concise report's.
        if SYNCHRONISING.fullmatch(row.cells[0]) and row.has_numbers(2, 4, 5):
            waiting += row.figure(2) * (row.figure(4) - row.figure(5))
            cells += cited([row], {4: "Mean", 5: "Min", 2: "Tasks"})
    share, place = waiting / 1e3 / whole, "time beyond the quickest rank's at each site ÷ time in MPI"
    in_them = sum(site.figure(4) for site in sites) / 100
    # Without symbols, each rank has call sites of its own.
    if least is not None and run.ranks and (beyond := in_them - run.ranks * least / whole) > share:
        share, place = beyond, "MPI% of these calls − ranks × the least time in MPI ÷ time in MPI"
        cells = [*cited(sites, {4: "MPI%"}), *collector.cells(run, "least_mpi_time")]
    cells[1:1] = collector.cells(run, "mpi_time") if cells else []
    share = max(0, min(share, in_them, 1))
    collector.add(run, "collective_wait_share", share, sites[0].line, place=place, bound="lower", cells=cells)


def add_messages(collector: Collector, run: Run, report: Report) -> None:
    summed = (row for row in report.finished_rows("Callsite Message Sent") if "*" in row.cells)
    every = [row for row in summed if row.has_numbers(1, 3, 5, 7)]
    largest = [row for row in report.finished_rows("Aggregate Sent Message") if row.has_numbers(1, 2, 3, 4)]
    rows, (count, mean, total) = (every, (3, 5, 7)) if every else (largest, (2, 4, 3))
    bound: Bound = "exact" if every or len(rows) < TOP else "lower"
    for row in sorted(rows, key=lambda row: -row.figure(count))[:MOST_SITES]:
        size = "collective_size" if COLLECTIVE.match(row.cells[0]) else "message_size"
        for metric, column in (("messages", count), (size, mean)):
            scope = f"MPI_{row.cells[0]}, site {row.cells[1]}"
            collector.add(run, metric, row.number(column), row.line, text=row.cells[column], scope=scope)
    collectives = [row for row in rows if COLLECTIVE.match(row.cells[0])]
    sends = [row for row in rows if not COLLECTIVE.match(row.cells[0])]
    sums: tuple[tuple[str, list[Row], int, Bound], ...] = (
        ("messages", sends, count, bound),
        ("message_bytes", sends, total, bound),
        # The table lacks barriers, and counts a rank's buffer once, however many ranks it goes to.
        ("collective_calls", collectives, count, "lower"),
        ("collective_bytes", collectives, total, "lower"),
    )
    for metric, sites, column, own in sums if rows else ():
        value = sum(row.figure(column) for row in sites)
        collector.add(
            run,
            metric,
            value,
            rows[0].line,
            place="sum over call sites",
            bound=own,
            cells=cited(sites, {column: "Count" if column == count else "Bytes"}),
        )
    _add_histogram(collector, run, report.finished_rows("Aggregate Point-To-Point Sent"))


def _add_histogram(collector: Collector, run: Run, table: list[Row]) -> None:
    """Shares of the bytes sent, not of the messages."""
    rows = [row for row in table if row.has_numbers(1, 5, 7)]
    by_size = defaultdict(list)
    for row in rows:
        by_size[f"{row.cells[5]} to {row.cells[7]} B"].append(row)
    bound: Bound = "lower" if len(rows) >= TOP else "exact"
    for scope, alike in by_size.items():
        share = sum(row.figure(1) for row in alike) / 100
        collector.add(run, "sent_share", share, scope=scope, bound=bound, cells=cited(alike, {1: "Sent%"}))
