"""What each kind of job does."""

from collections.abc import Callable
from uuid import UUID

from assessments.codes.making import make_side_by_side
from assessments.comparisons.analysis import COMPARISON
from assessments.histories.services import HISTORY
from assessments.notices.mail import deliver
from assessments.readings.job import read_evidence
from assessments.reporting.making import make_files

# A task gets its target's id and a function to call with per cent done and the step.
# It must be safe to run twice, even at the same time, and after its target was deleted.
Task = Callable[[UUID, Callable[[int, str], None]], None]

TASKS: dict[str, Task] = {
    "comparison": COMPARISON.run_job,
    "history": HISTORY.run_job,
    "notice": deliver,
    "report": make_files,
    "reading": read_evidence,
    "side_by_side": make_side_by_side,
}
