"""What samples and the machine code say to the core's questions, and where in the code."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from perfclinic.model.call_tree import WORKING, Activity, Frame, HotCode, Path
from perfclinic.model.facts import Bound, Fact
from perfclinic.model.margins import error_of
from perfclinic.model.time_spent import Spot
from perfclinic.rubrics.core.loops import Loop
from perfclinic.rubrics.core.outside_the_code import unseen_system_time
from perfclinic.rubrics.figures import Locate, derived
from perfclinic.rubrics.spots import charges_of, share_of, spots
from perfclinic.selection.pool import Pool, grouped
from perfclinic.selection.sampled_runs import Sampled, narrowest

NOTABLE = 0.25  # Where a share lies in a range, this only picks the end that tells more.
HOT = 0.05  # Of the time, for the flags of a piece of code to matter.
# Indexing NumPy's arrays one number at a time leaves most of a loop's samples in NumPy.
INTERPRETED, HARDLY_INTERPRETED, FEWEST_ON_A_LINE = 0.15, 0.03, 20
MOST_CITED = 8
Charges = list[tuple[Frame | None, float]]


class Found(NamedTuple):
    sure: Charges
    doubtful: float = 0  # Seconds that a simulation could settle.
    unread: float = 0  # Seconds in the code's own instructions, where those were not understood.
    cited: Sequence[Fact] = ()


Finder = Callable[[Pool, Sampled], Found | None]


def measure(pool: Pool, of: Sampled) -> Iterator[Fact]:
    yield derived(pool, "is_python", of.tree.is_python, "whether Python's frames were sampled", of.samples)
    yield from _flags(pool, of)
    for metric, what, find in SHARES.values():
        if (found := find(pool, of)) and (share := _share(pool, of, metric, what, found)):
            yield share
    if lanes := [loop.code.lanes for loop in _loops(pool, of) if loop.is_needlessly_scalar()]:
        yield derived(pool, "vector_lanes", max(lanes), "widest vector ÷ size of a number", of.samples)
    if _sees_libraries(of):
        most = 1 - sum(path.total for path in of.tree.doing("bookkeeping")) / of.tree.samples
        how = "1 − share of the samples in libraries that allocate, copy or sort"
        error = error_of(most, of.samples.value)
        yield derived(pool, "science_share", most, how, of.samples, bound="upper", error=error)


def _share(pool: Pool, of: Sampled, metric: str, what: str, found: Found) -> Fact | None:
    seconds, open_seconds = sum(each for _, each in found.sure), found.doubtful + found.unread
    bound: Bound = "exact"
    if open_seconds > HOT * of.capacity:
        if seconds > NOTABLE * of.capacity:
            bound = "lower"
        elif found.unread > NOTABLE * of.capacity:
            return None
        else:
            seconds, bound = seconds + open_seconds, "upper"
    share = share_of(pool, of, metric, seconds, what, bound)
    if not found.cited:
        return share
    how = f"time {what}, as simulated, ÷ (workers × runtime), on {of.workers}"
    simulated = derived(pool, metric, share.value, how, of.samples, of.wall_time, *found.cited[:MOST_CITED])
    return replace(simulated, bound=share.bound, error=share.error)


def _flags(pool: Pool, of: Sampled) -> Iterator[Fact]:
    hot = [code for code in of.tree.code if code.samples * of.tree.period >= HOT * of.capacity]
    for metric, answers in (
        ("fully_optimised", {None if code.optimisation is None else code.optimisation >= 3 for code in hot}),
        ("built_for_node", {code.is_for_node for code in hot}),
    ):
        if False in answers or answers == {True}:
            how = "the recorded flags and the instructions of the hot functions"
            yield derived(pool, metric, False not in answers, how, of.samples)


def _sees_libraries(of: Sampled) -> bool:
    return of.tree.sees_interpreter or not of.tree.is_python


def _doing(activity: Activity) -> Finder:
    return lambda pool, of: Found(charges_of(of, of.tree.doing(activity))) if _sees_libraries(of) else None


def _interpreted(pool: Pool, of: Sampled) -> Found | None:
    """A function counts whole, but for its lines that hand a whole array to a library."""
    if not _sees_libraries(of):
        return None
    lines = grouped(of.tree.doing(*WORKING), of.tree.place_of)
    functions = grouped(lines, lambda place: (place.file, place.function) if place else None)
    found: list[Path] = []
    for places in functions.values():
        is_loop = _interpreted_part([path for place in places for path in lines[place]]) >= INTERPRETED
        for paths in (lines[place] for place in places):
            is_told = sum(path.total for path in paths) >= FEWEST_ON_A_LINE
            if _interpreted_part(paths) >= (HARDLY_INTERPRETED if is_loop else INTERPRETED) or (
                is_loop and not is_told
            ):
                found += paths
    return Found(charges_of(of, found))


def _interpreted_part(paths: Sequence[Path]) -> float:
    return sum(path.total for path in paths if path.is_interpreted) / (sum(p.total for p in paths) or 1)


def _in_code(samples_of: Callable[[HotCode], float]) -> Finder:
    def find(pool: Pool, of: Sampled) -> Found | None:
        if of.tree.is_python:
            return None
        sure: Charges = [(of.tree.place_of_code(c), samples_of(c) * of.tree.period) for c in of.tree.code]
        return Found(sure, unread=_unread(of, lambda code: code.is_read or bool(samples_of(code))))

    return find


def _unread(of: Sampled, is_known: Callable[[HotCode], bool]) -> float:
    tree = of.tree
    own = sum(
        path.total for path in tree.doing("work") if path.frames and tree.frames[path.frames[-1]].is_own
    )
    whole = max(own, sum(code.samples for code in tree.code))
    return (whole - sum(code.samples for code in tree.code if is_known(code))) * tree.period


def _loops(pool: Pool, of: Sampled) -> list[Loop]:
    ranked = sorted(of.tree.code, key=lambda code: -code.samples)
    return [Loop(pool, code, of.tree.frames[code.frame].object) for code in ranked]


def _in_loops(judge: Callable[[Loop], bool | None]) -> Finder:
    def find(pool: Pool, of: Sampled) -> Found | None:
        if of.tree.is_python:
            return None
        tree, loops = of.tree, _loops(pool, of)
        # Page faults that the profiler charged to the touching instruction are not the loop's doing.
        faults = min(
            1, unseen_system_time(pool, of) / tree.period / (sum(c.at_accesses for c in tree.code) or 1)
        )
        sure: Charges = []
        doubtful = 0.0
        for loop in loops:
            seconds = (loop.code.samples - faults * loop.code.at_accesses) * tree.period
            if (verdict := judge(loop)) is None:
                doubtful += seconds
            elif verdict:
                sure.append((tree.place_of_code(loop.code), seconds))
        cited = list(dict.fromkeys(fact for loop in loops for fact in loop.cited))
        return Found(sure, doubtful, _unread(of, lambda code: code.is_read and code.optimisation != 0), cited)

    return find


_unoptimised = _in_code(lambda code: code.samples if code.optimisation == 0 else 0)
# By outcome: its figure, the words that complete "time", and what finds that time.
SHARES: dict[str, tuple[str, str, Finder]] = {
    "c-build": ("unoptimised_share", "in code built without optimisation", _unoptimised),
    "c-interpreter": ("interpreter_share", "in interpreted loops", _interpreted),
    "c-mathlib": ("mathlib_share", "in calls such as pow", _doing("maths")),
    "c-stride": ("strided_share", "in loops with large strides", _in_loops(Loop.is_strided)),
    "c-latency": ("scattered_share", "in loops with scattered reads", _in_loops(Loop.is_scattered)),
    "c-slowops": (
        "slow_operation_share",
        "at divisions and square roots",
        _in_code(lambda c: c.at_slow_operations),
    ),
    "c-branch": (
        "mispredicted_share",
        "in loops with mispredicted branches",
        _in_loops(Loop.is_mispredicted),
    ),
    "c-scalar": (
        "scalar_loop_share",
        "in scalar loops that could use vectors",
        _in_loops(Loop.is_needlessly_scalar),
    ),
}


def _locating(what: str, find: Finder) -> Locate:
    def locate(pool: Pool) -> Sequence[Spot]:
        if not ((of := narrowest(pool)) and (found := find(pool, of))):
            return ()
        return spots(pool, of, found.sure, what) if sum(s for _, s in found.sure) > HOT * of.capacity else ()

    return locate


SPOTS = {outcome: _locating(what, find) for outcome, (_, what, find) in SHARES.items()}
SPOTS["c-admin"] = _locating("in bookkeeping", _doing("bookkeeping"))
