"""What only the records of single files show: extents, sharing, striping and the slowest rank."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from perfclinic.readers.io.darshan_log import BYTES, REQUESTS, SHARED, STACK, TIMES, Log, Record, cells_in
from perfclinic.readers.reading import MOST_CELLS, Cell

MOST_FILES = 20
LARGE = 2**30
WEIGHTY = 0.01  # A file with less of the run's bytes or time says nothing of its balance.
LITTLE_METADATA = 0.1  # Of a shared record's time. Less is taken to be spread like its transfers.
STREAMS = ("<STDIN>", "<STDOUT>", "<STDERR>")
ON_SHARED_FILES = {
    "small_shared_reads": "SMALL_READS",
    "small_shared_writes": "SMALL_WRITES",
    "random_shared_reads": "RANDOM_READS",
    "random_shared_writes": "RANDOM_WRITES",
    "misaligned_shared_requests": "FILE_NOT_ALIGNED",
}

SLOWEST = "F_SLOWEST_RANK_TIME"
# The counters behind each of a Record's figures.
COUNTERS = {
    "time": TIMES,
    "read_time": ("F_READ_TIME",),
    "write_time": ("F_WRITE_TIME",),
    "transfer_time": ("F_READ_TIME", "F_WRITE_TIME"),
}


class Figure(NamedTuple):
    metric: str
    value: float | None
    place: str
    cells: Sequence[Cell] = ()
    scope: str = ""
    grows: bool = True  # Missing records could only raise it. Of a quotient, that cannot be said.


class File(NamedTuple):
    name: str
    ranks: int
    lowest: list[Record]  # POSIX and STDIO: what reached the file system.
    top: list[Record]  # The layer that the program called, and STDIO.
    stripes: tuple[float, list[Cell]] | None

    def moved(self, way: str) -> float:
        return float(sum(getattr(record, f"bytes_{way}") for record in self.lowest))

    def extent(self, way: str) -> float:
        return float(max((getattr(record, f"extent_{way}") for record in self.lowest), default=0))


def _cells(records: Iterable[Record], *counters: str) -> list[Cell]:
    return cells_in((record.printed for record in records), *counters)


def _ranks_in(records: Iterable[Record]) -> list[Cell]:
    """At the start of each record."""
    cells = (
        Cell(record.printed.lines[0], "All ranks" if record.rank == SHARED else "Rank", str(record.rank))
        for record in records
        if record.printed
    )
    return list(islice(cells, MOST_CELLS + 1))


def _lowest(files: Iterable[File]) -> list[Record]:
    return [record for file in files for record in file.lowest]


def files_of(log: Log, ranks: int) -> list[File]:
    files = []
    for key, records in log.files.items():
        users = {record.rank for record in records}
        layers = [[record for record in records if record.module in modules] for modules in STACK.values()]
        # A layer's time includes that of the layers under it, unless it was only partly recorded.
        top = max(layers, key=lambda layer: sum(record.time for record in layer))
        stdio = [record for record in records if record.module == "STDIO"]
        count = ranks if SHARED in users else len(users)
        files.append(File(log.names[key], count, layers[-1] + stdio, top + stdio, log.stripes.get(key)))
    return files


def of_files(log: Log, files: Sequence[File]) -> Iterator[Figure]:
    real = [file for file in files if file.name not in STREAMS]
    shared = [file for file in real if file.ranks > 1]
    firsts = (record for file in real for record in (file.lowest or file.top)[:1])
    yield Figure("files_used", len(real), "files, by a record of each", _ranks_in(firsts))
    yield Figure(
        "shared_files", len(shared), "files with records of several ranks", _ranks_in(_lowest(shared))
    )
    for way in ("read", "written"):
        moving = [file for file in real if file.moved(way) > 0]
        cells = _cells(_lowest(moving), f"BYTES_{way.upper()}")
        yield Figure(f"files_{way}", len(moving), f"files with bytes {way}", cells)
        # Every rank has streams of its own, so none of their bytes is moved twice.
        extent = sum(file.moved(way) if file.name in STREAMS else file.extent(way) for file in files)
        counter = f"MAX_BYTE_{way.upper()}"
        yield Figure(
            f"extent_{way}", extent, f"{counter} + 1, summed over files", _cells(_lowest(files), counter)
        )
    if posix := [record for file in files for record in file.lowest if record.module == "POSIX"]:
        worst = max(posix, key=lambda record: record.meta_time)
        yield Figure(
            "largest_meta_time", worst.meta_time, "largest POSIX_F_META_TIME", _cells([worst], "F_META_TIME")
        )
    requesting = [record for record in _lowest(shared) if record.requests]
    for metric, counter in ON_SHARED_FILES.items():
        if counter in log.modules["POSIX"].sums:
            count = sum(each.requests[REQUESTS.index(counter)] for each in requesting)
            yield Figure(metric, count, "POSIX records of shared files", _cells(requesting, counter))
    large = [file for file in shared if max(file.extent("read"), file.extent("written")) > LARGE]
    cells = _cells(_lowest(large), "MAX_BYTE_READ", "MAX_BYTE_WRITTEN")
    yield Figure("large_shared_files", len(large), "POSIX and STDIO records of shared files", cells)
    if log.stripes:
        cells = [cell for _, widths in log.stripes.values() for cell in widths[:1]]
        yield Figure("lustre_files", len(log.stripes), "LUSTRE records", cells)
    if layouts := [file.stripes for file in large if file.stripes]:
        count, cells = min(layouts, key=lambda layout: layout[0])
        yield Figure("narrowest_stripe_count", count, "LUSTRE records", cells, grows=False)
    for file in nlargest(MOST_FILES, real, key=lambda file: file.moved("read") + file.moved("written")):
        yield from _of_file(file)


def _of_file(file: File) -> Iterator[Figure]:
    if not file.lowest:
        return
    place = "the file's records"
    yield Figure("file_ranks", file.ranks, place, _ranks_in(file.lowest), file.name)
    for way in ("read", "written"):
        moved, extent = (_cells(file.lowest, f"{part}_{way.upper()}") for part in ("BYTES", "MAX_BYTE"))
        yield Figure(f"bytes_{way}", file.moved(way), place, moved, file.name)
        yield Figure(f"extent_{way}", file.extent(way), place, extent, file.name)
    if file.stripes:
        yield Figure("stripe_count", file.stripes[0], "LUSTRE record", file.stripes[1], file.name, False)


def of_ranks(files: Sequence[File], ranks: int) -> Iterator[Figure]:
    records = [record for file in files for record in file.top]
    read, written = (sum(file.moved(way) for file in files) for way in ("read", "written"))
    place = "slowest rank, each file at its top layer"
    for way, part, moved, counters in (
        ("io", "time", read + written, BYTES),
        ("read", "read_time", read, ["BYTES_READ"]),
        ("write", "write_time", written, ["BYTES_WRITTEN"]),
    ):
        slowest, cells = _slowest(records, part, ranks), _slowest_cells(records, part)
        yield Figure(f"slowest_{way}_time", slowest, place, cells)
        if slowest and moved:
            cells = [*cells, *_cells(_lowest(files), *counters)]
            yield Figure(f"{way}_rate", moved / slowest, place, cells, grows=False)
    if time := sum(record.time for record in records):
        imbalance = _slowest(records, "time", ranks) / (time / ranks)
        yield Figure("io_time_imbalance", imbalance, place, _cells(records, *TIMES, SLOWEST), grows=False)
    for metric, part in (("read_imbalance", "bytes_read"), ("write_imbalance", "bytes_written")):
        own = _by_rank(records, part).values()
        even = sum(getattr(record, part) for record in records if record.rank == SHARED) / ranks
        most, least = max(own, default=0), min(own) if len(own) >= ranks else 0
        if most + even:
            cells = _cells(records, part.upper())
            yield Figure(metric, (most - least) / (most + even), "bytes of each rank", cells, grows=False)
    shared = [record for record in records if record.rank == SHARED]
    uneven = {
        "bytes": ("SLOWEST_RANK_BYTES", "FASTEST_RANK_BYTES", *BYTES),
        "time": (SLOWEST, "F_FASTEST_RANK_TIME", *TIMES),
    }
    for metric, whole, gaps in (
        ("bytes", read + written, [(r.bytes_gap, r.bytes_read + r.bytes_written, r) for r in shared]),
        ("time", time, [(r.time_gap, r.time, r) for r in shared]),
    ):
        if shares := [(gap / size, record) for gap, size, record in gaps if size > WEIGHTY * whole]:
            share, worst = max(shares, key=lambda each: each[0])
            cells = _cells([worst], *uneven[metric])
            yield Figure(f"shared_{metric}_imbalance", share, "most uneven shared record", cells, grows=False)


def of_busiest(files: Sequence[File], ranks: int) -> Iterator[Figure]:
    """The rank that reads and writes longest. It need not be the slowest reader or the slowest writer."""
    records = [record for file in files for record in file.top]
    shared = [record for record in records if record.rank == SHARED]
    own, place = _by_rank(records, "transfer_time"), "slowest rank, each file at its top layer"
    busiest = max(own, key=own.__getitem__, default=None)
    its = [record for record in records if record.rank in (busiest, SHARED)]
    for part in ("read_time", "write_time"):
        yield Figure(f"busiest_{part}", _slowest(its, part, ranks), place, _slowest_cells(its, part))
    added = _slowest(records, "time", ranks) - _slowest(its, "transfer_time", ranks)
    cells = sorted(_slowest_cells(records, "time"), key=lambda cell: not cell.label.endswith("META_TIME"))
    yield Figure("busiest_meta_time", max(0, added), place, cells)

    # A shared record has only sums over ranks, and the whole time of its slowest and fastest rank. What the
    # slowest took beyond the mean may be transfers or metadata, and each file may have another slowest rank.
    most, everyone = max(own.values(), default=0), 0.0
    for record in shared:
        slowest, mean_meta = _slowest_on(record, ranks), record.meta_time / ranks
        most += min(record.transfer_time, slowest - mean_meta)
        fastest = min(max(0, slowest - record.time_gap - mean_meta), record.transfer_time / ranks)
        everyone += fastest
        least = max(slowest - record.meta_time, record.transfer_time / ranks)
        if record.meta_time < LITTLE_METADATA * record.time:
            least = _slowest([record], "transfer_time", ranks)
        own[record.slowest_rank] += least - fastest
    cells = [*_slowest_cells(its, "transfer_time"), *_cells(shared, "F_FASTEST_RANK_TIME")]
    yield Figure("least_busiest_time", everyone + max(own.values(), default=0), place, cells)
    yield Figure("most_busiest_time", most, place, cells)


def _by_rank(records: Sequence[Record], part: str) -> dict[int, float]:
    sums: dict[int, float] = defaultdict(float)
    for record in records:
        if record.rank != SHARED:
            sums[record.rank] += getattr(record, part)
    return sums


def _slowest(records: Sequence[Record], part: str, ranks: int) -> float:
    """As darshan-parser --perf: the slowest rank on unshared files, plus the slowest on each shared one.

    A shared record does not split its slowest rank's time, so that is split as the record's own times are.
    """
    on_shared: float = sum(
        _slowest_on(record, ranks) * getattr(record, part) / record.time
        for record in records
        if record.rank == SHARED and record.time
    )
    return max(_by_rank(records, part).values(), default=0) + on_shared


def _slowest_cells(records: Sequence[Record], part: str) -> list[Cell]:
    """What `_slowest` rests on: the part's own counters, and then those by which shared time is split."""
    own = _by_rank(records, part)
    slowest = max(own, key=own.__getitem__, default=None)
    shared = [record for record in records if record.rank == SHARED]
    its = [record for record in records if record.rank == slowest]
    others = (counter for counter in TIMES if counter not in COUNTERS[part])
    return [*_cells([*its, *shared], *COUNTERS[part]), *_cells(shared, SLOWEST, *others)]


def _slowest_on(shared: Record, ranks: int) -> float:
    return min(max(shared.slowest_time, shared.time / ranks), shared.time)
