"""What each kind of job does."""

from datetime import timedelta

# By dotted path, so that every room can queue work without importing those above it.
# A task gets its target's id and an `Advance`. It must be safe to run twice, even at the same time, and after
# its target was deleted. One that raises RefusedError is not tried again.
TASKS = {
    "comparison": "assessments.studies.comparisons.analysis.run_job",
    "history": "assessments.studies.histories.services.run_job",
    "notice": "assessments.common.notices.mail.deliver",
    "report": "assessments.issuing.reports.making.make_files",
    "reading": "assessments.evidence.reading_job.read_evidence",
    "removal": "assessments.casework.deleting.files.remove_files",
    "side_by_side": "assessments.studies.codes.making.make_side_by_side",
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
# Each of these groups has a lane of its own in a worker, and so do all the other kinds together.
# So nothing holds up a report, and no study holds up the readings that a report needs.
REPORTS, READINGS = {"report"}, {"reading"}


def pause_after(kind: str, failures: int) -> timedelta | None:
    """How long until the next attempt. None if there is to be none."""
    seconds = (10, 60, 300, 900, 1800, *[3600] * 72) if kind in ERRANDS else (2, 4)
    return timedelta(seconds=seconds[failures - 1]) if failures <= len(seconds) else None
