"""What the API keeps: tokens, and enough memory to make a script safe to repeat."""

from typing import Self
from uuid import uuid4

from django.db import models
from django.utils import timezone

from assessments.models.assessment import Assessment
from assessments.models.user import User


class ApiTokenQuerySet(models.QuerySet["ApiToken"]):
    def usable(self) -> Self:
        current = self.filter(user__is_active=True).exclude(expires_at__lte=timezone.now())
        return current.exclude(user__must_confirm=True, user__is_confirmed=False)


class ApiToken(models.Model):
    """Lets a script act as its user. Only the hash of the secret is kept."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=200)
    sha256 = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)

    objects = ApiTokenQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="token_names_differ")]

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class IdempotencyKey(models.Model):
    """The assessment that a call made, for when the call is repeated."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    key = models.CharField(max_length=200)
    fingerprint = models.CharField(max_length=64)  # Of what the call sent.
    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_assessment_per_key")]

    def __str__(self) -> str:
        return self.key


class PushedFolder(models.Model):
    """What one person's folder held at their last push. Where the site differs, somebody has changed it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="+")
    digests = models.JSONField(default=dict, blank=True)  # By "core.peak", or by a decision's "kind:subject".
    files = models.JSONField(default=list, blank=True)  # The SHA-256 of each that a push has brought.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "assessment"], name="one_folder_each")]

    def __str__(self) -> str:
        return f"Folder pushed to {self.assessment_id}"
