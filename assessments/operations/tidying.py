"""Removes what nobody needs any more. Every worker does so now and then."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.core.management import call_command
from django.utils import timezone

from assessments.casework.deleting.services import erase_expired
from assessments.common.notices.mail import drop_stale
from assessments.common.storage import UNFINISHED, files_in
from assessments.models import Evidence, Job, Report, SideBySideReport, StudyInput, Worker
from assessments.models.job import now

DAY = timedelta(days=1)

logger = logging.getLogger(__name__)


def tidy() -> None:
    Worker.objects.filter(seen_at__lt=now(-DAY)).delete()
    Job.objects.filter(state=Job.State.DONE, due_at__lt=now(-30 * DAY)).delete()
    drop_stale()
    erase_expired()
    call_command("clearsessions", skip_checks=True)
    remove_strays(older_than=DAY)  # No upload takes that long.


def remove_strays(older_than: timedelta) -> None:
    """Files that a process stored just before it died, and that no row names.

    Only those that a marker leads to: a site started on the wrong database must not empty its storage.
    """
    for name in files_in(UNFINISHED):
        marker, (folder, _, prefix) = f"{UNFINISHED}/{name}", name.partition(".")
        with suppress(FileNotFoundError):  # Its process has finished, or another worker was first.
            if prefix and timezone.now() - default_storage.get_modified_time(marker) >= older_than:
                _remove_unnamed(folder, prefix)
                default_storage.delete(marker)


def _remove_unnamed(folder: str, prefix: str) -> None:
    stored = {f"{folder}/{name}" for name in files_in(folder) if name.startswith(prefix)}
    for key in stored - _named(f"{folder}/{prefix}"):
        default_storage.delete(key)
        logger.info("Removed the stray file %s", key)


def _named(start: str) -> set[str]:
    keys = set[str]()
    for rows in (Evidence.objects, StudyInput.objects):
        keys.update(rows.filter(storage_key__startswith=start).values_list("storage_key", flat=True))
    for files in Report.objects.filter(files__icontains=start).values_list("files", flat=True):
        keys.update(file["key"] for file in files.values())
    pdfs = SideBySideReport.objects.filter(file__icontains=start).values_list("file", flat=True)
    return keys | {file["key"] for file in pdfs}
