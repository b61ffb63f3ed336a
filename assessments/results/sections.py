"""A result, arranged as the page shows it: with its charts, and with forms for whoever may edit."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.safestring import SafeString

from assessments.results.forms import ChoiceForm, DismissalForm, NoteForm, OverrideForm
from assessments.results.series_table import SeriesTable, series_table
from perfclinic.model.facts import Term
from perfclinic.model.result import Check, Choice, Result, Rubric
from reports import charts
from reports.findings import Findings
from reports.markup import render_markdown


class ShownCheck(NamedTuple):
    check: Check
    form: DismissalForm


class ShownChoice(NamedTuple):
    choice: Choice
    form: ChoiceForm


class ShownNote(NamedTuple):
    subject: str
    html: SafeString
    form: NoteForm


@dataclass(frozen=True)
class Section:
    rubric: Rubric
    charts: list[str]
    tables: list[SeriesTable]
    checks: list[ShownCheck]
    choices: list[ShownChoice]
    note: ShownNote
    override_form: OverrideForm
    next_step: str
    pointers: list[tuple[str, str]]
    support: list[tuple[str, tuple[Term, ...]]]

    @property
    def open_checks(self) -> int:
        return sum(not shown.check.dismissal for shown in self.checks)


def section_for(result: Result, rubric: Rubric, findings: Findings) -> Section:
    drawn = [charts.efficiency_chart(rubric, result.method), charts.runtime_chart(rubric)]
    return Section(
        rubric,
        list(filter(None, drawn)),
        [series_table(series, result.method) for series in rubric.series],
        shown_checks(result.checks_on(rubric.name)),
        [ShownChoice(choice, ChoiceForm(choice)) for choice in rubric.settled_choices],
        shown_note(rubric.name, rubric.note),
        OverrideForm(rubric),
        findings.next_step(rubric),
        findings.pointers(rubric),
        findings.support(rubric),
    )


def shown_checks(checks: Iterable[Check]) -> list[ShownCheck]:
    ordered = sorted(checks, key=lambda check: check.dismissal is not None)
    return [ShownCheck(check, DismissalForm(check)) for check in ordered]


def shown_note(subject: str, text: str) -> ShownNote:
    return ShownNote(subject, render_markdown(text), NoteForm(subject, text))
