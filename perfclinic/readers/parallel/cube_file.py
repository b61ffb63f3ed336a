"""The Cube 4 format: a tar of anchor.xml, and of an index and data for each metric.

pycubexr is not used: it refuses a second root, as runs with tasks or a GPU have, and unpacks without limit.
"""

import gzip
import struct
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml.ElementTree import fromstring
from numpy.typing import NDArray

from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector

BLOCK, MOST_MEMBERS = 512, 20_000
MOST_XML, MOST_VALUES = 2**26, 2**25  # Bytes; call paths × locations.
Times = NDArray[np.float64]


class Region(NamedTuple):
    name: str
    paradigm: str
    role: str
    file: str
    line: int


class Node(NamedTuple):
    """A call path. Its parent comes before it."""

    region: Region
    parent: int | None


class Process(NamedTuple):
    rank: int
    host: int
    threads: list[int]  # Their columns, the first thread's first.


class Profile(NamedTuple):
    creator: str
    nodes: list[Node]
    processes: list[Process]
    own: Times  # Exclusive seconds, by call path and location.


class TooLargeError(Exception):
    pass


def load(document: Document, out: Collector) -> Profile | None:
    try:
        with document.file.open() as stream:
            return _profile(stream, out)
    except TooLargeError:
        raise out.fault("this profile is too large. Filter it, or add the text of scorep-score -r.") from None
    except (
        EOFError,
        LookupError,
        ParseError,
        ValueError,
        gzip.BadGzipFile,
        struct.error,
        zlib.error,
    ) as error:
        fault = "this Cube profile is cut short, damaged, or of an unknown version"
        raise out.fault(f"{fault}. Copy it again, or add the text of scorep-score -r.") from error


def _members(stream: IO[bytes]) -> Iterator[tuple[str, tuple[int, int]]]:
    """CubeWriter 4.8 wrote wrong checksums, for which tarfile refuses the file."""
    for _ in range(MOST_MEMBERS):
        if not (header := stream.read(BLOCK)).strip(b"\0"):
            return
        if (size := int(header[124:136].strip(b"\0 "), 8)) < 0:
            raise ValueError
        yield header[:100].partition(b"\0")[0].decode(), (stream.tell(), size)
        stream.seek(size + -size % BLOCK, 1)


def _profile(stream: IO[bytes], out: Collector) -> Profile | None:
    members = dict(_members(stream))

    def content(name: str, most: int) -> bytes:
        start, size = members[name]
        if size > most:
            raise TooLargeError
        stream.seek(start)
        if len(data := stream.read(size)) < size:
            raise EOFError
        return data

    if (text := content("anchor.xml", MOST_XML)).startswith(b"\x1f\x8b"):
        text = gzip.GzipFile(fileobj=BytesIO(text)).read(MOST_XML)
    anchor: Element = fromstring(text)
    time = next((each for each in anchor.iter("metric") if each.findtext("uniq_name") == "time"), None)
    if time is None or time.find("metric") is not None or time.get("type") not in ("INCLUSIVE", "EXCLUSIVE"):
        # Scalasca's post-processing splits the time, and adds that of idle threads to it.
        out.warn("This Cube file has no plain metric “time”. Add profile.cubex, as Score-P wrote it.")
        return None
    nodes, width = list(_nodes(anchor)), len(list(anchor.iter("location")))
    processes = sorted(_processes(anchor))
    if len(nodes) * width > MOST_VALUES:
        raise TooLargeError
    if not (nodes and processes) or time.findtext("dtype") not in ("DOUBLE", "FLOAT"):
        raise ValueError
    if not all(0 <= column < width for process in processes for column in process.threads):
        raise ValueError
    index, data = (content(f"{time.get('id')}.{part}", 9 * MOST_VALUES) for part in ("index", "data"))
    own = _own_times(nodes, _table(index, data, len(nodes), width), time.get("type") == "INCLUSIVE")
    creators = (each.get("value", "") for each in anchor.iter("attr") if each.get("key") == "Creator")
    return Profile(next(creators, "")[:80], nodes, processes, own)


def _nodes(anchor: Element) -> Iterator[Node]:
    """Depth first."""
    regions = {
        each.get("id"): Region(
            each.findtext("name", "")[:1000],
            each.findtext("paradigm", ""),
            each.findtext("role", ""),
            each.get("mod", "")[:1000],
            min(max(0, int(each.get("begin", 0))), 2**30),
        )
        for each in anchor.iter("region")
    }
    waiting: list[tuple[Element, int | None]] = [(root, None) for root in anchor.findall("*/cnode")[::-1]]
    count = 0
    while waiting:
        element, parent = waiting.pop()
        yield Node(regions[element.get("calleeId")], parent)
        waiting += [(child, count) for child in element.findall("cnode")[::-1]]
        count += 1


def _processes(anchor: Element) -> Iterator[Process]:
    """Without a GPU's streams and the locations that only hold counters."""
    for host, element in enumerate(anchor.iter("systemtreenode")):
        for group in element.findall("locationgroup"):
            threads = sorted(
                (int(each.findtext("rank", "")), int(each.attrib["Id"]))
                for each in group.findall("location")
                if "thread" in each.findtext("type", "")
            )
            if threads:
                yield Process(int(group.findtext("rank", "")), host, [column for _, column in threads])


def _table(index: bytes, data: bytes, height: int, width: int) -> Times:
    """The index has a magic word, a 1 that shows the byte order, a version and the rows that were kept."""
    order = "<" if index[11:15] == b"\1\0\0\0" else ">"
    rows = np.frombuffer(index, f"{order}u4", offset=22) if index[17] else np.arange(height)
    if data.startswith(b"ZCUBEX.DATA"):
        values = _unpacked(data[11:], order, 8 * height * width)
    else:
        values = data.removeprefix(b"CUBEX.DATA")
    table = np.zeros((height, width))
    table[rows] = np.frombuffer(values, f"{order}f8").reshape(len(rows), width)
    if not (np.abs(table) < 1e9).all():
        raise ValueError
    return table


def _unpacked(data: bytes, order: str, most: int) -> bytes:
    """A count, then two offsets and a size for each row, then the rows, each compressed by itself."""
    (count,) = struct.unpack_from(f"{order}Q", data)
    at, values = 8 + 24 * count, bytearray()
    for _, _, size in struct.iter_unpack(f"{order}3Q", data[8:at]):
        if len(values) > most:
            raise ValueError
        values += zlib.decompressobj().decompress(data[at : at + size], most + 1)
        at += size
    return bytes(values)


def _own_times(nodes: list[Node], table: Times, is_inclusive: bool) -> Times:
    """An inclusive metric numbers a root, then all of a node's children together, descending into each."""
    own = table
    if is_inclusive:
        children: list[list[int]] = [[] for _ in nodes]
        for number, node in enumerate(nodes):
            if node.parent is not None:
                children[node.parent].append(number)
        order = []
        for number, node in enumerate(nodes):
            order += [number, *children[number]] if node.parent is None else children[number]
        own = np.empty_like(table)
        own[order] = table
        for number, node in enumerate(nodes):  # A node is still inclusive when its parent needs it.
            if node.parent is not None:
                own[node.parent] -= own[number]
    if own.min() < -0.01 * table.max():
        raise ValueError
    return np.maximum(own, 0, out=own)
