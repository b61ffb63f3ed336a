"""Every operation, tried by every kind of visitor."""

import pytest
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client

from assessments.api.urls import urlpatterns
from assessments.evidence.services import add_files
from assessments.issuing.reports import services
from assessments.issuing.transfer.exporting import export_response
from assessments.scoring.case import result_of
from tests.assessments.api.calling import REQUEST, RUNS, Caller
from tests.assessments.api.rules import API_RULES, EVERYONE, INVOLVED, SIGNED_IN
from tests.jobs import run_due_jobs


def test_every_route_has_a_rule_and_no_operation_has_vanished(client):
    assert {f"api:{each.name}" for each in urlpatterns} == API_RULES.keys()
    documented = {
        f"api:{operation['operationId']}": (method.upper(), path.removeprefix("/api/v1/"))
        for path, methods in client.get("/api/v1/openapi.json").json()["paths"].items()
        for method, operation in methods.items()
    }
    promised = {
        name: rule[:2] for name, rule in API_RULES.items() if name not in ("api:openapi", "api:unknown")
    }
    assert documented == promised


@pytest.fixture
def report(assessment, assessor):
    assessment.request = REQUEST
    assessment.save()
    add_files(assessment, assessor, [ContentFile(RUNS, "runs.csv")])
    confirmed = services.fingerprint(result_of(assessment))
    report = services.issue_report(assessment, assessor, version=1, confirmed=confirmed)
    run_due_jobs()
    assessment.refresh_from_db()
    return report


def send(client, name, assessment, report):
    rule, edits = API_RULES[name], {"edits": assessment.edits}
    url = "/api/v1/" + rule.path.format(assessment_id=assessment.pk, report_id=report.pk, extension="pdf")
    if name == "api:upload_evidence":
        return client.post(url, {"files": ContentFile(b"cores,time\n8,40\n", "more.csv")})
    if name == "api:import_assessment":
        return client.post(url, {"file": ContentFile(b"".join(export_response(assessment)), "flow.zip")})
    bodies = {
        "api:create_assessment": {"description": {"code": REQUEST}},
        "api:change_assessment": edits | {"description": {"core": {"peak": "8 GFLOP/s"}}},
        "api:conclude_request": edits | {"outcome": "accepted"},
        "api:issue_report": edits | {"version": 2},
        "api:push_folder": {"description": {}, "files": []},
    }
    return getattr(client, rule.method.lower())(url, bodies.get(name, {}), content_type="application/json")


def test_each_operation_lets_in_only_those_it_should(assessment, report, request):
    clients = {who: Caller(request.getfixturevalue(who)).client for who in SIGNED_IN} | {
        "anonymous": Client()
    }
    clients["anonymous"].force_login(
        request.getfixturevalue("administrator")
    )  # A session counts for nothing.
    wrong = []
    for name, rule in API_RULES.items():
        for who in sorted(EVERYONE):
            with transaction.atomic():
                assessment.stage = rule.stage
                assessment.save(update_fields=["stage"])
                if name == "api:take_request":
                    assessment.memberships.filter(role="assessor").delete()
                status = send(clients[who], name, assessment, report).status_code
                transaction.set_rollback(True)
            if who in rule.allowed:
                expected = (200, 201, 202)
            elif who == "anonymous" and rule.allowed:
                expected = (401,)
            else:
                expected = (403,) if rule.allowed and (who in INVOLVED or "{" not in rule.path) else (404,)
            wrong += [(name, who, status)] * (status not in expected)
    assert wrong == []


def test_an_owner_sees_neither_work_in_progress_nor_drafts(assessment, as_owner, as_assessor, one):
    draft = as_assessor.post(f"{one}/reports/draft").json()
    run_due_jobs()
    assert as_owner.get(one).json()["description"] == {
        "code": assessment.request,
        "pre_assessment": {"outcome": "accepted"},
    }
    assert as_owner.get(f"{one}/reports").json() == {"items": []}
    assert as_owner.get(f"{one}/reports/{draft['id']}").status_code == 404
    assert as_owner.get(f"{one}/reports/{draft['id']}/pdf").status_code == 404


def test_a_draft_request_is_its_owners_alone(as_owner, as_assessor):
    draft = as_owner.post("assessments", {"description": {}}).json()
    assert as_assessor.get(f"assessments/{draft['id']}").status_code == 404
    assert as_assessor.get("assessments").json() == {"count": 0, "items": []}


def test_only_an_assessor_skips_the_pre_assessment(as_owner):
    assert as_owner.post("assessments", {"description": {}, "accepted": True}).status_code == 403
