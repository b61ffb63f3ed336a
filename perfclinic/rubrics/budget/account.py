"""Splits one sampled run's time into the parts of its budget.

Work, locks and calls are sampled as they are. Idleness is the rest of workers × wall time, whether a worker
spins or sleeps, and is charged to the work that it waited for.
"""

from collections import Counter
from functools import cached_property

from perfclinic.model.call_tree import FILES, MPI, WORKING, Activity, Frame
from perfclinic.model.time_spent import PartName
from perfclinic.readers.commands import launcher_of
from perfclinic.rubrics.budget.ledger import Blame, Ledger, blame_of, scaled
from perfclinic.rubrics.budget.ranks import HIGHEST_COST, USUAL_COST, Ranks, traffic_on
from perfclinic.rubrics.budget.threads import Team
from perfclinic.rubrics.core.outside_the_code import unseen_system_time
from perfclinic.selection.pool import Pool, grouped
from perfclinic.selection.sampled_runs import Sampled, sampled_runs, slowed

AS_SAMPLED: dict[PartName, tuple[Activity, ...]] = {
    "useful": WORKING,
    "gpu": ("gpu",),
    "io": FILES,
    "system": ("system", "sleep"),
    "synchronisation": ("lock",),
    "management": ("management",),
}
OFTEN = 0.01  # Calls that take this share of the time without any waiting are made very often.
LAUNCH = 1  # Seconds in which a launcher and MPI_Init may sleep.
ONE_CORE = 1.25  # Threads that take turns keep one core busy, and helpers a little more.


class Account:
    def __init__(self, pool: Pool, of: Sampled, baseline: "Account | None") -> None:
        """`baseline` is the run on the fewest workers, which tells a call's own cost from waiting in it."""
        self.pool, self.of, self.tree, self.baseline = pool, of, of.tree, baseline
        self.ranks, self.threads = of.run.ranks or 1, of.run.threads or of.workers
        self.is_slowed = bool(slowed(pool, of))
        # The baseline, if its seconds may be compared with this run's.
        self.comparable = None if self.is_slowed or (baseline and baseline.is_slowed) else baseline
        self.ledger = Ledger()
        self.turn_taking: Blame = {}  # The part of the synchronisation that is for Python's lock.
        self.among_ranks = 0.0  # Of the serial idling and the imbalance.
        self.in_calls: dict[Activity, Blame] = {}  # MPI time that uneven work does not explain.
        self.traffic = traffic_on(pool, self.ranks) if self.ranks > 1 else None
        for name, activities in AS_SAMPLED.items():
            self.ledger.charge(name, self.sampled(*activities))
        self._charge_unseen_system_time()
        self._charge_seen_sleep()
        if self.ranks > 1:
            self._charge_ranks()
        else:  # Threads may call each other through MPI's interface, and one rank calls itself.
            self.ledger.charge("synchronisation" if self.threads > 1 else "mpi_transfer", self.sampled(*MPI))
        if self.threads > 1:
            self._charge_threads()
        else:
            self.ledger.charge("management", self.sampled("team", "barrier"))
        self._charge_sleep()
        self.ledger.charge("unexplained", {None: self.left})

    def sampled(self, *activities: Activity) -> Blame:
        return blame_of(self.tree, self.tree.doing(*activities))

    def seconds(self, *activities: Activity) -> float:
        return sum(path.total for path in self.tree.doing(*activities)) * self.tree.period

    @property
    def left(self) -> float:
        return max(0, self.of.capacity - self.ledger.total())

    @property
    def accounted(self) -> float:
        """The workers' time without start-up and whatever else is not explained."""
        return self.ledger.total() - self.ledger["unexplained"]

    @cached_property
    def is_interpreted(self) -> bool:
        if not self.tree.sees_interpreter:
            return bool(self.baseline and self.baseline.is_interpreted)
        return sum(path.total for path in self.tree.paths if path.is_interpreted) > 0.2 * self.tree.samples

    def _charge_unseen_system_time(self) -> None:
        """gperftools takes page faults for work, and perf misses the kernel where it is barred from it."""
        if (faults := unseen_system_time(self.pool, self.of)) and (work := self.ledger["useful"]):
            moved = scaled(self.ledger.parts["useful"], min(1, faults / work))
            self.ledger.parts["useful"].subtract(moved)
            self.ledger.charge("system", moved)
        if (
            not self.tree.sees_system
            and self.threads == 1
            and (used := self.pool.of(self.of.run, "cpu_time"))
        ):
            self.ledger.charge(
                "system", {None: min(self.left, used.value - self.tree.samples * self.tree.period)}
            )

    def _charge_ranks(self) -> None:
        ranks = Ranks(self.tree, self.ranks, self.of.wall_time.value)
        if not ranks.mains:
            return
        # A rank's other threads wait with it.
        left = min(
            self.left, self.threads * sum(blame_of(self.tree, self.tree.doing(*MPI), ranks.mains).values())
        )
        idling: dict[PartName, Blame] = {"serial": ranks.serial_idling(), "imbalance": ranks.imbalance()}
        for name, blame in idling.items():
            seconds = self.ledger.charge(name, blame, min(left, self.threads * sum(blame.values())))
            left, self.among_ranks = left - seconds, self.among_ranks + seconds
        self.in_calls = ranks.in_calls()
        calls: Counter[Frame | None] = Counter()
        for blame in self.in_calls.values():
            calls.update({place: seconds for place, seconds in blame.items() if place})
        if (waiting := self.waiting_share(left / self.threads)) is None:
            self.ledger.charge("mpi", calls, left)
        else:
            self.ledger.charge("mpi_waiting", calls, left * waiting)
            self.ledger.charge("mpi_transfer", calls, left * (1 - waiting))

    def waiting_share(self, in_mpi: float) -> float | None:
        """Samples cannot tell waiting from transfer, but the number and size of the calls often can."""
        if not (self.traffic and in_mpi):
            return None
        usual, highest = (self.traffic.transfer_time(cost) / in_mpi for cost in (USUAL_COST, HIGHEST_COST))
        return max(0, 1 - usual) if usual > 0.5 or highest < 0.5 else None

    def _charge_threads(self) -> None:
        members = grouped(range(len(self.tree.workers)), self._rank_of)
        teams = [Team(self.tree, each, self.threads, self.of.wall_time.value) for each in members.values()]
        # Start-up, and sleep that even one worker has, are no fault of the threads.
        apart = self.baseline.ledger["unexplained"] / self.baseline.of.workers if self.baseline else 0
        apart = max(apart, self.seconds("start") / self.ranks) * self.of.workers

        def charge(name: PartName, blame: Blame, most: float = float("inf")) -> None:
            self.ledger.charge(name, blame, min(most, self.left - apart))

        for team in teams:
            charge("serial", blame := team.serial_idling(), sum(blame.values()))
        if self._takes_turns(teams):
            work = blame_of(self.tree, (path for team in teams for path in team.parallel))
            self.turn_taking = scaled(work, max(0, self.left - apart) / sum(work.values()))
            charge("synchronisation", work)
            return
        for team in teams:
            charge("imbalance", blame := team.imbalance(), sum(blame.values()))
        charge(*self._cause_of_the_rest(teams))

    def _rank_of(self, worker: int) -> int:
        return self.tree.workers[worker].process if self.ranks > 1 else 0

    def _takes_turns(self, teams: list[Team]) -> bool:
        working = [
            n for n in range(len(self.tree.workers)) if any(p.samples[n] > 5 for p in teams[0].parallel)
        ]
        in_one_process = len({self.tree.workers[n].process for n in working}) == 1
        threads = sum(self.tree.workers[n].threads for n in working)
        used = self.pool.of(self.of.run, "cpu_time")
        keeps_one_core = bool(used and used.value < ONE_CORE * self.of.wall_time.value)
        return self.is_interpreted and self.ranks == 1 and in_one_process and threads > 1 and keeps_one_core

    def _cause_of_the_rest(self, teams: list[Team]) -> tuple[PartName, Blame]:
        """Idleness that the threads' totals do not explain."""
        locks, starts = self.seconds("lock"), self.seconds("management")
        alone = self.baseline if self.baseline and self.baseline.threads == 1 else None
        barriers = 0.0
        if alone:  # One thread waits for nobody, so all its time in these calls is their cost.
            starts = max(starts, alone.seconds("team", "management"))
            barriers = alone.seconds("barrier")
        if max(locks, starts, barriers) > OFTEN * self.ledger.total("useful", "io", "system"):
            if starts > max(locks, barriers):
                return "management", self.sampled("management", "team")
            return "synchronisation", self.sampled("lock" if locks > barriers else "barrier")
        waited_for: Counter[Frame | None] = Counter()
        for team in teams:
            waited_for.update(team.kept_idle())
        if sum(waited_for.values()) > self.ledger["imbalance"] + self.left / 4:
            return "imbalance", waited_for
        at_barriers = self.sampled("barrier", "team")
        return (
            ("synchronisation", at_barriers)
            if sum(at_barriers.values()) > self.left / 20
            else ("unexplained", {})
        )

    def _charge_seen_sleep(self) -> None:
        """While the first thread sleeps and nothing else works, the other cores wait for it."""
        if sleeps := self.of.sleeps:
            spare = (
                self.left - (self.of.workers - 1) * self.tree.samples * self.tree.period
            ) / self.of.workers
            seconds = self.ledger.charge("system", sleeps, min(spare, sum(sleeps.values())))
            self.ledger.charge("serial", sleeps, seconds * (self.of.workers - 1))

    def _charge_sleep(self) -> None:
        """A blocked worker takes no samples, but going to sleep and waking up does."""
        if self.threads > 1 or self.ranks > 1 or self.tree.is_python:
            return
        blocked = self.left - self.seconds("start") - (LAUNCH if launcher_of(self.of.run.command) else 0)
        sleeps: Blame = {place: seconds for place, seconds in self.sampled("sleep").items() if place}
        if sum(sleeps.values()) > self.seconds(*FILES):
            self.ledger.charge("system", sleeps, blocked)
        elif self.seconds(*FILES) > OFTEN * self.of.capacity:
            self.ledger.charge("io", self.sampled(*FILES), blocked)


def accounts_of(pool: Pool) -> list[Account]:
    """The fewest workers first."""
    accounts: list[Account] = []
    for each in sampled_runs(pool):
        # Timed regions include libraries and the cost of timing them, which would pass for growth.
        # So would the interpreter, which only Python's own profiler counts as work.
        kind = each.tree.is_instrumented, each.tree.is_python
        alike = (other for other in accounts if (other.tree.is_instrumented, other.tree.is_python) == kind)
        accounts.append(Account(pool, each, next(alike, None)))
    return accounts
