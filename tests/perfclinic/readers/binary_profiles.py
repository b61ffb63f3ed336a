"""Small Cube files and GPU databases, made by hand. Run this module to write the samples again."""

import gzip
import sqlite3
import struct
import tarfile
import zlib
from contextlib import closing

from tests.cases import SAMPLES

# A call path: its region, paradigm and role, its inclusive time on each location, and its children.
TWO_RANKS = [
    ("main", "compiler", "function", (10, 10), [
        ("step", "compiler", "function", (8.5, 8.5), [
            ("relax", "compiler", "function", (8, 4), []),
            ("MPI_Allreduce", "mpi", "all2all", (0.5, 4.5), []),
        ]),
        ("MPI_Bcast", "mpi", "one2all", (0.5, 0.5), []),
    ]),
]  # fmt: skip


def cube(roots=TWO_RANKS, ranks=2, threads=1, order="<", *, packed=False, split_time=""):
    regions, rows = [], []

    def cnode(name, paradigm, role, _, children):
        number = len(regions)
        regions.append(
            f'<region id="{number}" mod="heat.c" begin="{10 * number + 1}" end="-1"><name>{name}</name>'
            f"<paradigm>{paradigm}</paradigm><role>{role}</role></region>\n"
        )
        rows.extend(child[3] for child in children)
        return f'<cnode id="{number}" calleeId="{number}">{"".join(cnode(*c) for c in children)}</cnode>\n'

    tree = ""
    for root in roots:
        rows.append(root[3])
        tree += cnode(*root)
    groups = "".join(
        f"<locationgroup><rank>{rank}</rank><type>process</type>"
        + "".join(
            f'<location Id="{rank * threads + n}"><rank>{n}</rank><type>thread</type></location>\n'
            for n in range(threads)
        )
        + "</locationgroup>"
        for rank in range(ranks)
    )
    anchor = (
        '<?xml version="1.0"?>\n<cube version="4.4"><metrics><metric id="1" type="INCLUSIVE">'
        f"<uniq_name>time</uniq_name><dtype>DOUBLE</dtype>{split_time}</metric></metrics>\n"
        f"<program>{''.join(regions)}{tree}</program>"
        f"<system><systemtreenode>{groups}</systemtreenode></system></cube>\n"
    ).encode()
    index = b"CUBEX.INDEX" + struct.pack(f"{order}IHBI{len(rows)}I", 1, 0, 1, len(rows), *range(len(rows)))
    values = [struct.pack(f"{order}{len(row)}d", *row) for row in rows]
    data = b"CUBEX.DATA" + b"".join(values)
    if packed:
        values, anchor = [zlib.compress(row) for row in values], gzip.compress(anchor)
        sizes = b"".join(struct.pack(f"{order}3Q", 0, 0, len(row)) for row in values)
        data = b"ZCUBEX.DATA" + struct.pack(f"{order}Q", len(values)) + sizes + b"".join(values)
    whole = b""
    for name, content in (("1.data", data), ("1.index", index), ("anchor.xml", anchor)):
        header = tarfile.TarInfo(name)
        header.size = len(content)
        whole += header.tobuf(tarfile.USTAR_FORMAT) + content + bytes(-len(content) % 512)
    return whole + bytes(1024)


def database(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(f"PRAGMA page_size = 512; {script}")
        return connection.serialize()


# In ms, kernels run from 2 to 5, 4 to 7 and 9 to 10, and copies from 0 to 2 and 6 to 7.
NSYS = """
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES
    (1, 'relax'), (2, 'norm'), (3, 'cudaLaunchKernel_v7000'), (4, 'cudaDeviceSynchronize_v3020');
CREATE TABLE TARGET_INFO_GPU (id, name);
INSERT INTO TARGET_INFO_GPU VALUES (0, 'NVIDIA A100-SXM4-40GB');
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start INTEGER, end INTEGER, deviceId, globalPid, shortName);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
    (2e6, 5e6, 0, 7 << 24, 1), (4e6, 7e6, 0, 7 << 24, 1), (9e6, 10e6, 0, 7 << 24, 2);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start INTEGER, end INTEGER, deviceId, globalPid, copyKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (0, 2e6, 0, 7 << 24, 1), (6e6, 7e6, 0, 7 << 24, 11);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start INTEGER, end INTEGER, nameId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10, 20, 3), (30, 40, 3), (50, 60, 3), (70, 10e6, 4);
"""
# 3 ms at 80% occupancy, and 1 ms at 40%.
ROCPROF = """
CREATE TABLE rocpd_kernel_dispatch_0a (dispatch_id, name, start INTEGER, end INTEGER, occupancy);
INSERT INTO rocpd_kernel_dispatch_0a VALUES (1, 'relax', 1e6, 4e6, 80.0), (2, 'norm', 5e6, 6e6, 40.0);
CREATE VIEW kernels AS
    SELECT '0a' AS guid, 1 AS nid, 2 AS agent_abs_index, 7 AS pid, 1 AS queue_id, *
    FROM rocpd_kernel_dispatch_0a;
CREATE VIEW counters_collection AS
    SELECT guid, dispatch_id, 'OccupancyPercent' AS counter_name, occupancy AS value FROM kernels;
"""

if __name__ == "__main__":
    (SAMPLES / "cube/two-ranks.cubex").write_bytes(cube())
    (SAMPLES / "nsys-sqlite/two-kernels.sqlite").write_bytes(database(NSYS))
    (SAMPLES / "rocprofv3-db/occupancy.db").write_bytes(database(ROCPROF))
