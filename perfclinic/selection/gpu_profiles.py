"""Which profiles, and which runtime, speak for the GPU."""

from pathlib import PurePosixPath
from typing import NamedTuple

from perfclinic.model.facts import Fact, Run
from perfclinic.model.result import Choice
from perfclinic.selection.kernel_names import same_kernels
from perfclinic.selection.pool import Pool

PROFILE = "gpu.profile"
WHY = "Profiles with durations come first, and of those the one with the most time in kernels."


class Profiles(NamedTuple):
    """One run for both measures, unless they were taken apart."""

    occupancy: Run | None
    operations: Run | None
    choices: tuple[Choice, ...]

    @property
    def runs(self) -> list[Run]:
        return list(dict.fromkeys(filter(None, (self.occupancy, self.operations))))


def chosen_profiles(pool: Pool) -> Profiles:
    occupancy, first = _choose(pool, PROFILE, "GPU profile", _ranked(pool, "gpu_occupancy"), WHY)
    counted = _ranked(pool, "gpu_flops")
    if occupancy and occupancy in counted:
        counted = [occupancy, *(run for run in counted if not pool.of(run, "gpu_occupancy"))]
    elif occupancy:
        counted.sort(key=lambda run: not shared_kernels(pool, run, occupancy))
    why = (
        "The profile that gives the occupancy comes first, then those of the same kernels, then the longest."
    )
    operations, second = _choose(pool, "gpu.operations", "Profile of GPU operations", counted, why)
    return Profiles(occupancy, operations, first + second)


def shared_kernels(pool: Pool, one: Run, other: Run) -> set[str]:
    return set(same_kernels(pool.scoped(one, "calls"), pool.scoped(other, "calls")))


def lie_together(one: Run, other: Run) -> bool:
    return one.source.name.rpartition("/")[0] == other.source.name.rpartition("/")[0]


def plain_runtime(pool: Pool, profile: Run | None) -> Fact | None:
    """The typed one, else that of the profiled program if it was timed in just one configuration."""
    program = profile.command if profile else ""
    timed = [
        run
        for run in pool.runs_with("elapsed", "scaling")
        if not run.failure
        and program
        and program in (PurePosixPath(word).name for word in run.command.split())
    ]
    times = [fact for run in timed if (fact := pool.of(run, "elapsed"))]
    read = None
    if times and len({(run.command, run.cores, run.nodes, run.size) for run in timed}) == 1:
        middle = pool.median(times)
        read = pool.derive("gpu_runtime", middle.value, f"the time of {program} without a profiler", [middle])
    for run in pool.runs_with("gpu_runtime", "calibration"):
        if profile and run.about == profile.source.sha256:  # Timed for this very profile.
            read = pool.of(run, "gpu_runtime")
    return pool.prefer([pool.entry("gpu_runtime"), read], "gpu")


def figure(pool: Pool, metric: str, *runs: Run | None) -> Fact | None:
    """The typed figure, else that of the first run to have it."""
    read = next((fact for run in runs if run and (fact := pool.of(run, metric))), None)
    return pool.prefer([pool.entry(metric), read], "gpu")


def _ranked(pool: Pool, metric: str) -> list[Run]:
    def merit(run: Run) -> tuple[float, bool]:
        time = pool.of(run, "kernel_time")
        both = pool.of(run, "gpu_occupancy") and pool.of(run, "gpu_flops")
        return -time.value if time else 0, not both

    return sorted((run for run in pool.runs_with(metric) if pool.of(run, metric)), key=merit)


def _choose(
    pool: Pool, key: str, label: str, runs: list[Run], why: str
) -> tuple[Run | None, tuple[Choice, ...]]:
    def alike(run: Run) -> bool:
        """Profiles of single kernels that lie together are parts of one whole."""
        apart = not lie_together(run, runs[0])
        timed = bool(pool.of(run, "kernel_time")) == bool(pool.of(runs[0], "kernel_time"))
        return timed and (apart or pool.scoped(run, "calls").keys() == pool.scoped(runs[0], "calls").keys())

    return pool.choose_run(key, label, runs, why, alike if key == PROFILE else None) if runs else (None, ())
