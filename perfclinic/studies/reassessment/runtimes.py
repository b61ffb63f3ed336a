"""Runtimes at the counts that both timed. Scores cannot show these: faster code can scale worse."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from perfclinic.model.diagnosis import Layout
from perfclinic.model.formatting import as_read, counted, number, plain, times_beside
from perfclinic.model.result import FailedRun, Point, Result, Series
from perfclinic.readers.comparisons.runs import Figure, Run, Runs
from perfclinic.studies.comparison.result import Change
from perfclinic.studies.reassessment.circumstances import RUNS, Difference
from perfclinic.studies.reassessment.scores import paired_points, paired_series

CONFOUNDED = "More than the code differed, so the change cannot be put down to the code."
UNPLACED = "Some {} runs failed, at counts that are not recorded, and those may have been the slowest."


@dataclass(frozen=True)
class RuntimeChange:
    rubric: str
    label: str  # "16 cores".
    before: Point
    after: Point
    time: Change
    failed: tuple[int, int]  # Before and after.

    @property
    def printed(self) -> tuple[str, str]:
        """The two medians, with the digits that their repeats bear."""
        return plain(self.before.time, "s", error=self._error), plain(self.after.time, "s", error=self._error)

    @property
    def printed_gain(self) -> str:
        """To stand beside the two medians."""
        was, now = (as_read(point.time, "s", self._error) for point in (self.before, self.after))
        return times_beside(1 / (1 + self.time.change), was, now)

    @property
    def _error(self) -> float:
        spreads = (max(point.times) - min(point.times) for point in (self.before, self.after) if point.times)
        return max(spreads, default=0) / 2

    def percentage(self, change: float) -> str:
        """Tenths only where the interval is narrow enough to bear them, or nothing else would be left."""
        low, high = self.time.interval or (0, 1)
        has_tenths = high - low < 0.02 or abs(change) < 0.005
        return f"{change:.{1 if has_tenths else 0}%}"

    @property
    def objection(self) -> str:
        """Why the repeats give no verdict, where neither more of them nor a like setting would help."""
        return "" if self.time.runs_needed or self.time.reason == CONFOUNDED else self.time.reason


def runtime_changes(
    before: Result, after: Result, confounders: Sequence[Difference], tolerance: float
) -> tuple[RuntimeChange, ...]:
    earlier, later, shared = Runs(), Runs(), []
    for rubric, old, new in paired_series(before, after):
        for was, now in paired_points(old, new):
            label = _label(now, new)
            failed = _add(earlier, label, was, old), _add(later, label, now, new)
            shared.append((rubric, label, was, now, failed))
    if not shared:
        return ()
    from perfclinic.studies.comparison.comparing import compare_runs  # It imports numpy and scipy.

    # One comparison of all counts, so that the intervals allow for how many there are.
    times = {task.name: task.time for task in compare_runs(earlier, later, tolerance=tolerance).tasks}
    changes = []
    for rubric, label, was, now, failed in shared:
        time, reason = times[label], ""
        for side, result, flattering in (("earlier", before, "slower"), ("later", after, "faster")):
            if time.verdict in (flattering, "no_change") and _has_unplaced_failures(result, rubric):
                reason = UNPLACED.format(side)
        if differing := [each for each in confounders if each.rubric in ("", rubric)]:
            is_slower = time.verdict == "slower" and not reason
            time, reason = (
                replace(time, is_setback=is_slower and not any(map(_excuses, differing))),
                CONFOUNDED,
            )
        if reason:
            time = replace(time, verdict="inconclusive", reason=reason, runs_needed=None)
        changes.append(RuntimeChange(rubric, label, was, now, time, failed))
    return tuple(changes)


def timed_on(runtimes: Sequence[RuntimeChange], layout: Layout | None) -> RuntimeChange | None:
    if layout is None:
        return None
    wanted = ("inter_node", layout.nodes) if layout.nodes > 1 else ("intra_node", layout.cores)
    alike = [
        runtime
        for runtime in runtimes
        if (runtime.rubric, runtime.before.count) == wanted
        if len({runtime.before.layout, layout.ranks_by_threads} - {""}) < 2
    ]
    # Among several problem sizes, the one that was profiled is not known.
    return alike[0] if len(alike) == 1 else None


def _excuses(difference: Difference) -> bool:
    from perfclinic.studies.comparison.confounders import is_record  # It imports numpy and scipy.

    if difference.key.startswith(RUNS):
        return not is_record(difference.key.removeprefix(RUNS), [difference.before, difference.after])
    return not difference.is_of_the_build


def lost_counts(before: Result, after: Result) -> Iterator[str]:
    """Those that were timed before, and at which every later run failed."""
    for _, old, new in paired_series(before, after):
        timed = [was for was, _ in paired_points(old, new)]
        for point in old.points:
            if point not in timed and any(_is_of(run, point) for run in new.failed):
                yield _label(point, old)


def _label(point: Point, series: Series) -> str:
    size = "" if point.size is None else f", size {number(point.size, 12)}"
    return counted(point.count, series.unit) + size


def _is_of(run: FailedRun, point: Point) -> bool:
    return run.count == point.count and run.size in (None, point.size)


def _add(runs: Runs, task: str, point: Point, series: Series) -> int:
    """Gives how many of the point's runs failed."""
    for time in point.times or [point.time]:
        # So that the intervals allow for times rounded to whole seconds.
        decimals = len(f"{time:.12f}".rstrip("0").partition(".")[2])
        runs.usable.append(Run(task, Figure(time, 10**-decimals), None, "", {}))
    if failed := sum(_is_of(run, point) for run in series.failed):
        runs.failed[task] = failed
    return failed


def _has_unplaced_failures(result: Result, rubric: str) -> bool:
    """Results of release 0.1.0 say only that some runs failed."""
    placed = any(run.count for series in result.rubrics[rubric].series for run in series.failed)
    return not placed and any(c.id == "failed-runs" and not c.dismissal for c in result.checks_on(rubric))
