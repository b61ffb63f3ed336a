"""Deleting an assessment hides it. Erasing it, some weeks later, cannot be undone."""

import logging
from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from assessments.casework import indexing
from assessments.casework.deleting import files
from assessments.casework.services import assign
from assessments.common.editing.turns import one_at_a_time
from assessments.common.jobs import queue
from assessments.common.notices import occasions
from assessments.common.refusal import RefusedError
from assessments.models import (
    Assessment,
    AssessmentQuerySet,
    Code,
    IdempotencyKey,
    Job,
    Publication,
    Removal,
    SideBySideReport,
    Stage,
    User,
)
from assessments.models.job import now
from assessments.scoring import changes

logger = logging.getLogger(__name__)


def deletable_by(user: User) -> QuerySet[Assessment]:
    """An owner's own, any that an administrator can see, and for assessors the worked examples too."""
    if user.is_administrator:
        return Assessment.objects.visible_to(user)
    return Assessment.objects.owned_by(user) | Assessment.objects.open_to(user).filter(is_example=True)


def deleted() -> AssessmentQuerySet:
    return Assessment.with_deleted.filter(deleted_at__isnull=False)


@transaction.atomic
def delete_assessment(assessment: Assessment, by: User) -> None:
    assessment.lock()
    _log_on_commit(f"{by.email} deleted", assessment)
    if assessment.stage == Stage.DRAFT:  # It holds nobody else's work, and no administrator may see it.
        _erase(assessment)
        return
    # Bringing it back must not publish again what its owner took away.
    was_public = Publication.objects.filter(report__assessment=assessment).delete()[0]
    summary = "deleted the assessment" + (", which took it out of the gallery" if was_public else "")
    changes.log(assessment, by, summary, owner_sees=True)
    IdempotencyKey.objects.filter(assessment=assessment).delete()
    assessment.deleted_at, assessment.deleted_by = timezone.now(), by
    assessment.save(update_fields=["deleted_at", "deleted_by"])
    _hold_jobs(assessment)
    occasions.deleted(assessment, by)


@transaction.atomic
def bring_back(assessment: Assessment, by: User) -> None:
    one_at_a_time("bringing back")
    _lock_deleted(assessment)
    if assessment.import_checksum and Assessment.objects.filter(import_checksum=assessment.import_checksum):
        raise RefusedError(f"The zip of {assessment} has been imported again. Delete that copy first.")
    assessment.deleted_at = assessment.deleted_by = None
    assessment.save(update_fields=["deleted_at", "deleted_by"])
    itself = Assessment.objects.filter(pk=assessment.pk)
    indexing.refresh(itself)
    changes.log(assessment, by, "brought the assessment back", owner_sees=True)
    assessment.jobs.filter(state=Job.State.WAITING).update(due_at=now())
    occasions.brought_back(assessment, by)
    _log_on_commit(f"{by.email} brought back", assessment)
    assessor = assessment.assessor
    has_left = assessor and not (assessor.is_active and assessor.is_assessor)
    if has_left and not assessment.is_self_assessed and itself.unfinished().exists():
        assign(assessment, None, by)


@transaction.atomic
def erase_now(assessment: Assessment, by: User) -> None:
    _lock_deleted(assessment)
    _log_on_commit(f"{by.email} erased", assessment)
    _erase(assessment)


def erase_expired() -> None:
    expired = deleted().filter(deleted_at__lte=timezone.now() - Assessment.KEPT_AFTER_DELETION)
    for assessment_id in list(expired.values_list("pk", flat=True)):
        with transaction.atomic():
            # An administrator or another worker may have been first.
            if assessment := expired.select_for_update(no_key=True).filter(pk=assessment_id).first():
                _log_on_commit("Erased the deleted", assessment)
                _erase(assessment)


def _lock_deleted(assessment: Assessment) -> None:
    assessment.refresh_from_db(from_queryset=deleted().select_for_update(no_key=True))


def _log_on_commit(deed: str, assessment: Assessment) -> None:
    transaction.on_commit(partial(logger.info, "%s assessment %s", deed, assessment.pk))


def _hold_jobs(assessment: Assessment) -> None:
    """They are not due before it is erased. One that is running loses its lease, and discards its work."""
    assessment.jobs.exclude(state=Job.State.DONE).update(
        state=Job.State.WAITING, attempts=0, error="", due_at=now(2 * Assessment.KEPT_AFTER_DELETION)
    )


def _erase(assessment: Assessment) -> None:
    """Its rows go in the caller's transaction, which leaves a job to remove its files."""
    code_id = assessment.code_id
    _leave_files_to_a_job(assessment)
    Assessment.with_deleted.filter(previous=assessment).update(previous=assessment.previous_id)
    assessment.delete()
    code = Code.objects.select_for_update().get(pk=code_id)
    if not Assessment.with_deleted.filter(code=code).exists():
        code.delete()


def _leave_files_to_a_job(assessment: Assessment) -> None:
    # The rows are locked, so that a running job cannot add to them between here and the commit.
    keys = list(assessment.evidence.select_for_update().values_list("storage_key", flat=True))
    for stored in assessment.reports.select_for_update().values_list("files", flat=True):
        keys += [file["key"] for file in stored.values()]
    either_side = SideBySideReport.objects.filter(Q(before=assessment) | Q(after=assessment))
    pairs = dict(either_side.select_for_update().values_list("pk", "file"))
    keys += [file["key"] for file in pairs.values() if file]

    Removal.objects.create(pk=assessment.pk, keys=keys)
    queue.ensure(None, files.JOB_KIND, [assessment.pk])
    Job.objects.filter(target__in=pairs).delete()  # Some belong to the assessment on the other side.
