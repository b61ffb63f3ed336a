"""Samples one run of the benchmark, and makes its call tree evidence."""

import shlex
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from perfclinic.files.folder import file_at
from perfclinic.measuring import host
from perfclinic.measuring.measurement import Measurement, Say
from perfclinic.measuring.processes import run_together
from perfclinic.measuring.sampling import samplers
from perfclinic.measuring.sampling.samplers import Sampler
from perfclinic.measuring.sampling.symbols import hot_code, symbols_of
from perfclinic.measuring.tools import ObstacleError
from perfclinic.model.call_tree import MPI, CallTree, Frame, Sleep
from perfclinic.model.formatting import counted
from perfclinic.readers.samples.profile_file import FORMAT, Heading, profile_text
from perfclinic.readers.samples.stacks import Recording
from perfclinic.readers.samples.summarising import Setting, sleeps_in, summarise
from perfclinic.readers.timing.measure import not_measured
from perfclinic.readers.timing.measure_records import Timing, ToolStep
from perfclinic.selection.workloads import NOTABLE_LOAD

UNLIKE = 1.2  # A short run that differs from the plain ones by more, or that was disturbed, is tried again.
SHORT, MOST_ATTEMPTS, MOST_STARTS = 30, 3, 6
MUCH_SYSTEM_TIME, MOST_LOST = 0.1, 0.6
MOSTLY_AWAKE = 0.8  # Cores kept busy.


class Attempt(NamedTuple):
    recording: Recording
    cpu_time: float  # With the profiler's own.
    other_load: float | None


@dataclass(frozen=True)
class Profiling:
    measurement: Measurement
    cores: int
    say: Say

    @property
    def name(self) -> str:
        return f"profile-cores-{self.cores}.jsonl"

    def take(self) -> None:
        journal = self.measurement.journal
        for earlier in journal.all(ToolStep):
            is_kept = earlier.files and all((journal.folder / name).exists() for name in earlier.files)
            if (
                (earlier.step, earlier.cores) == ("profile", self.cores)
                and is_kept
                and not self._is_spoiled(earlier.other_load)
            ):
                return
        try:
            heading, load = self._heading()
        except ObstacleError as obstacle:
            journal.add(record := ToolStep("profile", obstacle=f"{obstacle}.", cores=self.cores))
            self.say(not_measured(record))
            return
        (written := journal.output(self.name)).write_bytes(profile_text(heading))
        kept = journal.keep(written, self.name)
        written.unlink()
        journal.add(
            ToolStep(
                "profile",
                files={kept.name: file_at(kept, kept.name).sha256},
                cores=self.cores,
                other_load=load,
            )
        )
        if self._is_spoiled(load):
            self.say("Other programs took cores that this run needed, so its profile is left out.")

    def _is_spoiled(self, other_load: float | None) -> bool:
        return (other_load or 0) - (host.node_cores() - self.cores) >= NOTABLE_LOAD

    def _plain(self, figure: Callable[[Timing], float | None]) -> float:
        """The median of the undisturbed runs on as many cores, or 0 if they do not have it."""
        timings = [each for each in self.measurement.timings if each.cores == self.cores]
        timings = [each for each in timings if not self._is_spoiled(each.other_load)] or timings
        return median([value for each in timings if (value := figure(each))] or [0])

    def _heading(self) -> tuple[Heading, float | None]:
        obstacles, taken = [], []
        for find in self._samplers():
            sampler = None
            try:
                taken.append(self._sampled(sampler := find()))
            except ObstacleError as obstacle:
                if sampler:
                    self.say(f"Sampling failed: {obstacle}.")
                obstacles.append(str(obstacle))
            if taken and _without_callers(taken[-1][0].tree) < MOST_LOST:
                break
        if not taken:
            raise ObstacleError("; and ".join(dict.fromkeys(obstacles)))
        return min(taken, key=lambda each: _without_callers(each[0].tree))

    def _samplers(self) -> Iterator[Callable[[], Sampler]]:
        benchmark = self.measurement.benchmark
        if not benchmark.is_watchable:
            yield partial(samplers.libprofiler, benchmark)  # It travels with the environment.
            return
        if samplers.is_python(benchmark.words):
            if self.cores == min(each.cores for each in self.measurement.timings):
                yield partial(samplers.python_spy, with_compiled=True)
            yield partial(samplers.python_spy, with_compiled=False)
        yield partial(samplers.perf, with_kernel=True)
        # Barred from the kernel, perf still tells the threads apart, but gperftools sees the system calls.
        others: list[Callable[[], Sampler]] = [
            partial(samplers.perf, with_kernel=False),
            partial(samplers.libprofiler, benchmark),
        ]
        in_system = self._plain(lambda each: (each.cpu_time or 0) - (each.user_time or 0))
        is_much = in_system > MUCH_SYSTEM_TIME * self._plain(lambda each: each.cpu_time)
        is_threaded = benchmark.layout(self.cores).threads > 1
        yield from reversed(others) if is_much or (benchmark.is_mpi and not is_threaded) else others

    def _sampled(self, sampler: Sampler) -> tuple[Heading, float | None]:
        self.say(f"Sampling on {counted(self.cores, 'core')} with {sampler.name}")
        plain_time = self._plain(lambda each: each.wall_time)

        benchmark = self.measurement.benchmark

        def faults(attempt: Attempt) -> tuple[bool, float]:
            ratio = attempt.recording.wall_time / plain_time
            return self._is_spoiled(attempt.other_load), max(ratio, 1 / ratio)

        attempts = [self._recorded(sampler, plain_time)]
        while faults(attempts[-1]) > (False, UNLIKE) and plain_time < SHORT and len(attempts) < MOST_ATTEMPTS:
            attempts.append(self._recorded(sampler, plain_time))
        recording, cpu_time, load = min(attempts, key=faults)
        cpu_time = cpu_time if benchmark.is_watchable else 0
        if sampler.spends_time or recording.period:
            cpu_time = self._plain(lambda each: each.cpu_time) * recording.wall_time / plain_time
        ranks, threads = benchmark.layout(self.cores)
        setting = Setting(ranks, threads, recording.wall_time, round(cpu_time, 6) or None)
        is_fewest = self.cores == min(each.cores for each in self.measurement.timings)
        tree = summarise(recording, setting, symbols_of(recording), hot_code(recording) if is_fewest else ())
        if tree.is_python and not benchmark.is_mpi and 0 < cpu_time < MOSTLY_AWAKE * plain_time:
            tree = replace(tree, sleeps=self._sleeps(plain_time))
        command = shlex.join(benchmark.on(self.cores)).encode(errors="replace").decode()
        heading = Heading(
            FORMAT, command, ranks, threads, setting.wall_time, _relative(tree), setting.cpu_time
        )
        return replace(heading, sampler=sampler.with_version()), load

    def _sleeps(self, plain_time: float) -> tuple[Sleep, ...]:
        self.say("Sampling once more, to see where it sleeps")
        try:
            sampler = samplers.python_spy(with_compiled=True, with_idle=True)
            return sleeps_in(self._recorded(sampler, plain_time).recording)
        except ObstacleError as obstacle:
            self.say(f"Sampling failed: {obstacle}.")
            return ()

    def _recorded(self, sampler: Sampler, plain_time: float) -> Attempt:
        benchmark, journal = self.measurement.benchmark, self.measurement.journal
        log = journal.output(f"{sampler.name}-cores-{self.cores}.log")
        with tempfile.TemporaryDirectory(prefix="perfclinic-") as scratch:
            plain = benchmark.launch(self.measurement.cpus[: self.cores])
            launch = sampler.launch(plain, Path(scratch), plain_time)
            # gperftools' timer outlives a script's exec, and now and then kills the program as it loads.
            for _ in range(MOST_STARTS):
                (ending,), load = run_together([launch], [log], benchmark.time_limit)
                if not ending.failure or ending.wall_time > max(1, plain_time / 10):
                    break
            # py-spy's own status says nothing of the program's.
            if ending.failure and not (sampler.spends_time and any(Path(scratch).iterdir())):
                raise ObstacleError(
                    f"the run with {sampler.name} {ending.failure} (see {journal.relative(log)})"
                )
            recording = sampler.read(Path(scratch))
        if not recording.counts:
            raise ObstacleError(f"{sampler.name} took no samples (see {journal.relative(log)})")
        wall_time = plain_time if sampler.spends_time else recording.wall_time or ending.wall_time
        recording.wall_time = round(wall_time, 6)
        return Attempt(recording, ending.cpu_time, load if benchmark.is_watchable else None)


def _without_callers(tree: CallTree) -> float:
    """The share of the MPI samples that name no call. In some runs perf cannot unwind Open MPI."""
    in_mpi = sum(path.total for path in tree.doing(*MPI))
    lost = sum(path.total for path in tree.doing(*MPI) if not tree.place_of(path))
    return lost / in_mpi if in_mpi > 0.1 * tree.samples else 0


def _relative(tree: CallTree) -> CallTree:
    """Paths below the working directory read better without it, and tell less of whose it is."""
    here = f"{Path.cwd()}/"

    def relative(frame: Frame) -> Frame:
        return replace(frame, file=frame.file.removeprefix(here))

    sleeps = tuple(replace(sleep, place=relative(sleep.place)) for sleep in tree.sleeps)
    return replace(tree, frames=tuple(map(relative, tree.frames)), sleeps=sleeps)
