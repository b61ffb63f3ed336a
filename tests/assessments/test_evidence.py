import io
import json
import re
from hashlib import sha256
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext

from assessments.scoring.case import result_of
from perfclinic_site.cli import main
from tests.assessments.evidence_pages import MARKUP, TIMES, type_figures, upload, url, words

CHECKSUM = sha256(TIMES).hexdigest()


@pytest.fixture(autouse=True)
def signed_in(client, assessor):
    client.force_login(assessor)


def paste(client, assessment, text, name=""):
    return client.post(url("evidence:paste", assessment), {"text": text, "name": name}, follow=True)


def intra_node(assessment):
    assessment.refresh_from_db()
    return result_of(assessment).rubrics["intra_node"]


def test_a_single_table_leads_to_its_preview_and_is_scored(client, assessment):
    response = upload(client, assessment, ("times.csv", TIMES))
    assert response.redirect_chain == [(url("evidence:columns", assessment, CHECKSUM), 302)]
    assert "4 runs on 1 to 8 cores" in words(response)
    assert intra_node(assessment).score == 4 / 128
    assert assessment.verdicts["intra_node"] == "serious_flaw"
    assert str(assessment.events.get()) == "Assessor added times.csv"


def test_a_bad_file_is_kept_and_leaves_the_others_usable(client, assessment):
    files = (
        ("times.csv", TIMES),
        ("bad.csv", b"cores,time\n1,-5\n2,3\n"),
        ("empty", b""),
        ("b.bin", b"\0\1\2"),
    )
    assert words(upload(client, assessment, *files)).count("Not counted") == 3
    assert intra_node(assessment).p60 == 4
    for evidence in assessment.evidence.all():
        for page in ("evidence:source", "evidence:columns"):
            assert evidence.name in words(client.get(url(page, assessment, evidence.sha256)))
    assert "3 files are not counted" in words(client.get(url("results:page", assessment)))


def test_the_same_content_counts_once_even_when_pasted(client, assessment):
    upload(client, assessment, ("times.csv", TIMES))
    response = paste(client, assessment, TIMES.decode().replace("\n", "\r\n"))
    assert "pasted.txt has the same content as times.csv, so it counts once" in words(response)
    assert assessment.evidence.count() == len(default_storage.listdir(str(assessment.pk))[1]) == 1


def test_a_name_that_is_taken_gets_a_number(client, assessment):
    response = upload(client, assessment, ("times.csv", TIMES), ("times.csv", TIMES + b"8,30\n"))
    assert "times.csv is kept as times (2).csv" in words(response)


def test_a_file_over_the_limit_is_refused_alone(client, assessment, monkeypatch):
    monkeypatch.setattr("assessments.evidence.forms.LARGEST_FILE", len(TIMES))
    response = upload(client, assessment, ("large.csv", TIMES + b"\n"), ("times.csv", TIMES))
    assert "large.csv was not added: it is over the limit of 36 B" in words(response)
    assert assessment.evidence.get().name == "times.csv"


def test_sending_nothing_says_so_and_keeps_the_name(client, assessment):
    assert "Choose at least one file" in words(upload(client, assessment))
    response = paste(client, assessment, " \n", "OpenMP runs")
    assert "Text: Paste a table or" in words(response)
    assert 'value="OpenMP runs"' in response.text


def test_the_original_downloads_as_an_attachment(client, assessment):
    upload(client, assessment, ("page.html", MARKUP.encode()))
    response = client.get(url("evidence:download", assessment, assessment.evidence.get().sha256))
    assert response.getvalue() == MARKUP.encode()
    assert response["Content-Disposition"] == 'attachment; filename="page.html"'
    assert response["Content-Type"] == "application/octet-stream"


def test_a_file_is_set_aside_with_a_reason_and_restored(client, assessment):
    upload(client, assessment, ("times.csv", TIMES))
    page = url("evidence:set_aside", assessment, CHECKSUM)
    assert "Give a reason" in words(client.post(page, {"reason": " "}))
    assert "by Assessor: A debug build" in words(client.post(page, {"reason": "A debug build"}, follow=True))
    assert intra_node(assessment).verdict == "not_assessed"
    client.post(url("evidence:restore", assessment, CHECKSUM))
    assert intra_node(assessment).p60 == 4


def test_the_source_opens_at_the_page_of_the_cited_line(client, assessment):
    paste(client, assessment, "".join(f"entry number {n}.\n" for n in range(1, 1201)))
    page = url("evidence:source", assessment, assessment.evidence.get().sha256)
    html = client.get(page, {"line": 1000}).text
    assert re.findall(r'id="L(\d+)"', html) == [str(n) for n in range(501, 1001)]
    assert re.findall(r'class="cited-line".*<td><span>(.*)</span></td>', html) == ["entry number 1000."]
    assert re.findall(r'href="\?page=(\d)"', html) == ["1", "3"]
    assert "ends before this line" in words(client.get(page, {"line": 9999}))
    assert "entry number 1." in words(client.get(page, {"line": "-x", "page": "0"}))


def test_cells_names_and_reasons_stay_text(client, assessment):
    paste(client, assessment, f"cores,time,{MARKUP}\n1,10,{MARKUP}\n2,{MARKUP},x\n", MARKUP)
    checksum = assessment.evidence.get().sha256
    pages = [url("evidence:list", assessment), url("results:page", assessment)]
    pages += [url(name, assessment, checksum) for name in ("evidence:source", "evidence:columns")]
    shown = [client.get(page).text for page in pages]
    shown.append(
        client.post(url("evidence:set_aside", assessment, checksum), {"reason": MARKUP}, follow=True).text
    )
    assert all("&lt;img src=x" in html and "<img src=x" not in html for html in shown)


@pytest.mark.parametrize("page", ["evidence:list", "evidence:figures", "results:page"])
def test_queries_do_not_grow_with_the_evidence(client, assessment, page, django_assert_num_queries):
    upload(client, assessment, ("times.csv", TIMES))
    with CaptureQueriesContext(connection) as few:
        client.get(url(page, assessment))
    expected = len(few)
    upload(client, assessment, *((f"{n}.csv", TIMES + b"8,%d\n" % n) for n in range(20, 25)))
    type_figures(client, assessment, {"core.peak": "8 GFLOP/s", "core.observed": "2 GFLOP/s"})
    with django_assert_num_queries(expected):
        client.get(url(page, assessment))


def test_assess_on_the_export_gives_what_the_page_shows(client, assessment, tmp_path, capsys):
    upload(client, assessment, ("times.csv", TIMES), ("fast.csv", b"cores,time\n1,100\n128,1\n"))
    paste(client, assessment, "nodes,size,time\n1,1,100\n2,2,110\n", "../issued/assessment.toml")
    type_figures(client, assessment, {"core.peak": "8 GFLOP/s", "core.observed": "2 GFLOP/s"})
    fast = assessment.evidence.get(name="fast.csv").sha256
    client.post(url("evidence:set_aside", assessment, fast), {"reason": "Another input"})
    client.post(url("results:method", assessment), {"method": "workbook"})
    override = {"subject": "core", "seen": "0.25", "verdict": "good", "reason": "Bound by memory"}
    client.post(url("results:override", assessment), override)
    shown = client.get(url("results:page", assessment)).context["result"]

    ZipFile(io.BytesIO(client.get(url("transfer:export", assessment)).getvalue())).extractall(tmp_path)
    assert main(["assess", str(tmp_path), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)

    scores = {name: (rubric["score"], rubric["verdict"]) for name, rubric in printed["rubrics"].items()}
    assert scores == {name: (rubric.score, rubric.verdict) for name, rubric in shown.rubrics.items()}
    assert (scores["core"], scores["intra_node"]) == ((0.25, "good"), (2 / 128, "serious_flaw"))
    assert scores["inter_node"] == (1, "good")
    assert [check["message"] for check in printed["checks"]] == [check.message for check in shown.checks]
