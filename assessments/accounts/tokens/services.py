"""Making tokens, and finding whose one is."""

import secrets
from datetime import timedelta
from hashlib import sha256

from django.db import DatabaseError, IntegrityError, transaction
from django.utils import timezone

from assessments.common.refusal import RefusedError
from assessments.common.storage import is_full
from assessments.models import ApiToken, User

PREFIX = "perfclinic_"  # So that people and secret scanners know a leaked one when they see it.
USE_NOTED_EVERY = timedelta(minutes=1)


def make(user: User, name: str, lifetime: timedelta | None = None) -> str:
    """The secret, which cannot be had again."""
    secret = PREFIX + secrets.token_hex(24)
    expiry = timezone.now() + lifetime if lifetime else None
    try:
        with transaction.atomic():
            user.tokens.create(name=name, sha256=_hashed(secret), expires_at=expiry)
    except IntegrityError as error:
        raise RefusedError("You have a token of this name. Revoke it, or choose another name.") from error
    return secret


def find(secret: str) -> ApiToken | None:
    token = ApiToken.objects.usable().select_related("user").filter(sha256=_hashed(secret)).first()
    if token and (token.used_at is None or timezone.now() - token.used_at > USE_NOTED_EVERY):
        _note_use(token)
    return token


def _note_use(token: ApiToken) -> None:
    try:
        ApiToken.objects.filter(pk=token.pk).update(used_at=timezone.now())
    except DatabaseError as error:
        if not is_full(error):  # A full disk must not keep a script from reading.
            raise


def _hashed(secret: str) -> str:
    # 192 random bits cannot be guessed, so a slow password hash would add nothing.
    return sha256(secret.encode(errors="replace")).hexdigest()
