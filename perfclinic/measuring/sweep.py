"""Timed runs: over core counts, and over numbers of copies at once."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from perfclinic.measuring import host
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.journal import Journal
from perfclinic.measuring.processes import run_one, run_together
from perfclinic.model.formatting import counted, number, quantity
from perfclinic.readers.timing.measure_records import Copies, Timing
from perfclinic.selection.workloads import NOTABLE_LOAD


def gaps(counts: Sequence[int], repeats: int, done: Iterable[int]) -> list[int]:
    """In rounds, so that a slow spell of the machine falls on every count alike."""
    have = Counter(done)
    return [count for repeat in range(repeats) for count in counts if have[count] <= repeat]


@dataclass(frozen=True)
class Sweep:
    benchmark: Benchmark
    journal: Journal
    repeats: int
    say: Callable[[str], None]

    def over_cores(self, counts: Sequence[int]) -> None:
        due = gaps(counts, self.repeats, (t.cores for t in self.journal.all(Timing) if not t.failure))
        if (done := len(counts) * self.repeats - len(due)) > 0:
            self.say(f"Resuming: {done} of {counted(done + len(due), 'run')} had been made.")
        if due:
            self.say(f"Warming up on {counted(max(due), 'core')}")
            launch = self.benchmark.launch(host.usable_cores()[: max(due)])
            run_one(launch, self.journal.output("warm-up.log"), self.benchmark.time_limit)
        self._fill(due, self._time, lambda count: counted(count, "core"))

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

    def _time(self, count: int) -> Timing:
        benchmark, output = self.benchmark, self.journal.output(f"cores-{count}.log")
        launch = benchmark.launch(host.usable_cores()[:count])
        (ending,), load = run_together([launch], [output], benchmark.time_limit)
        reported, failure = benchmark.reported_time(ending, output)
        seen = benchmark.is_watchable and not failure
        return Timing(
            cores=count,
            wall_time=round(ending.wall_time, 6),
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
        endings, load = run_together(launches, outputs, benchmark.time_limit)
        found = list(map(benchmark.reported_time, endings, outputs))
        failure = next((failure for _, failure in found if failure), "")
        times = [time or round(end.wall_time, 6) for (time, _), end in zip(found, endings, strict=True)]
        return Copies(copies, cores, [] if failure else times, load, failure, self.journal.relative(folder))

    def _outcome(self, record: Timing | Copies) -> str:
        if record.failure:
            return f"failed: {record.failure}. See {self.journal.folder / record.output}"
        time = fmean(record.times) if isinstance(record, Copies) else record.reported_time or record.wall_time
        load = record.other_load or 0
        others = f" (other programs kept {number(load, 2)} cores busy)" if load >= NOTABLE_LOAD else ""
        return quantity(time, "s", 3) + others
