"""The one pass over an archive's events, with locations shared out among threads."""

import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from perfclinic.model.errors import InputError
from perfclinic.model.trace import Summary
from perfclinic.readers.traces.otf2 import layout as at
from perfclinic.readers.traces.otf2 import plain
from perfclinic.readers.traces.otf2.assembling import Findings, assemble
from perfclinic.readers.traces.otf2.definitions import Definitions, Stream
from perfclinic.readers.traces.otf2.library import Archive, address_of, damaged, location_sizes, whole_size
from perfclinic.readers.traces.otf2.records import Records
from perfclinic.readers.traces.otf2.tally import Tally

if TYPE_CHECKING:
    from perfclinic.readers.traces.otf2.native import Native

MOST_THREADS, MOST_LOCATIONS, MOST_PROFILE_ROWS = 8, 100_000, 4_000_000
# Python reads about this much in the time that it takes to load the machine code, and to compile it.
LOAD_FROM_BYTES, COMPILE_FROM_BYTES = 200_000, 5_000_000
BATCH = 250_000
USUAL_EVENT_BYTES = 10
RECORDS = {
    "Enter": "enter",
    "Leave": "leave",
    "MpiSend": "send",
    "MpiIsend": "send",
    "MpiRecv": "receive",
    "MpiIrecv": "receive",
    "MpiCollectiveEnd": "collective",
    "NonBlockingCollectiveComplete": "collective",
    "Metric": "metric",
}
FAULTS = {
    at.UNKNOWN_REGION: "names a region that is not defined",
    at.TOO_DEEP: f"has over {at.MOST_DEPTH:,} regions open at once",
    at.NOT_ENTERED: "leaves a region that it never entered",
    at.MISNESTED: "leaves a region other than the one it entered last",
    at.BACKWARDS: "goes back in time",
    at.BAD_SIZE: "sends a message of an impossible size",
    at.OVERFLOW: "has times or sizes too large to add up",
}


def read(anchor: Path, callbacks: str, progress: Callable[[float], None]) -> Summary:
    if not anchor.is_file():
        raise damaged("the anchor file is missing")
    archive = Archive(anchor)
    if not archive.has_plain_files():
        raise InputError(
            "this trace is packed with SIONlib. Record it again with SCOREP_TRACING_USE_SION=false."
        )
    reading = Reading(anchor, archive, progress)
    native = _native(callbacks, reading.event_bytes)
    threads = min(MOST_THREADS, _cores(), len(reading.waiting)) if native else 1
    with ThreadPoolExecutor(max(1, threads)) as pool:
        tallies = list(pool.map(reading.work, [native] * threads))
    if reading.faults:
        raise reading.faults[min(reading.faults)]
    return assemble(reading.definitions, reading.findings, tallies, archive.creator(), reading.trace_bytes)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _native(callbacks: str, event_bytes: int) -> "Native | None":
    insist = callbacks == "native"
    if not insist and (callbacks == "plain" or event_bytes < LOAD_FROM_BYTES):
        return None
    try:
        from perfclinic.readers.traces.otf2 import native

        return native.load(compile_if_needed=insist or event_bytes >= COMPILE_FROM_BYTES)
    except Exception:  # noqa: BLE001  Whatever is wrong with numba, Python gives the same numbers.
        if insist:
            raise InputError("compiled callbacks need numba. Install perfclinic[traces].") from None
        return None


class Reading:
    def __init__(self, anchor: Path, archive: Archive, progress: Callable[[float], None]) -> None:
        self.anchor, self.progress = anchor, progress
        self.definition_bytes = whole_size(anchor.with_suffix(".def"), f"{anchor.stem}.def")
        self.definitions = Definitions(Records(archive, self.definition_bytes))
        streams = self.definitions.streams
        if len(streams) > MOST_LOCATIONS:
            raise InputError(f"the trace has over {MOST_LOCATIONS:,} locations. Record a smaller run.")
        declared = {stream.id: stream.declared_events for stream in streams}
        self.sizes = location_sizes(anchor, declared, ".evt")
        self.local_sizes = location_sizes(anchor, declared, ".def")
        self.event_bytes = sum(self.sizes.values())
        others = anchor.stat().st_size + self.definition_bytes + sum(self.local_sizes.values())
        self.trace_bytes = self.event_bytes + others
        # The largest first, so that the threads finish together.
        present = [stream for stream in streams if stream.id in self.sizes]
        self.waiting = deque(enumerate(sorted(present, key=lambda stream: -self.sizes[stream.id])))
        self.findings = Findings()
        self.faults: dict[int, InputError] = {}
        self.lock, self.bytes_read, self.told = threading.Lock(), 0, 0.0

    def work(self, native: "Native | None") -> Tally:
        """Read locations until none is left, or one is found at fault."""
        archive, tally = Archive(self.anchor), Tally(self.definitions)
        archive.read_definitions({}, self.definition_bytes)  # The library resolves calling contexts by them.
        archive.select(list(self.sizes))
        callbacks = plain.callbacks(tally.block)
        chosen = native.addresses if native else {name: address_of(call) for name, call in callbacks.items()}
        addresses = {record: chosen[name] for record, name in RECORDS.items()}
        while job := self._next():
            turn, stream = job
            try:
                self._keep(stream, tally, self._read(stream, archive, tally, addresses))
            except InputError as fault:
                self.faults[turn] = fault
        return tally

    def _next(self) -> tuple[int, Stream] | None:
        with self.lock:
            return self.waiting.popleft() if self.waiting and not self.faults else None

    def _read(self, stream: Stream, archive: Archive, tally: Tally, addresses: dict[str, int]) -> int:
        size, events, credited = self.sizes[stream.id], 0, 0
        if stream.id in self.local_sizes:
            archive.read_local_definitions(stream.id, self.local_sizes[stream.id])
        tally.begin(stream)
        try:
            for count in archive.read_events(stream.id, addresses, tally.address, BATCH):
                events += count
                if events > size:  # An event takes more than a byte.
                    raise damaged(f"{_place(stream)} has no end")
                expected = max(
                    events,
                    stream.declared_events if stream.declared_events > 2 else size // USUAL_EVENT_BYTES,
                    1,
                )
                done = size if count < BATCH else size * events // expected
                self._advance(done - credited)
                credited = done
        except InputError:
            if fault := tally.block[at.FAULT]:
                raise damaged(f"{_place(stream)} {FAULTS[fault]}") from None
            raise
        return events

    def _keep(self, stream: Stream, tally: Tally, events: int) -> None:
        # EZTrace declares two events whatever it wrote.
        if not self.definitions.eztrace and stream.declared_events not in (0, events):
            raise damaged(f"{_place(stream)} has {events:,} events, and declares {stream.declared_events:,}")
        # It also leaves a thread that outlives the program where it stands.
        unfinished = tally.open_regions()
        if unfinished and not unfinished[0].placeholder:
            raise damaged(f"{_place(stream)} ends inside {unfinished[-1].name[:80]!r}")
        if tally.block[at.STARTED] and stream.rank < 0:
            raise damaged(f"{stream.id}.evt belongs to no process")
        with self.lock:
            self.findings.events += events
            self.findings.unfinished += bool(unfinished)
            if tally.block[at.STARTED]:
                self.findings.add(tally.take_location(stream), tally.take_peers())
            if self.findings.profile_rows > MOST_PROFILE_ROWS:
                raise InputError(
                    f"the trace's profile has over {MOST_PROFILE_ROWS:,} pairs of thread and function. "
                    "Record a smaller run, or filter out small functions."
                )

    def _advance(self, size: int) -> None:
        with self.lock:
            self.bytes_read += size
            share = self.bytes_read / self.event_bytes
            if share >= self.told + 0.005 or share == 1:
                self.told = share
                self.progress(share)


def _place(stream: Stream) -> str:
    return f"{stream.id}.evt" + (f" (rank {stream.rank}, thread {stream.thread})" if stream.rank >= 0 else "")
