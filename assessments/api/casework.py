"""Operations on an assessment as a whole, from the request to its acceptance."""

from typing import Any, Literal
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest
from ninja import Header, Query, Router, Schema, Status
from pydantic import Field

from assessments.api import access, creating, descriptions
from assessments.api.errors import ApiError
from assessments.api.schemas import Detail, Edits, Input, Person, Summary, answers, detail, summary
from assessments.casework import services
from assessments.casework.intake.services import submit
from assessments.casework.intake.steps import missing
from assessments.common.forms import LONGEST_TEXT
from assessments.models import Assessment, Stage, User

ONE = "/assessments/{uuid:assessment_id}"
router = Router(tags=["assessments"])


class Account(Person):
    role: User.Role


class Page(Schema):
    count: int
    items: list[Summary]


class Paging(Schema):
    stage: Stage | None = None
    limit: int = Field(50, ge=1, le=200)
    offset: int = Field(0, ge=0, le=10**9)


class Repeatable(Schema):
    key: str = Field(
        "",
        alias="Idempotency-Key",
        pattern="^[ -~]{0,200}$",
        description="With the same key and body, a second call gives the first one's assessment.",
    )


class NewAssessment(Input):
    description: descriptions.RequestOnly
    accepted: bool = Field(False, strict=True, description="For assessors: assess it yourself, at once.")


class Change(Input):
    edits: Edits
    description: descriptions.Sections


class Conclusion(Input):
    edits: Edits
    outcome: Literal["accepted", "returned", "rejected"]
    reasons: str = Field("", max_length=LONGEST_TEXT, description="For the owner. Needed unless accepted.")


@router.get("/me", response=answers(Account))
def read_account(request: HttpRequest) -> User:
    """Whose token this is."""
    return access.signed_in(request)


@router.get("/assessments", response=answers(Page))
def list_assessments(request: HttpRequest, paging: Query[Paging]) -> dict[str, Any]:
    """Those that you may see, the last changed first."""
    found = Assessment.objects.visible_to(access.signed_in(request))
    if paging.stage:
        found = found.filter(stage=paging.stage)
    page = found.for_listing()[paging.offset : paging.offset + paging.limit]
    return {"count": found.count(), "items": [summary(each) for each in page]}


@router.post("/assessments", response=answers(Detail, 200, 201))
def create_assessment(request: HttpRequest, body: NewAssessment, headers: Header[Repeatable]) -> Status[Any]:
    """Start a request as a draft, which you own. 200 if the key has made it before."""
    by = access.assessor(request) if body.accepted else access.signed_in(request)
    for name in sorted(body.description.keys() - {"code"}):
        raise descriptions.fault(422, name, f"A request has only the section “code”. Leave out “{name}”.")
    given = descriptions.section(descriptions.checked(body.description), "code")
    assessment, is_new = creating.create(by, given, headers.key, accepted=body.accepted)
    return Status(201 if is_new else 200, detail(access.visible(request, assessment.pk), by))


@router.get(ONE, response=answers(Detail))
def read_assessment(request: HttpRequest, assessment_id: UUID) -> dict[str, Any]:
    """Its stage, its people and what was typed."""
    return detail(access.visible(request, assessment_id), access.signed_in(request))


@router.patch(ONE, response=answers(Detail))
def change_assessment(request: HttpRequest, assessment_id: UUID, body: Change) -> dict[str, Any]:
    """Set the values given, and clear those that are null. Only an owner changes the request."""
    assessment, by = access.visible(request, assessment_id), access.signed_in(request)
    values = descriptions.checked(body.description)
    with transaction.atomic():
        access.lock_unchanged(assessment, body.edits)
        descriptions.save(assessment, by, values)
    return detail(assessment, by)


@router.post(ONE + "/submit", response=answers(Detail))
def submit_request(request: HttpRequest, assessment_id: UUID) -> dict[str, Any]:
    """Hand a draft or a returned request to the assessors."""
    assessment, by = access.owned(request, assessment_id), access.signed_in(request)
    with transaction.atomic():
        assessment.lock()
        if assessment.is_with_owner and (gaps := [field.key for _, field in missing(assessment.request)]):
            raise descriptions.fault(422, f"code.{gaps[0]}", f"Give these under [code]: {', '.join(gaps)}.")
        if assessment.stage != Stage.SUBMITTED:
            submit(assessment, by)
    return detail(assessment, by)


@router.post(ONE + "/take", response=answers(Detail))
def take_request(request: HttpRequest, assessment_id: UUID) -> dict[str, Any]:
    """Become its assessor, unless it has one."""
    assessment, by = access.readable(request, assessment_id), access.signed_in(request)
    services.take(assessment, by)
    return detail(assessment, by)


@router.post(ONE + "/outcome", response=answers(Detail))
def conclude_request(request: HttpRequest, assessment_id: UUID, body: Conclusion) -> dict[str, Any]:
    """Accept, return or reject it. This releases the pre-assessment report to the owner."""
    assessment, by = access.assessed(request, assessment_id), access.signed_in(request)
    if body.outcome != "accepted" and not body.reasons.strip():
        raise ApiError(422, f"reasons: Tell the owner why the request is {body.outcome}.", "reasons")
    with transaction.atomic():
        access.lock_unchanged(assessment, body.edits)
        services.conclude(assessment, by, Stage(body.outcome), body.reasons)
    return detail(assessment, by)
