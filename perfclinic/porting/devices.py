"""The roofs of each registered machine and GPU, and of the hardware that the code was measured on."""

from collections.abc import Iterator

from perfclinic.model.facts import Fact
from perfclinic.model.machines.machine import Accelerator, Machine
from perfclinic.porting.citing import Sheet
from perfclinic.porting.roofline import Device, roof_time
from perfclinic.porting.workload import Workload
from perfclinic.selection.counters import streaming_rate
from perfclinic.selection.pool import Pool

METRICS = {
    "memory_per_node": "target_memory", "memory": "target_memory", "host_link": "target_link",
    "memory_bandwidth": "target_bandwidth", "core_bandwidth": "target_bandwidth",
    "bandwidth": "target_bandwidth", "cores_per_node": "target_cores",
}  # fmt: skip


def devices_of(pool: Pool, machine: Machine, workload: Workload | None, assessed: bool) -> Iterator[Device]:
    """The node, unless the entry says nothing of its processors but has GPUs, and then each GPU."""
    if machine.scalar_peak or machine.vector_peak or machine.memory_bandwidth or not machine.accelerators:
        yield _node(pool, machine, assessed and not (workload and workload.on_gpu))
    profiled = workload.run.device if workload and workload.on_gpu and workload.run else ""
    for gpu in machine.accelerators:
        name = f"{machine.name}: one {gpu.name}"
        double, single, bandwidth, memory, link = (
            _stated(pool, gpu, key, f"{gpu.name} of {machine.name}")
            for key in ("double_peak", "single_peak", "bandwidth", "memory", "host_link")
        )
        peaks = {precision: fact for precision, fact in (("double", double), ("single", single)) if fact}
        yield Device(
            name, machine.name, "gpu", peaks, bandwidth,
            memory=memory, link=link, count=gpu.count or 1, assessed=gpu.name == profiled,
        )  # fmt: skip


def _node(pool: Pool, machine: Machine, assessed: bool) -> Device:
    name = f"{machine.name}: one node"
    cores, vector, scalar, bandwidth, memory = (
        _stated(pool, machine, key, machine.name)
        for key in ("cores_per_node", "vector_peak", "scalar_peak", "memory_bandwidth", "memory_per_node")
    )
    return Device(
        name, machine.name, "node", _peaks(pool, vector, cores, name), bandwidth,
        _of_all(pool, scalar, cores, f"scalar, {name}"), memory,
        cores=machine.cores_per_node, assessed=assessed,
    )  # fmt: skip


def own_device(pool: Pool, workload: Workload, machine: Machine | None) -> Device | None:
    """The cores that the run used, by the assessment's own benchmarks or else the register's."""
    if workload.on_gpu or workload.nodes > 1 or not (cores := workload.cores):
        return None
    name = f"As measured: {workload.hardware}"

    def registered(key: str) -> Fact | None:
        return _stated(pool, machine, key, machine.name) if machine else None

    def highest(metric: str) -> Fact | None:
        return max((f for f in pool.all(metric) if f.run), key=lambda fact: fact.value, default=None)

    # A benchmark on fewer cores than the run's is no roof for it.
    counts = {pool.runs[fact.run].cores or 0 for fact in pool.all("stream_bandwidth")}
    streams = (streaming_rate(pool, count) for count in sorted(counts) if count >= cores.value)
    nearest = next(filter(None, streams), None)
    alike = nearest if nearest and pool.runs[nearest.run].cores == cores.value else None
    one_core = registered("core_bandwidth") if cores.value == 1 else None
    bandwidth = alike or one_core or nearest or registered("memory_bandwidth")
    vector = highest("vector_peak") or registered("vector_peak")
    scalar = pool.entry("core_peak") or highest("core_peak") or registered("scalar_peak")
    peaks, ceiling = _peaks(pool, vector, cores, name), _of_all(pool, scalar, cores, f"scalar, {name}")
    return Device(name, "", "node", peaks, bandwidth, ceiling, assessed=True)


def share_reached(sheet: Sheet, workload: Workload, own: Device | None) -> Fact | None:
    """How near the code is to the roofs of the hardware that it was measured on."""
    label, time = "Share of its present roofs", workload.time
    if workload.on_gpu and workload.run:
        metrics = ("gpu_dram_throughput", "gpu_flops", "gpu_peak")
        memory, flops, peak = (sheet.pool.of(workload.run, metric) for metric in metrics)
        if not (
            memory and flops and peak and (value := max(memory.value, flops.value / time.value / peak.value))
        ):
            return None
        terms = ("max(", memory, ", ", flops, " ÷ ", time, " ÷ ", peak, ")")
        return sheet.step(
            "roof_share", value, label, "max(DRAM throughput, operations ÷ time ÷ peak)", *terms
        )
    if workload.gaps or not (own and own.bandwidth and (own.peaks or own.scalar_peak)):
        return None
    if not own.peaks:
        sheet.assumptions.append(
            "The assessed machine's vector peak is not known, so its scalar peak stands in."
        )
    if not (best := roof_time(sheet, workload, own, "Time on its present roofs", best=False)):
        return None
    if best.time.value > 1.1 * time.value and own.peaks:
        sheet.assumptions.append("The run beats its own roofs: check the counts, and the machine's figures.")
    how = "time on the roofs ÷ runtime", best.time, " ÷ ", time
    return sheet.step("roof_share", best.time.value / time.value, label, *how)


def _stated(pool: Pool, owner: Machine | Accelerator, key: str, name: str) -> Fact | None:
    if not (value := getattr(owner, key)):
        return None
    origin = f"from the register of machines ({owner.sources.get(key) or 'source not stated'})"
    return pool.derive(
        METRICS.get(key, "target_peak"), value, origin, [], f"{key.replace('_', ' ')} of {name}"
    )


def _of_all(pool: Pool, per_core: Fact | None, cores: Fact | None, scope: str) -> Fact | None:
    if not (per_core and cores):
        return None
    return pool.derive(
        "target_peak", per_core.value * cores.value, "peak of a core × cores", [per_core, cores], scope
    )


def _peaks(pool: Pool, vector: Fact | None, cores: Fact | None, name: str) -> dict[str, Fact]:
    if not (double := _of_all(pool, vector, cores, name)):
        return {}
    how = "2 × the double-precision peak, as a vector holds twice as many numbers"
    return {
        "double": double,
        "single": pool.derive("target_peak", 2 * double.value, how, [double], f"single, {name}"),
    }
