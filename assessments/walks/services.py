"""Each change to a walk is recorded as a decision."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction

from assessments.models import User
from assessments.scoring import changes
from assessments.walks.given import Group
from assessments.walks.pages import Stop, WalkPages
from decision_trees.answers import Answer
from decision_trees.graph import SIDES, Side
from decision_trees.loading import installed_texts
from perfclinic.diagnosis.answers import in_order, subject_of
from perfclinic.model.decisions import Kind, standing
from perfclinic.model.diagnosis import KERNEL_CHOICE
from perfclinic.model.formatting import listed
from perfclinic.model.metrics import METRICS
from perfclinic.model.names import told_apart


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
        _replace(by, stop, "answer", _answer_subjects(stop), given.stored, given.note)
        summary = f"{verb} {_name(stop)}"
        changes.record(stop.pages.case.assessment, by, f"{summary}: {given.note}" if given.note else summary)


@transaction.atomic
def accept(by: User, stops: Sequence[Stop], note: str = "") -> None:
    """The answers that the evidence gave, as one entry in the history. The note goes with the first."""
    for stop in stops:
        if stop.step.answer:
            _pin(by, stop)
            _replace(by, stop, "answer", _answer_subjects(stop), stop.step.answer.stored, note)
            note = ""
    summary = f"Accepted the suggested answers to {listed([stop.place.node for stop in stops], most=20)}"
    changes.record(stops[0].pages.case.assessment, by, summary)


@transaction.atomic
def withdraw(by: User, stop: Stop) -> None:
    _settle_kernel(by, stop)
    _replace(by, stop, "answer", _answer_subjects(stop), None)
    changes.record(stop.pages.case.assessment, by, f"Withdrew the answer to {_name(stop)}")


def figure_subject(metric: str, kernel: str) -> str:
    return f"{metric}@{kernel}" if kernel else metric


def typed_figure(metric: str, stop: Stop) -> str:
    subjects, typed = _figure_subjects(metric, stop), in_order(stop.pages.case.inputs.decisions, "figure")
    return next((str(made.value) for made in reversed(typed.values()) if made.subject in subjects), "")


@transaction.atomic
def type_figures(by: User, stop: Stop, typed: Mapping[str, str]) -> None:
    """An empty text removes the figure."""
    _pin(by, stop)
    differences = []
    for metric, text in typed.items():
        before = typed_figure(metric, stop)
        differences.append(
            {"key": f"figure.{metric}", "label": METRICS[metric].meaning, "before": before, "after": text}
        )
        _replace(by, stop, "figure", _figure_subjects(metric, stop), text or None)
    changes.record(stop.pages.case.assessment, by, f"Changed the figures at {_name(stop)}", differences)


@transaction.atomic
def remove(by: User, pages: WalkPages, group: Group) -> None:
    for made in group.decisions:
        _append(by, pages, made.kind, made.subject, None)
    summary = f"Removed from the {pages.walk.title} walk: {listed(group.words, most=20)}"
    changes.record(pages.case.assessment, by, summary)


def choose_kernel(by: User, pages: WalkPages, name: str) -> None:
    kernel = told_apart(name, pages.case.result.diagnosis.kernel_names, 60)
    summary = f"Said that what was given before any kernel was known is about {kernel}"
    changes.decide(pages.case.assessment, by, summary, "choice", KERNEL_CHOICE, name)


def _answer_subjects(stop: Stop) -> list[str]:
    return [subject_of(place) for place in stop.places]


def _figure_subjects(metric: str, stop: Stop) -> list[str]:
    return [figure_subject(metric, place.subject) for place in stop.places]


def _replace(by: User, stop: Stop, kind: Kind, subjects: Sequence[str], value: Any, reason: str = "") -> None:
    """Stored under the kernel's name of today. What its other names held must not come back later."""
    current, *earlier = subjects
    held = standing(stop.pages.case.inputs.decisions, kind)
    for subject in earlier:
        if subject in held:
            _append(by, stop.pages, kind, subject, None)
    _append(by, stop.pages, kind, current, value, reason)


def _settle_kernel(by: User, stop: Stop) -> None:
    """Whoever goes on with a kernel's walk agrees that its nameless answers are about that kernel."""
    diagnosis = stop.pages.case.result.diagnosis
    is_taken_up = stop.step.subject and stop.step.subject == diagnosis.meant
    has_lapsed = stop.step.question.subject and not stop.step.subject
    if is_taken_up or has_lapsed:
        last = stop.pages.case.assessment.decisions.filter(kind="choice", subject=KERNEL_CHOICE).last()
        if bool(last and last.value) != bool(is_taken_up):
            _append(by, stop.pages, "choice", KERNEL_CHOICE, diagnosis.meant or None)


def _pin(by: User, stop: Stop) -> None:
    """A walk keeps the version of the graph that it began with, be it the site's own or the installed one."""
    _settle_kernel(by, stop)
    case, walk = stop.pages.case, stop.pages.walk
    kept = case.assessment.decisions.filter(kind="graph", subject=walk.id).last()
    if kept is None or kept.value is None:
        offered = standing(case.inputs.decisions, "graph").get(walk.id)
        _append(by, stop.pages, "graph", walk.id, offered.value if offered else installed_texts()[walk.id])
        changes.log(
            case.assessment, by, f"Began the {walk.title} walk, with version {walk.version} of its graph"
        )


def _append(by: User, pages: WalkPages, kind: Kind, subject: str, value: Any, reason: str = "") -> None:
    pages.case.assessment.decisions.create(
        kind=kind, subject=subject, value=value, reason=reason, author=by, author_name=str(by)
    )


def _name(stop: Stop) -> str:
    names = stop.pages.case.result.diagnosis.kernel_names
    kernel = f" for {told_apart(stop.step.subject, names, 60)}" if stop.step.subject else ""
    return f"{stop.pages.walk.title} question {stop.place.node}{kernel}"
