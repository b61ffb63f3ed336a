"""The sections of assessment.toml as JSON: checked as the folder reader does, and saved as the pages do."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from django.db import transaction
from pydantic import WithJsonSchema

from assessments.api.errors import ApiError
from assessments.casework.intake.services import save_answers
from assessments.casework.services import save_section
from assessments.common.forms import EMPTY, LONGEST_LINE, LONGEST_TEXT, merged
from assessments.common.runs_field import LONGEST_CELL, MOST_RUNS
from assessments.evidence.services import FIGURE_SECTIONS, type_figures
from assessments.models import Assessment, Code, User
from assessments.scoring.case import description_of
from perfclinic.model.description import PARSERS, contradictions, parse_description, parse_value
from perfclinic.model.errors import InputError
from perfclinic.model.fields import EXAMPLE_RUN, FIELDS, SECTIONS, Field
from perfclinic.model.inputs import Description

OUTCOME = ("pre_assessment.outcome", "pre_assessment.reasons")  # Set only by concluding.


def _schema(field: Field) -> dict[str, Any]:
    option = {"enum": list(field.options)}
    shapes: dict[str, Any] = {
        "flag": {"type": "boolean"},
        "choice": option,
        "choices": {"type": "array", "items": option},
    }
    shape = shapes.get(field.kind, {"type": ["string", "number"] if field.kind in PARSERS else "string"})
    if field.kind == "runs":
        shape = {"type": "array", "items": _section(EXAMPLE_RUN)}
    return {"title": field.label, "anyOf": [shape, {"type": "null"}]}


def _section(fields: Iterable[Field]) -> dict[str, Any]:
    return _object({field.key: _schema(field) for field in fields})


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "additionalProperties": False}


_Sections = dict[str, dict[str, Any]]
Sections = Annotated[_Sections, WithJsonSchema(_object({n: _section(f) for n, f in SECTIONS.items()}))]
RequestOnly = Annotated[_Sections, WithJsonSchema(_object({"code": _section(SECTIONS["code"])}))]


def flat(description: Description) -> dict[str, Any]:
    return {f"{name}.{key}": value for name, values in description.items() for key, value in values.items()}


def section(values: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {key.partition(".")[2]: value for key, value in values.items() if key.startswith(f"{name}.")}


def checked(description: Description) -> dict[str, Any]:
    """By full key, in the form in which the pages store them. None clears a value."""
    values = {}
    for name, given in description.items():
        for key, value in given.items():
            try:
                parse_description({name: {key: value}})
            except InputError as error:
                raise fault(422, f"{name}.{key}", str(error)) from error
            values[f"{name}.{key}"] = None if value in EMPTY else _stored(f"{name}.{key}", value)
    return values


def fault(status: int, key: str, detail: str) -> ApiError:
    return ApiError(status, detail, f"description.{key}")


def _stored(key: str, value: Any) -> Any:
    field = FIELDS[key]
    if field.kind == "runs":
        runs = [{part: str(cell) for part, cell in merged({}, run).items()} for run in value]
        if len(runs) > MOST_RUNS or any(len(cell) > LONGEST_CELL for run in runs for cell in run.values()):
            raise fault(422, key, f"{key}: Give at most {MOST_RUNS} runs, in a few words each.")
        return [run for run in runs if run] or None
    if field.options or field.kind == "flag":
        return parse_value(field, value)
    text = str(value) if field.kind in PARSERS else parse_value(field, value)
    most = LONGEST_TEXT if field.kind in ("prose", "commands") else LONGEST_LINE
    if len(text) > (most := Code.LONGEST_NAME if key == "code.name" else most):
        raise fault(422, key, f"{key}: This is too long. Keep it within {most:,} characters.")
    return text.replace("\r\n", "\n").lstrip("\n").rstrip() or None


def obstacles(assessment: Assessment, by: User) -> dict[str, str]:
    """The values that this person cannot change now, each with the reason."""
    is_assessing = assessment.assessor == by and assessment.is_open_to(by)
    open_sections = {"machine", "pre_assessment"} if is_assessing else set()
    if is_assessing and assessment.is_accepted:
        open_sections |= {*FIGURE_SECTIONS}
    why = dict.fromkeys(SECTIONS.keys() - open_sections, "it is for the assessor who accepts the request")
    if by not in assessment.owners:
        why["code"] = "only an owner can change the request"
    elif assessment.request_may_change_by(by):
        del why["code"]
    else:
        why["code"] = "the request has been submitted"
    barred = {key: why[name] for key in FIELDS if (name := key.partition(".")[0]) in why}
    return barred | dict.fromkeys(OUTCOME, "it is set by accepting, returning or rejecting the request")


@transaction.atomic
def save(assessment: Assessment, by: User, values: Mapping[str, Any]) -> None:
    assessment.lock()
    for key, why in obstacles(assessment, by).items():
        if key in values:
            raise fault(403, key, f"{key} cannot be changed: {why}. Leave it out.")
    after = merged(flat(description_of(assessment)), values)
    for key, message in contradictions({key: parse_value(FIELDS[key], v) for key, v in after.items()}):
        raise fault(422, key, f"{key}: {message}")
    if answers := section(values, "code"):
        _check_revision(assessment, answers)
        save_answers(assessment, by, answers)
    for name in ("machine", "pre_assessment"):
        if answers := section(values, name):
            save_section(assessment, by, name, answers)
    if figures := {
        key: text or "" for key, text in values.items() if key.partition(".")[0] in FIGURE_SECTIONS
    }:
        type_figures(assessment, by, figures)


def _check_revision(assessment: Assessment, answers: Mapping[str, Any]) -> None:
    """A script that sends each new revision to one assessment would mix their runs."""
    frozen, sent = assessment.request.get("revision"), merged(assessment.request, answers).get("revision")
    if not assessment.is_with_owner and frozen not in (None, sent):
        detail = f"This assessment is of revision “{frozen}”. Start another for a new revision."
        raise fault(409, "code.revision", detail)
