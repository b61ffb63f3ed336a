"""Rate limits. They are counted in the database, so they hold across processes and while Redis is down."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network
from math import ceil
from typing import NamedTuple

from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from assessments.models import Allowance
from perfclinic.model.formatting import counted


class Limit(NamedTuple):
    what: str  # Completes "Too many …", and tells one limit's counts from another's.
    most: int
    minutes: int  # From the first use.


UPLOADS = Limit("uploads from your account", 300, 10)
REPORTS = Limit("reports from your account", 30, 60)  # For code owners: anyone may become one.
# A stranger meets the first of these, and would need ten networks to keep someone out by the third.
GUESSES = Limit("failed sign-ins to this account from your network", 10, 15)
GUESSES_FROM_NETWORK = Limit("failed sign-ins from your network", 200, 15)
GUESSES_AT_ACCOUNT = Limit("failed sign-ins to this account", 100, 15)
PASSWORD_CHECKS = Limit("wrong passwords", 10, 15)
# A class shares one network, and makes mistakes.
SIGN_UPS = Limit("sign-ups from your network", 200, 60)
SIGN_UP_MAILS = Limit("sign-ups with this address", 3, 60)
PROVIDER_VISITS = Limit("sign-ins from your network", 300, 15)
RESETS = Limit("password resets from your network", 60, 60)
RESET_MAILS = Limit("password resets for this address", 3, 60)
CONFIRMATION_MAILS = Limit("confirmation links for this address", 3, 60)
# Of e-mail about assessments. The second leaves room for a class of sixty who all submit and comment.
LIKE_MAILS = Limit("e-mails with one subject to this address", 20, 60)
MAILS = Limit("e-mails to this address", 200, 60)
NOTES_OF_OMISSION = Limit("notes that e-mail is left out", 1, 60)


class LimitError(Exception):
    def __init__(self, limit: Limit, retry_after: int) -> None:
        super().__init__(f"Too many {limit.what}. Try again in {counted(ceil(retry_after / 60), 'minute')}.")
        self.retry_after = retry_after  # Seconds.

    def mark(self, response: HttpResponse) -> HttpResponse:
        response.status_code = 429
        response["Retry-After"] = self.retry_after
        return response


def network(request: HttpRequest) -> str:
    """Never a forwarded header, which the client could choose. One IPv6 machine may own a whole /64."""
    remote = str(request.META.get("REMOTE_ADDR", ""))
    try:
        address = IPv6Address(remote)
    except ValueError:
        return remote
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))


def spend(limit: Limit, who: str) -> None:
    """Counts one use, or raises LimitError. Call it outside transactions: a rollback would undo the count."""
    now = timezone.now()
    Allowance.objects.filter(ends_at__lte=now).delete()
    fresh = Allowance(key=_key(limit, who), ends_at=now + timedelta(minutes=limit.minutes))
    Allowance.objects.bulk_create([fresh], ignore_conflicts=True)
    if _allowance(limit, who).filter(used__lt=limit.most).update(used=F("used") + 1):
        return
    if spent := _allowance(limit, who).first():  # Unless it has just ended.
        raise LimitError(limit, max(1, ceil((spent.ends_at - timezone.now()).total_seconds())))


@contextmanager
def _paid_first(charges: tuple[tuple[Limit, str], ...]) -> Iterator[ExitStack]:
    """Attempts made at once cannot all slip through. The charges are refunded unless the stack is emptied."""
    with ExitStack() as refunds:
        for limit, who in charges:
            spend(limit, who)
            refunds.callback(_refund, limit, who)
        yield refunds


@contextmanager
def counting_failures(*charges: tuple[Limit, str]) -> Iterator[None]:
    """Counts a block that raises."""
    with _paid_first(charges) as refunds:
        try:
            yield
        except Exception:
            refunds.pop_all()
            raise


@contextmanager
def counting_successes(*charges: tuple[Limit, str]) -> Iterator[None]:
    """Counts a block that does not raise."""
    with _paid_first(charges) as refunds:
        yield
        refunds.pop_all()


def _refund(limit: Limit, who: str) -> None:
    _allowance(limit, who).filter(used__gt=0).update(used=F("used") - 1)


def _key(limit: Limit, who: str) -> str:
    """Keyed, because a plain hash of an address is soon guessed."""
    return salted_hmac(f"perfclinic.limit {limit.what}", who, algorithm="sha256").hexdigest()


def _allowance(limit: Limit, who: str) -> QuerySet[Allowance]:
    return Allowance.objects.filter(key=_key(limit, who))
