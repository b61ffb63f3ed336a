import errno
import io
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage
from django.db import connection
from django.test.utils import CaptureQueriesContext

from assessments.common import limits
from assessments.models import Assessment, Job
from tests.assessments.api.calling import REQUEST, RUNS, Caller
from tests.jobs import run_due_jobs


def test_from_request_to_pdf(as_owner, as_assessor):
    made = as_owner.post("assessments", {"description": {"code": {"name": "Flow"}}})
    one = f"assessments/{made.json()['id']}"
    refused = as_owner.post(f"{one}/submit")
    assert (made.status_code, refused.status_code) == (201, 422)
    assert refused.json()["field"] == "description.code.repository"
    as_owner.patch(one, {"edits": made.json()["edits"], "description": {"code": REQUEST}})
    assert [as_owner.post(f"{one}/submit").json()["stage"] for _ in range(2)] == ["submitted"] * 2

    edits = as_assessor.post(f"{one}/take").json()["edits"]
    edits = as_assessor.post(f"{one}/outcome", {"edits": edits, "outcome": "accepted"}).json()["edits"]
    figures = {"machine": {"cores_per_node": 4}, "core": {"peak": "8 GFLOP/s", "observed": "2 GFLOP/s"}}
    as_assessor.patch(one, {"edits": edits, "description": figures})
    (arrival,) = as_assessor.upload(one, {"runs.csv": RUNS}, paths="node/runs.csv").json()["items"]
    assert (arrival["name"], arrival["new"]) == ("node/runs.csv", True)
    (file,) = as_assessor.get(f"{one}/evidence").json()["items"]
    assert (file["format"], file["state"], file["size"]) == ("table", "read", len(RUNS))
    rubrics = as_assessor.get(f"{one}/result").json()["rubrics"]
    assert (rubrics["core"]["score"], rubrics["intra_node"]["p80"]) == (0.25, 2)

    issue = {"edits": as_assessor.get(one).json()["edits"], "version": 1}
    first, again = (as_assessor.post(f"{one}/reports/issue", issue).json() for _ in range(2))
    report = f"{one}/reports/{first['id']}"
    assert (again["id"], first["state"]) == (first["id"], "making")
    assert as_owner.get(f"{report}/pdf").status_code == 409
    run_due_jobs()
    download = as_owner.client.get(as_owner.get(report).json()["files"]["pdf"])
    assert (download["Content-Type"], download.content[:4]) == ("application/pdf", b"%PDF")
    assert [each["kind"] for each in as_owner.get(f"{one}/reports").json()["items"]] == [
        "final",
        "pre_assessment",
    ]


def test_a_key_makes_one_request_for_each_person(as_owner, as_assessor):
    def create(caller, name):
        body = {"description": {"code": {"name": name}}}
        return caller.post("assessments", body, headers={"Idempotency-Key": "night 1"})

    first, again, changed = create(as_owner, "Flow"), create(as_owner, "Flow"), create(as_owner, "Heat")
    assert (first.status_code, again.status_code, again.json()["id"]) == (201, 200, first.json()["id"])
    assert (changed.status_code, changed.json()["field"]) == (422, "Idempotency-Key")
    assert create(as_assessor, "Flow").status_code == 201
    assert Assessment.objects.count() == 2


def test_what_rests_on_an_old_reading_is_refused(as_assessor, one):
    def peak(value):
        return as_assessor.patch(one, {"edits": 0, "description": {"core": {"peak": value}}})

    assert (peak("8 GFLOP/s").status_code, peak("9 GFLOP/s").status_code) == (200, 409)
    assert as_assessor.get(one).json()["description"]["core"] == {"peak": "8 GFLOP/s"}
    assert as_assessor.post(f"{one}/reports/issue", {"edits": 0, "version": 1}).json()["field"] == "edits"
    assert as_assessor.post(f"{one}/reports/issue", {"edits": 1, "version": 2}).json()["field"] == "version"


def test_no_score_is_given_while_files_are_being_read(as_assessor, one):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("runs.csv", RUNS)
    as_assessor.upload(one, {"all.zip": packed.getvalue()})
    waiting = as_assessor.get(f"{one}/result")
    assert (waiting.status_code, waiting.json()["reading"]) == (202, ["all.zip"])
    assert "rubrics" not in waiting.json()
    assert as_assessor.post(f"{one}/reports/draft").status_code == 409
    assert as_assessor.post(f"{one}/reports/issue", {"edits": 1, "version": 1}).status_code == 409
    run_due_jobs()
    assert as_assessor.get(f"{one}/result").json()["rubrics"]["intra_node"]["p80"] == 2


def test_a_failed_report_gives_its_reason(as_assessor, one):
    report = f"{one}/reports/{as_assessor.post(f'{one}/reports/draft').json()['id']}"
    Job.objects.update(state="failed", error="No fonts.")
    assert [as_assessor.get(report).json()[key] for key in ("state", "error")] == ["failed", "No fonts."]
    assert "No fonts." in as_assessor.get(f"{report}/pdf").json()["detail"]


def test_the_list_is_paged_in_a_constant_number_of_queries(as_owner, django_assert_num_queries):
    as_owner.post("assessments", {"description": {"code": {"name": "A"}}})
    with CaptureQueriesContext(connection) as for_one:
        as_owner.get("assessments")
    count = len(for_one)
    for name in "BCD":
        as_owner.post("assessments", {"description": {"code": {"name": name}}})
    with django_assert_num_queries(count):
        page = as_owner.get("assessments", limit=2, offset=1).json()
    assert (page["count"], [each["name"] for each in page["items"]]) == (4, ["C", "B"])
    assert as_owner.get("assessments", stage="issued").json()["count"] == 0


def test_an_export_imports_once(as_assessor, colleague, one):
    as_assessor.upload(one, {"runs.csv": RUNS})
    packed, other = b"".join(as_assessor.get(f"{one}/export")), Caller(colleague)
    first, again, damaged = (
        other.client.post("/api/v1/imports", {"file": ContentFile(each, "flow.zip")})
        for each in (packed, packed, packed[:-30])
    )
    assert [each.status_code for each in (first, again, damaged)] == [201, 200, 422]
    assert other.get(f"assessments/{first.json()['id']}/result").json() == other.get(f"{one}/result").json()


@pytest.mark.parametrize(
    ("body", "status", "field", "words"),
    [
        ('{"edits": 0,', 400, None, "not JSON"),
        ("[]", 422, None, "JSON object"),
        ({"description": {}}, 422, "edits", "missing"),
        ({"edits": 0, "description": {}, "colour": 1}, 422, "colour", "not a known field"),
        ({"core": {"peek": "8 GFLOP/s"}}, 422, "description.core.peek", "Did you mean peak"),
        ({"core": {"peak": 8}}, 422, "description.core.peak", "unit"),
        ({"core": {"peak": float("nan")}}, 422, "description.core.peak", "finite"),
        ({"machine": {"name": "a\0b"}}, 422, "description.machine.name", "NUL"),
        ({"machine": {"name": "\ud800"}}, 422, "description.machine.name", "surrogate"),
        ({"machine": {"name": "a" * 1001}}, 422, "description.machine.name", "1,000"),
        ({"machine": {"name": "a" * 3_000_000}}, 413, None, "Send less"),
        ({"io": {"read_time": 9, "runtime": 5}}, 422, "description.io.runtime", "longer than the run"),
        ({"code": {"name": "Mine"}}, 403, "description.code.name", "only an owner"),
        ({"pre_assessment": {"outcome": "rejected"}}, 403, "description.pre_assessment.outcome", "accepting"),
    ],
    ids=lambda value: str(value)[:20].encode("ascii", "replace").decode(),
)
def test_a_refusal_names_the_field_and_the_cure(as_assessor, one, body, status, field, words):
    is_whole = isinstance(body, str) or "description" in body
    response = as_assessor.patch(one, body if is_whole else {"edits": 0, "description": body})
    assert (response.status_code, response.json().get("field")) == (status, field)
    assert words in response.json()["detail"]
    assert Assessment.objects.get().edits == 0


def test_refusals_before_any_operation_have_the_same_shape(client, as_owner):
    unsigned, unknown, wrong = client.get("/api/v1/me"), as_owner.get("assessments/7"), as_owner.post("me")
    assert [(each.status_code, *each.json()) for each in (unsigned, unknown, wrong)] == [
        (401, "detail"),
        (404, "detail"),
        (405, "detail"),
    ]
    assert (unsigned["WWW-Authenticate"], wrong["Allow"]) == ("Bearer", "GET")


def test_uploads_are_limited(as_assessor, one, monkeypatch):
    monkeypatch.setattr(limits, "UPLOADS", limits.UPLOADS._replace(most=1))
    first, second = (as_assessor.upload(one, {"runs.csv": RUNS}) for _ in range(2))
    assert (first.status_code, second.status_code) == (200, 429)
    assert int(second["Retry-After"]) > 0
    assert "Too many uploads" in second.json()["detail"]


def test_a_full_disk_is_said_to_be_so(as_assessor, assessment, one, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(FileSystemStorage, "_save", full)
    as_assessor.client.raise_request_exception = False
    response = as_assessor.upload(one, {"runs.csv": RUNS})
    assert (response.status_code, assessment.evidence.count()) == (507, 0)
    assert "disk is full" in response.json()["detail"]
