"""Why ranks were in MPI: one of them working alone, uneven work, waiting, or moving data."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil, log2
from typing import NamedTuple

from perfclinic.model.call_tree import MPI, Activity, CallTree, Frame, Path
from perfclinic.model.facts import Fact, Run
from perfclinic.rubrics.budget.ledger import (
    ALONE,
    BUSY,
    FEWEST_ALONE,
    SHARED,
    Blame,
    beyond_the_mean,
    blame_of,
    excess,
    scaled,
    serial_blame,
)
from perfclinic.selection.pool import Pool

# Within a node, with a sender and a receiver both held up: seconds for a call, and for a byte.
USUAL_COST, HIGHEST_COST = (3e-6, 0.5e-9), (10e-6, 2e-9)


class Ranks:
    """Each rank is represented by its first thread, which makes its MPI calls."""

    def __init__(self, tree: CallTree, size: int, wall_time: float) -> None:
        self.tree, self.size, self.whole = tree, size, wall_time / tree.period
        self.mains = [number for number, worker in enumerate(tree.workers) if worker.is_main]
        self.busy = list(tree.doing(*BUSY, "lock", "barrier", "team", "management"))
        self.serial = self._on_the_root_alone()
        self.shared = [path for path in self.busy if path not in self.serial]

    def serial_idling(self) -> Blame:
        work = serial_blame(self.tree, [(path, self._samples(path)) for path in self.serial])
        return scaled(work, self.size - 1)

    def imbalance(self) -> Blame:
        each = self._work(self.shared)
        seconds = excess(list(each.values()), self.size, self.whole) * self.tree.period
        waited_for = beyond_the_mean(
            self.tree, self.shared, max(each, key=each.__getitem__), self.mains, self.size
        )
        return scaled(waited_for, seconds / whole) if (whole := sum(waited_for.values())) else {}

    def in_calls(self) -> dict[Activity, Blame]:
        """The time in each kind of call, less each rank's wait for one that has more work."""
        work, calls = self._work(self.busy), self._work(list(self.tree.doing(*MPI)))
        found: dict[Activity, Counter[Frame | None]] = defaultdict(Counter)
        for main in (main for main in self.mains if calls[main]):
            left = max(0, 1 - (max(work.values()) - work[main]) / calls[main])
            for activity in MPI:
                found[activity].update(scaled(blame_of(self.tree, self.tree.doing(activity), [main]), left))
        return dict(found)

    def _samples(self, path: Path) -> float:
        return sum(path.samples[main] for main in self.mains)

    def _work(self, paths: Sequence[Path]) -> dict[int, float]:
        return {main: sum(path.samples[main] for path in paths) for main in self.mains}

    def _on_the_root_alone(self) -> set[Path]:
        """Below a call that no other rank makes. If the others have next to nothing to do, the root holds the
        whole problem, and it is the decomposition that is at fault."""
        below: dict[Frame | str, list[Path]] = defaultdict(list)
        for path in self.busy:
            own = self.tree.own_frames(path)
            keys: set[Frame | str] = {*(own[:-1] or own), *(frame.function for frame in own)}
            for key in keys:
                below[key].append(path)
        alone = set()
        for paths in below.values():
            counts = self._work(paths).values()
            if max(counts) >= max(FEWEST_ALONE, ALONE * sum(counts)):
                alone.update(paths)
        by_rank = sorted(self._work(list(alone)).values())
        total = sum(map(self._samples, self.busy))
        is_one_ranks = bool(by_rank) and by_rank[-1] >= 0.8 * sum(by_rank)  # Or else the ranks have roles.
        return alone if is_one_ranks and total - sum(by_rank) >= SHARED * total else set()


class Traffic(NamedTuple):
    """What a tracer counted in a run of as many ranks."""

    run: Run
    messages: float
    collectives: float
    volume: float
    facts: tuple[Fact, ...]

    def transfer_time(self, cost: tuple[float, float]) -> float:
        rounds = ceil(log2(self.run.ranks or 2))
        return (self.messages + rounds * self.collectives) * cost[0] + self.volume * cost[1]


def traffic_on(pool: Pool, ranks: int) -> Traffic | None:
    names = ("messages", "collective_calls", "mpi_calls", "message_bytes", "collective_bytes")
    for run in pool.runs.values():
        facts = {name: fact for name in names if run.ranks == ranks and (fact := pool.of(run, name))}
        if "collective_calls" in facts:
            messages, collectives, calls, *volumes = (facts[n].value if n in facts else 0 for n in names)
            return Traffic(
                run, max(messages, calls - collectives), collectives, sum(volumes), (*facts.values(),)
            )
    return None
