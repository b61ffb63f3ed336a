"""Replays each thread's events through the counting that OTF2 traces use, so that both give the same."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from perfclinic.files.pallas_files import check_header
from perfclinic.model.trace import Summary
from perfclinic.readers.traces.otf2 import counting
from perfclinic.readers.traces.otf2 import layout as at
from perfclinic.readers.traces.otf2.assembling import Findings, assemble
from perfclinic.readers.traces.otf2.definitions import Definitions, Stream
from perfclinic.readers.traces.otf2.library import damaged
from perfclinic.readers.traces.otf2.reading import FAULTS
from perfclinic.readers.traces.otf2.tally import Tally
from perfclinic.readers.traces.pallas.records import Meaning, PallasRecords

TIMED: dict[str, Callable[..., int]] = {
    "ENTER": counting.enter,
    "LEAVE": counting.leave,
    "MPI_SEND": counting.send,
}
COUNTED = {
    "MPI_RECV": at.RECEIVES,
    "MPI_IRECV": at.RECEIVES,
    "MPI_COLLECTIVE_END": at.COLLECTIVES,
    "NON_BLOCKING_COLLECTIVE_COMPLETE": at.COLLECTIVES,
    "METRIC": at.METRICS,
}
UNSAID = (
    "A Pallas trace does not say what its functions and threads are, or how fast its clock runs. MPI, OpenMP "
    "and I/O calls are told by their names, a GPU stream counts as a thread, and times are taken as "
    "nanoseconds on one clock."
)


def read(anchor: Path) -> Summary:
    if not anchor.is_file():
        raise damaged("the anchor file is missing")
    check_header(anchor)
    records = PallasRecords(anchor)
    definitions = Definitions(records)
    tally, findings = Tally(definitions), Findings()
    for stream in definitions.streams:
        if not stream.declared_events:
            continue
        tally.begin(stream)
        _replay(records.threads[stream.id], records.meanings[stream.id], stream, tally)
        # EZTrace leaves a thread that outlives the program where it stands.
        unfinished = tally.open_regions()
        if unfinished and not unfinished[0].placeholder:
            raise damaged(f"{_place(stream)} ends inside {unfinished[-1].name[:80]!r}")
        findings.events += stream.declared_events
        findings.unfinished += bool(unfinished)
        if tally.block[at.STARTED]:
            findings.add(tally.take_location(stream), tally.take_peers())
    summary = assemble(definitions, findings, [tally], "", records.size)
    return replace(summary, format="pallas", warnings=(UNSAID, *summary.warnings))


def _replay(thread: Any, meanings: dict[int, Meaning], stream: Stream, tally: Tally) -> None:
    times = {event.id.id: iter(event.timestamps.as_numpy_array().data) for event in thread.events}
    block, count, time = tally.block, 0, None
    for token in _event_ids(thread):
        if (time := next(times[token], None)) is None:
            raise damaged(f"{_place(stream)} has an event without a time")
        count += 1
        record, *fields = meanings[token]
        if record in TIMED:
            if TIMED[record](block, time, *fields):
                raise damaged(f"{_place(stream)} {FAULTS[block[at.FAULT]]}")
        elif record in COUNTED:
            block[COUNTED[record]] += 1
    if count != stream.declared_events:
        raise damaged(f"{_place(stream)} has {count:,} events, and declares {stream.declared_events:,}")
    if time != thread.finish_timestamp:
        raise damaged(f"{_place(stream)} does not end when it says")
    _read_to_the_end(thread)


def _read_to_the_end(thread: Any) -> None:
    """The sequences' own times are not needed, but the library stops here if any of them is lost."""
    for sequence in thread.sequences:
        for vector in (sequence.durations, sequence.exclusive_durations, sequence.timestamps):
            if vector.size:
                vector[vector.size - 1]


def _place(stream: Stream) -> str:
    return f"thread {stream.thread} of rank {stream.rank}"


def _event_ids(thread: Any) -> Iterator[int]:
    """A thread's events in order. The package's own iterator stops early on some whole traces.

    A broken structure yields too few or too many, so the caller checks the count.
    """
    bodies = {_key(each.id): ([_key(token) for token in each.tokens], 1) for each in thread.sequences}
    bodies |= {_key(loop.id): ([_key(loop.sequence.id)], loop.nb_iterations) for loop in thread.loops}
    stack: list[Iterator[tuple[str, int]]] = [iter(_root(thread))]
    while 0 < len(stack) <= at.MOST_DEPTH:
        for token in stack[-1]:
            if token[0] == "EVENT":
                yield token[1]
            elif token in bodies:
                stack.append(chain.from_iterable(repeat(*bodies[token])))
                break
        else:
            stack.pop()


def _root(thread: Any) -> list[tuple[str, int]]:
    """The sequence that no other holds, and that lasts as long as the thread."""
    held = {_key(token) for sequence in thread.sequences for token in sequence.tokens}
    length = thread.finish_timestamp - thread.starting_timestamp
    return [
        _key(sequence.id)
        for sequence in thread.sequences
        if _key(sequence.id) not in held and sequence.n_iterations == 1 and sequence.durations[0] == length
    ][:1]


def _key(token: Any) -> tuple[str, int]:
    return token.type.name, token.id
