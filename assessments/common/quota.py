"""How much one person may keep in the site's storage."""

from django.conf import settings
from django.db.models import Q, Sum
from django.http import HttpRequest

from assessments.common.refusal import RefusedError
from assessments.models import Assessment, Evidence, StudyInput, User
from perfclinic.model.formatting import quantity


class QuotaError(RefusedError):
    pass


def allowed(user: User) -> int:
    return settings.ASSESSOR_QUOTA if user.is_assessor else settings.OWNER_QUOTA


def used(user: User) -> int:
    """Deleted assessments count until they are erased, or deleting would make room without end."""
    imported = Q(added_by=None, assessment__in=Assessment.with_deleted.owned_by(user))
    files = (
        Evidence.objects.filter(Q(added_by=user) | imported),
        StudyInput.objects.filter(study__owner=user),
    )
    return sum(rows.aggregate(size=Sum("size", default=0))["size"] for rows in files)


def check(user: User, size: int) -> None:
    if size and (kept := used(user)) + size > allowed(user):
        raise QuotaError(
            f"There is no room for {in_words(size)} more: your files take {in_words(kept)} of your "
            f"{in_words(allowed(user))}. Delete comparisons or histories that you can spare, "
            "or ask an administrator to raise the quota."
        )


def size_of_files(request: HttpRequest) -> int:
    return sum(file.size or 0 for _, files in request.FILES.lists() for file in files)


def in_words(size: int) -> str:
    return quantity(size, "B", 3)
