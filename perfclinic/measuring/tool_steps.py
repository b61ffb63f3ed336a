"""Runs each tool, and makes its output evidence only if that holds what it was run for."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from perfclinic.files.folder import file_at
from perfclinic.measuring import cache_tools, counter_tools, file_tools, gpu_tools, message_tools, tools
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.journal import Journal
from perfclinic.measuring.processes import run_one, run_together
from perfclinic.measuring.tools import PROBE_LIMIT, UNSUPPORTED, ObstacleError, Trial
from perfclinic.model.formatting import counted, quantity
from perfclinic.readers.recognising import read_file
from perfclinic.readers.timing.measure import STEPS, not_measured
from perfclinic.readers.timing.measure_records import Step, Timing, ToolStep

# For each step, the tools in order of preference.
TOOLS = {
    "machine": (tools.lscpu,),
    "peak": (tools.likwid_bench,),
    "flops": (counter_tools.likwid_perfctr, counter_tools.perf_flops),
    "topdown": (counter_tools.perf_top_down,),
    "io": (file_tools.darshan,),
    "opens": (file_tools.strace,),
    "gpu": (gpu_tools.ncu,),
    "timeline": (gpu_tools.nsys,),
    "cache": (cache_tools.callgrind,),
    "talp": (message_tools.talp,),
    "messages": (message_tools.open_mpi, message_tools.score_p, message_tools.mpip, message_tools.eztrace),
}
AT_EACH_COUNT = ("messages", "talp")  # The others are taken once.
WITH_COUNTERS, ON_GPU = ("flops", "topdown"), ("gpu", "timeline")
LOG_ENDS = 100_000  # Bytes that are kept of each end of what a watched run prints.
COMPLAINT = re.compile(r"(?i)error|cannot|permission|permitted|denied|not supported|no kernels|failed")


@dataclass
class ToolSteps:
    benchmark: Benchmark
    journal: Journal
    say: Callable[[str], None]
    counters_work: bool | None = None  # Not taken from the journal: they may have been opened since.
    tells_obstacles: bool = True

    def take(self, step: Step, cpus: Sequence[int], unprofiled_time: float | None = None) -> ToolStep:
        """Its record, which holds files or an obstacle. A step whose files are there is not taken again."""
        cores = len(cpus) if step in AT_EACH_COUNT else None
        earlier = [each for each in self.journal.all(ToolStep) if (each.step, each.cores) == (step, cores)]
        if earlier and (kept := earlier[-1].files) and all((self.journal.folder / n).exists() for n in kept):
            return earlier[-1]
        try:
            files, load = self._evidence(step, cpus)
            record = ToolStep(
                step, files=files, cores=cores, unprofiled_time=unprofiled_time, other_load=load
            )
            self.say(f"{STEPS[step][0]} is in {' and '.join(record.files)}.")
        except ObstacleError as obstacle:
            record = ToolStep(step, obstacle=f"{obstacle}.", cores=cores)
            if self.tells_obstacles:
                self.say(not_measured(record))
        record = self._with_probes(record, cpus)
        self.journal.add(record)
        return record

    def _with_probes(self, record: ToolStep, cpus: Sequence[int]) -> ToolStep:
        if record.step in ON_GPU:
            return replace(record, gpus_present=bool(record.files) or gpu_tools.gpus_present())
        if record.step not in WITH_COUNTERS:
            return record
        if self.counters_work is None:  # A step may also fail for want of its own events.
            self.counters_work = bool(record.files) or counter_tools.counters_work(cpus[0])
        return replace(record, counters_work=self.counters_work)

    def _evidence(self, step: Step, cpus: Sequence[int]) -> tuple[dict[str, str], float | None]:
        """The files with their checksums, and the most cores that other programs kept busy meanwhile."""
        if step in WITH_COUNTERS and self.counters_work is False:
            raise ObstacleError("the hardware counters are forbidden or unsupported here")
        obstacles = []
        for trials_of in TOOLS[step]:
            try:
                ran = {trial.file: self._run(trial, cpus) for trial in trials_of(self.benchmark, cpus)}
            except ObstacleError as obstacle:
                obstacles.append(str(obstacle))
                continue
            outputs = {name: path for name, (path, _) in ran.items()}
            load = max((load for _, load in ran.values() if load is not None), default=None)
            if step == "machine":
                outputs["meminfo.txt"] = Path("/proc/meminfo")
            kept = [self.journal.keep(path, name) for name, path in outputs.items()]
            for path, _ in ran.values():
                path.unlink()
            return {path.name: file_at(path, path.name).sha256 for path in kept}, load
        raise ObstacleError("; and ".join(dict.fromkeys(obstacles)))

    def _run(self, trial: Trial, cpus: Sequence[int]) -> tuple[Path, float | None]:
        written, log = self.journal.output(trial.file), self.journal.output(f"{Path(trial.file).stem}.log")
        if trial.digest:
            with TemporaryDirectory(dir=written.parent) as scratch:
                load = self._watch(trial, Path(scratch), log, cpus)
                written.write_text(trial.digest(Path(scratch)), errors="replace")
        else:
            load = self._watch(trial, written, log, cpus)
        output = written if written.exists() else log
        reading = read_file(file_at(output, trial.file))
        if not any(fact.metric in trial.metrics for fact in reading.facts):
            why = f" ({reading.error})" if reading.error and reading.format else self._complaint(output, log)
            raise ObstacleError(f"{trial.tool} gave no figure{why}")
        return output, load if self.benchmark.is_watchable else None

    def _watch(self, trial: Trial, target: Path, log: Path, cpus: Sequence[int]) -> float | None:
        """Runs the tool, and gives the cores that other programs kept busy."""
        launch = trial.launch(target)
        for program in (launch.words[0], *trial.probe[:1]):
            if not shutil.which(program):
                raise ObstacleError(f"{program} is not installed, or not on the PATH")
        if trial.probe:
            self._probe(trial, cpus)
        limit = self._limit(trial, len(cpus))
        self.say(f"Running {trial.tool}")
        with trial.during(target):
            (ending,), load = run_together([launch], [log], limit)
        if ending.failure and target.is_dir():  # The tool's own log would go with its folder.
            with log.open("ab") as kept:
                kept.writelines(path.read_bytes() for path in target.glob("*.log"))
        if target.exists():  # Otherwise the log is the tool's output.
            _shorten(log)
        if ending.failure:
            outputs = [target, log] if target.is_file() else [log]
            raise ObstacleError(f"the run with {trial.tool} {ending.failure}{self._complaint(*outputs)}")
        return load

    def _limit(self, trial: Trial, cores: int) -> float:
        if not trial.longest:
            return self.benchmark.time_limit if trial.tool != "lscpu" else PROBE_LIMIT
        times = [
            each.wall_time for each in self.journal.all(Timing) if each.cores == cores and not each.failure
        ]
        if min(times, default=0) > (longest := trial.longest / cores):
            most = f"{quantity(longest, 's')} on {counted(cores, 'core')}"
            raise ObstacleError(f"{trial.tool}'s trace could fill the disk; measure a run of at most {most}")
        return min(self.benchmark.time_limit, PROBE_LIMIT + longest)

    def _probe(self, trial: Trial, cpus: Sequence[int]) -> None:
        log = self.journal.output(f"{trial.tool}-probe.log")
        ending = run_one(tools.plain(trial.probe, cpus), log, PROBE_LIMIT)
        if ending.failure or UNSUPPORTED.encode() in log.read_bytes():
            raise ObstacleError(f"{trial.tool} {trial.refusal}{self._complaint(log)}")

    def _complaint(self, *outputs: Path) -> str:
        for output in outputs:
            with output.open(errors="replace") as lines:
                if said := next((line for line in lines if COMPLAINT.search(line)), ""):
                    return f" (“{' '.join(said.split())[:160]}”, in {self.journal.relative(output)})"
        return f" (see {self.journal.relative(outputs[-1])})"


def _shorten(log: Path) -> None:
    if log.stat().st_size > 3 * LOG_ENDS:
        with log.open("rb") as whole:
            start = whole.read(LOG_ENDS)
            whole.seek(-LOG_ENDS, os.SEEK_END)
            end = whole.read()
        log.write_bytes(start + b"\n[The middle is left out.]\n" + end)
