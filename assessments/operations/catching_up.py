"""Asks for the readings and results that an upgrade, a restore or a crash has left missing.

Pages ask for nothing, so every worker looks now and then.
"""

from django.db.models import Exists, OuterRef

from assessments.common.jobs import queue
from assessments.models import Assessment, Evidence, Job, StoredReading, Study, StudyResult
from assessments.scoring.changes import follow_readings
from assessments.scoring.readings import keeping
from assessments.scoring.readings.current import JOB_KIND


def catch_up() -> None:
    """The latest first, and only while nothing else is due, so that today's work never waits behind it."""
    unfinished = Job.objects.filter(target=OuterRef("pk")).exclude(state=Job.State.DONE)
    version = keeping.READERS_VERSION
    read = Exists(StoredReading.objects.filter(evidence=OuterRef("pk"), version=version))
    behind = (
        Evidence.objects.exclude(read).exclude(Exists(unfinished.filter(kind=JOB_KIND))).values("assessment")
    )
    for assessment in Assessment.objects.filter(pk__in=behind).order_by("-updated_at"):
        if _is_busy():
            return
        follow_readings(assessment)
    worked_out = Exists(StudyResult.objects.filter(study=OuterRef("pk"), version=version))
    asked = Exists(unfinished.filter(kind=OuterRef("kind")))
    for study in Study.objects.exclude(worked_out).exclude(asked).order_by("-created_at"):
        if _is_busy():
            return
        queue.ensure(None, study.kind, [study.pk])


def _is_busy() -> bool:
    return Job.objects.due().exists()
