"""Puts the threads' counts together into the summary."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from perfclinic.model.errors import InputError
from perfclinic.model.trace import SLICES, Location, Matrix, Region, Summary
from perfclinic.readers.traces.otf2 import layout as at
from perfclinic.readers.traces.otf2.caveats import caveats
from perfclinic.readers.traces.otf2.definitions import Definitions
from perfclinic.readers.traces.otf2.library import damaged
from perfclinic.readers.traces.otf2.tables import summed_bins
from perfclinic.readers.traces.otf2.tally import Draft, Tally

COUNTED = {
    "enter": at.ENTERS,
    "leave": at.LEAVES,
    "send": at.SENDS,
    "receive": at.RECEIVES,
    "collective": at.COLLECTIVES,
    "metric": at.METRICS,
}
LONGEST_TRACE = 1 << 56  # Ticks: nine months at 3 GHz.
MOST_PAIRS = 120_000  # Enough for 4,096 ranks with 26 neighbours each.


class Traffic:
    """Gathers the communication matrix, in blocks of ranks where single pairs would be too many."""

    def __init__(self, most_pairs: int = MOST_PAIRS) -> None:
        self.most_pairs, self.block = most_pairs, 1
        self.pairs: dict[tuple[int, int], tuple[int, int]] = {}

    def add(self, sender: int, peers: Iterable[tuple[int, int, int]]) -> None:
        for receiver, count, size in peers:
            self._add(sender, receiver, count, size)
        while len(self.pairs) > self.most_pairs:
            finer, self.pairs = self.pairs, {}
            self.block *= 2
            for pair, sent in finer.items():
                self._add(*pair, *sent)

    def _add(self, sender: int, receiver: int, count: int, size: int) -> None:
        pair = sender - sender % self.block, receiver - receiver % self.block
        counted, sized = self.pairs.get(pair, (0, 0))
        self.pairs[pair] = counted + count, sized + size

    def matrix(self) -> Matrix:
        if not self.pairs:
            return Matrix()
        rows = sorted((*pair, *sent) for pair, sent in self.pairs.items())
        senders, receivers, counts, sizes = zip(*rows, strict=True)
        return Matrix(senders, receivers, counts, sizes, self.block)


@dataclass
class Findings:
    """What the locations read so far have given."""

    drafts: list[Draft] = field(default_factory=list)
    traffic: Traffic = field(default_factory=Traffic)
    events: int = 0
    profile_rows: int = 0
    unfinished: int = 0

    def add(self, draft: Draft, peers: list[tuple[int, int, int]]) -> None:
        self.drafts.append(draft)
        self.traffic.add(draft.location.rank, peers)
        self.profile_rows += len(draft.location.profile.regions)


def assemble(
    definitions: Definitions, findings: Findings, tallies: list[Tally], creator: str, trace_bytes: int
) -> Summary:
    drafts = sorted(findings.drafts, key=lambda draft: (draft.location.rank, draft.location.thread))
    used = sorted({region for draft in drafts for region in draft.location.profile.regions})
    if not used:
        raise InputError(
            "the trace records no calls, so there is nothing to analyse. Record it again with "
            "instrumentation (Score-P) or a module such as mpi (EZTrace), not by sampling alone."
        )
    origin = min(draft.location.start for draft in drafts)
    duration = max(draft.location.end for draft in drafts) - origin
    if duration > LONGEST_TRACE:
        raise damaged("its events are impossibly far apart in time")
    positions = {region: position for position, region in enumerate(used)}
    counts = {name: sum(tally.block[place] for tally in tallies) for name, place in COUNTED.items()}
    regions = tuple(_region(definitions.regions[region], region, tallies) for region in used)
    summary = Summary(
        format="otf2",
        creator=creator[:200] or ("EZTrace" if definitions.eztrace else ""),
        ticks_per_second=definitions.ticks_per_second,
        duration=duration,
        ranks=definitions.ranks,
        events=findings.events,
        regions=regions,
        locations=tuple(_location(draft, positions, origin, duration) for draft in drafts),
        matrix=findings.traffic.matrix(),
        message_sizes=summed_bins((tally.block[at.SIZES : at.STACK] for tally in tallies), at.SIZE_BITS),
        event_counts=counts | {"other": findings.events - sum(counts.values())},
        trace_bytes=trace_bytes,
    )
    return replace(summary, warnings=tuple(caveats(summary, findings.unfinished)))


def _region(region: Region, number: int, tallies: list[Tally]) -> Region:
    histograms = (tally.durations(number) for tally in tallies)
    return replace(region, durations=summed_bins(histograms, at.DURATION_BITS))


def _location(draft: Draft, positions: dict[int, int], origin: int, duration: int) -> Location:
    location = draft.location
    start, end, window, loop = location.start - origin, location.end - origin, location.window, location.loop
    if window:
        window = replace(window, start=window.start - origin, end=window.end - origin)
    if loop:
        parent = None if loop.parent is None else positions[loop.parent]
        loop = replace(loop, parent=parent, body=tuple(positions[region] for region in loop.body))
    edges = [min(max(0, duration * edge // SLICES - start), end - start) for edge in range(SLICES + 1)]
    return replace(
        location,
        start=start,
        end=end,
        profile=replace(
            location.profile, regions=tuple(positions[each] for each in location.profile.regions)
        ),
        slices={kind: _resliced(fine, draft.slice_ticks, edges) for kind, fine in draft.slices.items()},
        window=window,
        loop=loop,
    )


def _resliced(fine: Sequence[int], width: int, edges: list[int]) -> tuple[int, ...]:
    """A fine slice that an edge cuts is shared in proportion, and the total stays exact."""
    before, end = [0, *accumulate(fine)], edges[-1]

    def time_until(moment: int) -> int:
        index, within = divmod(moment, width)
        if moment == end or index >= len(fine):
            return before[-1]
        return before[index] + fine[index] * within // min(width, end - index * width)

    return tuple(later - earlier for earlier, later in pairwise(map(time_until, edges)))
