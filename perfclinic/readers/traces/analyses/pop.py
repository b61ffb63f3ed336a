"""Load balance, communication efficiency and parallel efficiency, as the POP project defines them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from perfclinic.model.formatting import percent, plain
from perfclinic.model.trace import Summary
from perfclinic.readers.traces.analyses.useful_time import (
    Process,
    Stretch,
    Workers,
    has_mpi,
    has_openmp,
    main_stretch,
    outside_mpi,
    polls,
    team_of,
    unseen_waiting,
)

MPI_WINDOW = "from the end of MPI_Init to the start of MPI_Finalize"
WHOLE = "from each process's first event to its last"
POLLING = (
    "The efficiency is not known: ranks poll with MPI_Test or MPI_Iprobe, and waiting between those calls "
    "would pass for work. Record a run that waits in MPI_Wait."
)
NOTABLE_OVERHEAD, EVEN_WINDOWS = 0.02, 0.9


@dataclass(frozen=True)
class Efficiency:
    load_balance: float  # mean_useful / most_useful
    communication_efficiency: float  # most_useful / runtime
    parallel_efficiency: float  # Their product.
    workers: int
    mean_useful: float
    most_useful: float
    runtime: float
    busiest: tuple[int, int]  # The rank and thread with most useful time.
    window: str  # Completes "Measured ...".
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Efficiencies:
    ranks: Efficiency | None  # A worker is a rank's main thread, and useful is whatever is outside MPI.
    threads: Efficiency | None  # A worker is any CPU thread of any rank, and waiting of any kind is lost.
    unknown: tuple[str, ...] = ()  # Why either is missing from a run that has several ranks or threads.


def efficiencies(summary: Summary) -> Efficiencies:
    threads = (location for location in summary.locations if not location.accelerator)
    processes = [list(own) for _, own in groupby(threads, key=lambda thread: thread.rank)]
    windowed = all(any(thread.window for thread in process) for process in processes)
    mains = [main_stretch(summary, process, windowed=windowed) for process in processes]
    window = MPI_WINDOW if windowed else WHOLE
    if summary.ranks > 1 and any(polls(summary, main.thread) for main in mains):
        return Efficiencies(None, None, (POLLING,))
    ranks = _of_ranks(summary, mains, window) if summary.ranks > 1 else None
    teams = _of_threads(summary, processes, mains, window) if any(own[1:] for own in processes) else None
    return Efficiencies(
        ranks if isinstance(ranks, Efficiency) else None,
        teams if isinstance(teams, Efficiency) else None,
        tuple(reason for reason in (ranks, teams) if isinstance(reason, str)),
    )


def _of_ranks(summary: Summary, mains: Sequence[Stretch], window: str) -> Efficiency | str:
    if not has_mpi(summary):
        return "The ranks' efficiency is not known: the trace has no MPI calls. Record MPI too."
    if len(mains) < summary.ranks:
        return f"The ranks' efficiency is not known: only {len(mains)} of {summary.ranks} recorded any calls."
    useful = [(main.thread, outside_mpi(summary, main)) for main in mains]
    mpi = sum(thread.time.get("mpi", 0) for thread in summary.locations)
    notes = []
    if sum(main.thread.time.get("mpi", 0) for main in mains) < mpi:
        notes.append("Other threads call MPI too, and those calls are not counted.")
    lengths = [main.length for main in mains]
    if min(lengths) < EVEN_WINDOWS * max(lengths):
        shortest, longest = (plain(summary.seconds(pick(lengths)), "s") for pick in (min, max))
        notes.append(
            f"One rank ran for only {shortest} of {longest}, having begun late or ended early. "
            "The rest counts as lost."
        )
    return _efficiency(summary, useful, mains, window, notes)


def _of_threads(
    summary: Summary, processes: Sequence[Process], mains: Sequence[Stretch], window: str
) -> Efficiency | str:
    unknown, openmp = "The threads' efficiency is not known: ", has_openmp(summary)
    if reason := unseen_waiting(summary):
        return unknown + reason
    if any(max(each.start for each in own) > min(each.end for each in own) for own in processes):
        return unknown + "some ended before others began, so it is not clear how many work at once."
    teams = (team_of(summary, own, main, openmp=openmp) for own, main in zip(processes, mains, strict=True))
    if len(useful := [worker for team in teams for worker in team]) < 2:
        return unknown + "only one of them does any work."
    if len(useful) < sum(map(len, processes)):
        note = "A main thread that only waits for the others is not counted as a worker."
    else:
        note = "Serial parts count as imbalance here, since only the main thread works in them."
    return _efficiency(summary, useful, mains, window, [note])


def _efficiency(
    summary: Summary, useful: Workers, mains: Sequence[Stretch], window: str, notes: list[str]
) -> Efficiency | str:
    busiest, most = max(useful, key=lambda worker: worker[1])
    if most <= 0:
        return f"The efficiency is not known: the trace has no useful time {window}."
    # Lengths are compared, never moments, since the clocks of different nodes need not agree.
    runtime = max(most, *(main.length - main.time.get("overhead", 0) for main in mains))
    mean = fmean(max(0, ticks) for _, ticks in useful)
    if (overhead := max(main.time.get("overhead", 0) for main in mains) / runtime) > NOTABLE_OVERHEAD:
        notes.append(f"The tracer's own work added up to {percent(overhead)}, and may have made others wait.")
    return Efficiency(
        load_balance=mean / most,
        communication_efficiency=most / runtime,
        parallel_efficiency=mean / runtime,
        workers=len(useful),
        mean_useful=summary.seconds(mean),
        most_useful=summary.seconds(most),
        runtime=summary.seconds(runtime),
        busiest=(busiest.rank, busiest.thread),
        window=window,
        notes=tuple(notes),
    )
