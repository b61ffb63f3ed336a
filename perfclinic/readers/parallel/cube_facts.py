"""What a Cube profile gives: functions, POP's efficiencies, and a call tree with each thread's time."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from perfclinic.model.call_tree import FILES, WORKING, Activity, CallTree, Frame, Path, Worker
from perfclinic.model.facts import Run, Trait
from perfclinic.model.formatting import counted
from perfclinic.readers.parallel.cube_file import Profile, Region, Times
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.profiles.mpip import MOST_RANKS
from perfclinic.readers.profiles.mpip_calls import SYNCHRONISING
from perfclinic.readers.reader import Collector
from perfclinic.readers.samples.activities import activity_of
from perfclinic.readers.samples.frames import FOREIGN
from perfclinic.readers.samples.summarising import MOST_DEPTH, MOST_PATHS

PERIOD = 1e-3  # The tree counts in this unit, though nothing was sampled.
MOST_WORKERS, MOST_TIMES = 1024, 100_000  # In a tree, which every page loads.
OWN = ("compiler", "user", "sampling", "unknown", "")
GPU = ("cuda", "hip", "opencl", "openacc")
# A critical section's own time is the wait to enter it: its body is a region inside.
OPENMP: dict[str, Activity] = {
    "barrier": "barrier",
    "implicit barrier": "barrier",
    "task wait": "barrier",
    "critical": "lock",
    "ordered": "lock",
    "atomic": "lock",
    "flush": "lock",
    "task create": "management",
}
USEFUL = (*WORKING, *FILES, "system", "gpu")


class Place(NamedTuple):
    """What a call path amounts to."""

    frames: tuple[Frame, ...] = ()
    activity: Activity = "work"
    region: str = ""
    call: str = ""  # The MPI call that it is in.
    is_repeated: bool = False  # Tasks have a tree of their own, besides their time where they ran.


def report(profile: Profile, out: Collector) -> None:
    places, processes, root = _places(profile), profile.processes, profile.nodes[0].region
    columns = [column for process in processes for column in process.threads]
    mains = np.cumsum([0, *(len(process.threads) for process in processes[:-1])])
    times = profile.own[:, columns]
    times[[place.is_repeated for place in places]] = 0
    if not (elapsed := float(times[:, mains].sum(axis=0).max())):
        raise out.fault("the profile holds no time. Check that the run finished, and record it again.")
    sizes = {len(process.threads) for process in processes}
    out.version = profile.creator
    run = out.run(
        "profile",
        None,
        label=counted(len(processes), "rank"),
        ranks=len(processes),
        threads=sizes.pop() if len(sizes) == 1 else None,
        nodes=len({process.host for process in processes}),
        traits=(Trait("program", "executable", root.name),) if root.paradigm == "measurement" else (),
    )
    if root.paradigm == "measurement":
        out.state(run, "program", root.name.rpartition("/")[2])
    out.state(run, "tools", profile.creator)
    out.add(run, "elapsed", elapsed, place="longest time of a rank")
    out.add(run, "ranks", run.ranks, place="processes")
    add_functions(out, run, list(_functions(profile, times)))
    if len(processes) > 1 and any(place.call for place in places):
        _add_ranks(out, run, places, times[:, mains], elapsed)
    # Threads that a library starts for itself are no workers.
    is_regular = run.threads == 1 or (bool(run.threads) and any(place.region for place in places))
    if is_regular and len(columns) > 1:
        _add_workers(out, run, places, times, elapsed)
    if is_regular and len(columns) <= MOST_WORKERS:
        out.tree = _tree(profile, places, times / PERIOD)
        out.add(run, "samples", out.tree.samples, place="all threads' time in milliseconds")
    out.headline(run, "elapsed", "ranks", "mpi_fraction", "load_balance", "communication_efficiency")
    out.values |= {"threads": run.threads} if run.threads else {}


def _places(profile: Profile) -> list[Place]:
    places: list[Place] = []
    judged = cache(_judged)
    for region, parent in profile.nodes:
        above = Place(is_repeated=region.name == "TASKS") if parent is None else places[parent]
        if above.call:  # What MPI calls in turn is part of it.
            places.append(above)
            continue
        frame, activity = judged(region)
        frames = above.frames[: MOST_DEPTH // 3] + above.frames[MOST_DEPTH // 3 :][-2 * MOST_DEPTH // 3 :]
        team = above.region or (region.name if region.role == "parallel" else "")
        # By name: Score-P 1 gives the paradigm “mpi” to a region round the whole run too.
        call = region.name if region.name.startswith("MPI_") else ""
        places.append(Place((*frames, frame), activity, team, call, above.is_repeated))
    return places


def _judged(region: Region) -> tuple[Frame, Activity]:
    name, paradigm, called = region.name, region.paradigm, Frame(region.name)
    if paradigm == "openmp" and name.startswith("!$omp"):
        if region.role in OPENMP:
            return called, OPENMP[region.role]
    elif paradigm in GPU:
        return called, "gpu"
    elif paradigm not in OWN or FOREIGN.match(name):
        return called, activity_of([Frame(re.sub(r"\(.*", "", name))], has_caller=True, in_region=False)
    return Frame(name, file=region.file, line=region.line, is_own=True), "work"


def _functions(profile: Profile, times: Times) -> Iterator[Function]:
    seconds: dict[str, float] = defaultdict(float)
    for node, time in zip(profile.nodes, times.sum(axis=1).tolist(), strict=True):
        is_outside = node.parent is None and node.region.paradigm == "measurement"
        seconds["[code outside the instrumented regions]" if is_outside else node.region.name] += time
    whole = sum(seconds.values())
    return (Function(name, None, time / whole, time) for name, time in seconds.items())


def _add_ranks(out: Collector, run: Run, places: Sequence[Place], times: Times, elapsed: float) -> None:
    """`times` are those of each rank's first thread."""
    whole, in_mpi = times.sum(axis=0), times[[bool(place.call) for place in places]].sum(axis=0)
    useful = times[[not place.call for place in places]].sum(axis=0)
    if not (useful.max() > 0 and in_mpi.sum()):
        return
    for metric, value, how in (
        ("mpi_fraction", in_mpi.sum() / whole.sum(), "time in MPI ÷ all time, of the ranks' first threads"),
        ("mpi_time", in_mpi.sum(), "sum over the ranks"),
        ("least_mpi_time", in_mpi.min(), "least of the ranks"),
        ("most_mpi_time", in_mpi.max(), "most of the ranks"),
        ("load_balance", useful.mean() / useful.max(), "mean ÷ longest time outside MPI"),
        ("communication_efficiency", useful.max() / elapsed, "longest time outside MPI ÷ runtime"),
        ("mpi_efficiency", useful.mean() / elapsed, "mean time outside MPI ÷ runtime"),
    ):
        out.add(run, metric, float(value), place=how)
    for rank in range(len(useful)) if len(useful) <= MOST_RANKS else ():
        out.add(run, "useful_time", useful[rank], place="time outside MPI", scope=f"rank {rank}")
        out.add(run, "mpi_time", in_mpi[rank], place="sum over its calls", scope=f"rank {rank}")
    calls: dict[str, float] = defaultdict(float)
    for place, time in zip(places, times.sum(axis=1).tolist(), strict=True):
        calls[place.call] += time
    for call in filter(None, calls):
        out.add(run, "mpi_time", calls[call], place="sum over the ranks", scope=call)
        out.add(run, "mpi_fraction", calls[call] / whole.sum(), place="its time ÷ all time", scope=call)
    collectives = times[[place.activity == "collective" for place in places]]
    out.add(run, "collective_share", collectives.sum() / in_mpi.sum(), place="collectives ÷ time in MPI")
    # The transfer takes no longer than the quickest rank spends there. A rank without time took no part.
    held = times[[bool(SYNCHRONISING.fullmatch(place.call[4:])) for place in places]]
    waiting = sum((row[row > 0] - row[row > 0].min()).sum() for row in held if row.any())
    how = "time beyond the quickest rank's at each site ÷ time in MPI"
    out.add(run, "collective_wait_share", waiting / in_mpi.sum(), place=how, bound="lower")


def _add_workers(out: Collector, run: Run, places: Sequence[Place], times: Times, elapsed: float) -> None:
    useful = times[[place.activity in USEFUL and not place.call for place in places]].sum(axis=0)
    among_ranks = 1 if run.ranks == 1 else out.value(run, "mpi_efficiency")
    if not among_ranks:  # MPI was not watched, so its time would pass for work.
        return
    efficiency = among_ranks if run.threads == 1 else min(among_ranks, useful.mean() / elapsed)
    out.add(run, "parallel_efficiency", efficiency, place="mean useful time of the threads ÷ runtime")
    if run.threads != 1:
        out.add(run, "omp_efficiency", efficiency / among_ranks, place="parallel efficiency ÷ that of MPI")


def _tree(profile: Profile, places: Sequence[Place], amounts: Times) -> CallTree:
    """The slightest paths lose their place."""
    totals = amounts.sum(axis=1)
    most = min(MOST_PATHS, MOST_TIMES // amounts.shape[1])
    merged: dict[Place, Times] = defaultdict(lambda: np.zeros(amounts.shape[1]))
    for position, number in enumerate(np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]):
        place = places[number]
        merged[place if position < most else Place((), place.activity, place.region)] += amounts[number]
    frames: dict[Frame, int] = {}
    paths = tuple(
        Path(
            tuple(frames.setdefault(frame, len(frames)) for frame in place.frames),
            place.activity,
            tuple(each.round(3).tolist()),
            place.region,
        )
        for place, each in merged.items()
        if each.round(3).any()
    )
    workers = tuple(
        Worker(rank, is_main=not thread)
        for rank, process in enumerate(profile.processes)
        for thread in range(len(process.threads))
    )
    return CallTree("Score-P", PERIOD, workers, tuple(frames), paths, sees_system=False, is_instrumented=True)
