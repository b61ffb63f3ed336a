"""What an assessor should know about a whole trace before trusting its numbers."""

from collections.abc import Iterator

from perfclinic.model.trace import Summary

BY_REGION = {
    "TRACE BUFFER FLUSH": (
        "Score-P wrote its buffer to disk during the run, which makes other ranks wait. "
        "Raise SCOREP_TOTAL_MEMORY or filter out small functions, and record it again."
    ),
    "MEASUREMENT OFF": "Recording was switched off for part of the run. That time counts as computation.",
    "OpenMP critical": (
        "EZTrace times a critical section together with the wait for it, so both count as OpenMP time."
    ),
}


def caveats(summary: Summary, unfinished_threads: int) -> Iterator[str]:
    if silent := summary.ranks - len({location.rank for location in summary.locations}):
        yield f"Ranks without any recorded call: {silent:,} of {summary.ranks:,}. Their time is not known."
    if unfinished_threads:
        yield (
            f"Threads still running when the program ended: {unfinished_threads:,}. "
            "Their open calls are counted up to their last event."
        )
    yield from _about_messages(summary)
    yield from (BY_REGION[region.name] for region in summary.regions if region.name in BY_REGION)


def misses_sendrecv(summary: Summary) -> bool:
    names = (region.name.lower() for region in summary.regions)
    return summary.creator == "EZTrace" and any(name.startswith("mpi_sendrecv") for name in names)


def _about_messages(summary: Summary) -> Iterator[str]:
    if unaddressed := summary.messages - sum(summary.matrix.counts):
        yield (
            f"Messages whose receiver is no rank of their communicator: {unaddressed:,}. "
            "They count in the totals and sizes, but not in the matrix."
        )
    sent, received = summary.event_counts["send"], summary.event_counts["receive"]
    if summary.creator == "EZTrace":
        if misses_sendrecv(summary):
            yield (
                "EZTrace does not record the messages of MPI_Sendrecv, so the matrix and the sizes "
                "lack them. Score-P records them."
            )
    elif received > sent:
        yield f"The trace has {received:,} receives but {sent:,} sends, so the matrix lacks some."
