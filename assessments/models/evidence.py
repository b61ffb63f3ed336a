from uuid import uuid4

from django.db import models
from django.utils import timezone

from assessments.models.assessment import Assessment
from assessments.models.user import User


class Evidence(models.Model):
    """An uploaded or pasted file. It never changes; an assessor sets it aside by a decision."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="evidence")
    name = models.TextField()
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    storage_key = models.CharField(max_length=200)
    archive = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="members")
    added_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    added_by_name = models.CharField(max_length=200, blank=True)  # In an import, where there is no account.
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "evidence"
        constraints = [
            models.UniqueConstraint(fields=["assessment", "sha256"], name="evidence_counts_once"),
            models.UniqueConstraint(fields=["assessment", "name"], name="evidence_names_differ"),
        ]

    def __str__(self) -> str:
        return self.name
