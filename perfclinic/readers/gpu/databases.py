"""The SQLite databases of Nsight Systems and rocprofv3, which hold what their CSV tables do."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from perfclinic.readers.child import printed_by
from perfclinic.readers.document import CHUNK, Document
from perfclinic.readers.gpu import nsys, rocprof
from perfclinic.readers.gpu.kernels import LAUNCHES, TIME, Cited, Stream
from perfclinic.readers.gpu.nsys_reports import START, Reports
from perfclinic.readers.gpu.rocprof_dispatches import ALIASES, NANOSECOND, Dispatches, is_kept
from perfclinic.readers.reader import Collector, Reader

CHILD = Path(__file__).with_name("database_child.py")
MOST_ROWS = 5_000_000
UNCITED: Cited = {TIME: (), LAUNCHES: (), START: ()}  # A database has no lines.
UNIFIED = range(11, 14)  # CUDA's kinds of copy that migrate managed memory.
Queries = Mapping[str, tuple[str, Any]]  # By name: the SQL, and the type of its rows.

NSYS: Queries = {
    "model": ("SELECT id, ifnull(name, '') FROM TARGET_INFO_GPU", tuple[int, str]),
    # Each process numbers the GPUs that it may see from 0.
    "device": ("SELECT pid, cudaId, gpuId FROM TARGET_INFO_CUDA_DEVICE", tuple[int, int, int | None]),
    "kernel": (
        "SELECT start, end, globalPid >> 24 & 16777215, deviceId, ifnull(value, '[unnamed]')"
        " FROM CUPTI_ACTIVITY_KIND_KERNEL LEFT JOIN StringIds ON StringIds.id = shortName",
        tuple[int, int, int | None, int, str],
    ),
    "copy": (
        "SELECT start, end, globalPid >> 24 & 16777215, deviceId, copyKind FROM CUPTI_ACTIVITY_KIND_MEMCPY",
        tuple[int, int, int | None, int, int],
    ),
    "call": (
        "SELECT value, total(end - start), count(*)"
        " FROM CUPTI_ACTIVITY_KIND_RUNTIME JOIN StringIds ON StringIds.id = nameId GROUP BY nameId",
        tuple[str, float, int],
    ),
}
ROCPROF: Queries = {
    "counter": (
        "SELECT guid, dispatch_id, counter_name, value FROM counters_collection",
        tuple[str, int, str, float],
    ),
    "kernel": (
        "SELECT guid, dispatch_id, name, nid, agent_abs_index, pid, queue_id, start, end FROM kernels",
        tuple[str, int, str, int, int, int, int, int, int],
    ),
}


def claims(head: bytes) -> bool:
    return head.startswith(b"SQLite format 3\0")


def _holds(document: Document, mark: bytes) -> bool:
    """The list of tables may lie anywhere in the file."""
    if not claims(document.head):
        return False
    with document.file.open() as stream:
        return any(mark in chunk for chunk in iter(partial(stream.read, CHUNK), b""))


def _rows(document: Document, out: Collector, queries: Queries, command: str) -> Iterator[tuple[str, Any]]:
    fault, cure = "this database is cut short, damaged, or of an unknown version", f"add CSV from {command}"
    page = int.from_bytes(document.head[16:18])
    if not page or document.file.size % (2**16 if page == 1 else page):  # SQLite would fill up with zeros.
        raise out.fault(f"{fault}. Copy it again, or {cure}.")
    names, texts = list(queries), []
    limited = (f"{sql} LIMIT {MOST_ROWS + 1}" for sql, _ in queries.values())
    with printed_by(CHILD, document, out, *limited, fault=fault, cure=cure) as lines:
        for count, line in enumerate(lines):
            if count >= MOST_ROWS:
                raise out.fault(f"it has over {MOST_ROWS:,} rows. Profile a shorter run, or {cure}.")
            try:
                if isinstance(row := msgspec.json.decode(line), str):
                    texts.append(row)
                    continue
                values = [texts[value[0]] if isinstance(value, list) else value for value in row[1:]]
                typed = msgspec.convert(values, queries[names[row[0]]][1])
            except msgspec.MsgspecError as error:
                raise out.fault(f"{fault}. Copy it again, or {cure}.") from error
            yield names[row[0]], typed


def read_nsys(document: Document, out: Collector) -> None:
    if not _holds(document, b"tableStringIds"):
        return
    reports = Reports(0)
    models: dict[int, str] = {}
    devices: dict[tuple[int | None, int], int] = {}
    for kind, row in _rows(document, out, NSYS, nsys.COMMAND):
        if kind == "model":
            models[row[0]] = row[1]
        elif kind == "device":
            devices[row[:2]] = row[1] if row[2] is None else row[2]
        elif kind == "call":
            reports.call(re.sub(r"_v\d+$", "", row[0]), row[1] * NANOSECOND, row[2], 0, UNCITED)
        else:
            start, end, process, number, name = row
            if end < start:
                reports.lacks_rows("trace")
                continue
            if kind == "copy":
                name = "[CUDA Unified Memory memcpy]" if name in UNIFIED else "[CUDA memcpy]"
            gpu = devices.get((process, number), number)
            device = f"{models.get(gpu, '')} ({gpu})"
            reports.event(name, device, start * NANOSECOND, (end - start) * NANOSECOND, 0, UNCITED)
    reports.report(out)
    if not out.values:
        raise out.fault("the database holds no CUDA work. Record the run with nsys profile --trace=cuda.")


def read_rocprof(document: Document, out: Collector) -> None:
    if not _holds(document, b"tablerocpd_kernel_dispatch"):
        return
    counters: dict[tuple[str, int], dict[str, float]] = defaultdict(dict)
    dispatches = None
    for kind, row in _rows(document, out, ROCPROF, rocprof.READER.command):
        if kind == "counter":
            own = counters[row[:2]]
            if is_kept(counter := ALIASES.get(row[2], row[2])):
                own[counter] = row[3]
            continue
        # Counters make kernels run one by one, so only a run without them is a timeline.
        dispatches = dispatches or Dispatches(out, 0, is_trace=not counters)
        name, node, agent, process, queue, start, end = row[2:]
        figures = counters.get(row[:2], {}) | {"Start_Timestamp": start, "End_Timestamp": end}
        dispatches.add(name, Stream((node, agent), str(process), f"queue {queue}"), figures, 0, {})
    if not dispatches:
        raise out.fault("the database holds no kernels. Record the run with rocprofv3 --kernel-trace.")
    dispatches.report()


NSYS_READER = Reader(
    "nsys-sqlite",
    "Nsight Systems database",
    "nsys export --type sqlite run.nsys-rep",
    nsys.READER.feeds,
    read_nsys,
    kind="binary",
    claims=claims,
)
ROCPROF_READER = Reader(
    "rocprofv3-db",
    "rocprofv3 database",
    "rocprofv3 --kernel-trace -- ./app",
    rocprof.READER.feeds,
    read_rocprof,
    kind="binary",
    claims=claims,
)
