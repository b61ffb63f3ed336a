"""One reading thread's block: set up from the definitions, and emptied after each location."""

import ctypes
import mmap
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

from perfclinic.model.trace import KINDS, Kind, Location, Loop, Profile, Region, Window
from perfclinic.readers.traces.otf2 import counting, loops
from perfclinic.readers.traces.otf2 import layout as at
from perfclinic.readers.traces.otf2.definitions import Definitions, Ranks, Stream
from perfclinic.readers.traces.otf2.tables import Block, find_slot, hash_table

COLUMNS = (at.CALLS, at.INCLUSIVE, at.EXCLUSIVE, at.SUMMED, at.LEAST)
ROLES = {"mpi_init": at.INIT, "mpi_init_thread": at.INIT, "mpi_finalize": at.FINALIZE}
NOTHING = memoryview(bytes(8 * at.CLEARED)).cast("q")


@dataclass(frozen=True, slots=True)
class Draft:
    """A location on the trace's own clock, with the definitions' numbers for regions, and fine slices."""

    location: Location
    slice_ticks: int
    slices: dict[Kind, Sequence[int]]


class Tally:
    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        regions, ranks = len(definitions.regions), definitions.ranks
        self._groups: dict[Ranks, int] = {}
        tables = self._tables()
        counters = {
            at.DURATIONS: regions * 2 * at.DURATION_BINS,
            at.USED_REGIONS: regions,
            at.PEERS: 2 * ranks,
            at.USED_PEERS: ranks,
        }
        size = at.FIXED + sum(map(len, tables.values())) + sum(counters.values())
        # Mapped, so that the histograms of regions that are never entered take no memory.
        memory = mmap.mmap(-1, 8 * size, flags=mmap.MAP_PRIVATE)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        self.block: Block = memoryview(memory).cast("q")
        place = at.FIXED
        for name, table in tables.items():
            self.block[name] = place
            self.block[place : place + len(table)] = memoryview(array("q", table))
            place += len(table)
        for name, length in counters.items():
            self.block[name] = place
            place += length
        self._bridges = {ref: both for ref, both in definitions.communicators.items() if len(both) == 2}

    def _tables(self) -> dict[int, list[int]]:
        """The communicators come first, so the places of their groups are known."""
        communicators = self.definitions.communicators
        first = at.FIXED + len(hash_table(dict.fromkeys(communicators, 0)))
        members: list[int] = []
        for group in dict.fromkeys(group for groups in communicators.values() for group in groups):
            self._groups[group] = first + len(members)
            members += [len(group), *group]
        places = {ref: self._groups[groups[0]] for ref, groups in communicators.items()}
        return {
            at.COMMUNICATOR_IDS: hash_table(places) + members,
            at.REGION_IDS: hash_table(self.definitions.region_positions),
            at.REGIONS: [cell for region in self.definitions.regions for cell in self._row(region)],
        }

    def _row(self, region: Region) -> list[int]:
        row = [0] * at.REGION_ROW
        loose = region.placeholder or region.name == "EZTrace finalize"
        row[at.ROLE] = at.LOOSE if loose else ROLES.get(region.name.lower().rstrip("_"), at.ORDINARY)
        row[at.KIND] = KINDS.index(region.kind)
        return row

    def begin(self, stream: Stream) -> None:
        block = self.block
        block[: at.CLEARED] = NOTHING
        block[at.RANK] = stream.rank
        # Across an intercommunicator, a receiver is a rank of the group that the sender is not in.
        for ref, (one, other) in self._bridges.items():
            remote = other if stream.rank in one else one
            block[find_slot(block, block[at.COMMUNICATOR_IDS], ref)] = self._groups[remote]

    def open_regions(self) -> list[Region]:
        """From the outermost."""
        stack = self.block[at.STACK : at.STACK + 2 * self.block[at.DEPTH] : 2]
        return [self.definitions.regions[region] for region in stack]

    def take_location(self, stream: Stream) -> Draft:
        block = self.block
        while block[at.DEPTH]:
            counting.close_innermost(block)
        if block[at.LEVELS + at.PERIOD]:
            loops.end_run(block, 0)
        time = self._times(at.TIME)
        location = Location(
            stream.name,
            stream.rank,
            stream.thread,
            block[at.START],
            block[at.NOW],
            time,
            self._take_profile(),
            window=self._window(),
            loop=self._main_loop(),
            messages=block[at.MESSAGES],
            message_bytes=block[at.MESSAGE_BYTES],
            accelerator=stream.accelerator,
        )
        places = {kind: at.SLICED + KINDS.index(kind) * at.FINE_SLICES for kind in time}
        return Draft(
            location,
            1 << block[at.SHIFT],
            {
                kind: array("q", block[start : start + at.FINE_SLICES].tobytes())
                for kind, start in places.items()
            },
        )

    def take_peers(self) -> list[tuple[int, int, int]]:
        """Each receiver's world rank, messages and bytes."""
        block, peers = self.block, []
        for rank in block[block[at.USED_PEERS] :][: block[at.PEERS_USED]]:
            place = block[at.PEERS] + 2 * rank
            peers.append((rank, block[place], block[place + 1]))
            block[place] = block[place + 1] = 0
        return peers

    def durations(self, region: int) -> Block:
        return self.block[self.block[at.DURATIONS] + region * 2 * at.DURATION_BINS :][: 2 * at.DURATION_BINS]

    def _times(self, place: int) -> dict[Kind, int]:
        return {kind: ticks for kind, ticks in zip(KINDS, self.block[place:], strict=False) if ticks}

    def _take_profile(self) -> Profile:
        block = self.block
        regions = tuple(sorted(block[block[at.USED_REGIONS] :][: block[at.REGIONS_USED]]))
        rows = [block[at.REGIONS] + region * at.REGION_ROW for region in regions]
        profile = Profile(regions, *(tuple(block[row + column] for row in rows) for column in COLUMNS))
        for row in rows:
            block[row + at.CALLS : row + at.REGION_ROW] = NOTHING[: at.REGION_ROW - at.CALLS]
        return profile

    def _window(self) -> Window | None:
        if self.block[at.WINDOW_MARKS] < 2:
            return None
        before, after = self._times(at.TIME_AT_INIT), self._times(at.TIME_AT_FINALIZE)
        time = {kind: spent for kind, ticks in after.items() if (spent := ticks - before.get(kind, 0))}
        return Window(self.block[at.WINDOW_START], self.block[at.WINDOW_END], time)

    def _main_loop(self) -> Loop | None:
        block = self.block
        place = max(range(at.LOOPS, at.CLEARED, at.LOOP_ROW), key=lambda row: block[row + at.TICKS])
        row = block[place : place + at.LOOP_ROW]
        if not row[at.TICKS]:
            return None
        parent = row[at.PARENT] if row[at.PARENT] >= 0 else None
        return Loop(
            parent, tuple(row[at.BODY :][: row[at.LENGTH]]), row[at.ITERATIONS], row[at.TICKS], row[at.RUNS]
        )
