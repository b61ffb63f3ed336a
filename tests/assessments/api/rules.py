"""Who may call each operation of the API. Operations are promised for good, so no line here may go."""

from typing import NamedTuple

OWNER, ASSIGNED = {"owner"}, {"assessor"}
ASSESSORS = {"assessor", "colleague", "administrator"}
INVOLVED = OWNER | ASSESSORS
SIGNED_IN = INVOLVED | {"outsider"}
EVERYONE = SIGNED_IN | {"anonymous"}
ONE = "assessments/{assessment_id}"


class Rule(NamedTuple):
    method: str
    path: str
    allowed: set[str]
    stage: str = "issued"


API_RULES = {
    "api:openapi": Rule("GET", "openapi.json", EVERYONE),
    "api:unknown": Rule("GET", "nowhere", set()),
    "api:read_account": Rule("GET", "me", SIGNED_IN),
    "api:list_assessments": Rule("GET", "assessments", SIGNED_IN),
    "api:create_assessment": Rule("POST", "assessments", SIGNED_IN),
    "api:read_assessment": Rule("GET", ONE, INVOLVED),
    "api:change_assessment": Rule("PATCH", ONE, ASSIGNED),  # Tried with a figure. The request is the owner's.
    "api:submit_request": Rule("POST", ONE + "/submit", OWNER, "returned"),
    "api:take_request": Rule("POST", ONE + "/take", ASSESSORS),  # Tried with nobody assigned.
    "api:conclude_request": Rule("POST", ONE + "/outcome", ASSIGNED, "submitted"),
    "api:list_evidence": Rule("GET", ONE + "/evidence", ASSESSORS),
    "api:upload_evidence": Rule("POST", ONE + "/evidence", ASSIGNED),
    "api:read_result": Rule("GET", ONE + "/result", ASSESSORS),
    "api:list_reports": Rule("GET", ONE + "/reports", INVOLVED),
    "api:start_draft": Rule("POST", ONE + "/reports/draft", ASSIGNED),
    "api:issue_report": Rule("POST", ONE + "/reports/issue", ASSIGNED),
    "api:read_report": Rule("GET", ONE + "/reports/{report_id}", INVOLVED),
    "api:download_report": Rule("GET", ONE + "/reports/{report_id}/{extension}", INVOLVED),
    "api:push_folder": Rule("POST", ONE + "/push", OWNER | ASSIGNED),
    "api:export_assessment": Rule("GET", ONE + "/export", ASSESSORS),
    "api:import_assessment": Rule("POST", "imports", ASSESSORS),
}
