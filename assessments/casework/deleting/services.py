"""Deleting an assessment. Its rows go in one transaction, which leaves a job to remove its files."""

import logging
from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet

from assessments.casework.deleting import files
from assessments.common.jobs import queue
from assessments.common.notices import occasions
from assessments.models import Assessment, Code, Job, Removal, SideBySideReport, User

logger = logging.getLogger(__name__)


def deletable_by(user: User) -> QuerySet[Assessment]:
    """An owner's own, any that an administrator can see, and for assessors the worked examples too."""
    if user.is_administrator:
        return Assessment.objects.visible_to(user)
    return Assessment.objects.owned_by(user) | Assessment.objects.open_to(user).filter(is_example=True)


@transaction.atomic
def delete_assessment(assessment: Assessment, by: User) -> None:
    assessment.lock()
    assessment_id, code_id = assessment.pk, assessment.code_id
    occasions.deleted(assessment, by)
    _leave_files_to_a_job(assessment)
    assessment.reassessments.update(previous=assessment.previous_id)
    assessment.delete()
    code = Code.objects.select_for_update().get(pk=code_id)
    if not code.assessments.exists():
        code.delete()
    transaction.on_commit(partial(logger.info, "%s deleted assessment %s", by.email, assessment_id))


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
