"""E-mail goes through the job table, so that no page waits for a mail server and none is lost."""

import logging
import re
from contextlib import suppress
from datetime import timedelta
from email.utils import format_datetime
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPResponseException
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone

from assessments.common import limits
from assessments.common.jobs import Advance, queue
from assessments.common.refusal import RefusedError
from assessments.models import Assessment, Job, Notice

JOB_KIND = "notice"
KEPT = timedelta(days=7)  # The job gives up sooner, which leaves an administrator time to retry it.
# All but tab and line feed: they could drive a terminal, or turn the text round.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

logger = logging.getLogger(__name__)


@transaction.atomic
def send(address: str, subject: str, text: str, about: Assessment | None = None) -> None:
    """Call it in the transaction that made the change."""
    # A mail program would decode what follows "=?" (RFC 2047).
    subject = CONTROLS.sub("", " ".join(subject.split())).replace("=?", "= ?")
    notice = Notice.objects.create(
        assessment=about, address=address, subject=subject, text=CONTROLS.sub("", text)
    )
    queue.ensure(about, JOB_KIND, [notice.pk])


def deliver(notice_id: UUID, advance: Advance) -> None:
    if (notice := Notice.objects.filter(pk=notice_id).first()) is None:
        return
    try:
        with limits.counting_successes(*_charges(notice)):
            _hand_over(notice)
    except limits.LimitError:
        _note_omission(notice)
    notice.delete()


def _charges(notice: Notice) -> list[tuple[limits.Limit, str]]:
    """No flood may keep away a password reset or the news of a deletion, which belong to no assessment."""
    if notice.assessment_id is None:
        return []
    alike = f"{notice.address} {notice.assessment_id} {notice.subject}"
    return [(limits.LIKE_MAILS, alike), (limits.MAILS, notice.address)]


def _note_omission(notice: Notice) -> None:
    logger.info("Left out an e-mail to %s, who has had many", notice.address)
    with suppress(limits.LimitError):
        limits.spend(limits.NOTES_OF_OMISSION, notice.address)
        text = render_to_string("notices/left_out.txt", {"notice": notice, "site": settings.SITE_URL})
        send(notice.address, "[Perfclinic] Some e-mail is left out", text)


def _hand_over(notice: Notice) -> None:
    try:
        _message(notice).send()
    except SMTPRecipientsRefused as error:
        raise _declined(notice, *next(iter(error.recipients.values()))) from error
    except SMTPDataError as error:
        raise _declined(notice, error.smtp_code, error.smtp_error) from error
    except OSError as error:  # The server is away, or the site's settings do not suit it.
        raise ConnectionError(None, f"The mail server cannot be used: {_cause(error)}") from error


def drop_stale() -> None:
    for notice in Notice.objects.filter(written_at__lt=timezone.now() - KEPT):
        logger.warning("Dropped an e-mail to %s, unsent after %d days", notice.address, KEPT.days)
        Job.objects.filter(kind=JOB_KIND, target=notice.pk).delete()
        notice.delete()


def _message(notice: Notice) -> EmailMessage:
    headers = {
        "Auto-Submitted": "auto-generated",  # RFC 3834: no out-of-office replies.
        "Date": format_datetime(notice.written_at),
        # The same at each attempt, so that a mailbox can drop a repeat after a worker's death.
        "Message-ID": f"<{notice.pk}@{urlsplit(settings.SITE_URL).hostname}>",
    }
    return EmailMessage(notice.subject, notice.text, to=[notice.address], headers=headers)


def _declined(notice: Notice, code: int, reply: bytes | str) -> Exception:
    """After a code of 500 or more, trying again is of no use (RFC 5321, 4.2.1)."""
    reason = f"The mail server did not take the e-mail to {notice.address}: {_reply(code, reply)}"
    return RefusedError(f"{reason}.") if code >= 500 else ConnectionError(None, reason)


def _cause(error: OSError) -> str:
    if isinstance(error, SMTPResponseException):
        return _reply(error.smtp_code, error.smtp_error)
    return (error.strerror or str(error)).rstrip(".")


def _reply(code: int, reply: bytes | str) -> str:
    text = reply if isinstance(reply, str) else reply.decode(errors="replace")
    return f"{code} {CONTROLS.sub('', text)[:300]}".rstrip(". ")
