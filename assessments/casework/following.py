"""Makes an assessment that arrived on its own the reassessment of an earlier one of the same program."""

from django.db import transaction

from assessments.common.refusal import RefusedError
from assessments.models import Assessment, Code, User
from assessments.scoring import changes
from assessments.scoring.forerunner import namesake


@transaction.atomic
def follow(assessment: Assessment, earlier_id: str, by: User) -> None:
    """`earlier_id` is that of the namesake that was offered. Raises RefusedError."""
    assessment.lock()
    if str(assessment.previous_id) == earlier_id:  # It was sent twice.
        return
    earlier = namesake(assessment, by)
    if earlier is None or str(earlier.pk) != earlier_id:
        raise RefusedError("This can no longer become a reassessment of that one.")
    own_code = assessment.code_id
    assessment.code, assessment.previous = earlier.code, earlier
    assessment.save(update_fields=["code", "previous"])
    Code.objects.filter(pk=own_code).delete()
    changes.record(assessment, by, "made it the reassessment of an earlier one", owner_sees=True)
