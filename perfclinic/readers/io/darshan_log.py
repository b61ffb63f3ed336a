"""A Darshan log in memory, the same whether it came as a binary file or as text."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from typing import NamedTuple

from perfclinic.model.errors import InputError
from perfclinic.readers.reading import MOST_CELLS, Cell

# Modules that time file access, with the prefix of their counters.
TIMED = {"POSIX": "POSIX", "MPI-IO": "MPIIO", "H5F": "H5F", "H5D": "H5D", "STDIO": "STDIO"}
# These lie on top of one another, highest first. STDIO stands beside them.
STACK = {"HDF5": ("H5F", "H5D"), "MPI-IO": ("MPI-IO",), "POSIX": ("POSIX",)}
TIMES = ("F_READ_TIME", "F_WRITE_TIME", "F_META_TIME")
BYTES = ("BYTES_READ", "BYTES_WRITTEN")
SMALL = ("0_100", "100_1K", "1K_10K", "10K_100K", "100K_1M")
STRIPES = re.compile(r"STRIPE_WIDTH|COMP\d*_STRIPE_COUNT")
SHARED = -1  # The rank of a record that is already summed over all ranks.
MOST_RECORDS = 1_000_000
MOST_PRINTED = 100_000  # Records whose text is kept, to be cited.

Counters = Mapping[str, float]  # By name, without the module's prefix.


class Printed(NamedTuple):
    """The counters of a record, or of a module's totals, as darshan-parser printed them."""

    prefix: str
    places: Mapping[str, int]  # Of each counter among the lines and the texts. Records share it.
    lines: Sequence[int]
    texts: str  # Joined by spaces, which takes a tenth of the memory.
    time: float

    def cells(self, *counters: str) -> list[Cell]:
        texts = self.texts.split(" ")
        found = ((counter, self.places[counter]) for counter in counters if counter in self.places)
        return [Cell(self.lines[at], f"{self.prefix}_{counter}", texts[at]) for counter, at in found]


def cells_in(records: Iterable[Printed | None], *counters: str) -> list[Cell]:
    """The largest first, of the records that took longest. A binary log has none."""
    leading = nlargest(MOST_CELLS + 1, filter(None, records), key=lambda record: record.time)
    wanted = [part for counter in counters for part in MADE_OF.get(counter, [counter])]
    cells = (cell for record in leading for cell in record.cells(*wanted))
    return sorted(cells, key=lambda cell: (-float(cell.text), cell.line))


class Record(NamedTuple):
    """What one rank, or all together, did to one file through one module."""

    module: str
    rank: int
    read_time: float
    write_time: float
    meta_time: float
    bytes_read: float
    bytes_written: float
    extent_read: float
    extent_written: float
    slowest_rank: int
    slowest_time: float
    time_gap: float
    bytes_gap: float
    requests: tuple[float, ...]  # In the order of REQUESTS.
    printed: Printed | None

    @property
    def transfer_time(self) -> float:
        return self.read_time + self.write_time

    @property
    def time(self) -> float:
        return self.transfer_time + self.meta_time


REQUESTS = ("SMALL_READS", "SMALL_WRITES", "RANDOM_READS", "RANDOM_WRITES", "FILE_NOT_ALIGNED")
MADE_OF = {f"SMALL_{way}S": [f"SIZE_{way}_{size}" for size in SMALL] for way in ("READ", "WRITE")}
MADE_OF |= {f"RANDOM_{way}S": [f"{way}S", f"SEQ_{way}S", "OPENS"] for way in ("READ", "WRITE")}


@dataclass
class Module:
    printed: list[Printed] = field(default_factory=list)  # All that the sums are of.
    sums: dict[str, float] = field(default_factory=dict)  # A counter that was not monitored is absent.
    has_records: bool = False
    summary: dict[str, Cell] = field(default_factory=dict)  # From --perf and --file.


@dataclass
class Log:
    line: int | None = None
    job: dict[str, str] = field(default_factory=dict)  # By the names of darshan-parser's header.
    job_lines: dict[str, int] = field(default_factory=dict)
    listed: set[str] = field(default_factory=set)  # The modules that the log says it holds.
    partial: set[str] = field(default_factory=set)  # Darshan stopped recording for these.
    cut: set[str] = field(default_factory=set)  # The text lacks some or all of these.
    negative: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    negative_cells: list[Cell] = field(default_factory=list)
    module_cells: dict[str, Cell] = field(default_factory=dict)  # Where it is said to be partial, or listed.
    modules: dict[str, Module] = field(default_factory=lambda: defaultdict(Module))
    files: dict[int, list[Record]] = field(default_factory=lambda: defaultdict(list))
    names: dict[int, str] = field(default_factory=dict)
    stripes: dict[int, tuple[float, list[Cell]]] = field(default_factory=dict)
    _hdf5_files: dict[str, int] = field(default_factory=dict)
    _records: int = 0

    def add_record(
        self, module: str, rank: int, file: int, name: str, counters: Counters, printed: Printed | None = None
    ) -> None:
        self._records += 1
        if self._records > MOST_RECORDS:
            raise InputError(
                f"it holds over {MOST_RECORDS:,} records. Add the text of darshan-parser --total --perf."
            )
        if module == "LUSTRE":
            widths = {key: value for key, value in counters.items() if STRIPES.fullmatch(key) and value > 0}
            if widths:
                self.stripes[file] = max(widths.values()), cells_in([printed], *widths)
            return
        printed = printed if self._records <= MOST_PRINTED else None
        valid = self._summed(module, counters, printed)
        self.modules[module].has_records = True
        if module == "H5F":
            self._hdf5_files[name] = file
        if module != "H5D":
            self.names[file] = name
        else:  # A dataset, named "file:/path". Newer logs also give the file's id.
            file = self._hdf5_files.get(name.partition(":/")[0], int(counters.get("FILE_REC_ID", 0)))
            if file not in self.names:
                return
        self.files[file].append(_record(module, rank, printed, valid))

    def add_totals(self, module: str, counters: Counters, printed: Printed) -> None:
        if not self.modules[module].has_records:
            self._summed(module, counters, printed)

    def total(self, counter: str, *modules: str) -> float:
        return sum(self.modules[module].sums.get(counter, 0) for module in modules)

    def cells(self, counters: Sequence[str], *modules: str) -> list[Cell]:
        return cells_in((each for module in modules for each in self.modules[module].printed), *counters)

    def has(self, *modules: str) -> bool:
        return any(self.modules[module].sums for module in modules)

    def _summed(self, name: str, counters: Counters, printed: Printed | None) -> dict[str, float]:
        valid = {key: value for key, value in counters.items() if 0 <= value < math.inf}
        for key in (*TIMES, *BYTES):
            if key in counters and key not in valid:
                self.negative[f"{TIMED[name]}_{key}"] += 1
                if printed and len(self.negative_cells) < MOST_PRINTED:
                    self.negative_cells += printed.cells(key)
        if name == "POSIX":
            valid |= _kinds_of_request(valid)
        module = self.modules[name]
        if printed:
            module.printed.append(printed)
        for key, value in valid.items():
            module.sums[key] = module.sums.get(key, 0) + value
        return valid


def _kinds_of_request(counters: Counters) -> dict[str, float]:
    kinds = {}
    for way in ("READ", "WRITE"):
        if all(f"SIZE_{way}_{size}" in counters for size in SMALL):
            kinds[f"SMALL_{way}S"] = sum(counters[f"SIZE_{way}_{size}"] for size in SMALL)
        if f"{way}S" in counters and f"SEQ_{way}S" in counters:  # Sequential includes consecutive.
            # A request at offset 0 is never counted as sequential, so each open may begin with one.
            orderly = counters[f"SEQ_{way}S"] + counters.get("OPENS", 0)
            kinds[f"RANDOM_{way}S"] = max(0, counters[f"{way}S"] - orderly)
    return kinds


def _record(module: str, rank: int, printed: Printed | None, counters: Counters) -> Record:
    def of(key: str) -> float:
        return counters.get(key, 0)

    return Record(
        module,
        rank,
        read_time=of("F_READ_TIME"),
        write_time=of("F_WRITE_TIME"),
        meta_time=of("F_META_TIME"),
        bytes_read=of("BYTES_READ"),
        bytes_written=of("BYTES_WRITTEN"),
        # The counter is the offset of the last byte.
        extent_read=of("MAX_BYTE_READ") + 1 if of("BYTES_READ") else 0,
        extent_written=of("MAX_BYTE_WRITTEN") + 1 if of("BYTES_WRITTEN") else 0,
        slowest_rank=int(of("SLOWEST_RANK")),
        slowest_time=of("F_SLOWEST_RANK_TIME"),
        time_gap=abs(of("F_SLOWEST_RANK_TIME") - of("F_FASTEST_RANK_TIME")),
        bytes_gap=abs(of("SLOWEST_RANK_BYTES") - of("FASTEST_RANK_BYTES")),
        requests=tuple(map(of, REQUESTS)) if module == "POSIX" else (),
        printed=printed,
    )
