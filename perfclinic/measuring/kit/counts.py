"""The core counts, node counts and problem sizes that are still worth running."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from perfclinic.measuring.kit.options import OptionError, Options
from perfclinic.model.formatting import counted, listed, percent
from perfclinic.model.method import default_counts
from perfclinic.model.result import Check, Point, Result, Series
from perfclinic.model.verdicts import exceeds

NODES = (1, 2, 4, 8)
ENLARGEMENT = 2


class Wanted(NamedTuple):
    p: int  # Cores or nodes.
    size: int
    why: str


def scored_series(result: Result, rubric: str) -> Series | None:
    return next((series for series in result.rubrics[rubric].series if series.scored), None)


def is_from_kit(result: Result, series: Series) -> bool:
    """By where its timings lie. The median of repeats has them as its parents."""
    times = [point.time_term.fact for point in series.points]
    repeats = (result.facts[each] for time in times for each in result.facts[time].source.parents or [time])
    return any(re.search(r"results/int(ra|er)-node", repeat.source.name) for repeat in repeats)


def base_size(result: Result, options: Options) -> int:
    """The problem on one node. Without sizes, 1 stands for the benchmark as it is."""
    if options.sizes:
        return options.sizes[0]
    series = scored_series(result, "intra_node")
    return max(1, round(series.points[0].size or 1)) if series else 1


def core_counts(result: Result, options: Options, node: int) -> list[Wanted]:
    if over := [count for count in options.cores if count > node]:
        raise OptionError("cores", f"A node has {counted(node, 'core')}. Leave out {listed(over)}.")
    series, size = scored_series(result, "intra_node"), base_size(result, options)
    own = (each for each in result.rubrics["intra_node"].series if not each.is_aside)
    alike = (point for each in own for point in each.points if point.size in (None, size))
    done = {point.count for point in alike}
    is_whole = not done or not series or is_from_kit(result, series)
    planned = options.cores or (default_counts(node, result.method) if is_whole else [])
    reasons = dict.fromkeys((count for count in planned if count not in done), "no good run yet")
    if series and done:
        reasons |= {count: why for count, why in _core_doubts(result, node) if count not in done}
        reasons |= {point.count: "noisy" for point in _noisy(result, "intra_node", series, options)}
        if reasons and not is_whole:
            reasons.setdefault(series.points[0].count, "to compare with the earlier timings")
    return [Wanted(count, size, why) for count, why in sorted(reasons.items()) if count <= node]


def _core_doubts(result: Result, node: int) -> Iterator[tuple[int, str]]:
    if _raised(result, "intra_node", "no-serial-baseline"):
        yield 1, "the baseline"
    if _raised(result, "intra_node", "node-not-filled"):
        yield node, "the whole node"
    yield from ((count, "decides the verdict") for count in _deciding(result, "intra_node"))


def node_counts(result: Result, options: Options, *, grows: bool, complexity: float) -> list[Wanted]:
    series = scored_series(result, "inter_node")
    base, exponent = base_size(result, options), 1 / complexity if grows else 0
    planned = _planned(options, base, exponent)
    if not series:
        return planned if len(planned) > 1 else []
    points = [point for point in series.points if point.counts]
    wanted = {point.count: _again(point, "noisy") for point in _noisy(result, "inter_node", series, options)}
    for count in _deciding(result, "inter_node"):
        wanted[count] = Wanted(count, _size_between(points, count), "decides the verdict")
    if result.description.get("inter_node", {}).get("scaling") != "strong" and options.sizes != (1,):
        wanted |= {each.p: each for each in _enlarged(points, result.method.efficiency_low)}
    if is_from_kit(result, series) or options.nodes:
        done = {point.count: point.size or 1 for point in points}
        wanted |= {each.p: each for each in planned if done.get(each.p, 0) < each.size}
    if wanted and not is_from_kit(result, series):
        # A kit's timings cannot join a table, so they need a whole series of their own.
        if not all(point.size for point in points):
            nodes = tuple(sorted({*wanted, *(point.count for point in points)}))
            return (
                planned
                if options.nodes or options.sizes
                else _planned(replace(options, nodes=nodes), base, exponent)
            )
        wanted = {point.count: _again(point, "to complete the kit's series") for point in points} | wanted
    return sorted(wanted.values())


def _planned(options: Options, base: int, exponent: float) -> list[Wanted]:
    nodes = options.nodes or NODES
    if list(nodes) != sorted(set(nodes)):
        raise OptionError("nodes", "The counts must rise. Give each once, as in 1,2,4.")
    sizes = options.sizes * len(nodes) if len(options.sizes) == 1 else options.sizes
    sizes = sizes or tuple(round(base * (count / nodes[0]) ** min(exponent, 3)) for count in nodes)
    if len(sizes) != len(nodes) or list(sizes) != sorted(sizes):
        cure = f"Give one size, or one for each of {listed(nodes)} nodes, none smaller than the last."
        raise OptionError("sizes", f"The sizes do not fit the node counts. {cure}")
    return [Wanted(count, size, "no good run yet") for count, size in zip(nodes, sizes, strict=True)]


def _again(point: Point, why: str) -> Wanted:
    return Wanted(point.count, max(1, round(point.size or 1)), why)


def _enlarged(points: list[Point], low: float) -> Iterator[Wanted]:
    """From the count where efficiency fell for good; those beyond follow, so that sizes never shrink."""
    holding = max((point.count for point in points if exceeds(point.efficiency, low)), default=0)
    for point in points[1:]:
        if point.count > holding:
            again = _again(point, f"a larger problem, as efficiency fell to {percent(low)} or less")
            yield again._replace(size=ENLARGEMENT * again.size)


def _size_between(points: list[Point], count: int) -> int:
    below = [point for point in points if point.count < count][-1:] or points[:1]
    low, high = below[0], next((point for point in points if point.count > count), points[-1])
    share = (count - low.count) / (high.count - low.count) if high.count > low.count else 0
    return max(1, round((low.size or 1) + share * ((high.size or 1) - (low.size or 1))))


def _noisy(result: Result, rubric: str, series: Series, options: Options) -> list[Point]:
    """More repeats steady the median but never narrow the span, so they are asked for only once."""
    if not _raised(result, rubric, "noisy-runs"):
        return []
    limit = result.method.limit("noise")
    few = (point for point in series.points if point.counts and len(point.times) < 2 * options.repeats)
    return [point for point in few if exceeds((max(point.times) - min(point.times)) / point.time, limit)]


def _deciding(result: Result, rubric: str) -> list[int]:
    check = _raised(result, rubric, "unsettled-verdict")
    return list(check.counts) if check else []


def _raised(result: Result, rubric: str, check_id: str) -> Check | None:
    return next((c for c in result.checks_on(rubric) if c.id == check_id and not c.dismissal), None)
