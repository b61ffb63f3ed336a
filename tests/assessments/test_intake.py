import pytest
from django.urls import reverse

from assessments.casework.intake import services
from assessments.casework.services import conclude, take
from assessments.common.refusal import RefusedError
from assessments.models import Assessment, Code, Stage

CODE = {"name": "Flow", "repository": "https://example.org/flow.git", "revision": "v1.2"}
REST = {"benchmark": "A cavity", "build_instructions": "make", "run_instructions": "./flow"}


@pytest.fixture
def draft(client, owner):
    client.force_login(owner)
    return services.start_request(owner, CODE)


@pytest.fixture
def submitted(draft, owner):
    services.save_answers(draft, owner, REST)
    services.submit(draft, owner)
    return draft


def url(assessment, name, *more):
    return reverse(f"intake:{name}", args=[assessment.pk, *more])


def save(client, assessment, step, query="", **typed):
    response = client.post(url(assessment, "step", step) + query, typed)
    assessment.refresh_from_db()
    return response


def test_a_draft_starts_with_its_first_saved_step(client, owner):
    client.force_login(owner)
    assert "Owner, owner@example.org" in client.get(reverse("intake:start"), follow=True).text
    assert "Enter the name of the code" in client.post(reverse("intake:start"), {}).text
    assert not Assessment.objects.exists()
    response = client.post(reverse("intake:start"), CODE | {"description": "", "contact": ""})
    draft = Assessment.objects.get()
    assert (draft.request, draft.stage, draft.owners, draft.code.name) == (CODE, "draft", [owner], "Flow")
    assert response.url == url(draft, "step", "benchmark")


def test_leaving_for_later_demands_nothing(client, draft):
    assert save(client, draft, "benchmark", expected_output="42").status_code == 200
    assert (
        save(client, draft, "benchmark", expected_output="43", action="later").url == draft.get_absolute_url()
    )
    assert draft.request == CODE | {"expected_output": "43"}


def test_a_half_typed_figure_is_shown_again_and_the_rest_is_saved(client, draft):
    response = save(client, draft, "scaling", peak_memory="17.6", storage="2 GB", action="later")
    assert list(response.context["form"].errors) == ["peak_memory"]
    assert 'value="17.6"' in response.text
    assert draft.request == CODE | {"storage": "2 GB"}


def test_the_codes_name_follows_the_request(client, draft):
    save(client, draft, "code", **CODE | {"name": "Flow 2"})
    assert Code.objects.get().name == "Flow 2"
    assert "name" in save(client, draft, "code", **CODE | {"name": "x" * 201}).context["form"].errors


def test_example_runs_grow_by_a_row(client, draft):
    response = save(
        client, draft, "run", "?from=check", action="add_run", **{"example_runs-0-runtime": "90 s"}
    )
    assert draft.request["example_runs"] == [{"runtime": "90 s"}]
    assert "?from=check#" in response.url
    page = client.get(response.url).text
    assert 'name="example_runs-1-runtime"' in page
    assert 'name="example_runs-2-runtime"' not in page


def test_rubrics_are_suggested_until_the_owner_chooses(client, draft):
    def ticked():
        return client.get(url(draft, "step", "scope")).context["form"]["rubrics"].value()

    save(client, draft, "build", build_instructions="make", parallel_models=["OpenMP"])
    assert ticked() == ["core", "intra_node", "io"]
    save(client, draft, "scope", rubrics=["core"])
    assert ticked() == ["core"]
    assert "suggest: Core, Intra-node, I/O" in client.get(url(draft, "request")).text


def test_no_parallel_model_excludes_the_others(client, draft):
    response = save(client, draft, "build", build_instructions="make", parallel_models=["MPI", "none"])
    assert list(response.context["form"].errors) == ["parallel_models"]


def test_change_links_come_back_to_the_answers(client, draft):
    page = client.get(url(draft, "request")).text
    assert "Not provided" in page
    assert url(draft, "step", "code") + "?from=check#id_revision" in page
    assert save(client, draft, "code", "?from=check", **CODE).url == url(draft, "request")


def test_the_owner_is_warned_of_a_branch_before_the_request_freezes(client, draft, owner):
    assert client.get(url(draft, "request")).context["checks"] == []
    services.save_answers(draft, owner, {"revision": "main"})
    assert "names a branch" in client.get(url(draft, "request")).text


def test_answers_are_shown_as_text(client, draft, owner):
    services.save_answers(draft, owner, {"name": "<b>Flow</b>", "job_script": "</pre><i>"})
    page = client.get(url(draft, "request")).text
    assert "https://example.org/flow.git" in page
    assert not any(markup in page for markup in ('href="https://example.org', "<b>", "<i>"))


def test_submitting_lists_what_is_missing(client, draft, owner):
    response = client.post(url(draft, "submit"))
    assert [field.key for _, field, _ in response.context["problems"]] == list(REST)
    assert "<title>Error: " in response.text
    with pytest.raises(RefusedError, match="Benchmark case"):
        services.submit(draft, owner)
    services.save_answers(draft, owner, REST)
    client.post(url(draft, "submit"))
    assert Assessment.objects.get().stage == "submitted"


def test_a_submitted_request_is_frozen(client, submitted):
    assert client.get(url(submitted, "step", "code")).url == url(submitted, "request")
    late = save(client, submitted, "code", **CODE | {"revision": "v2"})
    assert "has been submitted" in late.text
    assert 'value="v2"' in late.text
    client.post(url(submitted, "delete"))
    client.post(url(submitted, "submit"))
    assert Assessment.objects.get().request["revision"] == "v1.2"
    assert submitted.events.filter(summary__contains="submitted").count() == 1


def test_a_returned_request_is_changed_and_resubmitted(client, submitted, assessor):
    take(submitted, assessor)
    conclude(submitted, assessor, Stage.RETURNED, "Name the tag.")
    for page in (submitted.get_absolute_url(), url(submitted, "request"), url(submitted, "step", "code")):
        assert "Name the tag." in client.get(page).text
    save(client, submitted, "code", **CODE | {"revision": "v2"})
    change = {"key": "code.revision", "label": "Frozen tag or commit", "before": "v1.2", "after": "v2"}
    assert submitted.events.first().changes == [change]
    client.post(url(submitted, "submit"))
    submitted.refresh_from_db()
    assert (submitted.stage, submitted.checklist, submitted.assessor) == ("submitted", {}, assessor)
    assert "Name the tag." in client.get(reverse("casework:history", args=[submitted.pk])).text


def test_what_a_draft_once_said_stays_out_of_the_history(draft, owner):
    services.save_answers(draft, owner, {"revision": "v2"})
    assert [(event.summary, event.changes) for event in draft.events.all()] == [
        ("saved the draft", []),
        ("started the request", []),
    ]


def test_a_draft_is_deleted_after_asking(client, draft):
    assert "Delete this draft?" in client.get(url(draft, "delete")).text
    assert Assessment.objects.exists()
    client.post(url(draft, "delete"))
    assert not Assessment.objects.exists()
    assert not Code.objects.exists()


@pytest.mark.parametrize("who", ["outsider", "assessor", "administrator"])
def test_a_draft_is_its_owners_alone(client, draft, request, who):
    client.force_login(request.getfixturevalue(who))
    assert "Flow" not in client.get(reverse("home")).text
    for page in (draft.get_absolute_url(), url(draft, "request")):
        assert client.get(page).status_code == 404
    for page in (url(draft, "step", "code"), url(draft, "submit"), url(draft, "delete")):
        assert client.post(page, CODE).status_code == 404
