"""Starting an assessment, once however often the call is repeated."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from assessments.api.errors import ApiError
from assessments.casework.intake.services import accept_own, start_request
from assessments.common.editing.basis import digest
from assessments.models import Assessment, IdempotencyKey, User


@transaction.atomic
def create(by: User, answers: Mapping[str, Any], key: str, *, accepted: bool) -> tuple[Assessment, bool]:
    """The assessment, and whether it is new."""
    User.objects.select_for_update(no_key=True).get(pk=by.pk)  # Two calls at once take turns.
    fingerprint = digest([answers, accepted])
    if earlier := IdempotencyKey.objects.filter(user=by, key=key).first():
        if earlier.fingerprint != fingerprint:
            detail = "This Idempotency-Key was used with another body. Use a new key for a new request."
            raise ApiError(422, detail, "Idempotency-Key")
        return earlier.assessment, False
    assessment = start_request(by, answers)
    if accepted:
        accept_own(assessment, by)
    if key:
        IdempotencyKey.objects.create(user=by, key=key, fingerprint=fingerprint, assessment=assessment)
    return assessment, True
