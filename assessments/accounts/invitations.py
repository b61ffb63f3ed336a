"""An administrator's offer of an account and a role."""

import logging
from datetime import timedelta

from django.conf import settings
from django.core.signing import BadSignature, Signer
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from assessments.accounts import letters
from assessments.models import Invitation, User
from assessments.refusal import RefusedError

log = logging.getLogger(__name__)

SALT = "perfclinic.invitation"
DOUBLE_CLICK = timedelta(seconds=10)


def link(invitation: Invitation) -> str:
    token = Signer(salt=SALT).sign(invitation.pk.hex)
    return settings.SITE_URL + reverse("accounts:accept", args=[token])


def opened_by(token: str) -> Invitation | None:
    try:
        return _unexpired().filter(pk=Signer(salt=SALT).unsign(token)).first()
    except BadSignature:
        return None


def awaiting(email: str) -> Invitation | None:
    return _unexpired().filter(email=email.lower()).first()


@transaction.atomic
def invite(email: str, role: str, by: User) -> None:
    """Inviting an address again renews its invitation, whose link stays the same."""
    terms = {"role": role, "invited_by": by, "invited_at": (now := timezone.now())}
    invitation, is_new = Invitation.objects.select_for_update().get_or_create(terms, email=email.lower())
    if not is_new:
        if invitation.role == role and now - invitation.invited_at < DOUBLE_CLICK:
            return
        invitation.role, invitation.invited_by, invitation.invited_at = role, by, now
        invitation.save()
    letters.send(invitation.email, "invitation", invitation=invitation, link=link(invitation))
    log.info("%r invited %r as %s", by.email, invitation.email, role)


def revoke(invitation: Invitation, by: User) -> None:
    invitation.delete()
    log.info("%r revoked the invitation of %r", by.email, invitation.email)


def accept(invitation: Invitation, user: User) -> None:
    """Takes a new, unsaved account, or one made with the address since. It never lowers a role."""
    user.email, user.is_confirmed = user.email or invitation.email, True
    user.role = max(user.role, invitation.role, key=User.Role.values.index)
    try:
        with transaction.atomic():
            if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
                raise RefusedError("This invitation has just been used or revoked. If you used it, sign in.")
            user.save()
    except IntegrityError:
        raise RefusedError("An account with this address has just been made. Sign in to accept.") from None
    log.info("%r accepted the invitation of %r as %s", user.email, invitation.invited_by.email, user.role)


def _unexpired() -> QuerySet[Invitation]:
    return Invitation.objects.filter(invited_at__gt=timezone.now() - Invitation.LIFE)
