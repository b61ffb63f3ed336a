"""Which account belongs to someone whom the provider vouches for."""

import logging

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from assessments.accounts import invitations, letters
from assessments.accounts.provider import Claims, issuer
from assessments.common.refusal import RefusedError
from assessments.models import Identity, Invitation, User

log = logging.getLogger(__name__)


def of(user: User) -> QuerySet[Identity]:
    """At the present provider: none or one."""
    return user.identities.filter(issuer=issuer())


def admit(claims: Claims, invitation: Invitation | None) -> User:
    """`invitation` is one whose link they hold, which proves its address whatever the provider says."""
    try:
        with transaction.atomic():
            user = _known(claims) or _by_address(claims) or _newcomer(claims, invitation)
            if not user.is_active:
                raise RefusedError("Your account has been deactivated. Ask an administrator of this site.")
            connect(user, claims)
    except IntegrityError:
        raise RefusedError("An account with this address exists. Sign in to it first.") from None
    return user


@transaction.atomic
def connect(user: User, claims: Claims) -> None:
    if of(user).exclude(subject=claims.subject).exists():
        raise RefusedError("Your account is connected to another identity. Disconnect that first.")
    identity, is_new = Identity.objects.get_or_create({"user": user}, issuer=issuer(), subject=claims.subject)
    if identity.user_id != user.pk:
        raise RefusedError("That identity is connected to another account on this site.")
    if is_new:
        log.info("%r is connected to %r at %s", user.email, claims.subject, issuer())
    if claims.is_verified and claims.email.lower() == user.email.lower() and not user.is_confirmed:
        user.is_confirmed = True
        user.save(update_fields=["is_confirmed"])


def disconnect(user: User) -> None:
    if not user.has_usable_password():
        raise RefusedError("Your account has no password, so this is your only way to sign in.")
    if of(user).delete()[0]:
        log.info("%r is disconnected from %s", user.email, issuer())


def _known(claims: Claims) -> User | None:
    return User.objects.filter(identities__issuer=issuer(), identities__subject=claims.subject).first()


def _by_address(claims: Claims) -> User | None:
    if not (user := User.objects.filter(email__iexact=claims.email).first()):
        return None
    if of(user).exists():  # Institutions give a leaver's address to someone else.
        raise RefusedError(
            f"The account of {claims.email} is connected to another identity. "
            "Ask an administrator of this site."
        )
    if not (claims.is_verified and user.is_confirmed):
        raise RefusedError(
            f"An account for {claims.email} exists, and this site cannot tell that it is yours. "
            f"Sign in with its password, or reset that, then connect {settings.OIDC_NAME} under Account."
        )
    return user


def _newcomer(claims: Claims, invitation: Invitation | None) -> User:
    user = User(name=claims.name)
    user.set_unusable_password()
    if invitation := invitation or (invitations.awaiting(claims.email) if claims.is_verified else None):
        user.name = user.name or invitation.email.partition("@")[0][:200]
        invitations.accept(invitation, user)
    elif not settings.SIGN_UP_IS_OPEN:
        raise RefusedError(
            "You have no account here, and sign-up is by invitation. "
            "Open the link in your invitation, or ask an administrator of this site for one."
        )
    elif not claims.email:
        raise RefusedError(
            f"A new account needs an e-mail address, and {settings.OIDC_NAME} did not share yours. "
            "Allow that, or create an account with a password and connect it under Account."
        )
    else:
        user.email = User.objects.normalize_email(claims.email)
        user.must_confirm = letters.reach_people()
        user.save()
    return user
