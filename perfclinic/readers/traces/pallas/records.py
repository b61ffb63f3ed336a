"""A Pallas trace's definitions in OTF2's terms, so that the same code counts the events of both."""

from pathlib import Path
from typing import Any

import pallas_trace

from perfclinic.files.pallas_files import OF_PROCESS, OF_THREAD
from perfclinic.readers.traces.otf2.definitions import PROCESS
from perfclinic.readers.traces.otf2.kinds import MPI
from perfclinic.readers.traces.otf2.library import damaged
from perfclinic.readers.traces.otf2.records import (
    GroupRecord,
    LocationRecord,
    ProcessRecord,
    Records,
    RegionRecord,
)
from perfclinic.readers.traces.pallas.communicators import Communicators

CPU_THREAD, UNKNOWN, NO_CREATOR = 1, 0, -1

Meaning = tuple[str, *tuple[int, ...]]  # A kind of record, and its fields.


class PallasRecords(Records):
    """Each process may have ids of its own, so everything is numbered anew."""

    def __init__(self, anchor: Path) -> None:
        self.ticks_per_second = 10**9
        self.strings, self.regions, self.locations, self.processes = {}, {}, {}, {}
        self.groups, self.worlds, self.communicators = {}, {}, {}
        self.threads: dict[int, Any] = {}
        self.meanings: dict[int, dict[int, Meaning]] = {}  # By location, then by the event's token.
        self.size = anchor.stat().st_size
        self._folder, self._refs, self._group_refs = anchor.parent, dict[str, int](), dict[GroupRecord, int]()
        self._trace: Any = pallas_trace.open_trace(str(anchor))
        self._communicators, self._shared_regions = Communicators(anchor), self._trace.regions
        for process in self._trace.location_groups:
            self._require(f"archive_{process}/{OF_PROCESS}")
        self.worlds[MPI] = tuple(self._add_process(archive) for archive in self._trace.archives)

    def _require(self, name: str) -> None:
        """The library takes a missing file for a thread without events."""
        if not (path := self._folder / name).is_file():
            raise damaged(f"{name} is missing")
        self.size += path.stat().st_size

    def _add_process(self, archive: Any) -> int:
        """Returns the location of its main thread."""
        first, locations = len(self.locations), archive.locations
        for ref in locations:
            for part in OF_THREAD:
                self._require(f"archive_{archive.id}/thread_{ref}/{part}")
        # A writer that opened a thread twice makes the library list it twice.
        threads = {thread.id: thread for thread in archive.threads if thread is not None}
        if not threads or threads.keys() != locations.keys():
            raise damaged(f"the threads of archive_{archive.id} are not those that it defines")
        self.processes[archive.id] = ProcessRecord(PROCESS, NO_CREATOR)
        regions = self._shared_regions | archive.regions
        for location, ref in enumerate(sorted(threads), first):
            events = threads[ref].events
            count, name = sum(event.nb_occurrences for event in events), self._ref(locations[ref].name)
            self.locations[location] = LocationRecord(name, CPU_THREAD, count, archive.id)
            self.threads[location] = threads[ref]
            self.meanings[location] = {
                event.id.id: self._meaning(event, archive.id, regions) for event in events
            }
        return first

    def _meaning(self, event: Any, process: int, regions: dict[int, Any]) -> Meaning:
        record, fields = event.record.name, event.data
        if record in ("ENTER", "LEAVE"):
            if not (region := regions.get(fields["region_ref"])):
                raise damaged(f"archive_{process} names a region that is not defined")
            ref = self._ref(region.name)
            self.regions[ref] = RegionRecord(ref, UNKNOWN, UNKNOWN)
            return record, ref
        if record in ("MPI_SEND", "MPI_ISEND"):
            group = self._communicators.group(process, fields["communicator"])
            ref = self._group_refs.setdefault(group, len(self._group_refs))
            self.groups[ref], self.communicators[ref] = group, (ref,)
            return "MPI_SEND", fields["receiver"], ref, fields["msgLength"]
        return (record,)

    def _ref(self, text: str) -> int:
        ref = self._refs.setdefault(text, len(self._refs))
        self.strings[ref] = text
        return ref
