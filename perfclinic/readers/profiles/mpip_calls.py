"""mpiP's tables of call sites: time by MPI call, and the sizes of messages."""

import re
from collections import defaultdict

from perfclinic.model.facts import Bound, Run
from perfclinic.readers.collector import Collector
from perfclinic.readers.profiles.mpip_sections import Report, Row

COLLECTIVE = re.compile(r"i?(all|barrier|bcast|gather|scatter|reduce|scan|exscan|neighbor_)", re.IGNORECASE)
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
    columns = [("mpi_time", 2, 1e-3), ("mpi_fraction", 3, 0.01)] + [("mpi_calls", 5, 1)] * has_counts
    for call, sites in by_call.items():
        place = f"sum of {len(sites)} call sites" if len(sites) > 1 else ""
        for metric, column, scale in columns:
            total = sum(site.figure(column) for site in sites) * scale
            # A site that takes too little time to be listed may still be called very often.
            own: Bound = "lower" if metric == "mpi_calls" and len(rows) >= TOP else bound
            collector.add(run, metric, total, sites[0].line, place=place, scope=call, bound=own)
    share = min(1, sum(row.figure(4) for row in rows if COLLECTIVE.match(row.cells[0])) / 100)
    collector.add(run, "collective_share", share, rows[0].line, place="MPI% of collectives", bound=bound)


def add_messages(collector: Collector, run: Run, report: Report) -> None:
    every = [row for row in report.finished_rows("Callsite Message Sent") if row.has_numbers(1, 3, 5, 7)]
    largest = [row for row in report.finished_rows("Aggregate Sent Message") if row.has_numbers(1, 2, 3, 4)]
    rows, (count, mean, total) = (every, (3, 5, 7)) if every else (largest, (2, 4, 3))
    bound: Bound = "exact" if every or len(rows) < TOP else "lower"
    for row in sorted(rows, key=lambda row: -row.figure(count))[:MOST_SITES]:
        for metric, column in (("messages", count), ("message_size", mean)):
            scope = f"MPI_{row.cells[0]}, site {row.cells[1]}"
            collector.add(run, metric, row.number(column), row.line, text=row.cells[column], scope=scope)
    for metric, column in (("messages", count), ("message_bytes", total)) if rows else ():
        value = sum(row.figure(column) for row in rows)
        collector.add(run, metric, value, rows[0].line, place="sum over call sites", bound=bound)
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
        collector.add(run, "sent_share", share, alike[0].line, scope=scope, bound=bound)
