"""A form that is sent twice acts once, and both senders land on the same page.

Django masks the CSRF token anew for each page, so that token and the answers tell a second click from a
second, deliberate sending. No form needs a field of its own for this. Only a person's latest form counts:
whoever has done something else in between means the repeat.
"""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256
from typing import Any

from django.contrib import messages
from django.db import DatabaseError, IntegrityError, transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme

from assessments.common import access
from assessments.common.editing import pages
from assessments.models import Receipt, User

KEPT = timedelta(days=1)
PATIENCE = timedelta(seconds=60)  # After this, the process that had the first sending is taken for dead.
DOUBLE_CLICK = timedelta(seconds=30)  # A later sending is told that it did nothing.
ALREADY = "You had sent that form before, so nothing more was done. To repeat it, fill it in afresh."


def is_from_a_page(request: HttpRequest) -> bool:
    """Not the API, and not a page for strangers, whose address or onward link may be a secret."""
    view = request.resolver_match and request.resolver_match.func
    return (
        request.method == "POST"
        and getattr(view, "login_required", True)
        and not getattr(view, "csrf_exempt", False)
        and request.user.is_authenticated
        and len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    )


class ReceiptMiddleware:
    """Goes after the middleware for CSRF, signing in and messages."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if key := getattr(request, "receipt_key", None):
            with suppress(DatabaseError):  # The work is done, and its answer matters more than the receipt.
                _settle(key, request, response)
        return response

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if not is_from_a_page(request):
            return None
        if earlier := _claim(key := _key(request), access.signed_in(request)):
            return _repeat(request, earlier)
        request.receipt_key = key  # type: ignore[attr-defined]
        pages.recall(request)
        return None


def _key(request: HttpRequest) -> str:
    files = [
        (name, file.name, file.size, _ends(file)) for name, each in request.FILES.lists() for file in each
    ]
    sent = json.dumps([str(request.user.pk), request.get_full_path(), list(request.POST.lists()), files])
    return salted_hmac("perfclinic.receipt", sent, algorithm="sha256").hexdigest()


def _ends(file: Any) -> str:
    """A checksum that reads no more than two megabytes, however large the upload."""
    head = file.read(2**20)
    file.seek(max(len(head), file.size - 2**20))
    checksum = sha256(head + file.read()).hexdigest()
    file.seek(0)
    return checksum


def _claim(key: str, sender: User) -> Receipt | None:
    """None if this sending is to act. Otherwise the receipt of the one that did, once it has finished."""
    while True:
        receipt = Receipt.objects.filter(key=key, received_at__gte=timezone.now() - KEPT).first()
        if receipt is None:
            try:
                with transaction.atomic():
                    _clear_away(key, sender)
                    Receipt.objects.create(key=key, sender=sender)
                return None
            except IntegrityError:
                sender.refresh_from_db()  # The other click came first, unless this raises.
        elif receipt.location:
            return receipt
        elif timezone.now() - receipt.received_at > PATIENCE:
            Receipt.objects.filter(key=key, location="", received_at=receipt.received_at).delete()
        time.sleep(0.05)


def _clear_away(key: str, sender: User) -> None:
    finished = Q(sender=sender) & ~Q(location="") & ~Q(key=key)
    old = Receipt.objects.filter(finished | Q(received_at__lt=timezone.now() - KEPT))
    Receipt.objects.filter(pk__in=old.select_for_update(skip_locked=True).values("pk")).delete()


def _settle(key: str, request: HttpRequest, response: HttpResponse) -> None:
    """A form that was refused, showed its answer, gave a download or led off the site may be sent again."""
    receipt = Receipt.objects.filter(key=key)
    if isinstance(response, HttpResponseRedirect) and url_has_allowed_host_and_scheme(response.url, None):
        said = _waiting_messages(request)
        if all(level < messages.ERROR for level, _ in said):
            pages.remember(request)
            receipt.update(location=response.url, messages=json.dumps(said))
            return
    receipt.delete()


def _repeat(request: HttpRequest, receipt: Receipt) -> HttpResponse:
    """A browser drops the first answer at the second click, and with it the messages."""
    is_late = timezone.now() - receipt.received_at > DOUBLE_CLICK
    waiting = _waiting_messages(request)
    for level, text in [(messages.INFO, ALREADY)] if is_late else json.loads(receipt.messages):
        if (level, text) not in waiting:
            messages.add_message(request, level, text)
    return HttpResponseRedirect(receipt.location)


def _waiting_messages(request: HttpRequest) -> list[tuple[int, str]]:
    storage: Any = messages.get_messages(request)
    waiting = [(message.level, str(message)) for message in storage]
    storage.used = False
    return waiting
