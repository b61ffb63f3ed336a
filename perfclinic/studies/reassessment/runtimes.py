"""Runtimes at the counts that both timed. Scores cannot show these: faster code can scale worse."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from io import BytesIO

from perfclinic.model.formatting import counted, number
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.result import Point, Result
from perfclinic.studies.comparison import compare
from perfclinic.studies.comparison.result import Change
from perfclinic.studies.reassessment.scores import SCALING, same_scaling, scored_series

CONFOUNDED = "More than the code differed, so the change cannot be put down to the code."


@dataclass(frozen=True)
class RuntimeChange:
    rubric: str
    label: str  # "16 cores".
    before: Point
    after: Point
    time: Change


def runtime_changes(
    before: Result, after: Result, *, confounded: bool, tolerance: float
) -> tuple[RuntimeChange, ...]:
    pairs = {f"point{index}": pair for index, pair in enumerate(_pairs(before, after))}
    if not pairs:
        return ()
    # One comparison of all counts, so that the intervals allow for how many there are.
    old = _table("before.csv", {task: point for task, (_, _, point, _) in pairs.items()})
    new = _table("after.csv", {task: point for task, (_, _, _, point) in pairs.items()})
    times = {task.name: task.time for task in compare([old], [new], tolerance=tolerance).tasks}
    if confounded:
        times = {task: _withheld(time) for task, time in times.items()}
    return tuple(RuntimeChange(*pair, times[task]) for task, pair in pairs.items())


def _withheld(time: Change) -> Change:
    return replace(time, verdict="inconclusive", reason=CONFOUNDED, runs_needed=None)


def _pairs(before: Result, after: Result) -> Iterator[tuple[str, str, Point, Point]]:
    for name in SCALING:
        old, new = scored_series(before.rubrics[name]), scored_series(after.rubrics[name])
        if not (old and new and same_scaling(before.rubrics[name], after.rubrics[name])):
            continue
        earlier = {(point.count, point.size): point for point in old.points}
        for point in new.points:
            if match := earlier.get((point.count, point.size)):
                size = "" if point.size is None else f", size {number(point.size)}"
                yield name, counted(point.count, new.unit) + size, match, point


def _written(time: float) -> str:
    """Without trailing zeros, so that the intervals allow for times rounded to whole seconds."""
    return f"{time:.12f}".rstrip("0").rstrip(".")


def _table(name: str, points: Mapping[str, Point]) -> EvidenceFile:
    rows = (
        f"{task},{_written(time)}\n" for task, point in points.items() for time in point.times or [point.time]
    )
    content = ("task,time\n" + "".join(rows)).encode()
    return EvidenceFile(name, sha256(content).hexdigest(), len(content), lambda: BytesIO(content))
