"""E-mail about accounts."""

from typing import Any

from django.conf import settings
from django.core.mail.backends import console
from django.template.loader import render_to_string
from django.utils.module_loading import import_string

from assessments.common.notices import mail


def reach_people() -> bool:
    """False where the server only prints its e-mail."""
    return not issubclass(import_string(settings.EMAIL_BACKEND), console.EmailBackend)


def send(address: str, letter: str, **context: Any) -> None:
    """The first line of a letter's template is its subject."""
    text = render_to_string(f"accounts/mail/{letter}.txt", {"site": settings.SITE_URL, **context})
    subject, body = text.strip().split("\n\n", 1)
    mail.send(address, subject, body + "\n")


def whereabouts(address: str) -> str:
    """Completes "The link …"."""
    if reach_people():
        return f"is on its way to {address}"
    return f"for {address} is printed in the server's output, because this site has no mail server"
