import pytest
from django.urls import reverse

from assessments.casework import services
from assessments.common.refusal import RefusedError
from assessments.evidence.services import type_figures
from assessments.models import Assessment, Stage


@pytest.fixture
def submitted(client, assessment, assessor):
    Assessment.objects.update(stage=Stage.SUBMITTED, checklist={}, machine={})
    assessment.refresh_from_db()
    client.force_login(assessor)
    return assessment


def url(assessment, name):
    return reverse(f"casework:{name}", args=[assessment.pk])


def post(client, assessment, page, /, **typed):
    response = client.post(url(assessment, page), typed, follow=True)
    assessment.refresh_from_db()
    return response


def next_task(client, assessment):
    return client.get(url(assessment, "history")).context["frame"]["step"].title


def test_a_taken_request_changes_hands_only_by_assignment(client, submitted, assessor, colleague, owner):
    client.force_login(colleague)
    assert "Assessor has already taken" in post(client, submitted, "take").text
    assert "not an active assessor" in post(client, submitted, "assign", assessor=owner.pk).text
    assert submitted.assessor == assessor
    post(client, submitted, "assign", assessor="")
    assert submitted.assessor is None
    post(client, submitted, "take")
    assert submitted.assessor == colleague
    post(client, submitted, "assign", assessor=assessor.pk)
    assert submitted.assessor == assessor
    assert str(submitted.events.first()) == "Colleague assigned it to Assessor"


@pytest.mark.parametrize("who", ["owner", "outsider", "colleague", "administrator"])
def test_only_its_assessor_does_the_pre_assessment(client, submitted, request, who):
    user = request.getfixturevalue(who)
    client.force_login(user)
    for page in ("machine", "checklist", "outcome"):
        assert post(client, submitted, page, outcome="accepted").status_code == 404
    assert client.get(url(submitted, "pre_assessment")).status_code == (200 if user.is_assessor else 404)
    with pytest.raises(RefusedError, match="assigned assessor"):
        services.conclude(submitted, user, Stage.ACCEPTED)


def test_the_next_step_leads_the_assessor_on(client, submitted, assessor):
    assert next_task(client, submitted) == "Describe the machine"
    post(client, submitted, "machine", cores_per_node="64")
    assert next_task(client, submitted) == "Fill in the checklist"
    post(client, submitted, "checklist", built_as_instructed="true")
    assert next_task(client, submitted) == "Decide the outcome"
    post(client, submitted, "outcome", outcome="accepted")
    assert next_task(client, submitted) == "Add evidence"
    type_figures(submitted, assessor, {"core.peak": "10 GFLOP/s", "core.observed": "1 GFLOP/s"})
    assert next_task(client, submitted) == "Look for the cause"
    type_figures(submitted, assessor, {"core.observed": "9 GFLOP/s"})
    assert next_task(client, submitted) == "Read the results, then issue the report"
    Assessment.objects.update(due="")  # As an earlier release left it.
    assert next_task(client, submitted) == "Read the results, then issue the report"
    Assessment.objects.update(stage=Stage.ISSUED)
    assert next_task(client, submitted) == "The report is issued"


def test_someone_who_is_both_is_shown_whichever_side_is_due(client, submitted, assessor):
    submitted.memberships.filter(role="owner").update(user=assessor)
    assert next_task(client, submitted) == "Describe the machine"
    post(client, submitted, "outcome", outcome="returned", reasons="No input.")
    assert next_task(client, submitted) == "Change and resubmit the request"


def test_acceptance_records_the_method_and_releases_a_report(client, submitted):
    post(client, submitted, "outcome", outcome="accepted")
    assert (submitted.stage, submitted.checklist) == ("accepted", {"outcome": "accepted"})
    assert submitted.decisions.get().kind == "method"
    assert submitted.verdicts["gpu"] == "not_applicable"
    assert list(submitted.reports.values_list("kind", "version")) == [("pre_assessment", 1)]


@pytest.mark.parametrize("outcome", ["returned", "rejected"])
def test_a_return_or_rejection_needs_reasons_which_the_owner_reads(
    client, submitted, assessor, owner, outcome
):
    assert "Tell the owner why" in post(client, submitted, "outcome", outcome=outcome, reasons=" ").text
    with pytest.raises(RefusedError, match="why"):
        services.conclude(submitted, assessor, Stage(outcome))
    post(client, submitted, "outcome", outcome=outcome, reasons="It asks for a key press.")
    assert (submitted.stage, submitted.reports.count()) == (outcome, 1)
    client.force_login(owner)
    assert "It asks for a key press." in client.get(url(submitted, "tasks")).text


@pytest.mark.parametrize("stage", [stage for stage in Stage if stage != Stage.SUBMITTED])
def test_an_outcome_is_refused_once_the_stage_has_moved_on(submitted, assessor, stage):
    Assessment.objects.update(stage=stage)
    with pytest.raises(RefusedError, match="not waiting"):
        services.conclude(submitted, assessor, Stage.REJECTED, "Too late.")
    assert Assessment.objects.get().stage == stage


def test_the_checks_of_request_and_checklist_show_before_the_outcome(client, submitted):
    Assessment.objects.update(request={"revision": "main", "compiler_flags": "-O0"})
    post(client, submitted, "machine", exclusive="false", memory_per_node="256 GB")
    post(client, submitted, "checklist", runtime="5 s", peak_memory="1 GB")
    raised = {check.id for check in client.get(url(submitted, "outcome")).context["checks"]}
    assert raised == {
        "unfrozen-revision",
        "compiler-flags",
        "not-exclusive",
        "runtime-length",
        "memory-footprint",
    }


def test_corrections_after_acceptance_are_in_the_history_and_keep_the_outcome(client, assessment, assessor):
    client.force_login(assessor)
    post(client, assessment, "machine", name="Cluster", cores_per_node="64")
    [change] = assessment.events.first().changes
    assert (change["label"], change["before"], change["after"]) == ("Physical cores per node", "128", "64")
    post(client, assessment, "checklist", runtime="90 s", outcome="rejected")
    assert assessment.checklist == {"outcome": "accepted", "runtime": "90 s"}


def test_an_owner_sees_no_unreleased_work(client, assessment, assessor, owner):
    services.save_section(assessment, assessor, "machine", {"processor": "Prototype"})
    Assessment.objects.update(verdicts={"core": "serious_flaw"})
    pages = (reverse("home"), url(assessment, "tasks"), url(assessment, "history"))
    for user, sees in ((assessor, True), (owner, False)):
        client.force_login(user)
        text = "".join(client.get(page).text for page in pages)
        assert ("Serious flaw" in text, "Prototype" in text) == (sees, sees)


def test_comments_are_markdown_and_nothing_more(client, assessment, owner, colleague, outsider):
    client.force_login(owner)
    assert "Write something" in post(client, assessment, "comments", text=" \r\n").text
    post(client, assessment, "comments", text="**Why** so slow? <script>alert(1)</script>")
    client.force_login(colleague)
    page = client.get(url(assessment, "comments")).text
    assert "<strong>Why</strong>" in page
    assert "<script>alert" not in page
    client.force_login(outsider)
    assert post(client, assessment, "comments", text="Hello").status_code == 404
    assert assessment.comments.count() == 1


def test_the_overview_offers_every_assessor_with_the_present_one_chosen(
    client, assessment, assessor, colleague
):
    colleague.name = "<Colleague>"
    colleague.save()
    client.force_login(colleague)
    page = client.get(assessment.get_absolute_url()).text
    assert f'<option value="{assessor.pk}" selected>Assessor</option>' in page
    assert f'<option value="{colleague.pk}">&lt;Colleague&gt;</option>' in page
