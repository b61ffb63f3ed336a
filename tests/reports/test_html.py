import json
import re
import subprocess
import sys
from dataclasses import replace
from html import unescape
from html.parser import HTMLParser

import pytest
from markdown import markdown

import perfclinic
from perfclinic.files.stored_result import from_stored, to_stored
from reports.document import Edition
from reports.html import render_html
from reports.markdown import render_markdown_report
from tests.cases import CASES


def tags(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html.partition("</head>")[2] or html)).split())


def assert_inert(html):
    found = tags(html)
    assert not {tag for tag, _ in found} & {"img", "link", "script", "b", "i"}
    assert not [attributes for _, attributes in found if "src" in attributes]
    assert all(attributes.get("href", "#").startswith("#") for _, attributes in found)


@pytest.mark.parametrize("case", sorted(path.name for path in CASES.iterdir()))
def test_every_link_has_its_target(case):
    found = [attributes for _, attributes in tags(render_html(perfclinic.assess(CASES / case), Edition()))]
    ids = [attributes["id"] for attributes in found if "id" in attributes]
    links = {attributes["href"][1:] for attributes in found if "href" in attributes}
    assert len(ids) == len(set(ids))
    assert links <= set(ids)
    assert any(link.startswith("figure-") for link in links)


def test_a_number_leads_to_its_file_and_line(lammps):
    html = render_html(lammps, Edition())
    target = re.search(r'href="#([^"]+)">8\.52 s<', html)[1]
    assert "strong-scaling.csv, line 6" in re.search(rf'<tr id="{target}">.*?</tr>', html)[0]


def test_decisions_are_printed_with_reason_and_author(awkward):
    text = words(render_html(awkward, Edition()))
    assert "Why it was overridden: Tensor cores." in text
    assert "Why it was dismissed: The node was idle." in text
    assert "(Assessor <b>, 4 March 2026)" in text
    assert "Set aside: old.csv. Run before the rebuild." in text
    assert "Not usable" in text
    assert "Serial share is 4%." in text
    assert "Published by SHAREing" in text
    assert "Perfclinic’s proposal" in text


@pytest.mark.parametrize("kind", ["final", "pre_assessment"])
def test_what_people_typed_stays_text(awkward, bait, kind):
    html = render_html(awkward, Edition(kind, author=bait.text))
    assert_inert(html)
    assert [tag for tag, _ in tags(html)].count("style") == 1
    assert bait.text in words(html)


def test_the_pre_assessment_report_withholds_scores_and_notes(awkward):
    text = words(render_html(awkward, Edition("pre_assessment", 1)))
    assert "Returned" in text
    assert "The input is missing." in text
    assert "SHAREing" in text
    assert not re.search("Serious flaw|Tensor cores|Heading|2.500|Draft", text)


def test_a_stored_result_gives_the_same_report_whatever_the_order_of_its_keys(awkward):
    stored, edition = to_stored(awkward), Edition()
    for name in ("facts", "rubrics", "description"):
        stored["result"][name] = dict(reversed(stored["result"][name].items()))
    assert render_html(from_stored(stored), edition) == render_html(awkward, edition)


def test_markdown_has_the_scores_and_sources(lammps):
    text = render_markdown_report(lammps, Edition(version=2))
    assert "\n# LAMMPS\n" in text
    assert "Version 2" in text
    assert re.search(r"\| \*\*Core\*\*.* \| 0\.188 \| ■ Serious flaw \|", text)  # 1652.9897 ÷ 8808.70
    assert lammps.files[0].sha256 in text


def test_in_markdown_typed_text_stays_text_and_notes_stay_markdown(awkward, bait):
    html = markdown(render_markdown_report(awkward, Edition()), extensions=["tables", "fenced_code"])
    assert_inert(html)
    assert bait.text in words(html)
    assert "# second line" in words(html)
    assert "<strong>bold</strong>" in html
    assert "<td><code>a&lt;b&gt;</code></td>" in html


def test_no_settings_are_needed(awkward, tmp_path):
    script = (
        "import json, sys; from perfclinic.files.stored_result import from_stored;"
        "from reports.document import Edition; from reports.html import render_html;"
        "render_html(from_stored(json.load(sys.stdin)), Edition());"
        "print(sorted({'perfclinic_site', 'weasyprint', 'assessments'} & set(sys.modules)))"
    )
    stored = json.dumps(to_stored(awkward))
    output = subprocess.check_output(
        [sys.executable, "-c", script], input=stored, env={}, cwd=tmp_path, text=True
    )
    assert output == "[]\n"


def test_a_note_keeps_its_structure_in_markdown(lammps):
    note = (
        "## Plan\n\n- one\n    - *inner*\n- [two](https://example.org/a_(b))\n\n> quoted\n\n```\nx | y\n```"
    )
    exported = render_markdown_report(replace(lammps, summary_note=note), Edition())
    html = re.sub(r"</?p>|\n", "", markdown(exported, extensions=["fenced_code"]))
    assert "<h3>Plan</h3><ul><li>one<ul><li><em>inner</em></li></ul></li>" in html
    assert '<a href="https://example.org/a_%28b%29">two</a>' in html
    assert "<blockquote>quoted</blockquote><pre><code>x | y</code></pre>" in html
