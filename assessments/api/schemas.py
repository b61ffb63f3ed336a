"""What several operations send and take. Keys may be added; none may go or change its meaning."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.conf import settings
from ninja import Schema
from pydantic import BaseModel, ConfigDict, Field

from assessments.models import Assessment, Stage, User
from assessments.scoring.case import description_of

Edits = Annotated[int, Field(strict=True, description="The assessment's `edits` when you last read it.")]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Error(Schema):
    detail: str = Field(description="What is wrong, and the cure.")
    field: str = Field("", description="The field at fault, if one is.")


def answers(model: Any, *statuses: int) -> dict[Any, Any]:
    """An operation's responses: the model for these statuses, or for 200, and the errors."""
    errors = (400, 401, 403, 404, 409, 413, 422, 429, 503, 507)
    return dict.fromkeys(statuses or (200,), model) | dict.fromkeys(errors, Error)


def download(*media_types: str) -> dict[str, Any]:
    content = {each: {"schema": {"type": "string", "format": "binary"}} for each in media_types}
    return {"responses": {200: {"description": "The file", "content": content}}}


class Person(Schema):
    id: UUID
    name: str


class Summary(Schema):
    id: UUID
    name: str
    stage: Stage
    url: str = Field(description="Its page.")
    owners: list[Person]
    assessor: Person | None
    edits: int = Field(description="Goes up with every change.")
    updated_at: datetime


class Detail(Summary):
    description: dict[str, dict[str, Any]] = Field(
        description="The sections of assessment.toml. An owner gets the request and its outcome."
    )


def summary(assessment: Assessment) -> dict[str, Any]:
    copied = ("id", "stage", "owners", "assessor", "edits", "updated_at")
    url = settings.SITE_URL + assessment.get_absolute_url()
    return {key: getattr(assessment, key) for key in copied} | {"name": str(assessment), "url": url}


def detail(assessment: Assessment, user: User) -> dict[str, Any]:
    """As it is now, after whatever the call did."""
    assessment = Assessment.objects.for_listing().get(pk=assessment.pk)
    description = description_of(assessment)
    if not assessment.is_open_to(user):
        outcome = {key: text for key, text in assessment.checklist.items() if key in ("outcome", "reasons")}
        description = {"code": assessment.request} | ({"pre_assessment": outcome} if outcome else {})
    return summary(assessment) | {"description": description}
