"""What the rubrics make of the other metrics."""

from perfclinic.model.metrics.metric import Metric

METRICS = {
    "baseline_time": Metric("Baseline time T", "s"),
    "efficiency": Metric("Parallel efficiency", "ratio"),
    "efficient_count": Metric("Largest count that holds an efficiency", "count"),
    "jumps": Metric("Number of jumps", "count"),
    "amdahl_serial_share": Metric("Serial share in the fit of Amdahl's law", "ratio"),
    "amdahl_limit": Metric("Largest speed-up that the fit of Amdahl's law allows", "number"),
    "amdahl_misfit": Metric("Largest gap between a runtime and the fit of Amdahl's law", "ratio"),
    "gain": Metric("Best-case speed-up", "number"),
    "score": Metric("Score", "ratio"),
}
