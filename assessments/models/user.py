from typing import Any, ClassVar
from uuid import uuid4

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower
from django.utils.crypto import salted_hmac


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email__iexact=username)

    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=self.normalize_email(email), **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None, **fields: Any) -> "User":
        return self.create_user(email, password, role=User.Role.ADMINISTRATOR, **fields)


class User(AbstractBaseUser):
    """Each role includes the one before it, so an assessor may own a code too."""

    class Role(models.TextChoices):
        OWNER = "owner", "Code owner"
        ASSESSOR = "assessor"
        ADMINISTRATOR = "administrator"

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    email = models.EmailField("e-mail address", unique=True)
    name = models.CharField(max_length=200)
    role = models.CharField(max_length=20, choices=Role, default=Role.OWNER)
    is_active = models.BooleanField(default=True)
    joined_at = models.DateTimeField(auto_now_add=True)
    # They have shown that the address is theirs: by a link sent to it, or on the provider's word.
    is_confirmed = models.BooleanField(default=False)
    # Made on a site that could send it a link. Any other account works unconfirmed.
    must_confirm = models.BooleanField(default=False)
    # Sessions and reset links are bound to it, so raising it ends them all.
    reactivations = models.PositiveIntegerField(default=0)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"
    REQUIRED_FIELDS = ["name"]

    class Meta:
        constraints = [models.UniqueConstraint(Lower("email"), name="one_account_per_address")]

    def __str__(self) -> str:
        return self.name or self.email

    def get_session_auth_hash(self) -> str:
        of_password = super().get_session_auth_hash()
        if not self.reactivations:
            return of_password
        return salted_hmac(of_password, str(self.reactivations), algorithm="sha256").hexdigest()

    @property
    def awaits_confirmation(self) -> bool:
        """Then they can read, but send nothing."""
        return self.must_confirm and not self.is_confirmed

    @property
    def is_assessor(self) -> bool:
        return self.role != self.Role.OWNER

    @property
    def is_administrator(self) -> bool:
        return self.role == self.Role.ADMINISTRATOR
