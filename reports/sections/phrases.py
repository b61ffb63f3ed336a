"""Pieces of text that several sections use."""

from collections.abc import Iterable
from datetime import datetime

from perfclinic.model.facts import Working
from perfclinic.model.insights import Statement
from perfclinic.model.names import told_apart
from perfclinic.model.places import Place
from perfclinic.model.result import Result, Rubric
from perfclinic.model.verdicts import Verdict
from reports.blocks import Badge, Fields, Text, code, quiet, strong


def verdict(rubric: Rubric) -> Text:
    badge = Badge(rubric.look.shape, rubric.label, rubric.look.value)
    if rubric.override:
        return [badge, " ", quiet("(overridden)")]
    is_unscored_flaw = rubric.verdict == Verdict.NOT_ASSESSED and rubric.flaws
    return [badge, quiet(", flaw found")] if is_unscored_flaw else badge


def score(rubric: Rubric) -> Text:
    results = (working.result for working in reversed(rubric.workings))
    return next((term for term in results if term.text == rubric.score_text), rubric.score_text)


def place(at: Place) -> Text:
    return [code(at.function), " ", quiet("at ", at.position)] if at.position else code(at.function)


def kernel(result: Result, name: str, most: int = 60) -> Text:
    return code(told_apart(name, result.diagnosis.kernel_names, most))


def statement(said: Statement) -> Text:
    return [strong(said.title, "."), " ", said.terms] if said.title else said.terms


def day(time: datetime | str) -> str:
    """Times in decisions.toml are typed by people, so one that is not ISO 8601 is printed as it is."""
    try:
        moment = datetime.fromisoformat(time) if isinstance(time, str) else time
    except ValueError:
        return str(time)
    return f"{moment.day} {moment:%B %Y}"


def signed(author: str, time: str, what: str = "") -> Text:
    names = ", ".join(filter(None, [author, day(time)]))
    said = ": ".join(filter(None, [what, names]))
    return [" ", quiet(f"({said})")] if said else None


def arithmetic(workings: Iterable[Working]) -> Fields:
    def line(working: Working) -> Text:
        formula: Text = [quiet(working.formula), " = "] if working.formula else None
        return [formula, [working.terms, " = "] if working.terms else None, strong(working.result)]

    return Fields([(working.label, line(working)) for working in workings])
