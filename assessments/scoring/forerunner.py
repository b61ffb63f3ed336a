"""What a reassessment says of the assessment that it started from."""

from collections.abc import Sequence
from functools import lru_cache
from uuid import UUID

from django.db.models import Exists

from assessments.models import Assessment, Membership, Report, User
from perfclinic.files.stored_result import from_stored
from perfclinic.model.decisions import Decision
from perfclinic.model.result import Result
from perfclinic.studies.reassessment import progress, side_by_side
from perfclinic.studies.reassessment.circumstances import circumstances, decided


def since_last(assessment: Assessment, result: Result, decisions: Sequence[Decision]) -> tuple[str, ...]:
    if not (assessment.is_accepted and (report_id := _shared_report(assessment))):
        return ()
    before = _result_in(report_id)
    marks = decided(circumstances(before, result).confounders, decisions)
    return progress.since_last(
        side_by_side(before, result, changed=marks["changed"], results=marks["results"])
    )


def namesake(assessment: Assessment, user: User) -> Assessment | None:
    """The latest that it could follow. The person must both own and assess each of the two."""
    if assessment.previous_id or not (assessment.is_self_assessed and assessment.assessor == user):
        return None
    own = Assessment.objects.self_assessed_by(user).filter(is_example=False)
    earlier = own.filter(code__name=assessment.code.name, created_at__lt=assessment.created_at)
    found = earlier.order_by("created_at").last()
    # One that has reassessments of its own cannot leave them behind.
    return found if found and Assessment.with_deleted.filter(code=assessment.code_id).count() == 1 else None


def _shared_report(assessment: Assessment) -> UUID | None:
    """The forerunner's last issued one, if all who own this assessment own that too.

    They will read these sentences and may publish them, so work in progress is never quoted.
    """
    if assessment.previous_id is None:
        return None
    owners = Membership.objects.filter(role=Membership.Role.OWNER)
    earlier_owners = owners.filter(assessment=assessment.previous_id).values("user")
    strangers = owners.filter(assessment=assessment).exclude(user__in=earlier_owners)
    issued = Report.objects.released().filter(
        ~Exists(strangers),
        assessment=assessment.previous_id,
        assessment__deleted_at=None,
        kind=Report.Kind.FINAL,
    )
    return issued.order_by("version").values_list("pk", flat=True).last()


@lru_cache(maxsize=4)
def _result_in(report_id: UUID) -> Result:
    """An issued report never changes, and decoding it takes about as long as scoring."""
    return from_stored(Report.objects.values_list("result", flat=True).get(pk=report_id))
