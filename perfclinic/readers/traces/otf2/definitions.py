"""The definitions in our terms: regions merged by name, locations and communicators by world rank."""

import re
from collections import Counter
from dataclasses import dataclass

from perfclinic.model.trace import Region
from perfclinic.readers.traces.otf2.kinds import MPI, classify
from perfclinic.readers.traces.otf2.library import damaged
from perfclinic.readers.traces.otf2.records import Records

PROCESS = 1  # OTF2_LocationGroupType
ACCELERATOR_STREAM, METRIC = 2, 3  # OTF2_LocationType
COMM_SELF, GLOBAL_MEMBERS = 6, 1  # OTF2_GroupType, OTF2_GroupFlag
NOBODY, ITSELF = -1, -2  # In place of a world rank.
LONGEST_NAME = 1000

Ranks = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Stream:
    """A location before its events are read."""

    id: int
    name: str
    rank: int
    thread: int
    accelerator: bool
    declared_events: int


class Definitions:
    def __init__(self, records: Records) -> None:
        if not 0 < records.ticks_per_second < 1 << 63:
            raise damaged("it does not say how fast its clock runs")
        self._records = records
        self.ticks_per_second = records.ticks_per_second
        names = [self._name(location.name) for location in records.locations.values()]
        self.eztrace = bool(names) and all(re.fullmatch(r"P#\d+T#\d+", name) for name in names)
        self.regions, self.region_positions = self._regions()
        self._process_ranks = self._number_processes()
        self.ranks = len(self._process_ranks)
        self.streams = self._streams()
        self.communicators = self._communicators()

    def _name(self, ref: int) -> str:
        return self._records.strings.get(ref, "")

    def _regions(self) -> tuple[list[Region], dict[int, int]]:
        regions: list[Region] = []
        by_name: dict[str, int] = {}
        positions = {}
        for ref, record in self._records.regions.items():
            name = self._name(record.name) or f"(region {ref})"
            if name not in by_name:
                by_name[name] = len(regions)
                kind, wait = classify(name, record.paradigm, record.role)
                shown = name if len(name) <= LONGEST_NAME else f"{name[:LONGEST_NAME]}… (region {ref})"
                regions.append(Region(shown, kind, wait, placeholder=self.eztrace and name == "Working"))
            positions[ref] = by_name[name]
        return regions, positions

    def _number_processes(self) -> dict[int, int]:
        """MPI's order where the trace gives it, and then the order of the ids."""
        records = self._records
        processes = sorted(ref for ref, process in records.processes.items() if process.type == PROCESS)
        world = records.worlds.get(MPI, ())
        if any(ref not in records.locations for ref in world):
            raise damaged("MPI_COMM_WORLD has a rank whose location is not defined")
        known = set(processes)
        order = [group for ref in world if (group := records.locations[ref].group) in known]
        return {ref: rank for rank, ref in enumerate(dict.fromkeys(order + processes))}

    def _rank(self, location: int) -> int:
        record = self._records.locations.get(location)
        if not record or record.group not in self._records.processes:
            return NOBODY
        # A GPU context belongs to the process that created it.
        creator = self._records.processes[record.group].creator
        return self._process_ranks.get(record.group, self._process_ranks.get(creator, NOBODY))

    def _streams(self) -> list[Stream]:
        locations, main = self._records.locations, set(self._records.worlds.get(MPI, ()))

        def place(ref: int) -> tuple[int, bool, bool, bool, int]:
            kind = locations[ref].type
            return self._rank(ref), kind == METRIC, kind == ACCELERATOR_STREAM, ref not in main, ref

        streams = []
        threads: Counter[int] = Counter()
        for rank, _, accelerator, _, ref in sorted(map(place, locations)):
            name = self._name(locations[ref].name)[:LONGEST_NAME]
            streams.append(Stream(ref, name, rank, threads[rank], accelerator, locations[ref].events))
            threads[rank] += 1
        return streams

    def _communicators(self) -> dict[int, tuple[Ranks, ...]]:
        """The world rank of each member of each MPI communicator's one or two groups."""
        records = self._records
        world = tuple(map(self._rank, records.worlds.get(MPI, ())))
        translated: dict[Ranks, Ranks] = {}

        def ranks(ref: int) -> Ranks:
            group = records.groups.get(ref)
            if not group or group.paradigm != MPI:
                return ()
            if group.type == COMM_SELF:
                return (ITSELF,)
            if group.flags & GLOBAL_MEMBERS:  # Its events name world ranks already.
                return world
            if group.members not in translated:
                translated[group.members] = tuple(
                    world[member] if member < len(world) else NOBODY for member in group.members
                )
            return translated[group.members]

        return {ref: tuple(map(ranks, groups)) for ref, groups in records.communicators.items()}
