"""What an assessor decides about a result."""

from assessments.models import Assessment, User
from assessments.scoring.changes import decide
from perfclinic.model.method import Method
from perfclinic.model.result import Check, Choice, Rubric
from perfclinic.model.verdicts import RUBRICS, Verdict


def dismiss_check(assessment: Assessment, by: User, check: Check, reason: str) -> None:
    summary = f"dismissed the check “{check.title}”"
    decide(assessment, by, summary, "dismissal", check.key, True, reason=reason, seen=check.fingerprint)


def restore_check(assessment: Assessment, by: User, check: Check) -> None:
    decide(assessment, by, f"restored the check “{check.title}”", "dismissal", check.key, None)


def override_verdict(assessment: Assessment, by: User, rubric: Rubric, verdict: Verdict, reason: str) -> None:
    summary = f"overrode the {rubric.title} verdict with “{verdict.label}”"
    decide(
        assessment,
        by,
        summary,
        "override",
        rubric.name,
        verdict.value,
        reason=reason,
        seen=rubric.fingerprint,
    )


def withdraw_override(assessment: Assessment, by: User, rubric: Rubric) -> None:
    decide(
        assessment, by, f"withdrew the override of the {rubric.title} verdict", "override", rubric.name, None
    )


def write_note(assessment: Assessment, by: User, subject: str, text: str) -> None:
    """The subject is a rubric or "summary". Empty text removes the note."""
    what = f"the note on {RUBRICS[subject]}" if subject in RUBRICS else "the summary"
    decide(assessment, by, f"{'wrote' if text else 'removed'} {what}", "note", subject, text or None)


def choose(assessment: Assessment, by: User, choice: Choice, option_id: str) -> None:
    """An empty option hands the choice back to the method."""
    labels = {option.id: option.label for option in choice.options}
    summary = f"set “{choice.label}” to {labels[option_id] if option_id else 'what the method picks'}"
    decide(assessment, by, summary, "choice", choice.key, option_id or None)


def use_method(assessment: Assessment, by: User, method: Method) -> None:
    decide(assessment, by, f"recorded the method “{method.name}”", "method", "", method.content)
