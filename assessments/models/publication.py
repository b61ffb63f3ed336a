from uuid import uuid4

from django.db import models
from django.utils import timezone

from assessments.models.report import Report


class Publication(models.Model):
    """An issued report in the public gallery."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    report = models.OneToOneField(Report, models.CASCADE, related_name="publication")
    published_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Publication {self.pk}"
