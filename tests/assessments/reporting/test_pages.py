from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from assessments.evidence.services import add_files
from assessments.issuing.reports import services
from assessments.models import Job, Report, StoredReading
from assessments.results.services import write_note
from tests.assessments.evidence_pages import TIMES
from tests.jobs import run_due_jobs
from tests.ncu_output import profile
from tests.perfclinic.diagnosis.test_gpu import full
from tests.perfclinic.selection.evidence import POOR, sweep

POLL = {"HX-Request": "true", "HX-Target": "reports"}


@pytest.fixture
def url(assessment):
    return lambda name, *arguments: reverse(f"reporting:{name}", args=[assessment.pk, *arguments])


@pytest.fixture(autouse=True)
def signed_in(client, assessor):
    client.force_login(assessor)


def confirmation(client, url):
    return client.get(url("issue")).context["form"].initial


def issue(client, url):
    client.post(url("issue"), confirmation(client, url))
    run_due_jobs()
    return Report.objects.first()


def change(assessment):
    assessment.figures = {"core": {"peak": "10 GFLOP/s", "observed": "9 GFLOP/s"}}
    assessment.save(update_fields=["figures"])


def test_progress_shows_with_and_without_javascript_until_the_pdf_is_ready(client, url):
    page = client.post(url("draft"), follow=True).text
    assert '<noscript><meta http-equiv="refresh"' in page
    assert "hx-trigger" in page

    Job.objects.update(state="running", progress=35, step="Laying out the pages")
    part = client.get(url("list"), headers=POLL).text
    assert "Laying out the pages" in part
    assert 'value="35"' in part
    assert "<html" not in part

    run_due_jobs()
    part = client.get(url("list"), headers=POLL).text
    assert "Download PDF" in part
    assert "hx-trigger" not in part
    assert "http-equiv" not in client.get(url("list")).text


def test_a_long_wait_is_explained(client, url):
    assert "longer than usual" not in client.post(url("draft"), follow=True).text
    Job.objects.update(due_at=timezone.now() - timedelta(minutes=1))
    assert "longer than usual" in client.get(url("list")).text


def test_a_failure_shows_its_reason_and_a_retry_to_the_assessor(client, url, assessor, owner):
    client.post(url("issue"), confirmation(client, url))
    retry = url("retry", Report.objects.get().pk)
    Job.objects.update(state="failed", attempts=3, error="Bad <b>font</b>")

    client.force_login(owner)
    page = client.get(url("list")).text
    assert "could not be made" in page
    assert "font" not in page
    assert retry not in page
    assert client.post(retry).status_code == 404

    client.force_login(assessor)
    page = client.get(url("list")).text
    assert "Bad &lt;b&gt;font" in page
    assert retry in page
    client.post(retry)
    run_due_jobs()
    assert "Download PDF" in client.get(url("list")).text


def test_the_confirmation_lists_what_is_not_assessed_and_open_checks(client, url, assessment):
    assessment.request |= {"revision": "main"}
    change(assessment)
    assessment.save()
    response = client.get(url("issue"))
    not_assessed = [rubric.name for rubric in response.context["not_assessed"]]
    assert "intra_node" in not_assessed
    assert "core" not in not_assessed
    assert "unfrozen-revision" in [check.id for check in response.context["open_checks"]]
    assert "not assessed" in response.text
    assert not Report.objects.exists()


def test_a_double_click_issues_once(client, url, assessment):
    form = confirmation(client, url)
    assert [client.post(url("issue"), form).url for _ in range(2)] == [url("list")] * 2
    assert (Report.objects.count(), assessment.events.count()) == (1, 1)


def test_only_what_was_confirmed_is_issued(client, url, assessment):
    form = confirmation(client, url)
    client.post(url("issue"), form | {"version": 7})
    client.post(url("issue"), {})
    change(assessment)
    assert "Nothing was issued" in client.post(url("issue"), form, follow=True).text
    assert not Report.objects.exists()


def test_the_page_says_when_the_result_differs_from_the_issued_one(client, url, assessment, owner):
    issue(client, url)
    assert "Version 1 holds the current result" in client.get(url("list")).text
    change(assessment)
    assert "has changed since version 1" in client.get(url("list")).text
    client.force_login(owner)
    assert "has changed" not in client.get(url("list")).text


@pytest.mark.parametrize("edit", ["figures", "note"])
def test_an_upgrade_that_only_rewords_is_no_change_of_result(client, url, assessment, assessor, edit):
    stored = issue(client, url).result
    stored["result"]["version"] = "0.0.1"
    stored["result"]["rubrics"]["core"]["next_step"] = "Measure it."
    Report.objects.update(result=stored)
    page = client.get(url("list")).text
    assert "holds the current verdicts, scores and findings" in page
    assert "has changed" not in page
    if edit == "note":
        write_note(assessment, assessor, "core", "Look at the inner loop.")
    else:
        change(assessment)
    assert "has changed since version 1" in client.get(url("list")).text


def test_an_upgrade_that_alters_a_gain_is_a_change(client, url, assessment, assessor):
    add_files(assessment, assessor, [ContentFile(profile(full(4, 95, "a", waves=0.5)).encode(), "ncu.csv")])
    stored = issue(client, url).result
    stored["result"]["version"] = "0.0.1"
    lead = stored["result"]["diagnosis"]["leads"][0]
    lead["gain_term"] = {"text": "100×", "fact": "gone"}  # How a gain is printed does not count.
    Report.objects.update(result=stored)
    assert "has changed since version 1" not in client.get(url("list")).text
    lead["gain"] = 100.0
    Report.objects.update(result=stored)
    assert "has changed since version 1" in client.get(url("list")).text


def test_files_that_wait_to_be_read_again_are_no_change(client, url, assessment, assessor, monkeypatch):
    add_files(assessment, assessor, [ContentFile(TIMES, "times.csv")])
    issue(client, url)
    StoredReading.objects.update(version="earlier")
    monkeypatch.setattr("assessments.scoring.readings.current.SMALL", 0)
    page = client.get(url("list")).text
    assert "Read now" in page
    assert "has changed" not in page


def test_no_mail_is_promised_without_a_mail_server(client, url, assessment, owner, settings):
    assert "told by e-mail" in client.get(url("issue")).text
    settings.EMAIL_BACKEND = "assessments.common.notices.console.Console"
    assert "sends no e-mail, so tell them yourself" in client.get(url("issue")).text
    client.force_login(owner)
    assert "so tell Assessor yourself" in client.get(reverse("deleting:delete", args=[assessment.pk])).text


def test_an_unchosen_benchmark_is_named_before_issuing(client, url, assessment, assessor):
    assessment.machine = {"cores_per_node": "8"}
    assessment.save(update_fields=["machine"])
    worse = {1: 300, 2: 290, 4: 280, 8: 270}  # 1 of 8 cores, against 2: a serious flaw either way.
    texts = {**sweep("large/", "./heat large.in", worse), **sweep("small/", "./heat small.in", POOR)}
    add_files(assessment, assessor, [ContentFile(text.encode(), name) for name, text in texts.items()])
    assert "The benchmark is not chosen" in client.get(url("issue")).text
    assert "Choose the benchmark" in client.get(assessment.get_absolute_url()).text


def test_the_page_says_when_the_draft_is_out_of_date(client, url, assessment):
    assert "has changed" not in client.post(url("draft"), follow=True).text
    change(assessment)
    assert "has changed since the draft" in client.get(url("list")).text


@pytest.mark.parametrize(
    ("who", "released", "unreleased", "editing"),
    [
        ("assessor", 200, 200, 302),
        ("colleague", 200, 200, 404),
        ("owner", 200, 404, 404),
        ("outsider", 404, 404, 404),
    ],
)
def test_who_gets_what(request, client, url, assessment, assessor, who, released, unreleased, editing):
    reports = [services.request_pre_assessment_report(assessment, assessor), issue(client, url)]
    draft = services.request_draft(assessment, assessor)
    run_due_jobs()
    client.force_login(request.getfixturevalue(who))

    def statuses(*urls):
        return {client.get(address).status_code for address in urls}

    for extension in ("pdf", "html", "md"):
        assert statuses(url("list"), *(url("download", r.pk, extension) for r in reports)) == {released}
        assert statuses(url("preview"), url("markdown"), url("download", draft.pk, extension)) == {unreleased}
    assert (str(draft.pk) in client.get(url("list")).text) == (unreleased == 200)
    assert {client.post(to).status_code for to in (url("draft"), url("retry", draft.pk))} == {editing}
    assert statuses(url("issue")) == {200 if editing == 302 else 404}


def test_html_is_sandboxed_and_other_files_are_downloads(client, url):
    report = issue(client, url)
    for address in (url("preview"), url("download", report.pk, "html")):
        assert client.get(address)["Content-Security-Policy"].startswith("sandbox; default-src 'none'")
    pdf = client.get(url("download", report.pk, "pdf"))
    assert pdf.content == b"%PDF Version 1"
    assert pdf["Content-Disposition"] == 'attachment; filename="flow-assessment-v1.pdf"'
    assert client.get(url("download", report.pk, "exe")).status_code == 404


def test_a_damaged_file_is_not_passed_off_as_the_report(client, url, files):
    report = issue(client, url)
    for file in files():
        file.write_bytes(b"something else")
    assert "missing or damaged" in client.get(url("download", report.pk, "pdf"), follow=True).text


def test_the_list_takes_the_same_queries_for_any_number_of_reports(client, url):
    counts = []
    for _ in range(3):
        issue(client, url)
        with CaptureQueriesContext(connection) as queries:
            client.get(url("list"))
        counts.append(len(queries))
    assert len(set(counts)) == 1
