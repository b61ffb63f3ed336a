"""Runs each tool, and makes its output evidence only if that holds what it was run for."""

import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from perfclinic.files.folder import file_at
from perfclinic.measuring import tools
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.journal import Journal
from perfclinic.measuring.processes import run_one, run_together
from perfclinic.measuring.tools import ObstacleError, Trial
from perfclinic.readers.recognising import read_file
from perfclinic.readers.timing.measure import STEPS, not_measured
from perfclinic.readers.timing.measure_records import Step, ToolStep

# For each step, the tools in order of preference.
TOOLS = {
    "machine": (tools.lscpu,),
    "peak": (tools.likwid_bench,),
    "flops": (tools.likwid_perfctr, tools.perf_stat),
    "io": (tools.darshan,),
    "gpu": (tools.ncu,),
}
PROBE_LIMIT = 60
COMPLAINT = re.compile(r"error|cannot|permission|denied|not supported|no kernels|failed", re.IGNORECASE)


@dataclass(frozen=True)
class ToolSteps:
    benchmark: Benchmark
    journal: Journal
    say: Callable[[str], None]

    def take(self, step: Step, cpus: Sequence[int], unprofiled_time: float | None = None) -> None:
        earlier = [record.files for record in self.journal.all(ToolStep) if record.step == step]
        if earlier and earlier[-1] and all((self.journal.folder / name).exists() for name in earlier[-1]):
            return
        try:
            files, load = self._evidence(step, cpus)
            record = ToolStep(step, files=files, unprofiled_time=unprofiled_time, other_load=load)
            self.say(f"{STEPS[step][0]} is in {' and '.join(record.files)}.")
        except ObstacleError as obstacle:
            record = ToolStep(step, obstacle=f"{obstacle}.")
            self.say(not_measured(record))
        self.journal.add(record)

    def _evidence(self, step: Step, cpus: Sequence[int]) -> tuple[dict[str, str], float | None]:
        """The files with their checksums, and the most cores that other programs kept busy meanwhile."""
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
            return {path.name: file_at(path, path.name).sha256 for path in kept}, load
        raise ObstacleError("; and ".join(obstacles))

    def _run(self, trial: Trial, cpus: Sequence[int]) -> tuple[Path, float | None]:
        written, log = self.journal.output(trial.file), self.journal.output(f"{Path(trial.file).stem}.log")
        launch = trial.launch(written)
        for program in (launch.words[0], *trial.probe[:1]):
            if not shutil.which(program):
                raise ObstacleError(f"{program} is not installed, or not on the PATH")
        if trial.probe:
            self._probe(trial, cpus)
        self.say(f"Running {trial.tool}")
        limit = self.benchmark.time_limit if trial.tool != "lscpu" else PROBE_LIMIT
        (ending,), load = run_together([launch], [log], limit)
        output = written if written.exists() else log
        if ending.failure:
            raise ObstacleError(f"the run with {trial.tool} {ending.failure}{self._complaint(output, log)}")
        reading = read_file(file_at(output, trial.file))
        if not any(fact.metric in trial.metrics for fact in reading.facts):
            why = f" ({reading.error})" if reading.error and reading.format else self._complaint(output, log)
            raise ObstacleError(f"{trial.tool} gave no figure{why}")
        return output, load if self.benchmark.is_watchable else None

    def _probe(self, trial: Trial, cpus: Sequence[int]) -> None:
        log = self.journal.output(f"{trial.tool}-probe.log")
        ending = run_one(tools.plain(trial.probe, cpus), log, PROBE_LIMIT)
        if ending.failure or b"<not supported>" in log.read_bytes():
            raise ObstacleError(f"{trial.tool} may not or cannot use the counters here{self._complaint(log)}")

    def _complaint(self, *outputs: Path) -> str:
        for output in outputs:
            with output.open(errors="replace") as lines:
                if said := next((line for line in lines if COMPLAINT.search(line)), ""):
                    return f" (“{' '.join(said.split())[:160]}”, in {self.journal.relative(output)})"
        return f" (see {self.journal.relative(outputs[-1])})"
