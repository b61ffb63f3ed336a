import re

from reports.document import Edition
from reports.html import render_html
from reports.markdown import render_markdown_report
from tests.assessments.evidence_pages import MARKUP
from tests.reports.ported import FIGURES, MACHINES, ported

HEADLINE = "Worth porting, by estimate"


def test_the_section_is_labelled_as_an_estimate_and_hides_no_assumption():
    result = ported()
    text = render_markdown_report(result, Edition())
    first_page, section = text.split("Would it pay? An estimate")
    assert HEADLINE in first_page
    assert re.search(r"\| Booster.*H100 \| [\d.]+× to 10× \| Memory bandwidth \| ● Worth porting \|", section)
    assert "Picture: Roofline." in section
    parts = (result.porting, *result.porting.targets)
    assert all(line[:25] in section for part in parts for line in part.assumptions)


def test_every_link_has_its_place():
    html = render_html(ported(), Edition())
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(re.findall(r' id="([^"]+)"', html))
    assert "Typed as “33.5 TB” (porting.bytes_moved)" in html


def test_a_port_that_would_not_pay_stays_off_the_first_page():
    html = render_html(ported(FIGURES | {"offload_share": "10 %"}), Edition())
    assert 'id="porting"' in html
    assert HEADLINE not in html


def test_there_is_no_section_without_an_estimate():
    for result in ported(figures={}), ported(machines={}):
        assert "Would it pay?" not in render_html(result, Edition())


def test_a_machines_name_stays_text():
    html = render_html(ported(machines={MARKUP: MACHINES["Booster"]}), Edition())
    assert HEADLINE in html
    assert MARKUP not in html


def test_the_first_page_says_when_the_comparison_is_not_like_with_like():
    first_page = render_html(ported(FIGURES | {"cores": "1"}), Edition()).split("What to do next")[0]
    assert HEADLINE in first_page
    assert "not like with like" in first_page


def test_the_assessed_node_has_one_roof():
    assert render_html(ported(), Edition()).count("data-roof=") == 2  # Its own, and the H100's.


def test_the_best_target_leads():
    slower = {"accelerator": [MACHINES["Booster"]["accelerator"][0] | {"bandwidth": "3 TB/s"}]}
    html = render_html(ported(machines=MACHINES | {"Annex": slower}), Edition())
    assert "moving it to Booster: one H100. It is the best of 2 such targets." in html


def test_a_large_register_is_listed_but_only_the_best_are_worked_out():
    html = render_html(ported(machines={f"Annex {n}": MACHINES["Booster"] for n in range(8)}), Edition())
    worked, others = html.split("The other targets")
    assert worked.count(' id="target-') == 3
    assert others.count("<li><strong>Annex") == 5
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(re.findall(r' id="([^"]+)"', html))
