"""E-mail goes through the job table, so that no page waits for a mail server and none is lost."""

from collections.abc import Callable
from uuid import UUID

from django.core.mail import send_mail

from assessments.jobs import queue
from assessments.models import Assessment, Notice


def send(address: str, subject: str, text: str, about: Assessment | None = None) -> None:
    """Call it in the transaction that made the change."""
    subject = " ".join(subject.split())
    notice = Notice.objects.create(assessment=about, address=address, subject=subject, text=text)
    queue.ensure(about, "notice", [notice.pk])


def deliver(notice_id: UUID, advance: Callable[[int, str], None]) -> None:
    if notice := Notice.objects.filter(pk=notice_id).first():
        send_mail(notice.subject, notice.text, None, [notice.address])
        notice.delete()
