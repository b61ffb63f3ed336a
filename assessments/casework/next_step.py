"""What comes next for one person on one assessment. Every page shows it, so it scores nothing."""

from typing import NamedTuple

from django.urls import reverse

from assessments.casework.tasks import owner_tasks, pre_assessment_tasks
from assessments.issuing.gallery.services import issued_reports
from assessments.models import Assessment, Due, Report, Stage, User
from perfclinic.model.fields import FIELDS
from perfclinic.model.verdicts import JUDGEMENTS


class Step(NamedTuple):
    title: str
    hint: str = ""
    url: str = ""  # Empty while it is someone else's turn.
    button: str = "Continue"
    is_post: bool = False
    is_passing: bool = False  # A job will end it.
    is_yours: bool = False


class Link(NamedTuple):
    label: str
    url: str


# The title, the hint, the route and the button.
WORK = {
    Due.READING: ("Wait for the files", "Not all of them have been read.", "evidence:list", "See which"),
    Due.BENCHMARK: (
        "Choose the benchmark",
        "The evidence holds different workloads.",
        "evidence:list",
        "Choose",
    ),
    Due.QUESTION: ("Answer a question", "A verdict depends on it.", "evidence:list", "Answer"),
    Due.CORRECTION: (
        "Look again at a walk",
        "An answer or a typed figure does not fit the evidence.",
        "walks:topics",
        "Go to the walks",
    ),
    Due.WALK: (
        "Look for the cause",
        "A decision graph leads there, one question at a time.",
        "walks:topics",
        "Go to the walks",
    ),
    Due.EVIDENCE: ("Add evidence", "Nothing can be scored yet.", "evidence:list", "Add files"),
    Due.REPORT: ("Read the results, then issue the report", "", "", ""),  # The way to the PDF is its button.
}


def next_step(assessment: Assessment, user: User) -> tuple[Step, Link | None]:
    """The next step, and the way to the PDF: the last one issued, or for its assessor the next."""
    is_mine = assessment.assessor == user and assessment.is_open_to(user)
    report = issued_reports(assessment).defer("result").first() if assessment.is_accepted else None
    issuing = reverse("reporting:issue", args=[assessment.pk])
    if not report:
        link = Link("Get the PDF", issuing) if is_mine and assessment.is_accepted else None
        return _step(assessment, user), link
    if is_mine and _is_worked_on_since(assessment, report):
        step = _own_step(assessment)
        if not step.url:
            step = step._replace(hint=f"Version {report.version} was issued before the latest changes.")
        return step, Link("Get a new PDF", issuing)
    if not report.files:
        return _step(assessment, user), Link("Get the PDF", reverse("reporting:list", args=[assessment.pk]))
    download = reverse("reporting:download", args=[assessment.pk, report.pk, "pdf"])
    return _step(assessment, user), Link(f"Get the PDF of version {report.version}", download)


def _is_worked_on_since(assessment: Assessment, report: Report) -> bool:
    """By the inputs, as only scoring could tell whether the result has changed."""
    since = report.created_at
    typed = assessment.events.filter(happened_at__gt=since).values_list("changes", flat=True)
    return (
        assessment.evidence.filter(added_at__gt=since).exists()
        or assessment.decisions.filter(made_at__gt=since).exists()
        or any(change["key"] in FIELDS for changes in typed for change in changes)
    )


def _step(assessment: Assessment, user: User) -> Step:
    stage, assessor, is_owner = assessment.stage, assessment.assessor, user in assessment.owners
    if assessment.is_with_owner and is_owner:
        task = next(task for task in owner_tasks(assessment) if task.status == "To do")
        return Step(task.title, task.hint, task.url, is_yours=True)
    if stage == Stage.REJECTED:
        again = reverse("intake:start") if is_owner else ""
        return Step("This request is closed", url=again, button="Send a new one")
    if user.is_assessor and not assessor:
        take = reverse("casework:take", args=[assessment.pk])
        return Step(
            "Nobody is assessing this", "Read the request first.", take, "Take this request", is_post=True
        )
    if stage == Stage.ISSUED:
        return Step("The report is issued")
    if assessment.is_with_owner:
        return Step("The request is with its owner", "They have to submit it again.")
    if not assessor:
        return Step("The request is waiting for an assessor", "There is nothing for you to do.")
    if assessor == user and assessment.is_open_to(user):
        return _own_step(assessment)
    if is_owner:
        return Step(f"{assessor} is working on it", "Any questions will come in the comments.")
    return Step(f"{assessor} is the assessor", "You can read everything, and comment.")


def _own_step(assessment: Assessment) -> Step:
    if not assessment.is_accepted:
        task = next(task for task in pre_assessment_tasks(assessment, is_mine=True) if task.status == "To do")
        return Step(task.title, task.hint, task.url, is_yours=True)
    # An earlier release noted nothing.
    is_scored = any(verdict in JUDGEMENTS for verdict in assessment.verdicts.values())
    due = Due(assessment.due or (Due.REPORT if is_scored else Due.EVIDENCE))
    title, hint, route, button = WORK[due]
    if due == Due.EVIDENCE:
        hint = assessment.lacking or hint
    url = reverse(route, args=[assessment.pk]) if route else ""
    return Step(title, hint, url, button, is_passing=due == Due.READING, is_yours=True)
