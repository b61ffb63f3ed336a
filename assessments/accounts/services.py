"""The first administrator, and changes of role."""

import logging
from datetime import timedelta

from django.core import signing
from django.db import IntegrityError, transaction
from django.urls import reverse

from assessments.casework.services import assign
from assessments.common.administrators import administrators, hold_administrators, needs_administrator
from assessments.common.refusal import RefusedError
from assessments.models import Assessment, Invitation, User

log = logging.getLogger(__name__)

SALT = "perfclinic.first-administrator"
LINK_LIFE = timedelta(days=1)  # The link stays behind in logs and terminals.


def first_administrator_path() -> str | None:
    """Where the first administrator makes an account; None once there is one."""
    if not needs_administrator():
        return None
    return reverse("accounts:first_administrator", args=[signing.dumps(1, salt=SALT)])


def opens_first_account(token: str) -> bool:
    try:
        signing.loads(token, salt=SALT, max_age=LINK_LIFE)
    except signing.BadSignature:
        return False
    return needs_administrator()


def make_first_administrator(user: User) -> None:
    """Takes a new, unsaved account, or one that signed up before the link was used."""
    user.role = User.Role.ADMINISTRATOR
    try:
        with transaction.atomic():
            hold_administrators()
            if not needs_administrator():
                raise RefusedError("This site already has an administrator. Ask them for the role.")
            user.save()
    except IntegrityError:  # A double click: the first one made the account.
        raise RefusedError("An account with this address has just been made. Sign in to it.") from None
    log.info("%r became the first administrator", user.email)


@transaction.atomic
def change_account(person: User, by: User, *, role: str, is_active: bool) -> int:
    """Returns how many unfinished assessments went back to the queue."""
    hold_administrators()
    if by not in (remaining := list(administrators())):
        raise RefusedError("You are no longer an administrator, so nothing was changed.")
    if remaining == [person] and not (role == User.Role.ADMINISTRATOR and is_active):
        raise RefusedError("This is the only administrator. Give someone else that role first.")
    person.refresh_from_db()
    if role != person.role:
        log.info("%r changed the role of %r from %s to %s", by.email, person.email, person.role, role)
    if is_active != person.is_active:
        log.info("%r %s %r", by.email, "reactivated" if is_active else "deactivated", person.email)
    if not (is_active and person.is_active):  # On return too: one may have been made just as they left.
        person.tokens.all().delete()
    if is_active and not person.is_active:
        person.reactivations += 1
    person.role, person.is_active = role, is_active
    person.save(update_fields=["role", "is_active", "reactivations"])
    if not (person.is_administrator and is_active):  # They could come back by a link that they kept.
        Invitation.objects.filter(invited_by=person).delete()
    if person.is_assessor and person.is_active:
        return 0
    own = Assessment.objects.self_assessed_by(person)  # These need no role, and nobody waits for them.
    stranded = list(Assessment.objects.assigned_to(person).unfinished().exclude(pk__in=own).order_by("pk"))
    for assessment in stranded:
        assign(assessment, None, by)
    return len(stranded)
