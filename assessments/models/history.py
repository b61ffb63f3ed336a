from uuid import uuid4

from django.db import models
from django.utils import timezone

from assessments.models.assessment import Assessment
from assessments.models.user import User


class Comment(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    author_name = models.CharField(max_length=200)
    text = models.TextField()
    written_at = models.DateTimeField(default=timezone.now)
    edited_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["written_at"]

    def __str__(self) -> str:
        return f"Comment by {self.author_name}"


class Event(models.Model):
    """Who changed what."""

    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="events")
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    actor_name = models.CharField(max_length=200)
    summary = models.TextField()  # Follows the actor's name: "accepted the request".
    changes = models.JSONField(default=list, blank=True)  # [{"key", "label", "before", "after"}]
    owner_sees = models.BooleanField(default=False)
    happened_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.actor_name} {self.summary}"


class Receipt(models.Model):
    """What came of a form, for when it is sent again. Kept until its sender's next, or a day."""

    key = models.CharField(max_length=64, primary_key=True)
    sender = models.ForeignKey(User, models.CASCADE, related_name="+")
    location = models.TextField(blank=True)  # Empty while the form is being dealt with.
    messages = models.TextField(default="[]")  # JSON, as text because PostgreSQL's JSON refuses NUL.
    received_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Receipt {self.key}"
