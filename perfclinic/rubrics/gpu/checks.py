"""Checks on the GPU score."""

from collections.abc import Iterable, Iterator, Mapping

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import judged_percent, listed, number
from perfclinic.model.result import Check
from perfclinic.model.verdicts import Verdict, exceeds, reaches
from perfclinic.rubrics.checks import raise_check
from perfclinic.selection.pool import Pool


def gpu_rate(pool: Pool, share: Fact | None) -> Iterator[Check]:
    if share and exceeds(share.value, 1):
        message = f"The operations and runtime give {number(share.value)} times the GPU's peak."
        advice = "Check the units, and that operations and runtime cover the same launches."
        yield raise_check(pool, "implausible-rate", "gpu", message, advice, [share])


def gpu_measures(pool: Pool, measures: Mapping[str, tuple[Fact, Verdict]]) -> Iterator[Check]:
    if len({verdict for _, verdict in measures.values()}) > 1:
        says = [
            f"{name} {pool.term(fact).text} ({verdict.label.lower()})"
            for name, (fact, verdict) in measures.items()
        ]
        advice = "Look at what limits the leading kernels: a full GPU may wait on memory or mask its threads."
        facts = [fact for fact, _ in measures.values()]
        yield raise_check(
            pool, "gpu-measures-disagree", "gpu", f"{listed(says)} tell different stories.", advice, facts
        )


def tensor_cores(pool: Pool, runs: Iterable[Run]) -> Iterator[Check]:
    signs = (
        pool.of(run, metric) for run in runs for metric in ("gpu_tensor_instructions", "gpu_tensor_activity")
    )
    if facts := [fact for fact in signs if fact and fact.value]:
        message = (
            "Tensor instructions ran. Their operations are not counted, and they need few warps, "
            "so a kernel near the GPU's limit can score low on both measures."
        )
        advice = "Judge those kernels by their compute throughput, and override the verdict if that is high."
        yield raise_check(pool, "tensor-cores", "gpu", message, advice, facts)


def partial_capture(pool: Pool, capture: Fact | None) -> Iterator[Check]:
    least = pool.method.limit("least_capture")
    if capture and not reaches(capture.value, least):
        message = (
            f"The profiled kernels cover {judged_percent(capture.value, [least])} of the runtime. "
            "Either the GPU idles, or launches were left out and the FLOP ratio is only a lower bound."
        )
        advice = (
            "Profile every launch, without a kernel filter or a launch count. A timeline shows idle time."
        )
        yield raise_check(pool, "partial-capture", "gpu", message, advice, [capture])


def unweighted(pool: Pool, occupancy: Fact) -> Iterator[Check]:
    run = pool.runs.get(occupancy.run)
    if run and not pool.of(run, "kernel_time"):
        message = (
            f"{run.source.name} has no usable durations, so a short launch counts as much as a long one."
        )
        advice = "Profile again with durations (for ncu, add gpu__time_duration.sum to the metrics)."
        yield raise_check(pool, "occupancy-unweighted", "gpu", message, advice, [occupancy])
