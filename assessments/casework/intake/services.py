"""A request from its first draft to its submission."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils import timezone

from assessments.casework.deleting.services import delete_assessment
from assessments.casework.intake.steps import missing
from assessments.common.forms import merged
from assessments.common.notices import occasions
from assessments.common.refusal import RefusedError
from assessments.models import Assessment, Code, Membership, Stage, User
from assessments.results.services import use_method
from assessments.scoring import changes
from perfclinic.files.method_file import load_method

# Answers that a reassessment cannot inherit.
OF_THE_REVISION = ("revision", "example_runs")
SUBMITTED = "The request has been submitted, so it cannot change. Write a comment instead."


@transaction.atomic
def start_request(by: User, answers: Mapping[str, Any]) -> Assessment:
    request = merged({}, answers)
    code = Code.objects.create(name=request.get("name", ""))
    assessment = Assessment.objects.create(code=code, request=request)
    assessment.memberships.create(user=by, role=Membership.Role.OWNER)
    changes.record(assessment, by, "started the request", owner_sees=True)
    return assessment


@transaction.atomic
def accept_own(assessment: Assessment, by: User) -> None:
    """As with an import, there is nobody to ask and so no pre-assessment."""
    assessment.memberships.create(user=by, role=Membership.Role.ASSESSOR)
    assessment.stage, assessment.submitted_at = Stage.ACCEPTED, timezone.now()
    assessment.save(update_fields=["stage", "submitted_at"])
    changes.record(assessment, by, "began to assess it", owner_sees=True)
    use_method(assessment, by, load_method())


@transaction.atomic
def reassess(earlier: Assessment, by: User) -> Assessment:
    """A draft for the same owners, but whoever began without a request needs none now either.

    Until the new one is issued or rejected, asking again returns it.
    """
    earlier.lock()
    if not earlier.is_accepted:
        raise RefusedError("Only an accepted request can be assessed again.")
    if begun := earlier.reassessments.exclude(stage__in=[Stage.ISSUED, Stage.REJECTED]).first():
        return begun
    request = {key: value for key, value in earlier.request.items() if key not in OF_THE_REVISION}
    assessment = Assessment.objects.create(code=earlier.code, previous=earlier, request=request)
    owners = earlier.owners or [by]
    for owner in owners:
        assessment.memberships.create(user=owner, role=Membership.Role.OWNER)
    behalf = "" if by in owners else " on the owner's behalf"
    changes.record(assessment, by, f"started the request from an earlier one{behalf}", owner_sees=True)
    if earlier.request_may_change_by(by) and "outcome" not in earlier.checklist:
        accept_own(assessment, by)
    else:
        occasions.drafted(assessment, by)
    return assessment


@transaction.atomic
def save_answers(assessment: Assessment, by: User, answers: Mapping[str, Any]) -> None:
    assessment.lock()
    if not assessment.request_may_change_by(by):
        raise RefusedError(SUBMITTED)
    after = merged(assessment.request, answers)
    differences = changes.differences("code", assessment.request, after)
    if not differences:
        return
    assessment.request = after
    assessment.save(update_fields=["request"])
    if not Assessment.with_deleted.filter(code=assessment.code).exclude(pk=assessment.pk).exists():
        name_code(assessment)  # A name that others share changes only with a submission.
    if assessment.stage == Stage.DRAFT:
        # Assessors will read the history, and what a draft once said is its owner's alone.
        changes.record(assessment, by, "saved the draft", owner_sees=True)
    else:
        changes.record(assessment, by, "changed the request", differences, owner_sees=True)


@transaction.atomic
def submit(assessment: Assessment, by: User) -> None:
    assessment.lock()
    if not assessment.is_with_owner:
        raise RefusedError(SUBMITTED)
    if gaps := missing(assessment.request):
        raise RefusedError(f"Answer these first: {', '.join(field.label for _, field in gaps)}.")
    again = assessment.stage == Stage.RETURNED
    verb = "resubmitted" if again else "submitted"
    # The last outcome stays in the history and in its report.
    assessment.checklist = merged(assessment.checklist, {"outcome": None, "reasons": None})
    assessment.stage, assessment.submitted_at = Stage.SUBMITTED, timezone.now()
    assessment.save(update_fields=["checklist", "stage", "submitted_at"])
    name_code(assessment)
    changes.record(assessment, by, f"{verb} the request", owner_sees=True)
    occasions.submitted(assessment, by, again=again)


def name_code(assessment: Assessment) -> None:
    """For the page of all its assessments. Each of them keeps its own name."""
    if assessment.is_accepted and not assessment.name:  # It goes by its program or its folder.
        return
    if assessment.name != assessment.code.name:  # Saving it locks all the code's assessments.
        assessment.code.name = assessment.name
        assessment.code.save(update_fields=["name"])


@transaction.atomic
def delete_draft(assessment: Assessment, by: User) -> None:
    assessment.lock()
    if assessment.stage != Stage.DRAFT:
        raise RefusedError("Only a draft can be deleted. This request has been submitted.")
    delete_assessment(assessment, by)
