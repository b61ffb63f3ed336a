import re
from dataclasses import replace
from io import BytesIO

from pypdf import PdfReader

from perfclinic.assessing import assess_inputs
from perfclinic.files.folder import load_folder
from perfclinic.files.stored_result import from_stored, to_stored
from reports.document import Edition
from reports.html import render_html
from reports.markdown import render_markdown_report
from reports.pdf import render_pdf
from tests.cases import CASES
from tests.reports.test_html import assert_inert, words
from tests.reports.walked import EVERY_TURN, ONE_BIG_TASK, PARALLEL, UNEVEN, decisions, walked

ACCEPTED = {
    f"intra_node/{question}": ({"answer": side, "suggested": side}, "")
    for question, side in {"T1": "yes", "T2": "no", "T4": "no", "T7": "no", "T8": "yes"}.items()
}


def section(result, name):
    found = re.search(rf'<section id="{name}".*?</section>', render_html(result, Edition()), re.S)
    return words(found[0]) if found else ""


def test_a_finding_has_its_gain_evidence_remedy_and_assumptions():
    result = walked(ONE_BIG_TASK)
    text = section(result, "findings")
    assert "Finding 1: One task is too big" in text
    assert "fair share: 2, which is over 1.25 (what was typed)" in text
    assert "From the evidence, not yet confirmed" in text
    assert "The remedy and its gain are in recommendation 1." in text
    assert "T8: Each MPI rank works on one subdomain" in section(result, "workings")
    assert "Typed at a question as “0.5”" in section(result, "sources")


def test_a_finding_is_confirmed_once_every_answer_on_its_way_is_accepted():
    assert "Confirmed by the assessor" in section(walked(ONE_BIG_TASK, ACCEPTED), "findings")
    all_but_one = dict(list(ACCEPTED.items())[1:])
    assert "not yet confirmed" in section(walked(ONE_BIG_TASK, all_but_one), "findings")


def test_the_first_page_leads_with_the_finding_and_its_remedy():
    inputs = replace(load_folder(CASES / "lammps"), decisions=decisions(ONE_BIG_TASK))
    result = assess_inputs(inputs)
    text = section(result, "summary")
    assert "What should I change first? 1. One task is too big" in text
    assert "What to do: Break up the longest tasks" in text
    assert "What it could bring: At best 2× as fast." in text
    assert "2. Find out why each core is slow" in text
    assert "more cores stop helping" not in text


def test_a_lead_is_no_finding_and_names_the_measurement_that_it_waits_for():
    result = walked({**UNEVEN, "tasks_per_worker": "1"})
    assert "Finding 1" not in section(result, "findings")
    assert re.search(
        "Lead 1: One task is too big.*Provisional: T1 is not measured", section(result, "findings")
    )
    assert "Suspected, but not established: “One task is too big”." in section(result, "summary")
    commands = result.diagnosis.measurements[0].commands
    assert commands
    assert commands[-1] in render_markdown_report(result, Edition())


def test_a_slight_flaw_takes_one_line():
    idle = {"gpu_compute_throughput": "0.1", "gpu_memory_throughput": "0.1"}
    result = walked({"gpu_running_share": "0.9", "gpu_waves": "0.99", **idle})
    assert "Too few blocks to fill the GPU (at best 1.01×)" in section(result, "findings")
    assert "Too few blocks" not in section(result, "summary")


def test_the_pdf_says_how_each_answer_came_about():
    pages = PdfReader(BytesIO(render_pdf(walked(*EVERY_TURN), Edition()))).pages
    letters = "".join("".join(page.extract_text() for page in pages).split())
    for expected in (
        "Accepted from the evidence",
        "Overrides the evidence",
        "The evidence says No.",
        "50%, which is under 80%",
        "Only start-up is uneven.",
        "“No” was followed too, as a second branch.",
        "By judgement",
        "Cannot measure",
        "Contradicted by newer evidence",
        "The walk jumps to C7 of the Core graph.",
        "Reached by a jump from T12 of the Intra-node graph.",
        "Newer evidence contradicts the answer to “",
    ):
        assert expected.replace(" ", "") in letters
    assert pages[1].extract_text().startswith("Contents")


def test_sources_list_what_is_printed_and_nothing_else():
    result = walked({**PARALLEL, "strong_clock_scaling": "0.93", "strong_ipc_scaling": "0.97"})
    assert any(fact.value == 0.93 for fact in result.facts.values())  # T14 is decided, but not reached.
    assert "0.93" not in section(result, "sources")
    html = render_html(walked(*EVERY_TURN), Edition())
    assert set(re.findall('href="#(figure-[^"]+)', html)) == set(re.findall('id="(figure-[^"]+)', html))


def test_kernels_share_the_steps_and_the_remedy_that_they_have_in_common(bait):
    kernels = ["first", bait.text.replace("@", "")]
    figures = {"gpu_running_share": "0.9"} | {f"gpu_waves@{kernel}": "0.25" for kernel in kernels}
    result = walked(figures, {f"gpu/G6@{kernel}": ("no", "") for kernel in kernels})
    html = render_html(result, Edition())
    assert [html.count(f"<strong>{question}</strong>") for question in ("G1", "G6")] == [1, 2]
    assert html.count('class="graph paths"') == 1
    assert "The cause and remedy are those of finding 1." in section(result, "findings")
    assert_inert(html)


def test_a_stored_diagnosis_gives_the_same_report():
    result, edition = walked(*EVERY_TURN), Edition()
    assert render_html(from_stored(to_stored(result)), edition) == render_html(result, edition)


def test_the_fit_of_amdahls_law_is_printed_with_the_workings(lammps):
    assert "Amdahl" in section(lammps, "workings")
