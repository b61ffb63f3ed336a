import re
from dataclasses import replace
from io import BytesIO
from xml.etree.ElementTree import fromstring

import pytest
from pypdf import PdfReader

from perfclinic.files.stored_result import from_stored, to_stored
from perfclinic.model.names import bare, function_name
from perfclinic.model.time_spent import TimeSpent
from perfclinic.studies.reassessment import side_by_side
from reports.charts.time_budget import budget_chart
from reports.document import Edition
from reports.flames import FlameGraph
from reports.html import render_html
from reports.markdown import render_markdown_report
from reports.pdf import render_pdf
from reports.side_by_side import Heading, render_body
from tests.folders import assess_files
from tests.reports.profiled import KERNEL, calls, profiled
from tests.reports.test_findings import section
from tests.reports.test_html import assert_inert, tags, words
from tests.reports.walked import ONE_BIG_TASK, walked

SWEEP = "flow::detail::Stencil<…>::sweep<…>"


@pytest.fixture(scope="module")
def result():
    return profiled()


def test_without_a_budget_the_report_says_why():
    html = render_html(replace(walked(ONE_BIG_TASK), time_spent=TimeSpent(remarks=("Too few.",))), Edition())
    assert "Leading places" not in html
    assert "Too few." in html


def test_markdown_has_the_budget_the_growth_and_the_marked_line(result):
    text = render_markdown_report(result, Edition())
    assert "| MPI waiting | – | 20% | `halo` at mpi/util.c:7 (20%) |" in text
    assert "| `halo` at mpi/util.c:7 | 10 ms | 4 s | 20% |" in text
    assert (
        "````\n   97  for (int i = 0; i < n; i++) {\n   98      // <b>hot</b> ```\n>  99      u[i] =" in text
    )
    assert "(20%); `stripped` (4%)." in text
    assert "Build with -g to see &lt;lines&gt;." in text


def test_a_finding_has_its_place_and_the_remedy_that_fits(result):
    assert f"Where: in {SWEEP}, at solve.cpp:99." in section(result, "summary")
    assert "What to do: Move the boundaries." in section(result, "summary")
    compared = words(render_body(side_by_side(result, result), Heading("A", "B")))
    assert f"Both times in {SWEEP} at solve.cpp:99." in compared
    assert "Move the boundaries." in compared


def test_the_report_is_inert_keeps_folders_private_and_links_every_number(result):
    html = render_html(result, Edition())
    assert_inert(html)
    assert "/home/" not in html
    assert "private_line" not in html
    found = [attributes for _, attributes in tags(html)]
    assert {each["href"][1:] for each in found if "href" in each} <= {each.get("id") for each in found}
    edition = Edition()
    assert render_html(from_stored(to_stored(result)), edition) == render_html(result, edition)


def test_the_flame_graph_in_the_pdf_is_text_and_no_image(result):
    pages = PdfReader(BytesIO(render_pdf(result, Edition()))).pages
    assert any("MPI_Wait" in page.extract_text() for page in pages)
    assert not any(page.images for page in pages)


def test_the_parts_fill_the_bar(result):
    chart = fromstring(budget_chart(result.time_spent.budgets[1:], 400))
    fills = [path.get("d") for path in chart.iterfind("{*}g/{*}g/{*}path[@fill='currentColor']")]
    # 45, 25, 20, 5 and 5% of 400, each less a gap of 1.
    edges = [(0, 179), (180, 279), (280, 359), (360, 379), (380, 399)]
    assert [tuple(map(float, re.match(r"M(\S+) \S+?H(\S+?)v", d).groups())) for d in fills] == edges


def test_zooming_widens_a_box_and_keeps_its_share_of_the_whole(result):
    graph = FlameGraph(result.time_spent.budgets[1], "0-0-0")  # solve has 10 s of 12.
    assert [box.name for box in graph.trail] == ["All", "main", "solve"]
    halo = next(box for box in graph.boxes if box.name == "halo")
    assert (halo.row, halo.left, halo.width, halo.share) == pytest.approx((1, 0.6, 0.4, 1 / 3))
    assert halo.address == "0-0-0-1"


@pytest.mark.parametrize(("zoom", "name"), [("", "All"), ("²", "All"), ("0-9", "All"), ("0-0-x-0", "main")])
def test_an_address_is_followed_as_far_as_it_leads(result, zoom, name):
    assert FlameGraph(result.time_spent.budgets[1], zoom).top.name == name


def test_paper_keeps_the_hot_end_of_a_deep_stack(result):
    flame = calls("hot", 8, calls("a", 5), calls("b", 3))
    for depth in range(60):
        flame = calls(f"wrapper{depth}", 8, flame)
    graph = FlameGraph(replace(result.time_spent.budgets[0], flame=calls("All", 8, flame)))
    assert graph.is_cut
    assert [box.name for box in graph.for_paper().boxes] == ["All", "… 60 calls …", "hot", "a", "b"]


@pytest.mark.parametrize(
    ("name", "short"),
    [
        (KERNEL, SWEEP),
        ("(anonymous namespace)::step(double (*)[3]) [clone ._omp_fn.0]", "step"),
        ("Grid<3>::operator()(int, int) const", "Grid<…>::operator()"),
        ("Cell::operator<(Cell const&) const", "Cell::operator<"),
        ("Log& operator<< <int>(Log&, int)", "operator<< <…>"),
        ("unsigned long count<a::b>(a::b)", "count<…>"),
        ("operator new[](unsigned long)", "operator new[]"),
        ("run()::{lambda(int)#1}::operator()(int) const", "run::{lambda#1}::operator()"),
        *((name, name) for name in ("<module>", "f.<locals>.<listcomp>", "[kernel]", "cut<off", "a (b)")),
    ],
)
def test_a_name_without_its_arguments(name, short):
    assert bare(name) == short


def test_two_instances_of_a_template_stay_apart():
    other = KERNEL.replace("<double, std::array", "<float, std::array")
    assert function_name(KERNEL, [KERNEL], 70) == SWEEP
    assert function_name(KERNEL, [KERNEL, other], 70) != function_name(other, [KERNEL, other], 70)


def test_stacks_without_a_runtime_are_drawn_without_a_budget():
    result = assess_files({"stacks.txt": "main;<b>solve 300\nmain;save 100\n"})
    html = render_html(from_stored(to_stored(result)), Edition())
    assert "Flame graph of stacks.txt" in html
    assert "&lt;b&gt;solve · The code or a library · 75% of the profile" in html
    assert "Leading places" not in html
    assert "stacks.txt" in render_markdown_report(result, Edition())
