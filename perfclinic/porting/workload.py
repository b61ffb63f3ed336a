"""The work that the code does, from one run's counters or as it was typed."""

from dataclasses import dataclass, field, replace

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import counted, listed
from perfclinic.porting.citing import Sheet
from perfclinic.selection.counters import counts_the_work, is_bench_region, precisions, stands_for_the_code
from perfclinic.selection.selection import Selection

MOST_KERNELS = 5
EITHER = "unknown"  # The precision of counters that do not tell double from single.
GPU_COUNTS = {f"gpu_flops_{precision}": precision for precision in ("double", "single", "half")}
TYPED = ("porting_runtime", "porting_flops", "porting_bytes", "intensity")
COUNT = (
    "Count operations and memory traffic in one run (likwid-perfctr -C 0-63 -g MEM_DP ./app, or "
    "ncu --set full ./app on a GPU), or type the runtime, the operations and the data moved "
    "(porting.runtime, porting.operations and porting.bytes_moved)."
)


@dataclass(frozen=True)
class Part:
    """A stretch of the run that has one place on the roofline. What was not counted is absent."""

    name: str
    time: Fact
    flops: dict[str, Fact] = field(default_factory=dict)  # By precision.
    traffic: Fact | None = None


@dataclass(frozen=True)
class Workload:
    time: Fact
    parts: tuple[Part, ...]
    run: Run | None = None
    cores: Fact | None = None
    on_gpu: bool = False
    gaps: tuple[str, ...] = ()  # Why the counts may leave work out.

    @property
    def precision(self) -> str:
        """The one in which most operations are done."""
        counts = [(name, fact.value) for part in self.parts for name, fact in part.flops.items()]
        single = sum(n if name in ("single", "half") else -n for name, n in counts) > 0
        return "single" if single else "double"

    @property
    def nodes(self) -> int:
        return (self.run.nodes if self.run else None) or 1

    @property
    def hardware(self) -> str:
        if self.on_gpu:
            return "the profiled GPU"
        cores = counted(round(self.cores.value), "core") if self.cores else "an unknown number of cores"
        return f"{cores} of {self.nodes} nodes" if self.nodes > 1 else cores


def workload_of(sheet: Sheet) -> Workload | None:
    """Typed figures outrank counters, and a profile of kernels outranks the host's counters."""
    pool = sheet.pool
    typed = any(map(pool.entry, TYPED[1:]))
    profile = None if typed else _profile(pool)
    workload = _of_kernels(sheet, profile) if profile else _of_processors(sheet)
    if not workload:
        return None
    counts = [fact for part in workload.parts for fact in (*part.flops.values(), part.traffic)]
    doubts = {
        "the memory traffic is not known": any(not part.traffic for part in workload.parts),
        "the operations were not counted": any(not part.flops for part in workload.parts),
        "some counts are only lower bounds": any(fact and fact.bound != "exact" for fact in counts),
    }
    gaps = [*workload.gaps, *(gap for gap, holds in doubts.items() if holds)]
    if any(doubts.values()):
        sheet.to_measure.append(COUNT)
    return replace(workload, gaps=tuple(gaps))


def _profile(pool: Selection) -> Run | None:
    def counts(run: Run) -> int:
        return bool(pool.of(run, "gpu_dram_bytes")) + any(pool.of(run, metric) for metric in GPU_COUNTS)

    timed = [run for run in pool.gpu_profiles if pool.of(run, "kernel_time") and counts(run)]
    return max(timed, key=counts, default=None)


def _of_kernels(sheet: Sheet, run: Run) -> Workload | None:
    pool = sheet.pool
    if not (time := pool.of(run, "kernel_time")):
        return None
    metrics = ("gpu_dram_bytes", *GPU_COUNTS)
    leading = sorted(pool.scoped(run, "self_time").values(), key=lambda fact: -fact.value)[:MOST_KERNELS]
    figures = [{metric: pool.of(run, metric, own.scope) for metric in metrics} for own in leading]
    parts = [_kernel(own.scope, own, counts) for own, counts in zip(leading, figures, strict=True)]
    if len(pool.scoped(run, "self_time")) > len(leading):
        rest = {m: _rest(pool, whole, [f[m] for f in figures]) for m in metrics if (whole := pool.of(run, m))}
        parts.append(_kernel("Other kernels", _rest(pool, time, [*leading]), {**rest}))
    sheet.show(time, "Time in kernels")
    if pool.entry("porting_runtime") or pool.typed.get("porting.precision"):
        sheet.assumptions.append("The profile's own times and precisions are used, not the typed ones.")
    tensor = any(
        (f := pool.of(run, m)) and f.value for m in ("gpu_tensor_activity", "gpu_tensor_instructions")
    )
    gaps = ("the work of tensor cores is not counted",) if tensor else ()
    return Workload(time, tuple(parts), run, on_gpu=True, gaps=gaps)


def _kernel(name: str, time: Fact, counts: dict[str, Fact | None]) -> Part:
    flops = {precision: fact for metric, precision in GPU_COUNTS.items() if (fact := counts.get(metric))}
    return Part(name, time, flops, counts.get("gpu_dram_bytes"))


def _rest(pool: Selection, whole: Fact, leading: list[Fact | None]) -> Fact:
    known = [fact for fact in leading if fact]
    value = max(0, whole.value - sum(fact.value for fact in known))
    rest = pool.derive(
        whole.metric, value, "all kernels − the leading ones", [whole, *known], "other kernels"
    )
    return replace(rest, bound=whole.bound)


def _counter_run(pool: Selection) -> Run | None:
    """The fullest counts; of those, the longest region of the run that comes nearest to one whole node."""

    def counts(run: Run) -> int:
        operations = pool.value(run, "counted_flops") or pool.value(run, "flop_rate")
        return 2 * bool(operations) + bool(pool.value(run, "memory_volume"))

    def merit(run: Run) -> tuple[float, ...]:
        width = max(other.cores or 0 for other in runs if other.source.sha256 == run.source.sha256)
        return not is_bench_region(run), counts(run), (run.nodes or 1) == 1, width, pool.value(run, "elapsed")

    runs = [
        r
        for r in pool.runs_with("elapsed", "counters")
        if not r.failure and pool.value(r, "elapsed") and counts(r)
        if stands_for_the_code(pool, r, r) and counts_the_work(pool, r)
    ]
    return max(runs, key=merit, default=None)


def _of_processors(sheet: Sheet) -> Workload | None:
    pool = sheet.pool
    time, flops, traffic, intensity = map(pool.entry, TYPED)
    run = None if time and flops and (traffic or intensity) else _counter_run(pool)
    if run and (mixed := [fact.source.name for fact in (time, flops, traffic or intensity) if fact]):
        sheet.assumptions.append(
            f"What was typed as {listed(mixed)} is of the same run and region as {run.title}."
        )
    time = time or (pool.of(run, "elapsed") if run else _pre_assessment_runtime(sheet))
    if run:
        flops = flops or _operations(sheet, run)
    if flops and flops.value and intensity and not traffic:
        parts = (flops, " ÷ ", intensity)
        traffic = sheet.step(
            "porting_bytes", flops.value / intensity.value, "Traffic", "operations ÷ intensity", *parts
        )
    elif traffic and intensity:
        sheet.assumptions.append("The intensity follows from the data moved; the typed one is not used.")
    traffic = traffic or (pool.of(run, "memory_volume") if run else None)
    if not (time and (traffic or (flops and flops.value))):
        return None
    counted_in = precisions(pool, run) if run else []
    precision = pool.typed.get("porting.precision") or (counted_in[0] if len(counted_in) == 1 else EITHER)
    cores = pool.entry("porting_cores") or (pool.of(run, "cores") if run else None)
    part = Part((run.label if run else "") or "The run", time, {precision: flops} if flops else {}, traffic)
    sheet.show(time, "Runtime")
    unseen = "a roofline cannot see work that has no floating-point operations"
    return Workload(time, (part,), run, cores, gaps=(unseen,) if flops and not flops.value else ())


def _pre_assessment_runtime(sheet: Sheet) -> Fact | None:
    if (time := sheet.pool.entry("elapsed")) and any(map(sheet.pool.entry, TYPED)):
        sheet.assumptions.append("The typed counts are of the run that was timed in the pre-assessment.")
    return time


def _operations(sheet: Sheet, run: Run) -> Fact | None:
    count, rate, time = (sheet.pool.of(run, metric) for metric in ("counted_flops", "flop_rate", "elapsed"))
    if count or not (rate and time):
        return count
    total = sheet.step(
        "porting_flops", rate.value * time.value, "Operations", "rate × runtime", rate, " × ", time
    )
    return replace(total, bound=rate.bound)
