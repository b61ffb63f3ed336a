"""Where a run was not made as it was meant, and another pinning that may put it right."""

from typing import NamedTuple

from msgspec.structs import replace

from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.processes import SHORTEST_WATCH, Ending
from perfclinic.model.formatting import counted, number, percent
from perfclinic.readers.timing.measure_records import Pinning


class Fault(NamedTuple):
    seen: str
    cure: str = ""  # What the user can do. Without one, the run counts even if nothing puts it right.
    pinning: Pinning | None = None


def fault_of(benchmark: Benchmark, cores: int, ending: Ending, copies: int = 1) -> Fault | None:
    placement, pinning, meant = ending.placement, benchmark.pinning, cores * copies
    busy = ending.cpu_time / ending.wall_time
    if placement.is_handed_on and benchmark.is_mpi and busy < 0.5:
        return Fault("A daemon starts the ranks", pinning=replace(pinning, is_remote=True))
    if ending.throttled > 0.1 * meant * ending.wall_time:
        share = percent(min(1, ending.throttled / meant / ending.wall_time))
        cure = "Stop the container's other work, or raise its quota."
        return Fault(f"The CPU quota held the run back for {share} of its time", cure)
    if placement.too_many and copies == 1:  # Each copy may have its helpers.
        return Fault(
            f"{placement.too_many} workers competed for {counted(meant, 'core')}",
            "Tell the program its count with {cores}, or leave this count out of --cores.",
            replace(pinning, has_no_inner_threads=True),
        )
    if placement.crowded_on:
        return Fault(
            f"The workers were bound to {placement.crowded_on} of their {meant} cores",
            "Take the binding out of the command, or switch the program's own off.",
            replace(pinning, is_loose=True),
        )
    if ending.wall_time >= SHORTEST_WATCH and busy > 1.25 * cores:
        cure = "Tell the program its count with {cores}, and switch its own binding off."
        return Fault(f"The program kept {counted(number(busy, 2), 'core')} busy, and was given {cores}", cure)
    ranks, threads = benchmark.layout(cores)
    if threads > 1 and 0 < placement.reach < meant:
        # A program that counts its cores after OpenMP has bound its first thread finds one.
        seen = f"The program could reach only {placement.reach} of its {meant} cores"
        return Fault(seen, pinning=replace(pinning, is_loose=True))
    if benchmark.is_mpi and threads > 1 and 0 < placement.ever_busy <= ranks * copies:
        cure = "If the program has no threads, start {cores} ranks and leave out --threads."
        return Fault(f"Each rank had {threads} cores, but worked in one thread", cure)
    return None
