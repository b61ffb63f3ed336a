"""Darshan's own log file, read by PyDarshan in a child process."""

import json
import re
import struct
from importlib.util import find_spec
from pathlib import Path

from perfclinic.readers.child import printed_by
from perfclinic.readers.document import Document
from perfclinic.readers.io.darshan_facts import report
from perfclinic.readers.io.darshan_log import MOST_RECORDS, TIMED, Log
from perfclinic.readers.reader import Collector, Reader

ORDERS = {struct.pack(f"{order}q", 6567223): order for order in "<>"}  # By Darshan's magic number.
CHILD = Path(__file__).with_name("darshan_child.py")
AS_TEXT = "add the text of darshan-parser --show-incomplete LOG"


def claims(head: bytes) -> bool:
    return head[8:16] in ORDERS and bool(re.match(rb"\d\.\d\d\0", head))


def read(document: Document, out: Collector) -> None:
    if not claims(document.head):
        return
    _check_size(document, out)
    if not find_spec("darshan"):
        raise out.fault(f"a binary Darshan log needs PyDarshan. Install perfclinic[darshan], or {AS_TEXT}.")
    # For a region that it cannot unpack, the library only prints an error, and seems to reach the end.
    fault = "PyDarshan cannot read this log: it is damaged, or too new"
    with printed_by(CHILD, document, out, str(MOST_RECORDS + 1), fault=fault, cure=AS_TEXT) as lines:
        head = json.loads(next(lines))
        log = Log(job=head["job"], listed=set(head["listed"]), partial=set(head["partial"]))
        for line in lines:
            log.add_record(*json.loads(line))
    if lost := sorted(name for name in (log.listed - log.partial) & TIMED.keys() if not log.has(name)):
        raise out.fault(f"the log's {lost[0]} records cannot be read. Copy it again, or {AS_TEXT}.")
    report(log, out)


def _check_size(document: Document, out: Collector) -> None:
    """The library crashes on a truncated log, or silently loses records."""
    head, size = document.head, document.file.size
    version = head[:4].decode()
    if version < "3.00":
        raise out.fault(f"Darshan's format {version} is too old. Record the run with Darshan 3.")
    start, regions = (32, 65) if version >= "3.41" else (24, 17)
    layout = struct.Struct(f"{ORDERS[head[8:16]]}{2 * regions}Q")
    needed = start + layout.size
    if size >= needed:
        numbers = layout.unpack_from(head, start)
        needed = max(needed, *(sum(numbers[at : at + 2]) for at in range(0, len(numbers), 2)))
    if size < needed:
        raise out.fault(
            f"this Darshan log is cut short or damaged: it has {size:,} bytes, and its header calls for "
            f"{needed:,}. Copy it again."
        )


READER = Reader(
    "darshan",
    "Darshan",
    "mpirun -np P env LD_PRELOAD=$DARSHAN_DIR/lib/libdarshan.so ./app",
    "The I/O score, and access patterns",
    read,
    kind="binary",
    claims=claims,
)
