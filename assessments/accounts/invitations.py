"""An administrator's offer of an account and a role."""

import logging
import secrets
from hashlib import sha256

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from assessments.accounts import letters
from assessments.common.refusal import RefusedError
from assessments.models import Invitation, User

log = logging.getLogger(__name__)


def opened_by(token: str) -> Invitation | None:
    return _unexpired().filter(sha256=_hashed(token)).first()


def awaiting(email: str) -> Invitation | None:
    return _unexpired().filter(email=email.lower()).first()


@transaction.atomic
def invite(email: str, role: str, by: User) -> str:
    """Returns the link, which cannot be had again. It replaces any earlier one for that address."""
    token = secrets.token_urlsafe(32)
    terms = {"sha256": _hashed(token), "role": role, "invited_by": by, "invited_at": timezone.now()}
    invitation, _ = Invitation.objects.update_or_create(terms, email=email.lower())
    link = settings.SITE_URL + reverse("accounts:accept", args=[token])
    letters.send(invitation.email, "invitation", invitation=invitation, link=link)
    log.info("%r invited %r as %s", by.email, invitation.email, role)
    return link


def revoke(invitation: Invitation, by: User) -> None:
    invitation.delete()
    log.info("%r revoked the invitation of %r", by.email, invitation.email)


def accept(invitation: Invitation, user: User) -> None:
    """Takes a new, unsaved account, or one made with the address since. It never lowers a role."""
    user.email, user.is_confirmed = user.email or invitation.email, True
    user.role = max(user.role, invitation.role, key=User.Role.values.index)
    try:
        with transaction.atomic():
            if not Invitation.objects.filter(sha256=invitation.sha256).delete()[0]:
                raise RefusedError("This invitation has just been used or revoked. If you used it, sign in.")
            user.save(update_fields=None if user._state.adding else ["role", "is_confirmed"])
    except IntegrityError:
        raise RefusedError("An account with this address has just been made. Sign in to accept.") from None
    log.info("%r accepted the invitation of %r as %s", user.email, invitation.invited_by.email, user.role)


def _unexpired() -> QuerySet[Invitation]:
    return Invitation.objects.filter(invited_at__gt=timezone.now() - Invitation.LIFE)


def _hashed(token: str) -> str:
    return sha256(token.encode()).hexdigest()
