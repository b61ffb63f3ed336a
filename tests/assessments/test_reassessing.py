import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from assessments.casework.deleting.services import delete_assessment
from assessments.casework.intake.services import reassess, save_answers, submit
from assessments.casework.intake.steps import NEEDED
from assessments.issuing.reports.services import additions, fingerprint, holds, issue_report
from assessments.models import Assessment, Job, Report, SideBySideReport, Stage
from assessments.results.services import override_verdict
from assessments.scoring.case import result_of
from assessments.scoring.changes import decide, follow_readings
from perfclinic.files.stored_result import from_stored
from perfclinic.model.verdicts import Verdict
from reports import side_by_side
from tests.jobs import run_due_jobs


def observe(assessment, rate):
    assessment.figures = {"core": {"peak": "10 GFLOP/s", "observed": f"{rate} GFLOP/s"}}
    assessment.save()


def issue(assessment, by):
    report = issue_report(assessment, by, version=1, confirmed=fingerprint(result_of(assessment)))
    Job.objects.all().delete()
    return report


def follow(earlier, by, rate):
    later = reassess(earlier, by)
    later.stage, later.request["revision"] = Stage.ACCEPTED, "<b>v2</b>"
    observe(later, rate)
    return later


def address(route, assessment, before, after):
    return reverse(route, args=[assessment.code_id], query={"before": before.pk, "after": after.pk})


@pytest.fixture
def first(assessment, assessor):
    observe(assessment, 2.5)
    return issue(assessment, assessor)


@pytest.mark.parametrize("who", ["owner", "colleague"])
def test_two_clicks_start_one_draft_that_lacks_the_revision(client, assessment, owner, who, request):
    client.force_login(request.getfixturevalue(who))
    for _ in range(2):
        response = client.post(reverse("intake:reassess", args=[assessment.pk]), follow=True)
    draft = Assessment.objects.exclude(pk=assessment.pk).get()
    assert (draft.code, draft.stage, draft.owners) == (assessment.code, Stage.DRAFT, [owner])
    assert draft.request == {"name": "Flow", "parallel_models": ["MPI"]}
    assert ("Enter the new tag" if who == "owner" else "The owner has a draft") in response.text


def test_a_draft_does_not_rename_the_earlier_assessment(assessment, owner):
    save_answers(reassess(assessment, owner), owner, {"name": "Secret"})
    assert str(Assessment.objects.get(pk=assessment.pk)) == "Flow"


def test_an_owner_compares_only_what_was_issued(client, assessment, first, owner, assessor, outsider):
    later = follow(assessment, owner, 7.5)
    code, unissued = (
        reverse("codes:code", args=[later.code_id]),
        address("codes:compare", later, first, later),
    )
    client.force_login(assessor)
    assert "+0.500" in client.get(unissued).text
    assert "0.750" in client.get(code).text
    client.force_login(owner)
    assert client.get(unissued).status_code == 404
    assert client.post(address("codes:pdf", later, first, later)).status_code == 404
    assert "0.750" not in client.get(code).text

    issued = address("codes:compare", later, first, issue(later, assessor))
    observe(later, 9)
    page = client.get(issued).text
    assert "+0.500" in page
    assert "<b>" not in page + client.get(code).text
    assert issued.replace("&", "&amp;") in client.get(later.get_absolute_url()).text
    client.force_login(outsider)
    assert client.get(issued).status_code == 404


def test_a_job_makes_the_pdf_and_a_change_outdates_it(
    client, assessment, first, assessor, settings, tmp_path, monkeypatch
):
    settings.MEDIA_ROOT = tmp_path
    monkeypatch.setattr(side_by_side, "typeset", str.encode)
    later = follow(assessment, assessor, 7.5)
    pdf = address("codes:pdf", later, first, later)
    client.force_login(assessor)
    for rate, change in ((7.5, b"+0.500"), (9, b"+0.650")):
        observe(later, rate)
        assert client.get(pdf).status_code == 302
        client.post(pdf)
        assert "Making the PDF" in client.post(pdf, follow=True).text
        run_due_jobs()
        assert change in client.get(pdf).content
        assert SideBySideReport.objects.count() == 1


def test_the_code_page_takes_constant_queries(client, assessment, first, owner, assessor):
    client.force_login(owner)
    counts = set()
    for rate in (4, 5, 6):
        assessment = follow(assessment, owner, rate)
        issue(assessment, assessor)
        with CaptureQueriesContext(connection) as queries:
            assert f"0.{rate}00" in client.get(reverse("codes:code", args=[assessment.code_id])).text
        counts.add(len(queries))
    assert len(counts) == 1


def test_what_the_assessor_marks_holds_for_the_owner_and_the_pdf(
    client, assessment, first, owner, assessor, colleague, settings, tmp_path, monkeypatch
):
    settings.MEDIA_ROOT = tmp_path
    monkeypatch.setattr(side_by_side, "typeset", str.encode)
    later = follow(assessment, assessor, 7.5)
    later.machine = {"name": "Another", "cores_per_node": "128"}
    later.save()
    later.memberships.get_or_create(user=assessor, role="assessor")
    second = issue(later, assessor)
    page, pdf = (address(route, later, first, second) for route in ("codes:compare", "codes:pdf"))
    meant, mark = {"changed": "machine.name"}, ">Changed on purpose</span>"
    for user in (owner, colleague):
        client.force_login(user)
        assert client.post(page, meant).status_code == 404
        assert mark not in client.get(page + "&changed=machine.name").text
    client.force_login(assessor)
    assert client.post(page, {"changed": "nonsense"}).status_code == 200
    client.post(address("codes:compare", later, first, later), meant)  # On the work in progress.

    client.force_login(owner)
    assert mark in client.get(page).text
    assert mark in client.get(address("codes:compare", later, second, first)).text
    client.post(pdf)
    run_due_jobs()
    assert mark.encode() in client.get(pdf).content

    client.force_login(assessor)
    Assessment.objects.filter(pk=later.pk).update(machine={"name": "A third"})
    assert mark not in client.get(address("codes:compare", later, first, later)).text
    client.post(page, {"initial-changed": '["machine.name"]'})
    assert mark not in client.get(page).text
    assert client.get(pdf).status_code == 302


def test_an_assessment_lists_only_ones_own_studies(client, assessment, owner, assessor):
    assessment.studies.create(kind="history", owner=owner, title="Nightly runs")
    for user, listed in ((owner, True), (assessor, False)):
        client.force_login(user)
        assert ("Nightly runs" in client.get(assessment.get_absolute_url()).text) is listed


def test_a_draft_does_not_rename_the_others_once_its_forerunner_is_deleted(assessment, assessor, owner):
    second = follow(assessment, assessor, 5)
    issue(second, assessor)
    draft = reassess(assessment, owner)
    delete_assessment(assessment, owner)
    save_answers(draft, owner, {"name": "Secret"})
    assert str(Assessment.objects.get(pk=second.pk)) == "Flow"


@pytest.mark.parametrize(("name", "kept"), [("x" * 300, "x" * 200), (["Flow"], "Flow")], ids=["long", "list"])
def test_a_name_that_only_an_import_allows_can_be_submitted_again(assessment, owner, name, kept):
    assessment.request |= dict.fromkeys(NEEDED, "Given") | {"name": name, "parallel_models": ["MPI"]}
    assessment.save()
    draft = reassess(assessment, owner)
    save_answers(draft, owner, {"revision": "v2"})
    submit(draft, owner)
    assert str(Assessment.objects.get(pk=draft.pk)) == kept


def test_a_new_name_is_the_reassessments_alone(client, assessment, first, owner, assessor):
    later = reassess(assessment, owner)
    save_answers(later, owner, dict.fromkeys(NEEDED, "Given") | {"name": "Surge", "parallel_models": ["MPI"]})
    submit(later, owner)
    client.force_login(assessor)
    assert "Surge" not in client.get(reverse("reporting:list", args=[assessment.pk])).text
    assert assessment.get_absolute_url() in client.get(reverse("casework:queue"), {"q": "flow"}).text
    page = client.get(reverse("codes:code", args=[later.code_id])).text
    assert "Assessments of Surge" in page
    assert "As Flow" in page


def test_one_persons_pdf_leaves_anothers(
    client, assessment, first, owner, assessor, settings, tmp_path, monkeypatch
):
    settings.MEDIA_ROOT = tmp_path
    monkeypatch.setattr(side_by_side, "typeset", str.encode)
    later = follow(assessment, assessor, 7.5)
    issued = address("codes:pdf", later, first, issue(later, assessor))
    asked = [
        (owner, issued),
        (assessor, f"{issued}&changed=machine.name"),  # As an address of release 0.1.0 gave marks.
        (assessor, address("codes:pdf", later, first, later)),
    ]
    for user, pdf in asked:
        client.force_login(user)
        client.post(pdf)
        run_due_jobs()
    for user, pdf in asked:
        client.force_login(user)
        assert b"+0.500" in client.get(pdf).content


def test_an_override_is_marked_wherever_its_verdict_is_shown(client, assessment, first, owner, assessor):
    later = follow(assessment, assessor, 2)
    later.memberships.get_or_create(user=assessor, role="assessor")
    override_verdict(later, assessor, result_of(later).rubrics["core"], Verdict.GOOD, "Bound by memory")
    tabs = ("casework:tasks", "evidence:list", "results:page", "walks:topics", "reporting:issue")
    code = reverse("codes:code", args=[later.code_id])
    pages = [(assessor, reverse(tab, args=[later.pk])) for tab in tabs]
    pages += [(assessor, page) for page in (reverse("casework:queue"), "/", code)]
    pages += [(assessor, address("codes:compare", later, first, later)), (owner, code)]
    for user, page in pages:
        if user == owner:
            issue(later, assessor)
        client.force_login(user)
        text = client.get(page).text.partition('id="method"')[0]  # That part gives the thresholds.
        after = re.findall(r"</span> Good</span>(.{0,50})", text)
        assert after, page
        assert all("overridden" in each for each in after), page
    Assessment.objects.filter(pk=later.pk).update(figures={})
    follow_readings(later)
    assert Assessment.objects.get(pk=later.pk).overridden == []  # It has lapsed.


def answered(assessment, by, reply):
    decide(assessment, by, "answered", "answer", "intra_node/T1", reply)
    return assessment


GONE = "Gone since the last assessment: “Too much serial work”."


def test_an_issued_reassessment_keeps_what_went_and_is_not_outdated_by_its_forerunner(
    client, assessment, owner, assessor
):
    answered(assessment, assessor, "no")
    later = answered(follow(assessment, owner, 7.5), assessor, "yes")
    assert result_of(later).since_last == ()  # The owner has not been shown that finding.
    issue(assessment, assessor)
    report = issue(later, assessor)
    assert from_stored(report.result).since_last[0] == GONE
    Report.objects.update(files={"pdf": {}})
    client.force_login(owner)
    assert GONE in client.get(reverse("gallery:publish", args=[later.pk, report.pk])).text

    answered(assessment, assessor, "yes")
    assert additions(report, result_of(later)) == []
    issue_report(assessment, assessor, version=2, confirmed=fingerprint(result_of(assessment)))
    assert GONE not in result_of(later).since_last
    assert holds(report, result_of(later))
    assert additions(report, result_of(later)) == ["the comparison with the last assessment as it now stands"]
    delete_assessment(assessment, owner)
    assert result_of(later).since_last == ()
    assert holds(report, result_of(later))


def test_nothing_of_the_forerunner_is_told_to_another_owner(assessment, first, owner, outsider):
    later = follow(assessment, owner, 7.5)
    assert result_of(later).since_last
    later.memberships.create(user=outsider, role="owner")
    assert result_of(later).since_last == ()
