"""From recorded stacks to a call tree of bounded size."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from perfclinic.model.call_tree import FILES, WORKING, Activity, CallTree, Frame, HotCode, Path, Sleep, Worker
from perfclinic.readers.samples.activities import PYTHON_POOLS, activity_of, calculates, is_buffering
from perfclinic.readers.samples.frames import (
    ANONYMOUS,
    OPENMP_LIBRARY,
    Named,
    Symbol,
    is_enclosing,
    is_own_binary,
    library_of,
    named,
)
from perfclinic.readers.samples.stacks import KERNEL, Call, Recording, Stack, Thread
from perfclinic.readers.samples.workers import workers_among

MOST_PATHS, MOST_DEPTH, MOST_SLEEPS = 1500, 24, 8
BUSY = (*WORKING, *FILES, "system", "gpu")
LAUNCHERS = (
    "orterun",
    "mpirun",
    "mpiexec",
    "prte",
    "orted",
    "hydra_",
    "srun",
    "libopen-rte",
    "libprrte",
    "libprte",
)
SOME_TEXT = 0.15  # Of a line's time in streams. Unformatted streams convert nothing at all.


class Kind(NamedTuple):
    """Stacks of one kind make one path."""

    frames: tuple[Frame, ...]
    activity: Activity
    region: str = ""
    is_interpreted: bool = False

    @property
    def place(self) -> Frame | None:
        return next((frame for frame in reversed(self.frames) if frame.is_own), None)


@dataclass(frozen=True)
class Setting:
    """What is known of the run besides its samples."""

    ranks: int
    threads: int
    wall_time: float
    cpu_time: float | None = None


def summarise(
    recording: Recording,
    setting: Setting,
    symbols: Mapping[Call, Symbol],
    code: Iterable[tuple[Call, HotCode]] = (),
) -> CallTree:
    stacks = {stack for _, stack in recording.counts}
    is_python = any(call.file for stack in stacks for call in stack)
    names = named(list({call for stack in stacks for call in stack}), symbols, is_python=is_python)
    kinds = _kinds(recording, {stack: _named_stack(stack, names) for stack in stacks})
    workers, positions = workers_among(_samples_by_thread(recording, kinds), setting.ranks, setting.threads)
    kinds = _bounded(kinds, recording)
    samples: dict[Kind, list[float]] = defaultdict(lambda: [0] * len(workers))
    for (thread, stack), count in recording.counts.items():
        if thread in positions:
            samples[kinds[stack]][positions[thread]] += count
    idle = _kept_idle(recording, kinds, positions, workers, setting) if recording.moments else None
    frames: dict[Frame, int] = {}

    def index(frame: Frame) -> int:
        return frames.setdefault(frame, len(frames))

    paths = tuple(
        Path(
            tuple(map(index, kind.frames)),
            kind.activity,
            tuple(counts),
            kind.region,
            kind.is_interpreted,
            kept_idle=None if idle is None else round(idle[kind], 1),
        )
        for kind, counts in sorted(samples.items(), key=lambda item: -sum(item[1]))
    )
    hot = tuple(replace(each, frame=index(names[call][0].frame)) for call, each in code)
    period = recording.period or _period(recording, setting, workers, paths)
    seen = recording.sees_system, recording.sees_interpreter
    return CallTree(recording.tool, period, tuple(workers), tuple(frames), paths, hot, is_python, *seen)


def sleeps_in(recording: Recording) -> tuple[Sleep, ...]:
    """Where Python's first thread slept, if idle threads were sampled too. Waiting for a pool is no sleep."""
    first = min((thread.process for thread, _ in recording.counts), default=0)
    counts = {stack: n for (thread, stack), n in recording.counts.items() if thread == Thread(first, first)}
    names = named(list({call for stack in counts for call in stack}), {}, is_python=True)
    places: Counter[Frame] = Counter()
    for stack, count in counts.items():
        kind = _kind(_named_stack(stack, names), sees_interpreter=True)
        if kind.activity == "sleep" and kind.place and not any(PYTHON_POOLS.match(c.file) for c in stack):
            places[kind.place] += count
    whole = sum(counts.values())
    return tuple(Sleep(place, round(count / whole, 4)) for place, count in places.most_common(MOST_SLEEPS))


def _named_stack(stack: Stack, names: Mapping[Call, Sequence[Named]]) -> list[Named]:
    """A function that left by a jump is put back, unless it has a frame of its own in this stack."""
    found: list[Named] = []
    for depth, (call, callee) in enumerate(zip_longest(stack, stack[1:]), start=1):
        has_left = callee and not calculates(names[callee][0].frame)
        found += names[call] if has_left else names[call][:1]
        if is_enclosing(found[-1].frame):  # What it loads or calls is part of it, whatever its name.
            inside = (names[each][0].frame for each in stack[depth:])
            return [*found, *(Named(replace(frame, is_own=False)) for frame in inside)]
    return found


def _kinds(recording: Recording, stacks: Mapping[Stack, Sequence[Named]]) -> dict[Stack, Kind]:
    kinds = {stack: _kind(names, recording.sees_interpreter) for stack, names in stacks.items()}
    streams: dict[Frame | None, Counter[bool]] = defaultdict(Counter)
    regions: dict[str, str] = {}
    for (thread, stack), count in recording.counts.items():
        if kinds[stack].activity in FILES:
            streams[kinds[stack].place][kinds[stack].activity == "text"] += count
        if kinds[stack].region and thread.id != thread.process:
            regions |= {frame.function: kinds[stack].region for frame in kinds[stack].frames}
    for stack, kind in kinds.items():
        called, share = _called(stacks[stack]), streams.get(kind.place)
        if (
            kind.activity in FILES
            and share
            and share[True] > SOME_TEXT * share.total()
            and is_buffering(called)
        ):
            kinds[stack] = kind._replace(activity="text")
        # A large frame on the stack hides its callers, and the region among them.
        elif kind.frames and not kind.region and calculates(stacks[stack][0].frame):
            kinds[stack] = kind._replace(region=regions.get(kind.frames[0].function, ""))
    return kinds


def _region(names: Sequence[Named]) -> str:
    """Without symbols, it shows by the runtime's calling it."""
    for outer, each in zip([None, *names], names, strict=False):
        if each.is_region or (outer and calculates(each.frame) and OPENMP_LIBRARY.match(outer.frame.object)):
            return each.frame.function
    return ""


def _called(names: Sequence[Named]) -> list[Frame]:
    """The frames below the innermost one that calculates."""
    last = max((depth for depth, each in enumerate(names) if calculates(each.frame)), default=-1)
    called = [each.frame for each in names[last + 1 :]]
    if last >= 0 and called and names[last].callee:
        called[0] = replace(called[0], function=names[last].callee)
    return called


def _kind(names: Sequence[Named], sees_interpreter: bool) -> Kind:
    called, has_caller = _called(names), any(calculates(each.frame) for each in names)
    kept: list[Frame] = []
    for each in names:
        frame = each.frame
        if (
            frame.function == "BaseProcess._bootstrap"
        ):  # A forked worker has its parent's stack below its own.
            kept.clear()
        if not frame.is_own:
            continue
        if kept and frame.function in (*ANONYMOUS, kept[-1].function):
            frame = replace(frame, function=kept.pop().function)
        kept.append(frame)
    if len(kept) > MOST_DEPTH:
        del kept[MOST_DEPTH // 3 : -2 * MOST_DEPTH // 3]
    own = max((depth for depth, each in enumerate(names) if each.frame.is_own), default=-1)
    below = [each.frame for each in names[own + 1 :]]
    # Of a library, only the way in is kept: its inside is not the owner's to change.
    entry = next(filter(calculates, below), None) or next(iter(called if kept else called[-1:]), None)
    entries = [Frame(entry.function, entry.object)] if entry and entry.object != KERNEL else []
    entries += [Frame(KERNEL, KERNEL)] if below and below[-1].object == KERNEL else []
    activity = activity_of(called, has_caller=has_caller, in_region=bool(_region(names)))
    is_interpreted = (
        sees_interpreter and activity == "work" and bool(names) and names[-1].frame.file.endswith(".py")
    )
    return Kind((*kept, *entries), activity, _region(names), is_interpreted)


def _samples_by_thread(recording: Recording, kinds: Mapping[Stack, Kind]) -> Counter[Thread]:
    # A rank is a copy of its launcher until it has loaded the program, so the majority decides.
    votes: Counter[int] = Counter()
    for (thread, stack), count in recording.counts.items():
        if own := [library_of(call) for call in stack if is_own_binary(call.object)]:
            votes[thread.process] += count if any(name.startswith(LAUNCHERS) for name in own) else -count
    launchers = {process for process, lead in votes.items() if lead > 0}
    samples: Counter[Thread] = Counter()
    for (thread, stack), count in recording.counts.items():
        if thread.process not in launchers:
            samples[thread] += count if kinds[stack].activity != "start" else 0
    return samples


def _bounded(kinds: dict[Stack, Kind], recording: Recording) -> dict[Stack, Kind]:
    """The slightest paths lose their callers' lines, then their callers, then their place."""

    def without_lines(kind: Kind) -> tuple[Frame, ...]:
        return tuple(f if f == kind.place else replace(f, line=0) for f in kind.frames)

    def without_callers(kind: Kind) -> tuple[Frame, ...]:
        return (replace(kind.place, line=0),) if kind.place else ()

    weights: Counter[Kind] = Counter()
    for (_, stack), count in recording.counts.items():
        weights[kinds[stack]] += count
    leading = {kind for kind, _ in weights.most_common(MOST_PATHS // 2)}
    for shortened in (without_lines, without_callers, lambda kind: ()):
        if len(set(kinds.values())) > MOST_PATHS:
            kinds = {s: k if k in leading else k._replace(frames=shortened(k)) for s, k in kinds.items()}
    return kinds


def _kept_idle(
    recording: Recording,
    kinds: Mapping[Stack, Kind],
    positions: Mapping[Thread, int],
    workers: Sequence[Worker],
    setting: Setting,
) -> dict[Kind, float]:
    """In each period, the threads of a rank that did not work are charged to those that did."""
    periods = defaultdict(list)
    for moment, thread, stack in recording.moments:
        if thread in positions and kinds[stack].activity in (*BUSY, "lock", "management"):
            team = workers[positions[thread]].process if setting.ranks > 1 else 0
            periods[team, moment // recording.period].append(kinds[stack])
    idle: dict[Kind, float] = defaultdict(float)
    for busy in periods.values():
        for kind in busy:
            idle[kind] += max(0, setting.threads - len(busy)) / len(busy)
    return idle


def _period(
    recording: Recording, setting: Setting, workers: Sequence[Worker], paths: Sequence[Path]
) -> float:
    """Timers drop and merge ticks, so the samples are made to add up to the time that was really used."""
    totals = [sum(path.samples[n] for path in paths) / worker.threads for n, worker in enumerate(workers)]
    longest = setting.wall_time / max([1.0, *totals])
    return min(longest, setting.cpu_time / recording.counts.total()) if setting.cpu_time else longest
