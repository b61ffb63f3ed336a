"""One benchmark's results as series over commits, with their levels and steps."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import median

from perfclinic.model.history import Benchmark, Commit, Level, Point, Series, Step
from perfclinic.readers.histories.quantities import BANDWIDTH, SECONDS, bytes_among, threads_among
from perfclinic.readers.histories.results import Result, Subject

MADE_GOOD = 0.1  # A regression is undone once no more than this share of it is left.


def series_of(subject: Subject, results: Sequence[Result], positions: Mapping[str, int]) -> Series:
    at_commit = defaultdict[int, list[Result]](list)
    for result in results:
        at_commit[positions[result.commit]].append(result)
    points = tuple(_point(commit, at_commit[commit]) for commit in sorted(at_commit))
    measured = [(point.commit, point.value) for point in points if point.value is not None]
    params = results[0].params
    size, threads = bytes_among(subject.param_names, params), threads_among(subject.param_names, params)
    if not measured:
        return Series(params, points, bytes=size, threads=threads)
    commit, latest = measured[-1]
    throughput = size / latest if size and subject.unit == SECONDS and latest > 1e-30 else None
    throughput = latest if subject.unit == BANDWIDTH else throughput
    each = throughput / threads if throughput and threads else None
    return Series(params, points, _levels(measured), latest, commit, size, threads, throughput, each)


def _point(commit: int, repeats: Sequence[Result]) -> Point:
    if values := [repeat.value for repeat in repeats if repeat.value is not None]:
        return Point(commit, median(values))
    return Point(commit, None, "failed" if any(each.status == "failed" for each in repeats) else "skipped")


def _levels(measured: Sequence[tuple[int, float]]) -> tuple[Level, ...]:
    from perfclinic.studies.history.steps import find_cuts

    values = [value for _, value in measured]
    return tuple(
        Level(measured[start][0], measured[end - 1][0], median(values[start:end]), end - start)
        for start, end in pairwise([0, *find_cuts(values), len(values)])
    )


def steps_of(benchmark: Benchmark, index: int, commits: Sequence[Commit]) -> Iterator[Step]:
    worse = -1 if benchmark.higher_is_better else 1
    for series_index, series in enumerate(benchmark.series):
        for number, (old, new) in enumerate(pairwise(series.levels), start=2):
            loss = worse * (new.value - old.value)
            left = [worse * (later.value - old.value) for later in series.levels[number:]]
            previous, commit = commits[old.last], commits[new.first]
            yield Step(
                benchmark=benchmark.name,
                params=series.params,
                commit=commit.hash,
                before=old.value,
                after=new.value,
                regression=loss > 0,
                change=new.value / old.value - 1 if old.value > 1e-30 else None,
                previous_commit=previous.hash,
                bisect=f"{previous.hash}..{commit.hash}",
                date=commit.date,
                machine=benchmark.machine,
                environment=benchmark.environment,
                unit=benchmark.unit,
                points_after=new.points,
                undone=loss > 0 and any(rest <= MADE_GOOD * loss for rest in left),
                benchmark_index=index,
                series_index=series_index,
                interval=_interval(series, old, new),
            )


def _interval(series: Series, old: Level, new: Level) -> tuple[float, float] | None:
    """On a machine with two speeds, one median may fall among the fast runs and the other among the slow."""
    import numpy as np

    from perfclinic.studies.comparison.estimates import ALPHA, FEWEST_RUNS
    from perfclinic.studies.comparison.shifts import unpaired

    before, after = (
        [p.value for p in series.points if p.value is not None and level.first <= p.commit <= level.last]
        for level in (old, new)
    )
    if min(old.points, new.points) < FEWEST_RUNS or min(*before, *after) <= 1e-30:
        return None
    _, low, high = unpaired(np.log(before), np.log(after), ALPHA)
    change = new.value / old.value - 1
    return min(math.expm1(low), change), max(math.expm1(min(high, 200)), change)
