"""Why the threads of one rank, or the processes of a pool, stood idle."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from perfclinic.model.call_tree import CallTree, Frame, Path
from perfclinic.rubrics.budget.ledger import (
    ALONE,
    BUSY,
    FEWEST_ALONE,
    SHARED,
    Blame,
    beyond_the_mean,
    excess,
    scaled,
    serial_blame,
    task_of,
)

NEARLY_ALL = 0.88  # Of the other threads, idle whenever a function runs.


class Team:
    def __init__(self, tree: CallTree, members: Sequence[int], size: int, wall_time: float) -> None:
        """`size` is the number of threads that were meant to work, of which some may have no samples."""
        self.tree, self.members, self.size, self.whole = tree, members, size, wall_time / tree.period
        self.busy = [path for path in tree.doing(*BUSY, "lock") if self.samples(path)]
        self.is_openmp = any(path.region for path in self.busy)
        self.serial = set(self._outside_regions() if self.is_openmp else self._on_one_worker())
        self.serial |= self._never_beside_others()
        self.parallel = [path for path in self.busy if path not in self.serial]

    def samples(self, path: Path) -> float:
        return sum(path.samples[worker] for worker in self.members)

    def serial_idling(self) -> Blame:
        work = serial_blame(self.tree, [(path, self.samples(path)) for path in self.serial])
        return scaled(work, self.size - 1)

    def imbalance(self) -> Blame:
        """Each parallel region has to wait for its own busiest thread."""
        regions = defaultdict(list)
        for path in self.parallel:
            regions[path.region].append(path)
        blame: Counter[Frame | None] = Counter()
        for paths in regions.values():
            each = {w: sum(p.samples[w] for p in paths) / self.tree.workers[w].threads for w in self.members}
            shares = [each[w] for w in self.members for _ in range(self.tree.workers[w].threads)]
            seconds = excess(shares, self.size, self.whole) * self.tree.period
            waited_for = beyond_the_mean(
                self.tree, paths, max(each, key=each.__getitem__), self.members, self.size
            )
            if whole := sum(waited_for.values()):
                blame.update(scaled(waited_for, seconds / whole))
        return blame

    def kept_idle(self) -> Blame:
        """By the samples' times, the parallel work that ran while other threads did not."""
        blame: dict[Frame | None, float] = defaultdict(float)
        for path in self.parallel:
            blame[self.tree.place_of(path)] += (path.kept_idle or 0) * self.samples(path) / path.total
        return scaled(blame, self.tree.period)

    def _outside_regions(self) -> Iterator[Path]:
        shared = self._shared_tasks(outside_only=True)
        return (p for p in self.busy if not p.region and task_of(self.tree, p) not in shared)

    def _on_one_worker(self) -> Iterator[Path]:
        shared = self._shared_tasks(outside_only=False)
        main, total = self.members[0], sum(map(self.samples, self.busy))
        alone = [path for path in self.busy if task_of(self.tree, path) not in shared]
        # A started thread that alone has work holds too large a share; that is no serial phase.
        is_a_phase = total - sum(map(self.samples, alone)) >= SHARED * total
        return (p for p in alone if is_a_phase or p.samples[main] >= ALONE * self.samples(p))

    def _shared_tasks(self, *, outside_only: bool) -> set[str]:
        tasks: dict[str, Counter[int]] = defaultdict(Counter)
        for path in self.busy:
            if not (outside_only and path.region):
                tasks[task_of(self.tree, path)].update({w: round(path.samples[w]) for w in self.members})
        return {task for task, counts in tasks.items() if self._is_shared(counts)}

    def _is_shared(self, counts: Counter[int]) -> bool:
        ((worker, most),) = counts.most_common(1)
        if self.tree.workers[worker].threads > 1:
            return True
        return most < ALONE * counts.total() or (most < FEWEST_ALONE and worker != self.members[0])

    def _never_beside_others(self) -> set[Path]:
        """As in `omp single`, which any thread may take.

        Where threads queue for a lock or meet very often, all work seems to run alone, so the rest must not.
        """
        rest = [path for path in self.busy if path not in self.serial]
        callers = defaultdict(list)
        for path in rest:
            functions = [frame.function for frame in self.tree.own_frames(path)]
            start = functions.index(path.region) if path.region in functions else 0
            callers[tuple(functions[start:][-2:])].append(path)
        alone = {path for paths in callers.values() if self._idleness(paths) >= NEARLY_ALL for path in paths}
        others = [path for path in rest if path not in alone]
        is_shared = sum(map(self.samples, others)) >= SHARED * sum(map(self.samples, rest))
        has_locks = sum(self.samples(p) for p in rest if p.activity == "lock") > 0.01 * self.whole
        return alone if is_shared and self._idleness(others) < 0.5 and not has_locks else set()

    def _idleness(self, paths: Sequence[Path]) -> float:
        """The share of the other threads that idled while these ran; 0 if that cannot be told."""
        samples, idle = sum(path.total for path in paths), sum(path.kept_idle or 0 for path in paths)
        return idle / (samples * (self.size - 1)) if samples >= 2 * FEWEST_ALONE and self.size > 1 else 0
