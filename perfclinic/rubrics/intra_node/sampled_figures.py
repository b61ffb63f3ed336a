"""What the time budget says to T1 to T16, and where in the code."""

from collections.abc import Callable, Iterator, Sequence

from perfclinic.model.call_tree import FILES, WORKING
from perfclinic.model.facts import Bound, Fact
from perfclinic.model.margins import error_of
from perfclinic.model.time_spent import PartName, Spot
from perfclinic.rubrics.budget.account import Account, accounts_of
from perfclinic.rubrics.budget.growth import changes
from perfclinic.rubrics.budget.ledger import BUSY, Blame
from perfclinic.rubrics.figures import Estimate, Gain, Locate, derived, speed_up
from perfclinic.rubrics.spots import share_of, spots
from perfclinic.selection.pool import Pool

MPI_PARTS: tuple[PartName, ...] = ("mpi", "mpi_waiting", "mpi_transfer")
# Two runs of one program differ by about this much, which is more than sampling adds.
RUN_TO_RUN = 0.05


def judged_account(pool: Pool) -> Account | None:
    """The run on most workers: what holds a code back shows most clearly there."""
    accounts = accounts_of(pool)
    return accounts[-1] if accounts and accounts[-1].of.workers > 1 and accounts[-1].accounted else None


class Losses:
    """Seconds of the workers' time. Each efficiency leaves out what the questions before it ask about."""

    def __init__(self, account: Account) -> None:
        self.account, self.of, ledger = account, account.of, account.ledger
        self.serial, self.imbalance = ledger["serial"], ledger["imbalance"]
        self.turn_taking = sum(account.turn_taking.values())
        self.waiting = max(0, ledger["synchronisation"] - self.turn_taking)
        self.mpi = ledger.total(*MPI_PARTS) if account.ranks > 1 else 0
        self.management = ledger["management"]
        self.work = ledger.total("useful", "system")
        self.base_work = account.comparable.ledger.total("useful", "system") if account.comparable else 0
        self.inflation = max(0, self.work - self.base_work) if self.base_work else 0

    def share(self, metric: str, value: float, how: str, bound: Bound = "exact") -> Fact:
        of, value = self.of, min(1, max(0, value))
        how, error = f"{how}, on {of.workers} workers", error_of(value, of.samples.value)
        return derived(
            self.account.pool, metric, value, how, of.samples, of.wall_time, bound=bound, error=error
        )

    def flag(self, metric: str, value: bool, how: str) -> Fact:
        return derived(self.account.pool, metric, value, how, self.of.samples)

    def figures(self) -> Iterator[Fact]:
        account, whole = self.account, self.account.accounted
        yield from self._serial()
        parallel = max(whole - self.serial * self.of.workers / (self.of.workers - 1), 1e-9)
        # Of parallel work that is too slight to matter, nothing can be said.
        if parallel > 0.05 * whole:
            is_pooled = any(worker.threads > 1 for worker in account.tree.workers)
            bound: Bound = (
                "upper"
                if is_pooled and self.waiting > 0.1 * whole and not account.seconds("lock")
                else "exact"
            )
            yield self.share(
                "worker_balance", 1 - self.imbalance / parallel, "1 − imbalance ÷ parallel time", bound
            )
        yield self.share(
            "thread_wait_share", self.waiting / whole, "time at locks and barriers ÷ workers' time"
        )
        how = "1 − time in MPI beyond imbalance ÷ workers' time"
        yield self.share("rank_communication_efficiency", 1 - self.mpi / whole, how)
        yield self.share("management_share", self.management / whole, "managing threads ÷ workers' time")
        yield self.share("interpreter_lock_share", self.turn_taking / whole, "taking turns ÷ workers' time")
        rest = self.management + self.turn_taking + self.inflation
        for metric, seconds in (
            ("loss_beside_serial", rest + self.waiting + self.mpi + self.imbalance),
            ("loss_beside_imbalance", rest + self.waiting + self.mpi),
            ("loss_beside_waiting", rest),
        ):
            yield derived(
                account.pool, metric, min(1, seconds / whole), "sum of those parts", self.of.samples
            )
        yield from self._kind_of_workers()
        yield from self._inflation()

    def _serial(self) -> Iterator[Fact]:
        whole, seconds = self.account.accounted, self.serial / (self.of.workers - 1)
        busy = self.account.ledger.total("useful", "system", "io", "gpu") - self.inflation
        how = "time of the work that one worker does alone ÷ all work"
        yield self.share("one_worker_serial_share", seconds / max(busy, seconds, 1e-9), how)
        how = "1 − idling during serial work ÷ workers' time"
        yield self.share("thread_serialisation_efficiency", 1 - self.serial / whole, how)
        if self.serial:
            files, all_work = self.account.sampled(*FILES), self.account.sampled(*BUSY)
            idling = self.account.ledger.parts["serial"]
            for_files = sum(idling[place] * files[place] / all_work[place] for place in files if files[place])
            how = "idling during file access ÷ during all serial work"
            yield self.share("file_share_of_serial", for_files / self.serial, how)

    def _kind_of_workers(self) -> Iterator[Fact]:
        account = self.account
        among_ranks = account.threads == 1 or account.among_ranks > (self.serial + self.imbalance) / 2
        yield self.flag("has_threads", account.threads > 1, "from the run's layout")
        yield self.flag("loss_among_ranks", among_ranks, "where most of the idle time is")

    def _inflation(self) -> Iterator[Fact]:
        if self.base_work and (baseline := self.account.comparable):
            ratio = self.work / self.base_work
            how = f"sampled time of the work on {self.of.workers} ÷ on {baseline.of.workers}"
            parents = [self.of.samples, baseline.of.samples]
            # If even one plain run needed less, the sampled one was only unlucky.
            if (least := self._least_cpu_time()) and least.value < self.work:
                ratio, parents = least.value / self.base_work, [least, baseline.of.samples]
                how = f"least processor time on {self.of.workers} ÷ sampled work on {baseline.of.workers}"
            yield derived(self.account.pool, "work_inflation", ratio, how, *parents, error=RUN_TO_RUN * ratio)

    def _least_cpu_time(self) -> Fact | None:
        pool = self.account.pool
        alike = (run for run in pool.runs_with("cpu_time", "scaling") if run.workers == self.of.workers)
        times = (pool.of(run, "cpu_time") for run in alike if run.command == self.of.run.command)
        return min(filter(None, times), key=lambda fact: fact.value, default=None)

    def removable(self) -> Iterator[Fact]:
        """What each cure could win, as a share of workers × runtime."""
        pool, of = self.account.pool, self.of
        for metric, seconds, what in (
            ("serial_loss", self.serial, "idle during serial work"),
            ("imbalance_loss", self.imbalance, "idle through imbalance"),
            # Threads that meet often also pass their cache lines about, which makes the work itself slower.
            (
                "waiting_loss",
                self.waiting + self.mpi + self.inflation,
                "in locks, barriers, MPI and slower work",
            ),
            ("management_loss", self.management + self.inflation, "in managing threads and slower work"),
            ("turn_taking_loss", self.turn_taking + self.inflation, "taking turns, and in slower work"),
            ("inflation_loss", self.inflation, "that the work takes more than on the fewest workers"),
        ):
            yield share_of(pool, of, metric, seconds, what)


def measure(pool: Pool) -> Iterator[Fact]:
    if account := judged_account(pool):
        losses = Losses(account)
        yield from (*losses.figures(), *losses.removable())


def by_budget(metric: str, otherwise: Gain | None = None) -> Gain:
    """The gain from a part of the time budget where there is one."""

    def gain(estimate: Estimate) -> Fact | None:
        if loss := estimate.get(metric):
            return estimate.gain(
                speed_up(loss.value), "1 ÷ (1 − the share of the workers' time lost)", [loss]
            )
        return otherwise(estimate) if otherwise else None

    return gain


def _at(what: str, *names: PartName) -> Locate:
    def blames(account: Account) -> list[Blame]:
        return [account.ledger.parts[name] for name in names]

    return lambda pool: _located(pool, what, blames)


def _located(pool: Pool, what: str, blames: Callable[[Account], Sequence[Blame]]) -> Sequence[Spot]:
    account = judged_account(pool)
    charges = (charge for blame in blames(account) for charge in blame.items()) if account else ()
    return spots(pool, account.of, charges, what) if account else ()


def _inflated(pool: Pool) -> Sequence[Spot]:
    return _located(
        pool, "more work", lambda account: [c.growth for c in changes(account, *WORKING, "system")]
    )


SPOTS: dict[str, Locate] = {
    "t-serial": _at("serial work", "serial"),
    "t-sync": _at("waiting", "synchronisation", *MPI_PARTS),
    "t-tiny": _at("managing threads", "management"),
    "t-gil": lambda pool: _located(pool, "taking turns", lambda account: [account.turn_taking]),
    **dict.fromkeys(("t-imbalance", "t-assign", "t-big", "t-few", "t-deps"), _at("imbalance", "imbalance")),
    **dict.fromkeys(("t-inflation", "t-redundant", "t-contend", "t-shared", "t-numa"), _inflated),
}
