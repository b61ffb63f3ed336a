from uuid import uuid4

from django.db import models
from django.utils import timezone

from assessments.models.assessment import Assessment


class Notice(models.Model):
    """An e-mail that a job has yet to send. It may hold a secret link, so it goes once sent or given up."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    assessment = models.ForeignKey(Assessment, models.CASCADE, null=True, blank=True, related_name="+")
    address = models.EmailField()
    subject = models.TextField()
    text = models.TextField()
    written_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Notice {self.pk}"
