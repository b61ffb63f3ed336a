"""What tool output adds to a report."""

from dataclasses import replace
from io import BytesIO

import pytest
from pypdf import PdfReader

from perfclinic.assessing import assess_inputs
from perfclinic.model.facts import Term, Working
from perfclinic.model.inputs import Inputs
from perfclinic.model.result import FileSummary, Hotspot, Profile
from reports.document import Edition
from reports.markdown import render_markdown_report
from reports.pdf import render_pdf

LONG_NAME = "launch<" + "Kokkos::View<double**>|" * 200 + "TheEnd>"


@pytest.fixture
def profiled():
    hotspots = (Hotspot(LONG_NAME, 0.6, Term("60%")), Hotspot("halo", 0.4, Term("40%"), calls=Term("123")))
    return replace(
        assess_inputs(Inputs({})),
        profiles=(Profile("gprof", "flat.txt", "Function", hotspots),),
        node=(Working("Physical cores of a node", "", (), Term("72")),),
        files=(FileSummary("run.darshan", "0" * 64, 9, "darshan", warnings=("The log is incomplete.",)),),
    )


def test_markdown_has_the_hotspots_the_node_and_the_warnings(profiled):
    text = render_markdown_report(profiled, Edition())
    assert "| `halo` | 40% | 123 |" in text
    assert "**Physical cores of a node:** 72" in text
    assert "**run.darshan:** The log is incomplete." in text


def test_the_pdf_flags_warnings_at_once_and_keeps_both_ends_of_a_long_name(profiled):
    first, *rest = (page.extract_text() for page in PdfReader(BytesIO(render_pdf(profiled, Edition()))).pages)
    letters = "".join("".join(rest).split())
    assert "Warnings about 1 file" in first
    assert "launch<Kokkos" in letters
    assert "TheEnd>60%" in letters
    assert letters.count("Kokkos") < 10
