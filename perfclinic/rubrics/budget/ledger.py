"""Seconds of the workers' time, by part of the budget and by the place that is responsible."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log, sqrt

from perfclinic.model.call_tree import FILES, WORKING, Activity, CallTree, Frame, Path
from perfclinic.model.time_spent import PartName

Blame = Mapping[Frame | None, float]
BUSY: tuple[Activity, ...] = (*WORKING, *FILES, "system", "gpu")
ALONE = 0.97  # Of a function's samples, on one worker.
FEWEST_ALONE = 10  # Fewer samples fall on one worker by chance.
SHARED = 0.15  # With less work shared than this, one worker holds the whole problem, and no phase is serial.


class Ledger:
    def __init__(self) -> None:
        self.parts: dict[PartName, Counter[Frame | None]] = defaultdict(Counter)

    def __getitem__(self, name: PartName) -> float:
        return float(sum(self.parts[name].values()))

    def total(self, *names: PartName) -> float:
        return sum(self[name] for name in names or list(self.parts))

    def charge(self, name: PartName, blame: Blame, seconds: float | None = None) -> float:
        """Given `seconds`, the blame only says how they divide among the places."""
        whole = sum(blame.values())
        seconds = max(0, whole if seconds is None else seconds)
        self.parts[name].update(scaled(blame, seconds / whole) if whole else {None: seconds})
        return seconds


def scaled(blame: Blame, factor: float) -> dict[Frame | None, float]:
    return {place: seconds * factor for place, seconds in blame.items()}


def blame_of(tree: CallTree, paths: Iterable[Path], workers: Sequence[int] | None = None) -> Blame:
    """Their sampled seconds, on these workers or all."""
    blame: dict[Frame | None, float] = defaultdict(float)
    for path in paths:
        samples = path.total if workers is None else sum(path.samples[worker] for worker in workers)
        blame[tree.place_of(path)] += samples * tree.period
    return blame


def task_of(tree: CallTree, path: Path) -> str:
    """What a worker that ran this path was at. A threaded library's workers have no frames of the code's."""
    last = tree.frames[path.frames[-1]] if path.frames else None
    if last and not last.is_own and path.activity == "work" and last.object:
        return last.object
    return place.function if (place := tree.place_of(path)) else ""


def serial_blame(tree: CallTree, serial: Sequence[tuple[Path, float]]) -> Blame:
    """A helper that the parallel work calls too is not what is serial: its caller is.

    A function that holds a parallel region is no helper, and file access is serial where it is called.
    """
    chosen = {path for path, _ in serial}
    others = (path for path in tree.doing(*BUSY) if path not in chosen and path.total >= FEWEST_ALONE)
    shared = {place.function for path in others if (place := tree.place_of(path))}
    shared -= {path.region for path in tree.paths}
    blame: dict[Frame | None, float] = defaultdict(float)
    for path, samples in serial:
        own = (frame for frame in reversed(tree.own_frames(path)) if frame.function not in shared)
        place = tree.place_of(path)
        blame[place if path.activity in FILES else next(own, place)] += samples * tree.period
    return blame


def excess(samples: Sequence[float], workers: int, whole: float) -> float:
    """Samples that the others wait for the busiest, less what chance alone makes of equal shares.

    `whole` is the samples of a worker that is never idle: sampling is regular, so a full share has no error.
    """
    most, mean = max(samples, default=0), sum(samples) / workers
    chance = sqrt(mean * max(0, 1 - most / max(whole, 1)) * log(workers))
    return max(0, workers * (most - mean - chance))


def beyond_the_mean(
    tree: CallTree, paths: Sequence[Path], busiest: int, team: Sequence[int], size: int
) -> Blame:
    """The work that the others wait for: in each function, what the busiest does more than the mean."""
    functions = defaultdict(list)
    for path in paths:
        functions[place.function if (place := tree.place_of(path)) else ""].append(path)
    blame: dict[Frame | None, float] = {}
    for own in functions.values():
        lines, everyone = blame_of(tree, own, [busiest]), sum(blame_of(tree, own, team).values())
        whole = sum(lines.values())
        if (more := whole / tree.workers[busiest].threads - everyone / size) > 0:
            blame |= scaled(lines, more / whole)
    return blame
