"""A number leads to its own line or cell."""

import csv
import re
from html import unescape

import pytest

from assessments.evidence.facts import cells_of
from assessments.evidence.source import span_of
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.document import Document
from perfclinic.readers.reading import Cell
from perfclinic.readers.recognising import read_file
from perfclinic.readers.tables.preview import source_rows
from tests.assessments.evidence_pages import cited_links, upload, url, words
from tests.cases import CASES, SAMPLES
from tests.folders import read

TEXTS = [
    path
    for path in sorted([*SAMPLES.glob("*/*"), *CASES.glob("*/*")])
    if path.suffix not in (".gz", ".zip", ".darshan", ".toml") and path.name != "expected.json"
]
# Flags and counts for which the file has no value to mark.
WITHOUT_A_VALUE = {
    *("gpu_tensor_kernel", "gpu_flops_unbounded", "counted_width"),
    *("cores", "sockets_streamed", "copy_time"),
}
NUMBER = re.compile(r"\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")


def faults_in(path):
    file = EvidenceFile.in_memory(path.name, path.read_bytes())
    reading = read_file(file)
    lines = dict(source_rows(file) if reading.format == "table" else Document(file).lines(2**21))
    for fact in reading.facts:
        if not fact.source.line:
            continue
        line, cells = lines[fact.source.line], cells_of(reading, fact).kept
        is_on_its_line = fact.value in map(float, NUMBER.findall(line))
        if not (cells or is_on_its_line or fact.value == 0 or fact.metric in WITHOUT_A_VALUE):
            yield fact.metric, "cites no value", line[:80]
        if cells and cells[0].line != fact.source.line:
            yield fact.metric, "leads past its first value", cells[0]
        for cell in cells:
            held = lines[cell.line]
            if cell.column is not None:
                held = next(csv.reader([held]))[cell.column]
            if not cell.text or " ".join(cell.text.split()) not in " ".join(held.split()):
                yield fact.metric, cell, held[:80]
            elif cell.column is not None and not span_of(cell, lines[cell.line]):
                yield fact.metric, cell, "is not marked"


@pytest.mark.parametrize("path", TEXTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_each_cited_place_holds_the_cited_text(path):
    assert list(faults_in(path)) == []


def cited(reading, metric):
    fact = next(fact for fact in reading.facts if fact.metric == metric and not fact.scope)
    return fact, reading.cells[fact.id]


def test_darshans_write_time_cites_all_that_it_sums():
    data = (SAMPLES / "darshan-text" / "solver.txt").read_text()
    counters = ("MPIIO_F_WRITE_TIME", "STDIO_F_WRITE_TIME")
    wanted = {n for n, line in enumerate(data.splitlines(), 1) if any(name in line for name in counters)}
    fact, cells = cited(read(data.encode()), "write_time")
    assert {cell.line for cell in cells.kept} == wanted
    assert sum(float(cell.text) for cell in cells.kept) / 4 == pytest.approx(fact.value)  # Of four ranks.


def raw_page(occupancies):
    """Of launches of 10 ns, with the occupancy behind 6,000 other columns that hold the same number."""
    names = ["ID", "Process ID", "Kernel Name", *(f"other__{n}" for n in range(6000))]
    rows = [[*names, "sm__warps_active.avg.pct_of_peak_sustained_active", "gpu__time_duration.sum"]]
    rows.append([*[""] * len(names), "%", "ns"])
    rows += [[n, 7, "step(int, int)", *[value] * 6001, 10] for n, value in enumerate(occupancies)]
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows).encode()


def test_a_cell_far_out_in_a_raw_row_is_shown_and_marked(client, assessment, assessor):
    client.force_login(assessor)
    upload(client, assessment, ("ncu.csv", raw_page(["20.50", "40.50"])))
    links = cited_links(client.get(url("results:page", assessment)).text)
    pages = [client.get(link.partition("#")[0]) for link in links if "line=" in link]
    page = next(page for page in pages if "mean weighted by duration" in page.text)
    assert "from 4 values" in words(page)  # With the durations that weight them.
    assert "column 6004 40.50" in words(page)
    marked = re.findall(r'<mark>([^<]*)</mark>","<mark>10</mark>', unescape(page.text))
    assert marked == ["20.50", "40.50"]


def test_a_long_sum_says_that_it_has_more_values():
    rows = "".join(f"{n},step,0,{1000 * n},{1000 * n + 10}\n" for n in range(1, 1200))
    fact, cells = cited(read(f"Index,KernelName,gpu-id,BeginNs,EndNs\n{rows}".encode()), "kernel_time")
    assert (fact.value, len(cells.kept), cells.has_more) == (pytest.approx(1199 * 10e-9), 200, True)


@pytest.mark.parametrize(
    ("cell", "line", "span"),
    [
        (Cell(1, "", "4"), "14 4.5 4 x4", (7, 8)),
        (Cell(1, "", "4"), "4,4,40", None),
        (Cell(1, "", "4", 2), '4,"a, ""4""",4', (13, 14)),
        (Cell(1, "", "5 s"), "took  5   s", (6, 11)),
    ],
)
def test_a_value_is_marked_only_where_it_is_sure(cell, line, span):
    assert span_of(cell, line) == span


def test_a_row_of_sacct_over_two_lines_cites_the_second_for_its_time():
    listing = b"JobID|State|SubmitLine|AllocCPUS|Elapsed\n5|COMPLETED|srun a &&\nb|8|00:05:00\n"
    assert cited(read(listing), "elapsed")[1].kept == (Cell(3, "Elapsed", "00:05:00"),)


TRACE = (
    "Start (ns),Duration (ns),CorrId,GrdX,Device,Name\n"
    "100,50,1,,GPU (0),[CUDA memset]\n200,70,2,1,GPU (0),step\n300,20,3,,GPU (0),[CUDA memcpy HtoD]\n"
    "400,30,4,1,GPU (0),step\n500,10,5,1,GPU (1),step\n"
)


@pytest.mark.parametrize(
    ("metric", "places"),
    [
        ("median_kernel_time", [(5, "30"), (5, "400")]),
        ("gpu_span", [(3, "200"), (6, "500"), (6, "10")]),
        ("gpu_busy_time", [(3, "200"), (3, "70"), (5, "400"), (5, "30"), (6, "500"), (6, "10")]),
        ("gpu_exposed_copy_time", [(4, "300"), (4, "20")]),
        ("gpu_count", [(3, "step"), (6, "step")]),
    ],
)
def test_a_timelines_figures_cite_their_own_rows(metric, places):
    fact, cells = cited(read(TRACE.encode()), metric)
    assert [(cell.line, cell.text) for cell in cells.kept][: len(places)] == places
    assert fact.source.line == places[0][0]


def test_the_middle_and_the_end_of_a_long_trace_are_found():
    rows = "".join(f"{n},step,0,{10_000 * n},{10_001 * n}\n" for n in range(1, 2402))
    reading = read(f"Index,KernelName,gpu-id,BeginNs,EndNs\n{rows}".encode())
    assert next(f for f in reading.facts if f.metric == "median_kernel_time").source.line == 1202
    assert cited(reading, "gpu_span")[1].kept[-1][::2] == (2402, str(10_001 * 2401))


def test_mpips_waiting_share_cites_each_ranks_time_and_the_whole():
    report = (
        "@ mpiP\n@--- MPI Time (seconds) ---\n0 10 1 10.00\n1 10 3 30.00\n* 20 4 20.00\n"
        "@--- Aggregate Time (top twenty, descending, milliseconds) ---\nBarrier 1 4000 20.00 100.00 0.5\n"
        "@--- Callsite Time statistics (all, milliseconds): 2 ---\n"
        "Barrier 1 0 10 120 100 80 10.00 100.00\nBarrier 1 1 10 320 300 280 30.00 100.00\n"
        "@--- End of Report ---\n"
    )
    fact, cells = cited(read(report.encode()), "collective_wait_share")
    assert (fact.value, fact.source.line) == (0.5, 9)  # 10 × (300 − 100) ms of 4 s.
    assert {(cell.line, cell.text) for cell in cells.kept} == {
        (9, "100"),
        (9, "10"),
        (10, "300"),
        (10, "10"),
        (5, "4"),
    }
