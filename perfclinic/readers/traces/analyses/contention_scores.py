"""Pallas's contention score: the share of a thread's time by which a function's calls exceed their shortest.

Unequal work raises it just as contention does, and a delay that every call suffers does not raise it at all.
"""

from dataclasses import dataclass
from statistics import fmean

from perfclinic.model.trace import Kind, Summary, Wait
from perfclinic.readers.traces.analyses.profiles import Rows, rows_by_region
from perfclinic.readers.traces.analyses.useful_time import JOIN


@dataclass(frozen=True)
class ThreadScore:
    rank: int
    thread: int
    score: float
    calls: int
    excess: float  # Seconds, summed over the calls.


@dataclass(frozen=True)
class Contention:
    name: str
    kind: Kind
    wait: Wait | None
    mean: float  # Over the `scored` threads: those that called it at least twice.
    scored: int
    threads: tuple[ThreadScore, ...]  # Highest first.

    @property
    def worst(self) -> ThreadScore:
        return self.threads[0]


def contention(summary: Summary, most: int | None = None, threads: int | None = 8) -> tuple[Contention, ...]:
    """The `most` functions with the highest score on any thread, each with its highest `threads`."""
    found = []
    for index, rows in rows_by_region(summary).items():
        region = summary.regions[index]
        # The first join waits for a whole thread and the next for nothing, which would top every list.
        ignored = region.placeholder or region.kind == "overhead" or JOIN.match(region.name)
        if ignored or not (scores := _scores(rows)):
            continue
        highest = tuple(
            ThreadScore(rank, thread, score, calls, summary.seconds(excess))
            for score, rank, thread, calls, excess in scores[:threads]
        )
        mean = fmean(score for score, *_ in scores)
        found.append(Contention(region.name, region.kind, region.wait, mean, len(scores), highest))
    return tuple(sorted(found, key=lambda each: (-each.worst.score, each.name))[:most])


def _scores(rows: Rows) -> list[tuple[float, int, int, int, int]]:
    scores = []
    for where, row in rows:
        calls, summed = where.profile.calls[row], where.profile.summed[row]
        # Recursive calls overlap, so their durations cannot be set against the thread's.
        if calls > 1 and summed == where.profile.inclusive[row] and where.end > where.start:
            excess = summed - calls * where.profile.least[row]
            scores.append((excess / (where.end - where.start), where.rank, where.thread, calls, excess))
    return sorted(scores, key=lambda score: -score[0])
