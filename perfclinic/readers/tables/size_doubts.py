"""Warnings about ignored columns that may say that the runs solved different problems."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from perfclinic.model.errors import InputError
from perfclinic.model.facts import Run
from perfclinic.model.units.durations import TIME_UNITS
from perfclinic.model.units.numbers import split_figure
from perfclinic.readers.tables.cells import Row
from perfclinic.readers.tables.correction import Correction
from perfclinic.readers.tables.headers import SIZE_WORDS
from perfclinic.readers.tables.roles import Column
from perfclinic.readers.tables.sizes import extent_of
from perfclinic.readers.tables.time_headers import TIME_WORDS, names_rate
from perfclinic.readers.tables.words import word_set, words_of

_SUSPECT = re.compile(
    r"n[xyz]|res|resolution|grid|mesh|refinements?|n?(?:time)?steps|n?bodies|rows|dim(?:ension)?s?|samples|events"
)
# What is measured or derived, and what merely numbers the runs.
_RESULTS = word_set(
    "speedup speed up scaling ideal linear expected predicted amdahl karp efficiency eff e ratio factor "
    "gain percent pct fraction share per memory mem rss maxrss averss hwm vm ram energy power joules "
    "watts kwh cost cpu cpus cputime user sys io mpi comm comms communication overhead imbalance balance "
    "idle wait ipc cpi min max mean avg average median best worst std stdev stddev sd dev deviation sigma "
    "var variance ci spread error err residual checksum id jobid job run rep repeat trial seed index date "
    "start end node nodes host ranks tasks threads cores sockets numa gpu gpus timeout limit timelimit"
).union(TIME_WORDS, TIME_UNITS)


def size_doubts(
    columns: Sequence[Column], rows: Sequence[Row], runs: Sequence[Run], correction: Correction
) -> Iterator[str]:
    counted = {run.source.line: run for run in runs if not run.failure and run.label != "serial"}
    pairs = [(row, counted[row.line]) for row in rows if row.line in counted]
    sized = any(column.role == "size" for column in columns)
    for column in columns:
        ignored = column.role == "ignored" and str(column.number) not in correction.roles
        if ignored and _may_be_size(column, pairs, sized=sized):
            yield (
                f"Column {column.name} was ignored, but may mean different amounts of work. "
                "If so, give the whole of each run's work in a column “Problem size”."
            )


def _may_be_size(column: Column, pairs: Sequence[tuple[Row, Run]], *, sized: bool) -> bool:
    words = words_of(re.sub(r"(?i)time[ _-]?step", "step", column.header))
    if not words or _RESULTS.intersection(words) or names_rate(words):
        return False
    figures = [(_count(run), value) for row, run in pairs if (value := _figure(row.cell(column.index)))]
    if len(figures) < len(pairs) or len({count for count, _ in figures}) < 2:
        return False
    if len({value for _, value in figures}) == 1:
        return not sized and "local" in words  # The same on each rank is more in all.
    if any(map(_SUSPECT.fullmatch, words)) or SIZE_WORDS.intersection(words):
        # Beside a size, only a column that varies while the size does not has more to say.
        states = {(run.size, row.cell(column.index)) for row, run in pairs}
        return len(states) > len({size for size, _ in states})
    values = [value for _, value in sorted(set(figures))]
    changes = {after > before for before, after in pairwise(values) if after != before}
    return not sized and len(changes) == 1 and max(values) >= 1.5 * min(values)


def _count(run: Run) -> tuple[int, int]:
    return run.nodes or 1, run.cores or (run.ranks or 1) * (run.threads or 1)


def _figure(cell: str) -> float | None:
    with suppress(InputError):
        if extent := extent_of(cell):
            return extent
        value, suffix = split_figure(cell, ".")
        return value * {"": 1, "k": 1e3, "K": 1e3, "M": 1e6}.get(suffix, 0)
    return None
