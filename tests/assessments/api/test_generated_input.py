"""schemathesis calls every operation of the OpenAPI document. API_EXAMPLES=60 makes a long pass of it."""

import json
import os
from collections import Counter

import pytest
import schemathesis
from django.core.files.base import ContentFile
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection, transaction
from hypothesis import HealthCheck, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.assessments.api.calling import REQUEST, RUNS
from tests.assessments.api.rules import API_RULES
from tests.jobs import run_due_jobs

EXAMPLES = int(os.environ.get("API_EXAMPLES", "3"))
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


@pytest.fixture
def site(monkeypatch):
    """Without closing the connection after each request, which would end the test's transaction."""
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)
    return WSGIHandler()


def test_schemathesis_finds_no_server_error(site, as_assessor, assessor, assessment, one):
    def call(case):
        case.path_parameters.update({key: ids[key] for key in case.path_parameters if key in ids})
        if isinstance(case.body, dict) and type(case.body.get("edits")) is int:
            case.body["edits"] = assessment.edits
        with transaction.atomic():
            headers = {"Authorization": f"Bearer {as_assessor.token}"}
            statuses[case.call_and_validate(headers=headers, checks=CHECKS).status_code] += 1
            transaction.set_rollback(True)

    assessment.memberships.create(user=assessor, role="owner")
    assessment.request = REQUEST
    assessment.save()
    as_assessor.upload(one, {"runs.csv": RUNS})
    ids = {
        "assessment_id": str(assessment.pk),
        "report_id": as_assessor.post(f"{one}/reports/draft").json()["id"],
    }
    run_due_jobs()
    assessment.refresh_from_db()
    statuses = Counter()
    for found in schemathesis.openapi.from_wsgi("/api/v1/openapi.json", site).get_all_operations():
        operation = found.ok()
        assessment.stage = API_RULES[f"api:{operation.definition.raw['operationId']}"].stage
        assessment.save(update_fields=["stage"])
        takes_input = operation.body or operation.query
        for mode in GenerationMode if takes_input else [GenerationMode.POSITIVE]:
            budget = settings(
                max_examples=EXAMPLES if takes_input else 1, suppress_health_check=list(HealthCheck)
            )
            budget(given(operation.as_strategy(generation_mode=mode))(call))()
    print(dict(statuses))
    assert statuses[200] > 10
    assert statuses[422] > 5


@pytest.mark.parametrize("text", ["a\0b", "a\ud800b"], ids=["NUL", "surrogate"])
def test_text_that_no_database_keeps_is_refused_everywhere(as_assessor, one, text):
    escaped = json.dumps(text)
    note = f'[[decision]]\nkind = "note"\nsubject = "summary"\nvalue = {escaped}\n'
    folder = {"description": {}, "files": []}
    answers = [
        as_assessor.post("assessments", {"description": {"code": {"name": text}}}),
        as_assessor.post("assessments", {"description": {text: {}}}),
        as_assessor.post("assessments", {"description": {}}, headers={"Idempotency-Key": text}),
        as_assessor.post(f"{one}/outcome", {"edits": 0, "outcome": "returned", "reasons": text}),
        as_assessor.post(f"{one}/push", folder | {"decisions": note}),
        as_assessor.post(f"{one}/push", folder | {"files": [{"name": text, "sha256": "0" * 64}]}),
        as_assessor.client.get("/api/v1/assessments?stage=%00%ED%A0%80"),
        as_assessor.client.post("/api/v1/imports", {"file": ContentFile(b"PK", "a\0b.zip")}),
        as_assessor.upload(one, {"runs.csv": RUNS}, paths="a\0b.csv"),
    ]
    assert [each.status_code for each in answers] == [422] * 9
