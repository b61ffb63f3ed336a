"""What each kind of job does."""

from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from assessments.codes.making import make_side_by_side
from assessments.comparisons.analysis import COMPARISON
from assessments.deleting.files import remove_files
from assessments.histories.services import HISTORY
from assessments.jobs import Advance
from assessments.notices.mail import deliver
from assessments.readings.job import read_evidence
from assessments.reporting.making import make_files

# A task gets its target's id. It must be safe to run twice, even at the same time, and after its target was
# deleted. One that raises RefusedError is not tried again.
Task = Callable[[UUID, Advance], None]

TASKS: dict[str, Task] = {
    "comparison": COMPARISON.run_job,
    "history": HISTORY.run_job,
    "notice": deliver,
    "report": make_files,
    "reading": read_evidence,
    "removal": remove_files,
    "side_by_side": make_side_by_side,
}
NAMES = {
    "comparison": "Comparing runs",
    "history": "Analysing a history",
    "notice": "Sending an e-mail",
    "report": "Making a report",
    "reading": "Reading evidence",
    "removal": "Removing a deleted assessment's files",
    "side_by_side": "Making a side-by-side PDF",
}
# Nobody watches these, and they need another service, which may be away for a weekend.
ERRANDS = {"notice", "removal"}


def pause_after(kind: str, failures: int) -> timedelta | None:
    """How long until the next attempt. None if there is to be none."""
    seconds = (10, 60, 300, 900, 1800, *[3600] * 72) if kind in ERRANDS else (2, 4)
    return timedelta(seconds=seconds[failures - 1]) if failures <= len(seconds) else None
