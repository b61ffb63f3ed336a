"""Every change to an assessment ends here, so that history and the queue stay true."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from assessments.common.refusal import RefusedError
from assessments.models import Assessment, Decision, Stage, User
from assessments.scoring.case import Case
from perfclinic.model.decisions import Kind
from perfclinic.model.description import as_text
from perfclinic.model.fields import SECTIONS


def record(
    assessment: Assessment,
    by: User,
    summary: str,
    changes: Sequence[Mapping[str, str]] = (),
    *,
    owner_sees: bool = False,
) -> None:
    """Call it in the transaction that made the change, after saving."""
    log(assessment, by, summary, changes, owner_sees=owner_sees)
    if assessment.is_accepted:
        _score(assessment)


def log(
    assessment: Assessment,
    by: User,
    summary: str,
    changes: Sequence[Mapping[str, str]] = (),
    *,
    owner_sees: bool = False,
) -> None:
    """The history alone, for new files: `follow_readings` scores them once the transaction has ended."""
    assessment.events.create(
        actor=by, actor_name=str(by), summary=summary, changes=list(changes), owner_sees=owner_sees
    )
    Assessment.objects.filter(pk=assessment.pk).update(edits=F("edits") + 1, updated_at=timezone.now())
    assessment.refresh_from_db(fields=["edits", "updated_at"])


def follow_readings(assessment: Assessment) -> None:
    """Read what is missing, or ask for it, and bring the queue's verdicts up to date."""
    assessment.refresh_from_db()
    Case(assessment).readings.keep()  # Files are read here, so that other writers do not wait for them.
    with transaction.atomic():
        assessment.lock()
        _score(assessment)


def _score(assessment: Assessment) -> None:
    case = Case(assessment)
    case.readings.keep()
    case.copy_verdicts()


def differences(section: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> list[dict[str, str]]:
    texts = ((f, as_text(f, before.get(f.key)), as_text(f, after.get(f.key))) for f in SECTIONS[section])
    return [
        {"key": f"{section}.{field.key}", "label": field.label, "before": old, "after": new}
        for field, old, new in texts
        if old != new
    ]


@transaction.atomic
def decide(
    assessment: Assessment,
    by: User,
    summary: str,
    kind: Kind,
    subject: str,
    value: Any,
    *,
    reason: str = "",
    seen: str = "",
) -> Decision:
    """Append a decision; a value of None withdraws the one before."""
    assessment.lock()
    decision = assessment.decisions.create(
        kind=kind, subject=subject, value=value, reason=reason, seen=seen, author=by, author_name=str(by)
    )
    record(assessment, by, f"{summary}: {reason}" if reason else summary)
    return decision


def lock_for_assessor(assessment: Assessment, by: User) -> None:
    assessment.lock()
    if assessment.assessor != by:
        raise RefusedError("Only the assigned assessor can change the pre-assessment.")


def lock_pre_assessment(assessment: Assessment, by: User) -> None:
    """It may change after acceptance too, because scores rest on the machine's figures."""
    lock_for_assessor(assessment, by)
    if assessment.stage == Stage.REJECTED:
        raise RefusedError("This request was rejected, so its pre-assessment can no longer change.")
