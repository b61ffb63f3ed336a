"""Where e-mail goes on a site without a mail server."""

import sys
from typing import Any

from django.core.mail import EmailMessage
from django.core.mail.backends.console import EmailBackend

RULE = "-" * 79


class Console(EmailBackend):
    """Django's own prints the encoded message, in which a link may be split and a subject unreadable."""

    def __init__(self, **options: Any) -> None:
        super().__init__(stream=sys.__stdout__, **options)  # Celery turns sys.stdout into a logger.

    def write_message(self, message: EmailMessage) -> None:
        head = f"E-mail to {', '.join(message.to)} (not sent: this site has no mail server)"
        self.stream.write(f"{RULE}\n{head}\nSubject: {message.subject}\n\n{message.body.strip()}\n{RULE}\n")
