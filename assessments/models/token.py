from uuid import uuid4

from django.db import models
from django.utils import timezone

from assessments.models.user import User


class ApiToken(models.Model):
    """Lets a script act as its user. Only the hash of the secret is kept."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=200)
    sha256 = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
