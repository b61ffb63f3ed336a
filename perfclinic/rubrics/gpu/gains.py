"""The most that mending each outcome of the gpu graph can gain."""

from math import inf, prod

from perfclinic.model.facts import Fact
from perfclinic.model.verdicts import reaches
from perfclinic.rubrics.figures import Estimate, Gain, speed_up

# A profile that covers less of the runtime may be a sample, which says nothing of a kernel's real share.
LEAST_CAPTURE = 0.8


def _migration(estimate: Estimate) -> Fact | None:
    if share := estimate.get("gpu_migration_wall_share"):
        return _removed(estimate, share.value, "the share of the wall time in migrations", [share])
    return _copies(estimate)


def _copies(estimate: Estimate) -> Fact | None:
    if not (share := estimate.get("gpu_exposed_copy_share")):
        return None
    return _removed(estimate, share.value, "the share of the wall time in exposed copies", [share])


def _idle(estimate: Estimate) -> Fact | None:
    running, copying = estimate.get("gpu_running_share"), estimate.get("gpu_exposed_copy_share")
    if not running or not running.value:
        return None
    if copying and copying.bound == "exact":
        idle = 1 - running.value - copying.value
        return _removed(estimate, idle, "the share with neither a kernel nor a copy", [running, copying])
    return _removed(estimate, 1 - running.value, "the share with no kernel known to run", [running])


def _removed(estimate: Estimate, share: float, what: str, parents: list[Fact]) -> Fact:
    return estimate.gain(speed_up(share), f"1 ÷ (1 − f), where f is {what}", parents)


def _lacks_share(estimate: Estimate) -> bool:
    """A named kernel without a share is one of several, so it cannot stand for the whole."""
    return bool(estimate.subject) and not estimate.get("gpu_kernel_weight")


def _kernel_share(estimate: Estimate) -> tuple[float, str, list[Fact]]:
    """h, in words too. Where a part of it is unknown, that part is taken as the whole."""
    weight, running = estimate.get("gpu_kernel_weight"), estimate.get("gpu_running_share")
    if running and running.bound == "lower" and not reaches(running.value, LEAST_CAPTURE):
        running = None
    words = {
        (True, True): "the kernel's share of the wall time",
        (True, False): "the kernel's share of the time in kernels, as if the GPU never idled",
        (False, True): "all kernels' share of the wall time, as this one's is unknown",
        (False, False): "1, as the kernel's share of the time is unknown",
    }[bool(weight), bool(running)]
    parts = [fact for fact in (weight, running) if fact]
    return prod(fact.value for fact in parts), words, parts


def _faster(estimate: Estimate, factor: float, how: str, parents: list[Fact]) -> Fact | None:
    if _lacks_share(estimate):
        return None
    share, words, parts = _kernel_share(estimate)
    formula = f"1 ÷ (1 − h + h ÷ k), where k is {how} and h is {words}"
    return estimate.gain(speed_up(share, factor), formula, [*parents, *parts])


def _inverse(share: float) -> float:
    return 1 / share if share > 0 else inf


def _filled(metric: str, how: str) -> Gain:
    """The kernel gets faster until this figure reaches 1."""

    def gain(estimate: Estimate) -> Fact | None:
        used = estimate.get(metric)
        return _faster(estimate, _inverse(used.value), how, [used]) if used else None

    return gain


def _coalescing(estimate: Estimate) -> Fact | None:
    factor = estimate.get("gpu_sector_factor")
    return _faster(estimate, factor.value, "sectors requested ÷ ideal", [factor]) if factor else None


def _banks(estimate: Estimate) -> Fact | None:
    conflicts, dram = estimate.get("gpu_conflict_share"), estimate.get("gpu_dram_throughput")
    if not conflicts or conflicts.bound != "exact":
        return None
    factor, how = _inverse(1 - conflicts.value), "1 ÷ (1 − share of conflicts)"
    if not dram:
        return _faster(estimate, factor, how, [conflicts])
    how = f"the smaller of {how} and 1 ÷ DRAM throughput,"
    return _faster(estimate, min(factor, _inverse(dram.value)), how, [conflicts, dram])


def _until_busy(metric: str, what: str) -> Gain:
    """The kernel gets faster until this figure or either throughput reaches 1."""

    def gain(estimate: Estimate) -> Fact | None:
        limits = (metric, "gpu_compute_throughput", "gpu_memory_throughput")
        if not (known := [fact for limit in limits if (fact := estimate.get(limit))]):
            return None
        how = f"1 ÷ the highest known of {what}, compute throughput and memory throughput,"
        return _faster(estimate, _inverse(max(fact.value for fact in known)), how, known)

    return gain


def _unstalled(what: str, *metrics: str) -> Gain:
    def gain(estimate: Estimate) -> Fact | None:
        stalls = [fact for metric in metrics if (fact := estimate.get(metric))]
        if len(stalls) < len(metrics) or _lacks_share(estimate):
            return None
        share, words, parts = _kernel_share(estimate)
        stalled = min(sum(fact.value for fact in stalls), 1.0)
        formula = f"1 ÷ (1 − h × s), where s is the share of {what} and h is {words}"
        return estimate.gain(speed_up(share * stalled), formula, [*stalls, *parts])

    return gain


GAINS: dict[str, Gain] = {
    "g-migrate": _migration,
    "g-copy": _copies,
    "g-launch": _idle,
    "g-host": _idle,
    "g-grid": _until_busy("gpu_waves", "waves"),
    "g-coalesce": _coalescing,
    "g-banks": _banks,
    "g-memory": _filled("gpu_memory_throughput", "1 ÷ memory throughput"),
    "g-diverge": _filled("gpu_active_threads", "1 ÷ share of active threads"),
    "g-pipe": _filled("gpu_compute_throughput", "1 ÷ compute throughput"),
    "g-occupancy": _until_busy("gpu_occupancy", "achieved occupancy"),
    # A spilled value stalls its warp twice: in the queue, and until it arrives.
    "g-spill": _unstalled("stalls on local or global memory", "gpu_local_stalls", "gpu_memory_stalls"),
    "g-latency": _unstalled("stalls on memory", "gpu_memory_stalls"),
}
