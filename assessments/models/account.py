from datetime import datetime, timedelta
from uuid import uuid4

from django.db import models
from django.utils import timezone

from assessments.models.user import User


class Invitation(models.Model):
    """It is deleted when it is accepted or revoked. Only a hash of its link is kept."""

    LIFE = timedelta(days=14)

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    email = models.EmailField("e-mail address", unique=True)  # In lower case.
    sha256 = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=20, choices=User.Role, default=User.Role.OWNER)
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    invited_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Invitation to {self.email}"

    @property
    def expires_at(self) -> datetime:
        return self.invited_at + self.LIFE

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Identity(models.Model):
    """Who an OpenID Connect provider says that someone is."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_per_identity"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_identity_per_account"),
        ]

    def __str__(self) -> str:
        return f"{self.subject} at {self.issuer}"


class Allowance(models.Model):
    """What has been used of a rate limit. It is in the database, so it holds while Redis is down."""

    key = models.CharField(max_length=64, primary_key=True)
    used = models.PositiveIntegerField(default=0)
    ends_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.key
