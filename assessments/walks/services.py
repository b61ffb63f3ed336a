"""Each change to a walk is recorded as a decision."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction

from assessments.models import User
from assessments.scoring import changes
from assessments.walks.pages import Stop
from decision_trees.answers import Answer
from decision_trees.graph import SIDES, Side
from decision_trees.loading import installed_texts
from perfclinic.diagnosis.answers import subject_of
from perfclinic.model.decisions import Kind, standing
from perfclinic.model.formatting import listed
from perfclinic.model.metrics import METRICS
from reports.names import shortened


def answer(by: User, stop: Stop, given: Answer) -> None:
    """Branches that are open beside a reply, as after a close call, stay so while the reply is the same."""
    before = stop.step.answer
    if before and before.reply == given.reply:
        given = replace(given, explore=before.explore)
    elif stop.step.suggestion.close_call and stop.step.suggestion.side == given.reply:
        given = replace(given, explore=SIDES)
    verb = f"Answered “{given.label}” to"
    if given.suggested:
        accepts = given.suggested == given.reply
        verb = f"Accepted “{given.label}” at" if accepts else f"Overrode the evidence with “{given.label}” at"
    record(by, stop, given, verb)


def explore(by: User, stop: Stop, sides: tuple[Side, ...], note: str) -> None:
    if (before := stop.step.answer) is None:
        raise ValueError("A branch is opened beside an answer.")
    given = replace(before, explore=sides, note=note)
    record(
        by,
        stop,
        given,
        "Opened a branch at" if set(given.sides) - set(before.sides) else "Closed a branch at",
    )


@transaction.atomic
def record(by: User, stop: Stop, given: Answer, verb: str) -> None:
    before = stop.step.answer if stop.step.confirmed else None
    if before is None or (before.stored, before.note) != (given.stored, given.note):
        _pin(by, stop)
        assessment, summary = stop.pages.case.assessment, f"{verb} {_name(stop)}"
        changes.decide(
            assessment, by, summary, "answer", subject_of(stop.place), given.stored, reason=given.note
        )


@transaction.atomic
def accept(by: User, stops: Sequence[Stop], note: str = "") -> None:
    """The answers that the evidence gave, as one entry in the history. The note goes with the first."""
    for stop in stops:
        if stop.step.answer:
            _pin(by, stop)
            _append(by, stop, "answer", subject_of(stop.place), stop.step.answer.stored, note)
            note = ""
    summary = f"Accepted the suggested answers to {listed([stop.place.node for stop in stops], most=20)}"
    changes.record(stops[0].pages.case.assessment, by, summary)


def withdraw(by: User, stop: Stop) -> None:
    summary = f"Withdrew the answer to {_name(stop)}"
    changes.decide(stop.pages.case.assessment, by, summary, "answer", subject_of(stop.place), None)


def figure_subject(metric: str, stop: Stop) -> str:
    return f"{metric}@{stop.step.subject}" if stop.step.subject else metric


@transaction.atomic
def type_figures(by: User, stop: Stop, typed: Mapping[str, str]) -> None:
    """An empty text removes the figure."""
    earlier, differences = standing(stop.pages.case.inputs.decisions, "figure"), []
    for metric, text in typed.items():
        subject = figure_subject(metric, stop)
        before = str(earlier[subject].value) if subject in earlier else ""
        differences.append(
            {"key": f"figure.{metric}", "label": METRICS[metric].meaning, "before": before, "after": text}
        )
        _append(by, stop, "figure", subject, text or None)
    changes.record(stop.pages.case.assessment, by, f"Changed the figures at {_name(stop)}", differences)


def _pin(by: User, stop: Stop) -> None:
    """A walk keeps the version of the graph that it began with, be it the site's own or the installed one."""
    case, walk = stop.pages.case, stop.pages.walk
    kept = case.assessment.decisions.filter(kind="graph", subject=walk.id).last()
    if kept is None or kept.value is None:
        offered = standing(case.inputs.decisions, "graph").get(walk.id)
        _append(by, stop, "graph", walk.id, offered.value if offered else installed_texts()[walk.id])
        changes.log(
            case.assessment, by, f"Began the {walk.title} walk, with version {walk.version} of its graph"
        )


def _append(by: User, stop: Stop, kind: Kind, subject: str, value: Any, reason: str = "") -> None:
    stop.pages.case.assessment.decisions.create(
        kind=kind, subject=subject, value=value, reason=reason, author=by, author_name=str(by)
    )


def _name(stop: Stop) -> str:
    kernel = f" for {shortened(stop.step.subject, 60)}" if stop.step.subject else ""
    return f"{stop.pages.walk.title} question {stop.place.node}{kernel}"
