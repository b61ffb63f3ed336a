from dataclasses import replace

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from assessments.casework.services import add_comment
from assessments.common.refusal import RefusedError
from assessments.issuing.gallery import services
from assessments.issuing.reports.services import request_draft, request_pre_assessment_report
from assessments.models import Assessment, Code, Notice, Publication, Report
from assessments.results.services import override_verdict
from perfclinic.files.stored_result import from_stored, to_stored
from perfclinic.model.setup import Setup, Stated
from perfclinic.model.verdicts import Verdict
from tests.reports.profiled import profiled

GALLERY = "/gallery/"


@pytest.fixture
def public():
    return Client()


@pytest.fixture
def report(client, assessment, owner, issue):
    """3 of 10 GFLOP/s, which is a serious flaw."""
    assessment.request |= {"contact": "team@example.org", "description": "Strömung in <b>pipes</b>"}
    assessment.figures = {"core": {"peak": "10 GFLOP/s", "observed": "3 GFLOP/s"}}
    assessment.save()
    client.force_login(owner)
    return issue(assessment)


def url(name, report):
    return reverse(f"gallery:{name}", args=[report.assessment_id, report.pk])


def addresses(publication):
    page = publication.get_absolute_url()
    return [page, f"{page}report.pdf", f"{page}report.html"]


def test_nothing_is_public_until_the_owner_ticks_the_box(client, public, report):
    for entry in ("reporting:list", "casework:tasks"):
        assert url("publish", report) in client.get(reverse(entry, args=[report.assessment_id])).text
    page = client.get(url("publish", report)).text
    assert all(text in page for text in ("team@example.org", "Assessor as the assessor", "Cluster"))
    assert "Tick this box" in client.post(url("publish", report)).text
    assert "No report has been published" in public.get(GALLERY).text

    for _ in range(2):
        response = client.post(url("publish", report), {"consent": "on"})
        assert response.url == Publication.objects.get().get_absolute_url()
    assert public.get(f"{response.url}report.pdf").content == b"%PDF 1"
    assert "sandbox" in public.get(f"{response.url}report.html")["Content-Security-Policy"]
    assert public.get(f"{response.url}report.md").status_code == 404
    for page in (public.get(GALLERY).text, public.get(response.url).text):
        assert "</span> Serious flaw" in page
        assert "Strömung in &lt;b&gt;pipes" in page
    (event,) = report.assessment.events.filter(summary__contains="published")
    assert event.actor_name == "Owner"
    assert Notice.objects.get(subject__contains="published").address == "assessor@example.org"


def test_the_owner_sees_the_setup_that_becomes_public(client, report):
    setup = Setup((Stated("command", "mpirun /work/ada/<app>", "measure.jsonl"),))
    Report.objects.filter(pk=report.pk).update(
        result=to_stored(replace(from_stored(report.result), setup=setup))
    )
    assert "mpirun /work/ada/&lt;app&gt;" in client.get(url("publish", report)).text


def test_an_overridden_verdict_is_marked_in_public(public, report, assessment, owner, assessor, issue):
    services.publish(report, owner)
    assert "overridden" not in public.get(GALLERY).text

    core = from_stored(report.result).rubrics["core"]
    override_verdict(assessment, assessor, core, Verdict.GOOD, "It is bound by memory, and at that roof.")
    publication = services.publish(issue(assessment), owner)
    assert "overridden" in public.get(publication.get_absolute_url()).text
    (marked,) = (cell for cell in public.get(GALLERY).text.split("<td ") if "overridden" in cell)
    assert marked.startswith('data-rubric="Core"')
    assert "</span> Good" in marked


def test_only_the_frozen_report_is_public(public, report, assessment, owner):
    publication = services.publish(report, owner)
    pages = [GALLERY, *addresses(publication)]
    before = [public.get(page).content for page in pages]
    Code.objects.update(name="Secret")
    Assessment.objects.update(request={"name": "Secret"}, machine={"name": "Secret"}, figures={})
    add_comment(assessment, owner, "Secret")
    assert [public.get(page).content for page in pages] == before
    assert "flow-assessment-v1.pdf" in public.get(pages[2])["Content-Disposition"]
    for private in (assessment.pk, report.pk, owner.email):
        assert not any(str(private).encode() in content for content in before)


@pytest.mark.parametrize("who", ["owner", "assessor", "administrator"])
def test_nothing_of_a_withdrawn_report_answers_or_was_cached(who, client, public, report, owner, request):
    publication = services.publish(report, owner)
    for page in (GALLERY, *addresses(publication)):
        assert "no-store" in public.get(page)["Cache-Control"]
    client.force_login(request.getfixturevalue(who))
    assert url("withdraw", report) in client.get(reverse("reporting:list", args=[report.assessment_id])).text
    for _ in range(2):
        assert "no longer public" in client.post(url("withdraw", report), follow=True).text
    assert "Flow" not in public.get(GALLERY).text
    told = Notice.objects.filter(subject__contains="out of the gallery").values_list("address", flat=True)
    assert sorted(told) == [f"{name}@example.org" for name in ("assessor", "owner") if name != who]

    services.publish(report, owner)  # Which must not bring the old address back.
    assert [public.get(page).status_code for page in addresses(publication)] == [404, 404, 404]
    assert "it has been withdrawn" in public.get(publication.get_absolute_url()).text


def test_a_later_version_needs_its_own_consent(public, report, assessment, owner, assessor, issue):
    first = services.publish(report, owner).get_absolute_url()
    request_draft(assessment, assessor)
    assert "superseded" not in (public.get(first).text + public.get(GALLERY).text).lower()
    later = issue(assessment)
    assert "That one is not public" in public.get(first).text
    assert "Superseded" in public.get(GALLERY).text
    assert public.get(f"{first}report.pdf").content == b"%PDF 1"

    second = services.publish(later, owner).get_absolute_url()
    assert f'<a href="{second}">Read version 2' in public.get(first).text
    listing = public.get(GALLERY).text
    assert (first in listing, second in listing, "Superseded" in listing) == (False, True, False)


def test_only_the_owners_last_finished_report_can_be_published(client, report, owner, assessor, issue):
    assessment = report.assessment
    with pytest.raises(RefusedError, match="Only its owner"):
        services.publish(report, assessor)
    unmade = issue(assessment, made=False)
    for refused, reason in ((report, "Only the last issued"), (unmade, "files are not made yet")):
        assert reason in client.get(url("publish", refused)).text
        assert reason in client.post(url("publish", refused), {"consent": "on"}, follow=True).text
    for other in (request_draft(assessment, assessor), request_pre_assessment_report(assessment, assessor)):
        assert client.post(url("publish", other), {"consent": "on"}).status_code == 404
    assert not Publication.objects.exists()


@pytest.mark.parametrize("origin", [{"is_example": True}, {"import_checksum": "0" * 64}])
def test_nobody_here_can_consent_for_an_example_or_an_import(origin, client, report):
    Assessment.objects.update(**origin)
    response = client.post(url("publish", report), {"consent": "on"}, follow=True)
    assert "Nothing was published" in response.text
    assert url("publish", report) not in response.text
    assert not Publication.objects.exists()


def test_a_lost_file_is_explained(public, report, owner, tmp_path):
    (tmp_path / report.files["pdf"]["key"]).unlink()
    response = public.get(addresses(services.publish(report, owner))[1], follow=True)
    assert "missing or damaged" in response.text


@pytest.mark.parametrize(
    ("words", "found"),
    [("STRÖMUNG mpi", 1), ("cluster v1.2", 1), ("flow cuda", 0), ("%", 0), ("team@example.org", 0)],
)
def test_every_word_of_a_search_must_appear(words, found, public, report, owner):
    services.publish(report, owner)
    response = public.get(GALLERY, {"q": words})
    assert len(response.context["page"]) == found
    assert ("Nothing matches" in response.text) == (not found)


def test_the_list_is_paged_and_its_queries_do_not_grow(public, report, owner):
    def queries(**query):
        with CaptureQueriesContext(connection) as made:
            response = public.get(GALLERY, query)
        return len(made), len(response.context["page"])

    verdicts = services.publish(report, owner).verdicts
    assert queries() == (2, 1)
    for _ in range(30):
        other = Assessment.objects.create(code=report.assessment.code)
        copy = Report.objects.create(assessment=other, kind="final", version=1, result={})
        Publication.objects.create(report=copy, name="Flow", verdicts=verdicts)
    assert [queries(), queries(page=2), queries(page="x", q="\0")] == [(2, 25), (2, 6), (2, 25)]


@pytest.mark.parametrize("sent", [{"earlier": "on"}, {}])
def test_an_earlier_version_never_comes_back_unannounced(
    client, public, report, assessment, owner, issue, sent
):
    services.publish(report, owner)
    services.publish(second := issue(assessment), owner)
    page = client.get(reverse("reporting:list", args=[assessment.pk])).text
    assert 'name="earlier" checked' in page
    assert "Otherwise the gallery lists version 1 again" in page
    answer = client.post(url("withdraw", second), sent, follow=True).text
    assert ("Version 1 is no longer public" if sent else "Version 1 is still public") in answer
    assert ("Superseded" in public.get(GALLERY).text) is not bool(sent)


def test_the_owner_sees_the_source_lines_that_become_public(client, report):
    assert "Your source code" not in client.get(url("publish", report)).text
    Report.objects.filter(pk=report.pk).update(result=to_stored(profiled()))
    page = client.get(url("publish", report)).text
    assert "4 lines of solve.cpp" in page
    assert "// &lt;b&gt;hot" in page
    assert "private_line" not in page  # Of the second place, which the report does not quote.
