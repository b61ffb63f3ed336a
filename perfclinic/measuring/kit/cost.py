"""How long a run may take, from the timings that an assessment already has."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from perfclinic.measuring.kit.counts import scored_series
from perfclinic.model.result import Result

EFFICIENCY = 0.6  # Assumed for counts beyond those that were timed.


@dataclass(frozen=True)
class Runtimes:
    known: Mapping[int, float]  # Seconds, by cores.
    source: str

    def on(self, cores: int, work: float = 1) -> float | None:
        """Seconds, for `work` times the benchmark."""
        if not self.known:
            return None
        timed = max((count for count in self.known if count <= cores), default=min(self.known))
        return work * self.known[timed] * timed / cores / (EFFICIENCY if cores > timed else 1)


def runtimes(result: Result, typed: Mapping[str, Any]) -> Runtimes:
    known = {1: typed["intra_node.serial_time"]} if "intra_node.serial_time" in typed else {}
    if series := scored_series(result, "intra_node"):
        return Runtimes(known | {point.count: point.time for point in series.points}, "the timings so far")
    if known:
        return Runtimes(known, "the serial build's time")
    examples = {
        round(run.get("ranks", 1) * run.get("threads", 1)): run["runtime"]
        for run in typed.get("code.example_runs", [])
        if "runtime" in run and run.keys() & {"ranks", "threads"} and not run.get("gpus")
    }
    return Runtimes(examples, "the owner's example runs")
