"""What the GPU's profiles leave open, and how far that could move each measure."""

from collections.abc import Iterator

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import judged_percent, number, percent
from perfclinic.model.result import Check
from perfclinic.model.verdicts import Verdict, exceeds, reaches
from perfclinic.rubrics.checks import raise_check
from perfclinic.rubrics.ranges import Doubt
from perfclinic.rubrics.rules import grade
from perfclinic.selection.kernel_names import same_kernels
from perfclinic.selection.kernels import fullest_profile, tensor_kernels, unseen_launches
from perfclinic.selection.selection import Selection

EVERY_LAUNCH = "Profile every launch, without a kernel filter or a launch count."


def tensor_cores(pool: Selection, score: Fact | None) -> Check | None:
    """Raised where they work in a leading kernel, or for long enough to change the verdict."""
    shares = {name: share.value for name, share in pool.kernels.shares.items()}
    signs = tensor_kernels(pool, pool.kernels.profiled)
    leading = pool.kernels.leading if shares else pool.kernels.profiled  # Without shares, any may lead.
    bands, value = pool.method.bands("gpu"), score.value if score else 0
    credited = value + sum(shares.get(name, 0) for name in signs)
    if signs.keys().isdisjoint(leading) and grade(credited, bands) == grade(value, bands):
        return None
    message = (
        "Tensor cores work in the leading kernels. Their operations are not counted, and they need few "
        "warps, so a kernel near the GPU's limit can score low on both measures."
    )
    advice = (
        "Measure those kernels' compute throughput (ncu --set full), and give the verdict as an override."
    )
    return raise_check(pool, "tensor-cores", "gpu", message, advice, signs.values())


def blind_to_tensors(pool: Selection, score: Fact, check: Check | None) -> Iterator[Doubt]:
    if check and grade(score.value, pool.method.bands("gpu")) != Verdict.GOOD:
        because = "tensor cores work in the leading kernels, and neither measure sees that work"
        yield Doubt(0, 1, because, check.advice, check)


def partial_capture(
    pool: Selection, capture: Fact | None, run: Run | None, runtime: Fact | None
) -> Check | None:
    least = pool.method.limit("least_capture")
    if not (capture and run and runtime) or _has_every_launch(pool, run):
        return None
    # `perfclinic measure` times the run for a profile of its own, which says whether it stopped early.
    timed = pool.runs.get(runtime.run)
    if timed and timed.purpose == "calibration":
        if not pool.of(run, "gpu_filtered"):
            return None
    elif reaches(capture.value, least):
        return None
    message = (
        f"The profiled kernels cover {judged_percent(capture.value, [least])} of the runtime. "
        "Either the GPU idles, or launches were left out and the FLOP ratio is only a lower bound."
    )
    advice = f"{EVERY_LAUNCH} Add a timeline too: it shows whether any is missing."
    return raise_check(pool, "partial-capture", "gpu", message, advice, [capture])


def unseen_graphs(pool: Selection) -> Iterator[Check]:
    timelines = pool.runs_with("median_kernel_time") or pool.runs_with("unseen_launches")
    if unseen := [fact for run in timelines if (fact := unseen_launches(pool, run))]:
        message = "The timeline lacks the kernels of CUDA graphs, so it does not show how long the GPU works."
        advice = "Record it again with nsys profile --cuda-graph-trace=node."
        yield raise_check(pool, "partial-capture", "gpu", message, advice, unseen, about="graphs")


def _has_every_launch(pool: Selection, run: Run) -> bool:
    """A tracing tool, which filters nothing, saw no more launches of the same kernels."""
    launches, kernels = pool.of(run, "kernel_launches"), pool.scoped(run, "calls")
    for timeline in pool.runs_with("median_kernel_time"):
        every = pool.of(timeline, "kernel_launches")
        if launches and every and same_kernels(kernels, pool.scoped(timeline, "calls")):
            is_whole = every.bound == launches.bound == "exact" and not unseen_launches(pool, timeline)
            return is_whole and launches.value >= every.value
    return False


def about_occupancy(
    pool: Selection, occupancy: Fact, capture: Fact | None, partial: Check | None
) -> Iterator[Doubt]:
    if not (run := pool.runs.get(occupancy.run)):
        return
    least = most = occupancy.value
    lowest, highest = pool.of(run, "least_gpu_occupancy"), pool.of(run, "most_gpu_occupancy")
    if lowest and highest:
        least, most = lowest.value, highest.value
        if pool.of(run, "kernel_time"):
            yield Doubt(least, most, "some launches lack their occupancy or duration", EVERY_LAUNCH)
        else:
            because = "the launches differ in occupancy, and their durations are not known"
            check = unweighted(pool, occupancy)[0]
            yield Doubt(least, most, because, check.advice, check)
    if others := [pool.of(part, "gpu_occupancy") for part in pool.kernels.parts if part is not run]:
        values = [least, *(fact.value if fact else 0 for fact in others)]
        values += [most, *(fact.value if fact else 1 for fact in others)]
        because = "the kernels were profiled apart, so no profile gives the mean over all of them"
        yield Doubt(min(values), max(values), because, EVERY_LAUNCH)
    covered = min(capture.value, 1) if capture else 0
    missed = _share_missed(pool, run)
    if missed is None and partial:
        because = f"the profiled launches cover only {percent(covered)} of the runtime, and may be a sample"
        yield Doubt(least * covered, most * covered + 1 - covered, because, partial.advice, partial)
    elif missed is None and not capture and pool.of(run, "gpu_filtered") and not _has_every_launch(pool, run):
        yield Doubt(0, 1, "the profiler was told to take only some launches", EVERY_LAUNCH)
    if (launches := pool.of(run, "kernel_launches")) and launches.bound == "lower":
        missed = max(missed or 0, 1 - covered)
    if missed:
        because = f"the profile lacks launches that may hold {percent(missed)} of the time in kernels"
        yield Doubt(least * (1 - missed), most * (1 - missed) + missed, because, EVERY_LAUNCH)


def _share_missed(pool: Selection, run: Run) -> float | None:
    """The time in kernels that only a profile with more launches has. None without such a profile."""
    fullest = fullest_profile(pool, [run, *pool.gpu_profiles])
    ours, theirs = (pool.of(each, "kernel_launches") if each else None for each in (run, fullest))
    if not (fullest and ours and theirs and theirs.value > ours.value):
        return None
    shares = pool.scoped(fullest, "time_share")
    profiled = same_kernels(shares, pool.scoped(run, "calls"))
    return sum(share.value for name, share in shares.items() if name not in profiled)


def unweighted(pool: Selection, occupancy: Fact) -> list[Check]:
    run = pool.runs.get(occupancy.run)
    if not run or pool.of(run, "kernel_time"):
        return []
    message = f"{run.source.name} has no usable durations, so a short launch counts as much as a long one."
    advice = "Profile again with durations (for ncu, add gpu__time_duration.sum to the metrics)."
    return [raise_check(pool, "occupancy-unweighted", "gpu", message, advice, [occupancy])]


def implausible_rate(pool: Selection, share: Fact | None) -> Check | None:
    if not (share and exceeds(share.value, 1)):
        return None
    message = f"The operations and runtime give {number(share.value, 3)} times the GPU's peak."
    advice = "Check the units, and that operations and runtime cover the same launches."
    return raise_check(pool, "implausible-rate", "gpu", message, advice, [share])


def about_operations(
    pool: Selection, ratio: float, operations: Fact, partial: Check | None
) -> Iterator[Doubt]:
    if not (run := pool.runs.get(operations.run)):
        return
    least = most = ratio
    gpus, unbounded = pool.of(run, "gpu_count"), pool.of(run, "gpu_flops_unbounded")
    if partial:
        most = 1
        yield Doubt(least, most, "launches may be missing from the profile", partial.advice, partial)
    if operations.bound == "lower" or unbounded:
        most = 1
        cure = "Count every kind of operation in every launch: the warning on the file says what is missing."
        yield Doubt(least, most, "some operations were not counted", cure)
    if operations.bound == "upper" or unbounded:
        least = 0
        cure = "Measure VALUUtilization, multiply the operations by that share, and type the product."
        yield Doubt(least, most, "the operations are counted as if every lane took part", cure)
    if gpus and gpus.bound == "lower":
        yield Doubt(0, most, "each process may have had a GPU of its own", "Profile one of the processes.")
