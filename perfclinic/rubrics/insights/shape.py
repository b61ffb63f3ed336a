"""The shape of a fixed problem's curve. A shape suggests causes, and proves none."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise
from math import log2

from perfclinic.model.formatting import counted
from perfclinic.model.insights import Statement
from perfclinic.model.verdicts import exceeds
from perfclinic.rubrics.insights.wording import Part, on, rounded, speed_up, times
from perfclinic.rubrics.scaling.curves import Curve, Step
from perfclinic.selection.node import node_figure
from perfclinic.selection.pool import Pool, grouped

ALIKE = 1.1  # Runtimes or efficiencies within this factor are not told apart.
MARKED = 1.25
BOUNDARIES = {"sockets": "socket", "numa_domains": "NUMA domain"}


def of_curve(pool: Pool, curve: Curve, lowered: Collection[int]) -> Iterator[Statement]:
    """`lowered` are the counts at which an odd run lowers the efficiency."""
    yield from _plateaus(pool, curve)
    yield from _slow_down(pool, curve)
    at_boundaries = dict(_at_boundaries(pool, curve)) if curve.unit == "core" else {}
    yield from at_boundaries.values()
    for before, after in pairwise(curve.counted):
        if after.p not in at_boundaries and _rises_again(before, after):
            yield _rise(pool, curve, before, after, is_odd=before.p in lowered)
            break


def _time(step: Step) -> float:
    return step.at.time.value


def _plateaus(pool: Pool, curve: Curve) -> Iterator[Statement]:
    steps, start = curve.counted, 0
    while start < len(steps):
        end = start + 1
        while end < len(steps) and _is_level(steps[start : end + 1]):
            end += 1
        level = steps[start:end]
        if level[-1].p < 2 * level[0].p:
            start += 1
            continue
        first, last, span = level[0], level[-1], f"from {level[0].p} to {on(curve, level[-1])}"
        is_slower = exceeds(_time(last) / _time(first), 1 + pool.method.limit("noise"))
        parts: list[Part] = ["The runtime goes from ", rounded(pool, first.at.time), " to "]
        gain = "nothing" if _time(first) <= min(map(_time, level)) else "little or nothing"
        parts += [rounded(pool, last.at.time), f", so the further {curve.unit}s gain {gain}."]
        if curve.unit == "core" and level[0].p > 1:
            parts.append(
                " Memory that is at its limit gives this shape, as does work that is not shared out."
            )
        title = f"It gets slower {span}" if is_slower else f"A plateau {span}"
        yield Statement("plateau", title, pool.terms(*parts), is_headline=True)
        start = end


def _is_level(steps: Sequence[Step]) -> bool:
    return max(map(_time, steps)) <= ALIKE * min(map(_time, steps))


def _slow_down(pool: Pool, curve: Curve) -> Iterator[Statement]:
    """Only where every repeat is slower than every repeat on fewer."""
    steps = curve.counted
    pairs = zip(accumulate(steps, partial(min, key=_time)), steps[1:], strict=False)
    slower = [
        (best, step)
        for best, step in pairs
        if _time(step) > ALIKE * _time(best)
        if min(time.value for time in step.at.repeats) > max(time.value for time in best.at.repeats)
    ]
    if slower:
        best, worst = max(slower, key=lambda pair: _time(pair[1]) / _time(pair[0]))
        terms = pool.terms(
            *("The run takes ", rounded(pool, worst.at.time), f" on {on(curve, worst)}, against "),
            *(rounded(pool, best.at.time), f" on {best.p}."),
        )
        yield Statement("slow-down", f"More {curve.unit}s make it slower", terms, is_headline=True)


def _kept(before: Step, after: Step) -> float:
    """The share of its efficiency that the code keeps for each doubling."""
    return float((after.efficiency.value / before.efficiency.value) ** min(4, 1 / log2(after.p / before.p)))


def _at_boundaries(pool: Pool, curve: Curve) -> Iterator[tuple[int, Statement]]:
    """Where the first count beyond a socket or NUMA domain departs from the trend before it."""
    steps, node, seen = curve.counted, node_figure(pool, "cores_per_node"), set()
    for metric, noun in BOUNDARIES.items():
        if not (node and (domains := node_figure(pool, metric)) and domains.value > 1):
            continue
        size = pool.derive("domain_cores", node.value / domains.value, f"cores ÷ {noun}s", [node, domains])
        index = next((n for n, step in enumerate(steps) if step.p > size.value), 0)
        if index < 2 or index in seen or _changes_kind_of_worker(*steps[index - 2 : index + 1]):
            continue
        seen.add(index)
        earlier, before, after = steps[index - 2 : index + 1]
        trend = min(1, _kept(earlier, before)) ** log2(after.p / before.p)
        change = after.efficiency.value / before.efficiency.value
        # A loss that goes on at the next count is the curve's own, and no step.
        goes_on = any(_kept(after, later) < ALIKE * _kept(before, after) for later in steps[index + 1 :][:1])
        if change > MARKED * trend and _time(before) > ALIKE * _time(after) and trend < 1 / ALIKE:
            title = f"It gains again beyond one {noun}"
            hint = "A further one adds memory bandwidth and cache: try fewer workers, spread over the node."
        elif change < trend / MARKED and not goes_on:
            title = f"Efficiency drops beyond one {noun}"
            hint = f"Memory is then partly remote: check the first touch, or run a rank on each {noun}."
        else:
            continue
        terms = pool.terms(
            f"From {before.p} to {on(curve, after)} the speed-up is ",
            times(pool, speed_up(pool, before, after)),
            *(", after ", times(pool, speed_up(pool, earlier, before)), f" from {earlier.p} to {before.p}. "),
            *(f"A {noun} has ", size, f" cores, so workers that are placed in order spill over here. {hint}"),
        )
        yield after.p, Statement("boundary-step", title, terms)


def _changes_kind_of_worker(earlier: Step, before: Step, after: Step) -> bool:
    return (_ranks(earlier) == _ranks(before)) != (_ranks(before) == _ranks(after))


def _rises_again(before: Step, after: Step) -> bool:
    return before.efficiency.value < 1 / ALIKE and after.efficiency.value > ALIKE * before.efficiency.value


def _rise(pool: Pool, curve: Curve, before: Step, after: Step, *, is_odd: bool) -> Statement:
    reason = "The runtimes give no reason. Repeat both, and see how the problem divides."
    if is_odd:
        reason = f"The odd run on {on(curve, before)} explains some or all of that."
    # The efficiencies are printed as the table prints them.
    terms = pool.terms(
        *(f"It is higher on {on(curve, after)} (", after.efficiency, f") than on {before.p} ("),
        *(before.efficiency, f"). {reason}"),
    )
    return Statement("efficiency-rises", "Efficiency rises again", terms)


def _threads(step: Step) -> int:
    run = step.at.runs[0]
    return run.threads or (run.workers // run.ranks if run.ranks else 0)


def _ranks(step: Step) -> int:
    """0 where the run does not say how its cores were used."""
    return step.p // _threads(step) if _threads(step) and not step.at.runs[0].allocated else 0


def threads_against_ranks(pool: Pool, curves: Sequence[Curve]) -> Iterator[Statement]:
    """Of one problem: the widest stretch over which only the threads grow, and only the ranks."""
    steps = [step for curve in curves for step in curve.steps if _ranks(step)]
    by_threads, by_ranks = _widest(steps, _ranks), _widest(steps, _threads)
    if not (by_threads and by_ranks):
        return
    (few, many), (first, last) = by_threads, by_ranks
    gains = speed_up(pool, few, many), speed_up(pool, first, last)
    of_threads, of_ranks = gains[0].value * few.p / many.p, gains[1].value * first.p / last.p
    parts: list[Part] = [
        f"Going from {_threads(few)} to {_threads(many)} threads, on {counted(_ranks(few), 'rank')}, ",
        *("gives ", times(pool, gains[0]), f". Going from {_ranks(first)} to {_ranks(last)} ranks, of "),
        *(f"{counted(_threads(first), 'thread')} each, gives ", times(pool, gains[1]), "."),
    ]
    # The better kind must have gone as far, or the loss may come with the cores whatever runs on them.
    limit, title = pool.method.efficiency_high, ""
    if of_threads < limit and of_ranks > MARKED * of_threads and last.p >= many.p:
        title = "The trouble lies within a rank"
        parts.append(" Look at the threads and the memory that they share, and try fewer threads to a rank.")
    elif of_ranks < limit and of_threads > MARKED * of_ranks and many.p >= last.p:
        title = "The trouble lies between the ranks"
        parts.append(" Look at the messages and the decomposition, and try more threads to a rank.")
    elif of_ranks < limit and of_threads > MARKED * of_ranks:
        title = "The loss comes as ranks are added"
        parts.append(f" To tell the ranks from the cores that they fill, time {last.p} threads on one rank.")
    terms = pool.terms(*parts)
    yield Statement("threads-against-ranks", title or "Threads against ranks", terms, is_headline=bool(title))


def _widest(steps: Sequence[Step], fixed: Callable[[Step], int]) -> tuple[Step, Step] | None:
    alike = (sorted(each, key=lambda step: step.p) for each in grouped(steps, fixed).values())
    ends = [(each[0], each[-1]) for each in alike if each[-1].p > each[0].p]
    return max(ends, key=lambda pair: pair[1].p / pair[0].p, default=None)
