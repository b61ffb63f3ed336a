import csv
import re
from io import BytesIO, StringIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from perfclinic.assessing import assess_inputs
from perfclinic.model.inputs import EvidenceFile, Inputs
from reports.document import Edition
from reports.html import render_html
from reports.pdf import render_pdf
from reports.sources import figures_csv, files_csv


def assessed(files):
    return assess_inputs(Inputs({}, tuple(EvidenceFile.in_memory(n, t.encode()) for n, t in files.items())))


def rows(content):
    return list(csv.DictReader(StringIO(content.decode("utf-8-sig"))))


def test_the_attached_table_leads_from_a_median_to_its_lines():
    result = assessed({"runs.csv": "cores,time\n1,100.125\n1,104\n1,111\n2,52\n"})
    [attached] = PdfReader(BytesIO(render_pdf(result, Edition()))).attachments["sources.csv"]
    table = rows(attached)
    [median] = [row for row in table if row["Derived as"].startswith("median")]
    first, last = map(int, re.fullmatch(r"rows (\d+) to (\d+)", median["From rows"]).groups())
    parents = table[first - 2 : last - 1]  # A spreadsheet's row 1 is the header.
    assert float(median["Exact value"]) == 104
    assert [(row["File"], row["Line"], float(row["Exact value"])) for row in parents] == [
        ("runs.csv", "2", 100.125),
        ("runs.csv", "3", 104),
        ("runs.csv", "4", 111),
    ]


@given(st.text('=+-@;,"\t\r\n aé1(', min_size=1, max_size=8))
@pytest.mark.parametrize("separator", [",", ";"])
def test_no_cell_starts_a_formula_whichever_separator_the_spreadsheet_takes(separator, name):
    result = assessed({f"{name}.csv": "cores,time\n1,10\n2,6\n"})
    for content in (figures_csv(result), files_csv(result)):
        lines = csv.reader(StringIO(content.decode("utf-8-sig"), newline=""), delimiter=separator)
        assert not [cell for line in lines for cell in line if cell.lstrip().startswith(tuple("=+-@"))]


@pytest.mark.parametrize("name", ["=SUM(A1).csv", "007", "1e5", "3-4", "TRUE"])
def test_a_name_that_a_spreadsheet_would_change_is_kept_behind_an_apostrophe(name):
    result = assessed({name: "cores,time\n1,10.50\n2,6\n"})
    assert [row["File"] for row in rows(files_csv(result))] == [f"'{name}"]
    assert "“10.50”" in [row["As written"] for row in rows(figures_csv(result))]


def test_paper_thins_a_long_series_but_keeps_its_ends_and_the_counts_that_decide():
    # Efficiency is 1 ÷ (1 + 0.01 (p − 1)): at least 0.8 up to 26 cores, and 0.6 up to 67.
    runs = "".join(f"{p},{1000 * (1 + 0.01 * (p - 1)) / p}\n" for p in range(1, 201))
    result = assessed({"runs.csv": f"cores,time\n{runs}"})
    section = render_html(result, Edition(), on_paper=True).partition('<section id="intra_node"')[2]
    table = section.partition("</table>")[0]
    counts = [int(count) for count in re.findall(r'<th scope="row"[^>]*>(?:<a[^>]*>)?(\d+)', table)]
    assert {1, 26, 67, 200} <= set(counts)
    assert len(counts) <= 24
    assert f"({len(counts)} of 200 rows)" in table
    assert {row["Line"] for row in rows(figures_csv(result))} >= {str(line) for line in range(2, 202)}
