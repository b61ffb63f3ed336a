"""Stacks from a profiler that somebody else ran, which states neither the run's length nor its workers."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from msgspec.structs import replace

from perfclinic.model.call_tree import Activity, CallTree, Frame, Path, Worker
from perfclinic.model.facts import Run
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import Cell
from perfclinic.readers.samples.activities import activity_of
from perfclinic.readers.samples.frames import FOREIGN, INSTALLED, is_own_binary, library_of, plain_name
from perfclinic.readers.samples.stacks import KERNEL, Call, Stack

MOST_PATHS, MOST_DEPTH, LONGEST_NAME = 1500, 80, 500
FEW_SAMPLES = 100
SEVERAL = Call("[several callers]")  # Starts a path whose upper part is not known.
Frames = tuple[Frame, ...]


class WeighedStacks:
    def __init__(self, tool: str) -> None:
        self.tool = tool
        self.weights: dict[Stack, float] = defaultdict(float)
        self.cells: dict[Stack, list[Cell]] = {}  # Where the file prints their weights.

    def add(self, stack: Stack, weight: float, cell: Cell | None = None) -> None:
        self.weights[stack] += weight
        if cell:
            self.cells.setdefault(stack, []).append(cell)

    @property
    def total(self) -> float:
        return sum(self.weights.values())

    def functions(self, seconds_each: float | None = None) -> list[Function]:
        """By their own weight. An empty stack is no function's, but counts in the whole."""
        found: dict[Call, Function] = {}
        total = self.total
        for stack, weight in self.weights.items():
            if stack and weight:
                leaf = stack[-1]._replace(line=0)
                function = found.setdefault(leaf, Function(leaf.function[:LONGEST_NAME], None, 0))
                function.share = min(1, function.share + weight / total)
                function.cells += self.cells.get(stack, ())
                function.rows = len(function.cells)
        if seconds_each:
            for function in found.values():
                function.seconds = round(function.share * total * seconds_each, 6)
        return list(found.values())

    def tree(self) -> CallTree | None:
        if not (0 < (total := self.total) < 1e30 and any(stack[1:] for stack in self.weights)):
            return None
        files = {call.file for stack in self.weights for call in stack}
        # py-spy shortens every path, so that a library's file looks like the code's own.
        has_folders = any(file.startswith("/") for file in files)
        frame_of = cache(lambda call: _frame(call, has_folders))
        weights: dict[Frames, float] = defaultdict(float)
        for stack, weight in self.weights.items():
            weights[_drawn(tuple(map(frame_of, stack)))] += weight / total
        indices: dict[Frame, int] = {}
        paths = tuple(
            Path(tuple(indices.setdefault(f, len(indices)) for f in frames), _activity(frames), (share,))
            for frames, share in _bounded(weights).items()
        )
        is_python = any(file.endswith(".py") for file in files)
        return CallTree(
            self.tool, 1, (Worker(),), tuple(indices), paths, is_python=is_python, covers_run=False
        )

    def report(self, out: Collector, run: Run, seconds_each: float | None = None) -> None:
        add_functions(out, run, self.functions(seconds_each))
        out.tree = out.tree or self.tree()


def add_samples(out: Collector, run: Run, count: float) -> None:
    out.add(run, "samples", count, place="sum of the stacks' samples")
    out.headline(run, "samples")
    if count < FEW_SAMPLES:
        out.warn(f"The shares rest on only {count:.0f} samples. Profile a longer run.")


def _frame(call: Call, has_folders: bool) -> Frame:
    name = call.function[:LONGEST_NAME]
    if call.file:
        is_own = has_folders and not INSTALLED.match(call.file)
        return Frame(name, "", call.file[-LONGEST_NAME:], min(max(call.line, 0), 2**31 - 1), is_own)
    if call.object:
        name = name if name.startswith(("[", "<")) else plain_name(name) or name
    return Frame(name, library_of(call), is_own=is_own_binary(call.object) and not FOREIGN.match(name))


def _drawn(frames: Frames) -> Frames:
    """From the code's first frame, and with one box for a function that calls itself."""
    start = next((depth for depth, frame in enumerate(frames) if frame.is_own), 0)
    kept = [frames[0]] if start == 1 and frames[0].function == SEVERAL.function else []
    for frame in frames[start:]:
        if kept and replace(kept[-1], line=0) == replace(frame, line=0):
            kept.pop()
        kept.append(frame)
    return tuple(kept[:MOST_DEPTH])


def _bounded(weights: Mapping[Frames, float]) -> Mapping[Frames, float]:
    """The slightest paths lose their innermost calls, which leaves their callers' widths right."""
    leading, depth = set(sorted(weights, key=lambda frames: -weights[frames])[: MOST_PATHS // 2]), MOST_DEPTH
    while len(weights) > MOST_PATHS:
        depth = depth * 2 // 3
        shorter: dict[Frames, float] = defaultdict(float)
        for frames, weight in weights.items():
            shorter[frames if frames in leading else frames[:depth]] += weight
        weights = shorter
    return weights


def _activity(frames: Frames) -> Activity:
    own = [depth for depth, frame in enumerate(frames) if frame.is_own]
    if own:
        return activity_of(frames[own[-1] + 1 :], has_caller=True, in_region=False)
    return "system" if frames and frames[-1].object == KERNEL else "work"
