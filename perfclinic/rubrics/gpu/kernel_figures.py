"""G6 to G14: the figures of each kernel. All parts of one figure come from one profile."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from perfclinic.model.facts import Fact, Run
from perfclinic.selection.kernels import Kernels, tensor_kernels
from perfclinic.selection.pool import Pool

# The figures of a group are weighed against each other, so they are taken together.
GROUPS = (
    ("gpu_waves",),
    ("gpu_memory_throughput", "gpu_compute_throughput"),
    ("gpu_dram_throughput",),
    ("gpu_active_threads",),
    ("gpu_theoretical_occupancy", "gpu_occupancy"),
    ("gpu_memory_stalls", "gpu_local_stalls"),
)
# Tensor instructions need few warps, and one thread may issue them for many, so these tell of no flaw there.
BLIND_TO_TENSORS = ("gpu_occupancy", "gpu_theoretical_occupancy", "gpu_occupancy_gap", "gpu_active_threads")
DIFFERENCES = {
    "gpu_memory_lead": ("memory − compute throughput", "gpu_memory_throughput", "gpu_compute_throughput"),
    "gpu_occupancy_gap": ("theoretical − achieved occupancy", "gpu_theoretical_occupancy", "gpu_occupancy"),
}


@dataclass(frozen=True)
class Kernel:
    pool: Pool
    name: str
    profiled: Sequence[tuple[Run, str]]  # Each profile that has it, with its name there.

    def read(self, *metrics: str) -> list[Fact]:
        """From the first profile that has most of them."""
        found = (
            [fact for metric in metrics if (fact := self.pool.of(run, metric, name))]
            for run, name in self.profiled
        )
        return max(found, key=len, default=[])

    def read_all(self, *metrics: str) -> list[Fact]:
        facts = self.read(*metrics)
        return facts if len(facts) == len(metrics) else []

    def derive(self, metric: str, value: float, how: str, parents: Sequence[Fact]) -> Fact:
        return self.pool.derive(metric, value, how, parents, self.name)


def kernel_figures(pool: Pool, kernels: Kernels) -> Iterator[Fact]:
    """Of all kernels, since one that has answers keeps its walk when others overtake it."""
    tensors = tensor_kernels(pool, kernels.profiled)
    for name, profiled in kernels.profiled.items():
        kernel = Kernel(pool, name, profiled)
        if share := kernels.shares.get(name):
            yield kernel.derive("gpu_kernel_weight", share.value, "its share of the time in kernels", [share])
        for figures in (_as_read, _differences, _sectors, _conflicts, _local_memory):
            yield from (f for f in figures(kernel) if name not in tensors or f.metric not in BLIND_TO_TENSORS)


def _as_read(kernel: Kernel) -> Iterator[Fact]:
    for group in GROUPS:
        for fact in kernel.read(*group):
            same = fact.scope == kernel.name
            yield fact if same else kernel.derive(fact.metric, fact.value, f"that of {fact.scope}", [fact])


def _differences(kernel: Kernel) -> Iterator[Fact]:
    for metric, (how, *parts) in DIFFERENCES.items():
        if facts := kernel.read_all(*parts):
            # Rounded, so that equal means do not differ by a floating-point crumb.
            yield kernel.derive(metric, round(facts[0].value - facts[1].value, 12), how, facts)


def _sectors(kernel: Kernel) -> Iterator[Fact]:
    if facts := kernel.read_all("gpu_sectors", "gpu_ideal_sectors"):
        requested, ideal = (fact.value for fact in facts)
        if ideal:
            yield kernel.derive("gpu_sector_factor", requested / ideal, "sectors requested ÷ ideal", facts)
        elif not requested:
            yield kernel.derive("gpu_sector_factor", 1.0, "no access to global memory, so no excess", facts)


def _conflicts(kernel: Kernel) -> Iterator[Fact]:
    loads = kernel.read_all("gpu_load_conflicts", "gpu_load_wavefronts")
    stores = kernel.read_all("gpu_store_conflicts", "gpu_store_wavefronts")
    if loads or stores:
        worse = max(_part(*pair) for pair in (loads, stores) if pair)
        how = "conflicts ÷ wavefronts, for the worse of shared loads and stores"
        share = kernel.derive("gpu_conflict_share", worse, how, [*loads, *stores])
        yield share if loads and stores else replace(share, bound="lower")
    elif cycles := kernel.read_all("gpu_lds_conflict_cycles", "gpu_lds_cycles"):
        how = "cycles lost to conflicts ÷ busy cycles of the local data share"
        yield kernel.derive("gpu_conflict_share", _part(*cycles), how, cycles)


def _local_memory(kernel: Kernel) -> Iterator[Fact]:
    facts = kernel.read_all("gpu_local_loads", "gpu_local_stores", "gpu_instructions")
    if facts and facts[2].value:
        loads, stores, instructions = (fact.value for fact in facts)
        how = "(local loads + local stores) ÷ instructions"
        yield kernel.derive("gpu_local_share", (loads + stores) / instructions, how, facts)


def _part(part: Fact, whole: Fact) -> float:
    """Counters from different passes can overshoot. What is never used has no conflicts."""
    return min(part.value / whole.value, 1.0) if whole.value else 0.0
