"""What a profile of one parallel run says of its threads and ranks: T1 to T8."""

from collections.abc import Iterator
from statistics import fmean, pstdev

from perfclinic.model.facts import Bound, Fact, Run
from perfclinic.rubrics.figures import derived
from perfclinic.selection.node_runs import ranks_of, threads_of
from perfclinic.selection.pool import Pool

SERIAL, SERIALISATION = "one_worker_serial_share", "thread_serialisation_efficiency"
WAITING, COMMUNICATION = "thread_wait_share", "rank_communication_efficiency"
THREAD_SIGNS = ("omp_efficiency", "omp_imbalance_fraction", "serial_fraction", "synchronisation_share")
TRACED = {
    WAITING: "held_share",
    "management_share": "managing_share",
    "mean_task_time": "task_time",
    "task_time_spread": "task_spread",
}


class Workers:
    """Where a figure can be had in several ways, the best comes first."""

    def __init__(self, pool: Pool, run: Run) -> None:
        self.pool, self.run = pool, run
        self.threads, self.ranks = threads_of(pool, run), ranks_of(pool, run)
        started = self.get("threads_started")
        seen = any(map(self.get, THREAD_SIGNS)) or bool(started and started.value > 1 and not run.ranks)
        self.threaded = self.threads > 1 if self.threads else seen or None
        self.mpi = bool(self.get("mpi_efficiency") or self.get("mpi_fraction")) and self.ranks != 1

    def get(self, metric: str) -> Fact | None:
        return self.pool.of(self.run, metric)

    def figure(self, metric: str, value: float, how: str, *parents: Fact, bound: Bound = "exact") -> Fact:
        where = f", on {workers} workers" if (workers := self.run.workers) else ""
        return derived(self.pool, metric, max(value, 0), how + where, *parents, bound=bound)

    def restated(self, metric: str, read: str, bound: Bound | None = None) -> Iterator[Fact]:
        if fact := self.get(read):
            yield self.figure(metric, fact.value, f"from “{fact.meaning}”", fact, bound=bound or fact.bound)

    def remainder(self, metric: str, read: str, bound: Bound = "exact") -> Iterator[Fact]:
        # What is left of at least so much is at most the rest, and so no lower bound.
        if (fact := self.get(read)) and not fact.bound == bound == "lower":
            yield self.figure(metric, 1 - fact.value, f"1 − “{fact.meaning}”", fact, bound=bound)

    def figures(self) -> Iterator[Fact]:
        yield from self._traced()
        if self.threaded:
            yield from (*self._serial(), *self._waiting(), *self._management())
        if self.mpi:
            yield from self.restated(COMMUNICATION, "communication_efficiency")
            # Parallel efficiency is this times the load balance, so neither can be less.
            yield from self.remainder(COMMUNICATION, "mpi_fraction", "lower")
        yield from (*self._balance(), *self._level())
        if self.mpi and self.threaded is False:
            yield from (*self._subdomains(), *self._root_alone())
        yield from self._absent()

    def _traced(self) -> Iterator[Fact]:
        """A trace times these directly, and knows which of them are only bounds."""
        for metric, read in TRACED.items():
            if (fact := self.get(read)) and self.threaded is not None:
                yield from self.restated(metric, read, fact.bound)

    def _absent(self) -> Iterator[Fact]:
        """Nothing is lost to a way of working that the run does not use."""
        basis = self.get("elapsed")
        if not basis or not (
            self.mpi or any(map(self.get, (*THREAD_SIGNS, "threads_started", "held_share")))
        ):
            return
        if self.threaded is not None:
            yield self.figure("has_threads", self.threaded, "from the run's layout", basis)
        if self.threaded is False:
            yield self.figure(SERIALISATION, 1, "each rank has one thread", basis)
            yield self.figure(WAITING, 0, "each rank has one thread", basis)
        if self.ranks == 1:
            yield self.figure(COMMUNICATION, 1, "the run is one process", basis)

    def _serial(self) -> Iterator[Fact]:
        """Workers shorten only the parallel part, so the serial share of one worker is no larger."""
        yield from self.restated(SERIALISATION, "omp_serialisation_efficiency")
        yield from self.restated(SERIAL, "serial_fraction", "upper")
        if not self.threads:
            yield from self.remainder(SERIALISATION, "serial_fraction", "lower")
            return
        idle = 1 - 1 / self.threads
        if serial := self.get("serial_fraction"):
            how = f"1 − serial share × (1 − 1 ÷ {self.threads} threads)"
            yield self.figure(SERIALISATION, 1 - serial.value * idle, how, serial)
        if efficiency := self.get("omp_serialisation_efficiency"):
            how = f"(1 − serialisation efficiency) ÷ (1 − 1 ÷ {self.threads} threads)"
            yield self.figure(SERIAL, min(1, (1 - efficiency.value) / idle), how, efficiency, bound="upper")

    def _root_alone(self) -> Iterator[Fact]:
        """A serial share s leaves p ranks a balance of 1 ÷ (1 + s × (p − 1)) at best."""
        balance, in_mpi = self.get("load_balance"), self.get("mpi_fraction")
        if not self.ranks:
            return
        if balance and balance.bound != "upper":
            least, name, parent = balance.value, "MPI load balance", balance
        elif in_mpi and in_mpi.bound != "lower":
            least, name, parent = 1 - in_mpi.value, "share outside MPI", in_mpi
        else:
            return
        if least * self.ranks > 1:  # Otherwise all of the work might be the root's.
            how = f"(1 ÷ {name} − 1) ÷ ({self.ranks} ranks − 1)"
            yield self.figure(SERIAL, (1 / least - 1) / (self.ranks - 1), how, parent, bound="upper")

    def _balances(self) -> tuple[Fact | None, Fact | None]:
        among_threads = self.get("omp_load_balance") or self.get("thread_balance")
        return self.get("load_balance") if self.mpi else None, among_threads if self.threaded else None

    def _level(self) -> Iterator[Fact]:
        metric, (among_ranks, among_threads) = "loss_among_ranks", self._balances()
        if among_ranks and among_threads:
            how = "whether the ranks' load balance is the lower"
            yield self.figure(
                metric, among_ranks.value < among_threads.value, how, among_ranks, among_threads
            )
        elif among_ranks or among_threads:
            seen = [fact for fact in (among_ranks, among_threads) if fact]
            yield self.figure(metric, bool(among_ranks), "whose load balance was measured", *seen)
        elif self.mpi and self.threaded is False and (share := self.get("mpi_fraction")):
            yield self.figure(metric, 1, "each rank has one thread", share)

    def _balance(self) -> Iterator[Fact]:
        among_ranks, among_threads = self._balances()
        if levels := list(filter(None, [among_ranks, among_threads])):
            unseen = (self.threaded and not among_threads) or ((self.ranks or 1) > 1 and not among_ranks)
            unseen = unseen or any(level.bound == "upper" for level in levels)
            how = "lower of the ranks' and the threads' load balance" if levels[1:] else levels[0].meaning
            lowest = min(fact.value for fact in levels)
            yield self.figure("worker_balance", lowest, how, *levels, bound="upper" if unseen else "exact")
        elif self.threaded:
            yield from self.remainder("worker_balance", "omp_imbalance_fraction", "upper")
        elif self.mpi:
            yield from self.remainder("worker_balance", "mpi_fraction", "lower")

    def _waiting(self) -> Iterator[Fact]:
        """TALP and APS see barriers only, and VTune's lock time only locks."""
        yield from self._share_of_time(WAITING, "omp_imbalance_time", "lower")
        yield from self._share_of_time(WAITING, "lock_time", "lower")
        yield from self.restated(WAITING, "omp_imbalance_fraction", "lower")
        yield from self.restated(WAITING, "synchronisation_share", "upper")  # Of the threaded part alone.

    def _management(self) -> Iterator[Fact]:
        yield from self._share_of_time("management_share", "omp_scheduling_time")
        yield from self.remainder("management_share", "omp_scheduling_efficiency")
        yield from self._share_of_time("management_share", "overhead_time")
        yield from self._share_of_time("management_share", "spin_and_overhead_time", "upper")
        means = [
            self.figure("mean_task_time", time.value * times / count.value, how, time, count, bound="upper")
            for time, count, times, how in (
                (self.get("useful_time"), self.get("omp_tasks"), 1, "useful time ÷ tasks"),
                (self.get("elapsed"), self.get("omp_regions"), self.ranks, "runtime ÷ regions per rank"),
            )
            if time and count and count.value and times
        ]
        yield from sorted(means, key=lambda fact: fact.value)

    def _share_of_time(self, metric: str, read: str, bound: Bound = "exact") -> Iterator[Fact]:
        part, elapsed, busy = self.get(read), self.get("elapsed"), self.get("cpu_time")
        if part and elapsed and (workers := self.run.workers):
            share, how = part.value / (workers * elapsed.value), f"“{part.meaning}” ÷ (workers × runtime)"
            yield self.figure(metric, share, how, part, elapsed, bound=bound)
        elif part and busy and busy.value:
            how = f"“{part.meaning}” ÷ CPU time"
            yield self.figure(metric, part.value / busy.value, how, part, busy, bound=bound)

    def _subdomains(self) -> Iterator[Fact]:
        if not (balance := self.get("load_balance")):
            return
        yield self.figure("tasks_per_worker", 1, "one subdomain for each rank", balance)
        useful, whole, mpi = (
            self.pool.scoped(self.run, metric) for metric in ("useful_time", "application_time", "mpi_time")
        )
        times = [fact.value for fact in useful.values()]
        times = times or [whole[rank].value - mpi[rank].value for rank in whole if rank in mpi]
        if len(times) == self.ranks and fmean(times) > 0:
            parents = list(useful.values()) or [
                *whole.values(),
                *(mpi[rank] for rank in whole if rank in mpi),
            ]
            how = "standard deviation ÷ mean of the ranks' useful time"
            yield self.figure("task_time_spread", pstdev(times) / fmean(times), how, *parents)
