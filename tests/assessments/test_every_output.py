"""Page, issued web page, PDF, Markdown, terminal and JSON say the same."""

import json
import re
import shutil
from html import unescape
from io import BytesIO
from pathlib import Path

import pytest
from markdown import markdown
from pypdf import PdfReader

from assessments.examples.importing import import_folder
from assessments.issuing.reports import services
from assessments.scoring.case import result_of
from perfclinic.model.verdicts import RUBRICS
from perfclinic_site.cli import main
from tests.assessments.evidence_pages import url
from tests.cases import CASES
from tests.jobs import run_due_jobs

DECISIONS = """
[[decision]]
kind = "wording"
subject = "meanwhile"
value = "Keep to one core until <then>."
"""
FURNITURE = r"Performance assessment · Version 1 · \d+ \w+ \d+ Page \d+ of \d+"


def letters(text):
    """Outputs break their lines in different places."""
    return "".join(text.split())


def of_html(html):
    return unescape(re.sub(r"<[^>]*>", "", html))


@pytest.mark.parametrize(
    ("source", "verdict", "finding"),
    [
        (CASES / "gpu-classify", "Good score, flaw found", "Threads of a warp diverge"),
        (Path(__file__).parents[1] / "recorded" / "records", "Serious flaw", "small"),
        (CASES / "x3d2", "Serious flaw", None),
    ],
    ids=["gpu-classify", "records", "x3d2"],
)
def test_every_output_gives_the_same_verdicts_findings_and_remarks(
    source, verdict, finding, client, assessor, capsys, settings, tmp_path
):
    settings.MEDIA_ROOT = tmp_path / "media"
    folder = shutil.copytree(source, tmp_path / source.name)
    (folder / "decisions.toml").write_text(DECISIONS)
    if not (folder / "assessment.toml").exists():
        (folder / "assessment.toml").write_text('[code]\nname = "Flow"\n')
    main(["assess", str(folder), "--json"])
    document = json.loads(capsys.readouterr().out)
    main(["assess", str(folder)])
    terminal = capsys.readouterr().out

    assessment = import_folder(folder, assessor)
    confirmed = services.fingerprint(result_of(assessment))
    report = services.issue_report(assessment, assessor, version=1, confirmed=confirmed)
    run_due_jobs()
    client.force_login(assessor)
    files = {
        kind: client.get(url("reporting:download", assessment, report.pk, kind))
        for kind in ("pdf", "md", "html")
    }
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(BytesIO(files["pdf"].content)).pages]
    outputs = {
        "terminal": terminal,
        "JSON's text": "".join(section["text"] for section in document["sections"]),
        "page": of_html(client.get(url("results:page", assessment)).text),
        "web page": of_html(client.get(url("reporting:page", assessment, report.pk)).text),
        "HTML": of_html(files["html"].text),
        "Markdown": of_html(markdown(files["md"].text, extensions=["tables", "fenced_code"])),
        "PDF": "".join(re.sub(FURNITURE, "", page) for page in pages),
    }

    rubrics, summary = document["rubrics"], document["summary"]
    titles = [each["title"] for each in document["findings"]]
    assert finding is None or any(finding in title for title in titles)
    said = [
        *(f"Finding {rank}: {title}" for rank, title in enumerate(titles, start=1)),
        *(text for rubric in rubrics.values() for text in (rubric["summary"], *rubric["remarks"])),
        *(check["message"] for check in document["checks"]),
        *(each["advice"] for each in summary["recommendations"]),
        *(summary[topic]["text"] for topic in ("run", "time")),
        "Keep to one core until <then>. (the assessor’s words",
        verdict,
    ]
    for name, output in outputs.items():
        text = letters(output)
        assert [each for each in said if letters(each) not in text] == [], name
        assert len(re.findall(r"Finding\d:", text)) == len(titles), name
        table = text.partition("RubricQuestionScoreVerdict")[2]
        for key, title in RUBRICS.items():
            rubric = rubrics[key]
            label = rubric["verdict"].replace("_", " ").capitalize()
            if rubric["flaws"]:
                label += {"Good": " score, flaw found", "Not assessed": ", flaw found"}.get(label, "")
            row = re.search(rf"{re.escape(title)}[^?]+\?[\d.]*(.+?)(?=Int..-node|GPU|I/O|Higher)", table)
            assert row[1][1:] == letters(label), (name, key)
