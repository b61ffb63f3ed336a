"""Timed runs: over core counts, and over numbers of copies at once."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median
from time import time_ns

import msgspec

from perfclinic.measuring import host
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.circumstances import circumstances_of
from perfclinic.measuring.faults import Fault, fault_of
from perfclinic.measuring.journal import Journal
from perfclinic.measuring.own_logs import keep_log
from perfclinic.measuring.processes import Ending, run_one, run_together
from perfclinic.measuring.watching import CLOSELY, LIGHTLY
from perfclinic.model.formatting import counted, number, quantity
from perfclinic.readers.timing.measure_records import Copies, Timing
from perfclinic.selection.workloads import NOTABLE_LOAD

WITHHELD = "withheld, as "


def gaps(counts: Sequence[int], repeats: int, done: Iterable[int]) -> list[int]:
    """In rounds, so that a slow spell of the machine falls on every count alike."""
    have = Counter(done)
    return [count for repeat in range(repeats) for count in counts if have[count] <= repeat]


@dataclass
class Sweep:
    benchmark: Benchmark  # Its pinning changes if a run shows it to be wrong.
    journal: Journal
    repeats: int
    say: Callable[[str], None]
    _has_told_of_load: bool = False

    def over_cores(self, counts: Sequence[int]) -> None:
        due = gaps(counts, self.repeats, (t.cores for t in self.journal.all(Timing) if not t.failure))
        if (done := len(counts) * self.repeats - len(due)) > 0:
            self.say(f"Resuming: {done} of {counted(done + len(due), 'run')} had been made.")
        if due:
            self.say(f"Warming up on {self._name(max(due))}")
            self._warm_up(max(due))
        self._fill(due, lambda count: self._time(count, max(counts)), self._name)

    def over_copies(self, numbers: Sequence[int], cores: int) -> None:
        done = (c.copies for c in self.journal.all(Copies) if not c.failure and c.cores == cores)
        due = gaps(numbers, self.repeats, done)
        self._fill(due, lambda copies: self._time_copies(copies, cores), lambda copies: f"{copies} at once")
        self._sum_up([c for c in self.journal.all(Copies) if not c.failure and c.cores == cores])

    def _sum_up(self, runs: Sequence[Copies]) -> None:
        numbers = sorted({run.copies for run in runs})
        times = {n: median(fmean(run.times) for run in runs if run.copies == n) for n in numbers}
        for copies in numbers[1:] if 1 in times else ():
            slow_down = times[copies] / times[1]
            self.say(
                f"With {copies} copies, each takes {number(slow_down, 3)} times as long, "
                f"and the throughput is {number(copies / slow_down, 3)} times that of one."
            )

    def _fill(
        self, due: list[int], run: Callable[[int], Timing | Copies], name: Callable[[int], str]
    ) -> None:
        failures: Counter[int] = Counter()
        for index, count in enumerate(due, start=1):
            opening = f"[{index}/{len(due)}] {name(count)}"
            if failures[count] >= 2:
                self.say(f"{opening}: passed over, having failed twice")
                continue
            self.journal.add(record := run(count))
            failures[count] += bool(record.failure)
            self.say(f"{opening}: {self._outcome(record)}")

    def _name(self, count: int) -> str:
        ranks, threads = self.benchmark.layout(count)
        if self.benchmark.is_mpi and threads > 1:
            return f"{count} cores ({counted(ranks, 'rank')} × {threads} threads)"
        return counted(count, "core")

    def _warm_up(self, count: int) -> None:
        """A launcher may refuse our binding: Open MPI 5.0.7 takes no count of cores from a variable."""
        ending, limit = self._run(count, "warm-up.log", CLOSELY)[0], self.benchmark.time_limit
        is_refused = ending.failure and not ending.placement.ever_busy and ending.wall_time < limit
        if not (is_refused and self.benchmark.is_mpi):
            return
        cpus, loose = (
            host.usable_cores()[:count],
            msgspec.structs.replace(self.benchmark.pinning, is_loose=True),
        )
        launch = replace(self.benchmark, pinning=loose).launch(cpus)
        if launch == self.benchmark.launch(cpus):
            return
        if not run_one(launch, self.journal.output("warm-up.log"), limit).failure:
            self._learn(Fault("The launcher failed to bind the ranks", pinning=loose), cpus)

    def _run(self, count: int, name: str, effort: float) -> tuple[Ending, float | None, Path]:
        """Again with another pinning while that may put a fault right. One that remains fails the run."""
        cpus = host.usable_cores()[:count]
        while True:
            output, launch = self.journal.output(name), self.benchmark.launch(cpus)
            (ending,), load = run_together([launch], [output], self.benchmark.time_limit, effort)
            fault = fault_of(self.benchmark, count, ending)
            if fault:
                self._learn(fault, cpus)
            if self.benchmark.launch(cpus) == launch:
                break
        if self.benchmark.is_watchable and load:
            self._tell_of_load(load)
        return ending._replace(failure=ending.failure or _withheld(fault)), load, output

    def _learn(self, fault: Fault, cpus: Sequence[int]) -> None:
        if not fault.pinning:
            return
        old, new = self.benchmark, replace(self.benchmark, pinning=fault.pinning)
        before, after = old.launch(cpus).environment, new.launch(cpus).environment
        if old.is_watchable != new.is_watchable:
            change = "memory, CPU time and other load cannot be measured"
        elif before == after:
            return
        elif fault.pinning.is_loose != old.pinning.is_loose:
            change = "workers now share the run's cores, unbound"
        elif before["OMP_NUM_THREADS"] != after["OMP_NUM_THREADS"]:
            change = "each now gets one thread (OMP_NUM_THREADS=1)"
        else:
            change = "numerical libraries now get one thread each"
        self.say(remark := f"{fault.seen}, so {change}.")
        pinning = msgspec.structs.replace(fault.pinning, remark=f"{old.pinning.remark} {remark}".strip())
        self.journal.add(pinning)
        self.benchmark = replace(old, pinning=pinning)

    def _tell_of_load(self, load: float) -> None:
        if load < NOTABLE_LOAD or self._has_told_of_load:
            return
        self._has_told_of_load = True
        node = max(host.node_cores(), len(host.usable_cores()))
        free = int(node - load + NOTABLE_LOAD)
        lost = f"Runs on more than {counted(free, 'core')}" if free > 0 else "Timings"
        self.say(
            f"This node is busy: other programs used {number(load, 2)} of its {counted(node, 'core')}. "
            f"{lost} will not count while that lasts. You can stop with Ctrl-C, "
            "and measure into a new folder when the node is idle."
        )

    def _time(self, count: int, widest: int) -> Timing:
        started = time_ns()
        ending, load, output = self._run(count, f"cores-{count}.log", LIGHTLY)
        reported, failure = self.benchmark.reported_time(ending, output)
        if not failure:
            keep_log(self.journal, count, output, started)
        # Only now, since the run may have changed the pinning.
        self.journal.note(circumstances_of(self.benchmark, host.usable_cores()[:widest]))
        seen = self.benchmark.is_watchable and not failure
        ranks, threads = self.benchmark.division.of(count)
        return Timing(
            cores=count,
            wall_time=round(ending.wall_time, 6),
            ranks=ranks,
            threads=threads,
            reported_time=reported,
            cpu_time=round(ending.cpu_time, 6) if seen else None,
            user_time=round(ending.user_time, 6) if seen else None,
            calls=ending.calls if seen else None,
            peak_memory=ending.peak_memory if seen else None,
            memory_is_bound=seen and ending.memory_is_bound,
            other_load=load if seen else None,
            failure=failure,
            output=self.journal.relative(output),
        )

    def _time_copies(self, copies: int, cores: int) -> Copies:
        benchmark, cpus = self.benchmark, host.usable_cores()
        (folder := self.journal.output(f"copies-{copies}")).mkdir()
        outputs = [folder / f"{copy + 1}.log" for copy in range(copies)]
        launches = [benchmark.launch(cpus[n * cores :][:cores], exactly_there=True) for n in range(copies)]
        endings, load = run_together(launches, outputs, benchmark.time_limit, LIGHTLY)
        found = list(map(benchmark.reported_time, endings, outputs))
        failure = next((failure for _, failure in found if failure), "")
        failure = failure or _withheld(fault_of(benchmark, cores, endings[0], copies))
        times = [time or round(end.wall_time, 6) for (time, _), end in zip(found, endings, strict=True)]
        return Copies(copies, cores, [] if failure else times, load, failure, self.journal.relative(folder))

    def _outcome(self, record: Timing | Copies) -> str:
        if record.failure:
            opening = "" if record.failure.startswith(WITHHELD) else "failed: "
            return f"{opening}{record.failure}. See {self.journal.folder / record.output}"
        time = fmean(record.times) if isinstance(record, Copies) else record.reported_time or record.wall_time
        load = record.other_load or 0
        others = (
            f" (other programs kept {counted(number(load, 2), 'core')} busy)" if load >= NOTABLE_LOAD else ""
        )
        return quantity(time, "s", 3) + others


def _withheld(fault: Fault | None) -> str:
    if not (fault and fault.cure):
        return ""
    return f"{WITHHELD}{fault.seen[0].lower()}{fault.seen[1:]}. {fault.cure.removesuffix('.')}"
