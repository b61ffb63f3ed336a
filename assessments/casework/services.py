"""Who has an assessment, its pre-assessment and its comments. The guards on its stage are here."""

from collections.abc import Mapping
from typing import Any, Literal

from django.db import transaction
from django.utils import timezone

from assessments.common.forms import merged
from assessments.common.notices import occasions
from assessments.common.refusal import RefusedError
from assessments.issuing.reports.services import request_pre_assessment_report
from assessments.models import Assessment, Comment, Membership, Stage, User
from assessments.scoring import changes
from assessments.scoring.changes import lock_for_assessor, lock_pre_assessment
from perfclinic.files.method_file import load_method

Section = Literal["machine", "pre_assessment"]
COLUMNS = {"machine": "machine", "pre_assessment": "checklist"}
OUTCOMES = (Stage.ACCEPTED, Stage.RETURNED, Stage.REJECTED)
MOST_COMMENTS = 500  # By one person on one assessment.


@transaction.atomic
def take(assessment: Assessment, by: User) -> None:
    """Of two assessors who reach for one request, the second is told so."""
    assessment.lock()
    if assessment.assessor not in (None, by):
        raise RefusedError(f"{assessment.assessor} has already taken this request.")
    assign(assessment, by, by)


@transaction.atomic
def assign(assessment: Assessment, to: User | None, by: User) -> None:
    """An assessment has one assessor at a time; None puts it back in the queue."""
    assessment.lock()
    if assessment.stage == Stage.DRAFT:
        raise RefusedError("A draft cannot be assigned. Its owner must submit it first.")
    if to and not (to.is_assessor and to.is_active):
        raise RefusedError(f"{to} is not an active assessor. Choose someone else.")
    if (before := assessment.assessor) == to:
        return
    assessment.memberships.filter(role=Membership.Role.ASSESSOR).delete()
    if to:
        assessment.memberships.create(user=to, role=Membership.Role.ASSESSOR)
    summary = "took the request" if to == by else f"assigned it to {to}" if to else "put it back in the queue"
    change = {"key": "assessor", "label": "Assessor", "before": str(before or ""), "after": str(to or "")}
    changes.record(assessment, by, summary, [change], owner_sees=True)
    occasions.assigned(assessment, by, before=before)


@transaction.atomic
def save_section(assessment: Assessment, by: User, section: Section, answers: Mapping[str, Any]) -> None:
    lock_pre_assessment(assessment, by)
    column = COLUMNS[section]
    before = getattr(assessment, column)
    after = merged(before, answers)
    if differences := changes.differences(section, before, after):
        setattr(assessment, column, after)
        assessment.save(update_fields=[column])
        changes.record(assessment, by, f"{'changed' if before else 'filled in'} the {column}", differences)


@transaction.atomic
def conclude(assessment: Assessment, by: User, outcome: Stage, reasons: str = "") -> None:
    """End the pre-assessment, and release its report to the owner."""
    lock_for_assessor(assessment, by)
    if assessment.stage != Stage.SUBMITTED:
        raise RefusedError("This request is not waiting for an outcome. See its history for the last one.")
    if outcome not in OUTCOMES:
        raise RefusedError("A request can only be accepted, returned or rejected.")
    if outcome != Stage.ACCEPTED and not reasons.strip():
        raise RefusedError(f"Tell the owner why the request is {outcome.value}.")
    before = assessment.checklist
    assessment.checklist = merged(before, {"outcome": outcome.value, "reasons": reasons})
    assessment.stage = outcome
    assessment.save(update_fields=["checklist", "stage"])
    differences = changes.differences("pre_assessment", before, assessment.checklist)
    changes.record(assessment, by, f"{outcome.value} the request", differences, owner_sees=True)
    if outcome == Stage.ACCEPTED:
        method = load_method()
        changes.decide(assessment, by, f"set the method to “{method.name}”", "method", "", method.content)
    request_pre_assessment_report(assessment, by)
    occasions.concluded(assessment, by)


@transaction.atomic
def add_comment(assessment: Assessment, by: User, text: str) -> Comment:
    assessment.lock()
    if assessment.comments.filter(author=by).count() >= MOST_COMMENTS:
        raise RefusedError(f"You have written {MOST_COMMENTS} comments here. Remove one to add another.")
    comment = assessment.comments.create(author=by, author_name=str(by), text=text)
    changes.record(assessment, by, "commented", owner_sees=True)
    occasions.commented(comment, by)
    return comment


@transaction.atomic
def correct_comment(comment: Comment, by: User, text: str) -> None:
    """The history does not keep the old text, which may have been a secret pasted by mistake."""
    comment.assessment.lock()
    if text != comment.text:
        comment.text, comment.edited_at = text, timezone.now()
        comment.save(update_fields=["text", "edited_at"])
        changes.record(comment.assessment, by, "corrected a comment", owner_sees=True)


@transaction.atomic
def remove_comment(comment: Comment, by: User) -> None:
    comment.assessment.lock()
    comment.delete()
    changes.record(comment.assessment, by, "removed a comment", owner_sees=True)
