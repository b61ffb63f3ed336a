from typing import Any, Self
from uuid import uuid4

from django.db import models
from django.utils import timezone

from assessments.models.assessment import Assessment
from assessments.models.user import User


class ReportIsFinalError(Exception):
    pass


class ReportQuerySet(models.QuerySet["Report"]):
    def released(self) -> Self:
        return self.filter(version__isnull=False)

    def drafts(self) -> Self:
        return self.filter(version__isnull=True)

    def visible_to(self, user: User) -> Self:
        """Among the reports of an assessment that the user may see."""
        if user.is_assessor:
            return self
        return self.released() | self.filter(assessment__in=Assessment.objects.open_to(user))


class Report(models.Model):
    """A result frozen when the report was asked for, and the files made from it."""

    class Kind(models.TextChoices):
        PRE_ASSESSMENT = "pre_assessment", "Pre-assessment report"
        FINAL = "final", "Assessment report"

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="reports")
    kind = models.CharField(max_length=20, choices=Kind)
    version = models.PositiveIntegerField(null=True, blank=True)  # None for a draft.
    result = models.JSONField()
    files = models.JSONField(default=dict, blank=True)  # {"pdf": {"key", "sha256", "size"}, "html", "md"}
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    author_name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    is_imported = models.BooleanField(default=False)  # Issued on another site, by someone without an account.

    objects = ReportQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]
        constraints = [models.UniqueConstraint(fields=["assessment", "kind", "version"], name="one_version")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}, " + (f"version {self.version}" if self.version else "draft")

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise ReportIsFinalError("A report never changes. Issue the next version instead.")
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        if self.version:
            raise ReportIsFinalError("A released report goes only with its whole assessment.")
        return super().delete(*args, **kwargs)

    def attach(self, files: dict[str, dict[str, Any]]) -> bool:
        """The one write after creation. False if it has files already, or was a draft since replaced."""
        return bool(Report.objects.filter(pk=self.pk, files={}).update(files=files))


class SideBySideReport(models.Model):
    """The PDF of two assessments side by side, and the two results that it was made from."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    before = models.ForeignKey(Assessment, models.CASCADE, related_name="+")
    after = models.ForeignKey(Assessment, models.CASCADE, related_name="+")
    pair = models.CharField(max_length=80, unique=True)  # Which report, or work in progress, each side is.
    fingerprint = models.CharField(max_length=64)
    content = models.JSONField()  # {"before", "after", "labels", "is_draft"}
    file = models.JSONField(default=dict, blank=True)  # {"key", "sha256", "size"}
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Side by side {self.pk}"
