"""A trace's time in file access, as the facts of the I/O score."""

import re
from collections import Counter

from perfclinic.model.facts import Bound, Run
from perfclinic.model.formatting import listed
from perfclinic.model.trace import Location, Region, Summary
from perfclinic.readers.reader import Collector
from perfclinic.readers.traces.facts.calls import calls_of

LIBRARIES = {"MPI-IO": r"(?i:mpi_file_)", "HDF5": r"H5[A-Z]", "NetCDF": r"(?:nc|ncmpi|nf\w*?)_"}
READS = re.compile(r"read(?!dir|link)|scanf|^f?get(?:c|s|char|line)$|_i?get_var", re.IGNORECASE)
WRITES = re.compile(r"write|printf|sync|flush|^f?put(?:c|s|char)$|_[ib]?put_var", re.IGNORECASE)
# These return at once, and the transfer hides in a later call to wait.
STARTS_ONLY = re.compile(r"aio_|lio_|mpi_file_i(?:read|write)|ncmpi_[ib](?:get|put)", re.IGNORECASE)
PARTS = ("read", "write", "meta")


def add_file_access(out: Collector, run: Run, trace: Summary) -> None:
    """Without a single read or write, the tracer may not have been watching, so nothing is added."""
    moving = [region for region in trace.regions if _part(region) in ("read", "write")]
    if not moving:
        return
    ranks: dict[int, Counter[str]] = {}
    longest = 0.0
    for thread in trace.locations:
        own = _times(trace, thread)
        ranks.setdefault(thread.rank, Counter()).update(own)
        longest = max(longest, own["read"] + own["write"])
    bound: Bound = "lower" if _misses_time(out, moving) else "exact"
    means = {part: sum(times[part] for times in ranks.values()) / trace.ranks for part in PARTS}
    for part, time in means.items():
        out.add(run, f"{part}_time", time, None, place="I/O calls, mean per rank", bound=bound)
    share = (means["read"] + means["write"]) / trace.seconds(trace.duration)
    out.add(run, "io_fraction", share, None, place="read and write time ÷ length of the trace", bound=bound)
    slowest = max(times.total() for times in ranks.values())
    busiest = max(ranks.values(), key=lambda times: times["read"] + times["write"])
    moved = busiest["read"] + busiest["write"]
    for metric, time in (
        ("slowest_io_time", slowest),
        ("busiest_read_time", busiest["read"]),
        ("busiest_write_time", busiest["write"]),
        ("busiest_meta_time", max(0, slowest - moved)),
        # A rank's threads may have done their I/O all at once, or in turn.
        ("least_busiest_time", longest),
        ("most_busiest_time", moved),
    ):
        out.add(run, metric, time, None, place="I/O calls, slowest rank", bound=bound)
    if share > 1:
        out.warn("The I/O time exceeds the runtime: threads did I/O at once, and their times are added.")


def _layer(region: Region) -> str:
    return next((name for name, prefix in LIBRARIES.items() if re.match(prefix, region.name)), "POSIX")


def _part(region: Region) -> str | None:
    if region.kind != "io" and _layer(region) != "MPI-IO":
        return None
    return "write" if WRITES.search(region.name) else "read" if READS.search(region.name) else "meta"


def _times(trace: Summary, thread: Location) -> dict[str, float]:
    """Exclusive times never overlap. A library's inclusive time also holds the MPI calls that it makes."""
    own, layers = dict.fromkeys(PARTS, 0.0), dict[tuple[str, str], float]()
    for call in calls_of(trace, thread):
        if part := _part(call.region):
            own[part] += call.exclusive
            key = part, _layer(call.region)
            layers[key] = layers.get(key, 0) + call.inclusive
    moved = {
        way: max([own[way], *(time for (part, _), time in layers.items() if part == way)])
        for way in PARTS[:2]
    }
    # What the inclusive times took in may have been metadata calls, which must not count twice.
    return moved | {"meta": max(0, sum(own.values()) - sum(moved.values()))}


def _misses_time(out: Collector, moving: list[Region]) -> bool:
    layers = sorted({_layer(region) for region in moving})
    if started := [region.name for region in moving if STARTS_ONLY.match(region.name)]:
        out.warn(f"{started[0]} only starts a transfer, so the I/O time is a lower bound. Use Darshan too.")
    if "POSIX" not in layers:
        out.warn(
            f"The trace has reads and writes of {listed(layers)} only, so the I/O time is a lower bound. "
            "Trace POSIX I/O too."
        )
    return bool(started) or "POSIX" not in layers
