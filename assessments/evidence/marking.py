"""Marking the time and the counts in one log: its lines, the recipe's form, and what all logs then give."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from django import forms

from assessments.evidence.columns import TIME_UNITS
from assessments.evidence.listing import Listed
from assessments.models import Assessment, Decision, User
from assessments.scoring.readings.current import ALLOWANCE, OVERHEAD
from assessments.scoring.readings.keeping import as_file
from perfclinic.model import decisions
from perfclinic.model.facts import Run
from perfclinic.model.formatting import figure
from perfclinic.model.recipes import FIGURES, KEYS, LONGEST_NAME, Recipe, fault_of, is_for, offered_to
from perfclinic.readers.document import Document
from perfclinic.readers.recipes.logs import FORMAT, Search
from perfclinic.readers.recipes.patterns import FIGURE, LONGEST_LINE, Pattern, pattern_for
from perfclinic.readers.recognising import read_file
from perfclinic.selection.corrections import settle

LARGEST = 50 * 10**6  # Bytes of a log that a page reads for marking.
AT_EACH_END, SHOWN_AT_EACH_END, MOST_IN_A_LINE, LONGEST_SHOWN = 3000, 100, 16, 300
MOST_PREVIEWED, MOST_TRIED, MOST_OFFERED = 50, 30, 3
Lines = dict[int, str]


class Piece(NamedTuple):
    text: str
    place: str = ""  # Of a number: "line:column".
    marked_as: str = ""


class Row(NamedTuple):
    """What one log gives."""

    file: Listed
    run: Run | None = None
    time: str = ""
    notes: Sequence[str] = ()


class Offer(NamedTuple):
    """A recipe of another assessment."""

    made: Decision
    recipe: Recipe


class RecipeForm(forms.Form):
    name = forms.CharField(label="Program", max_length=LONGEST_NAME, help_text="The recipe is kept under it.")
    unit = forms.ChoiceField(
        label="Unit of time",
        required=False,
        choices=[("", "As the log says, or seconds"), *TIME_UNITS],
        help_text="For a time without one.",
    )
    finished = forms.CharField(
        label="A finished run prints", required=False, help_text="A log without this text is left out."
    )

    def __init__(self, data: Mapping[str, str], taken: Sequence[str]) -> None:
        """`taken` are the names of the assessment's other recipes."""
        super().__init__(data)
        self.taken = taken
        self.fields["files"] = forms.CharField(
            label="Only these files", required=False, help_text="Such as runs/*.out"
        )
        for key, label in FIGURES.items():
            widget = forms.TextInput({"class": "pattern", "spellcheck": "false"})
            self.fields[key] = forms.CharField(label=label, required=False, widget=widget)

    def patterns(self) -> list[forms.BoundField]:
        return [self[key] for key in FIGURES]

    def options(self) -> list[forms.BoundField]:
        return [self[key] for key in ("name", "unit", "finished", "files")]

    def clean(self) -> dict[str, Any]:
        for key, text in self.recipe().items():
            if fault := fault_of(key, text):
                self.add_error(key, fault)
        if self.recipe().keys() >= {"time", "rate"}:
            self.add_error("rate", "Keep either the time or the rate.")
        name = self.cleaned_data.get("name", "")
        if name in self.taken or not name.isprintable():
            self.add_error("name", "Another recipe has this name, or it cannot be printed. Choose another.")
        return self.cleaned_data

    def recipe(self) -> dict[str, str]:
        return {key: self.cleaned_data[key] for key in KEYS if self.cleaned_data.get(key)}


def lines_of(file: Listed) -> Lines:
    """Both ends of the log, where programs say how they were run and how long they took."""
    document = Document(as_file(file.evidence))
    if file.evidence.size > LARGEST or not document.is_text:
        return {}
    lines = document.lines(LONGEST_LINE)
    return dict([*islice(lines, AT_EACH_END), *deque(lines, AT_EACH_END)])


def marked(lines: Lines, key: str, place: str) -> str:
    """The pattern for the number at this place; empty if there can be none."""
    found = re.fullmatch(r"([0-9]{1,12}):([0-9]{1,4})", place)
    if not found or int(found[1]) not in lines:
        return ""
    return pattern_for(key, lines[int(found[1])], int(found[2]), list(lines.values()))


def shown(lines: Lines, recipe: Recipe) -> list[tuple[int, list[Piece]]]:
    """Of lines that differ only in their numbers, the last, since that is the one that would count."""
    alike = {FIGURE.sub("", "".join(line.split())): number for number, line in lines.items() if line.strip()}
    numbers = sorted(alike.values())
    marks = dict(_marks(lines, recipe))
    kept = {*numbers[:SHOWN_AT_EACH_END], *numbers[-SHOWN_AT_EACH_END:], *(number for number, _ in marks)}
    return [(number, list(_pieces(number, lines[number], marks))) for number in sorted(kept)]


def _marks(lines: Lines, recipe: Recipe) -> Iterator[tuple[tuple[int, int], str]]:
    for key in FIGURES.keys() & recipe.keys():
        pattern = Pattern(recipe[key], is_time=key == "time")
        spans = ((number, pattern.span_in(line)) for number, line in reversed(lines.items()))
        if last := next(((number, span[0]) for number, span in spans if span), None):
            yield last, FIGURES[key]


def _pieces(number: int, line: str, marks: Mapping[tuple[int, int], str]) -> Iterator[Piece]:
    reached = 0
    for found in islice(FIGURE.finditer(line), MOST_IN_A_LINE):
        yield Piece(line[reached : found.start()])
        yield Piece(found[0], f"{number}:{found.start()}", marks.get((number, found.start()), ""))
        reached = found.end()
    yield Piece(line[reached : reached + LONGEST_SHOWN])


def preview(
    files: Sequence[Listed], recipes: Mapping[str, Recipe], name: str, made: Sequence[decisions.Decision]
) -> tuple[list[Row], int]:
    """What the files that the named recipe may be for would give, and how many were not tried.

    The first is tried whatever its size.
    """
    first, *others = files
    recipe = recipes[name]
    others = [
        file
        for file in others
        if (file.reading.may_be_log or "files" in recipe) and is_for(recipe, file.evidence.name)
        if not (file.exclusion or file.correction or file.unread or file.reading.trace)
    ]
    rows, allowance = [_row(first, recipes, made)], ALLOWANCE
    for file in others:
        if file.evidence.size <= allowance and len(rows) < MOST_PREVIEWED:
            allowance -= file.evidence.size + OVERHEAD
            rows.append(_row(file, recipes, made))
    return rows, len(others) + 1 - len(rows)


def _row(file: Listed, recipes: Mapping[str, Recipe], made: Sequence[decisions.Decision]) -> Row:
    content = as_file(file.evidence)
    reading = settle(read_file(content, file.correction or offered_to(content.name, recipes)), content, made)
    if not (run := next((run for run in reading.runs if run.format == FORMAT), None)):
        is_fault = reading.error and reading.format == FORMAT
        return Row(file, notes=[str(reading.error) if is_fault else "The recipe finds nothing in it."])
    times = (figure(fact) for fact in reading.facts if (fact.run, fact.metric) == (run.id, "elapsed"))
    return Row(file, run, next(times, ""), [*filter(None, [run.remark]), *reading.warnings])


def earlier_recipes(assessment: Assessment, user: User, lines: Lines) -> list[Offer]:
    """The latest recipes of the site's other assessments that find a time or a rate in these lines."""
    others = Assessment.objects.open_to(user).exclude(pk=assessment.pk)
    made = Decision.objects.filter(kind="recipe", assessment__in=others).select_related("assessment__code")
    latest = {(each.assessment_id, each.subject): each for each in reversed(made.order_by("-id")[:1000])}
    distinct: dict[str, Offer] = {}
    for each in sorted(latest.values(), key=lambda each: -each.pk):
        if each.value:
            distinct.setdefault(str(sorted(each.value.items())), Offer(each, each.value))
    tried = islice(distinct.values(), MOST_TRIED)
    return list(islice((offer for offer in tried if _finds_a_time(offer, lines)), MOST_OFFERED))


def _finds_a_time(offer: Offer, lines: Lines) -> bool:
    search = Search(offer.made.subject, offer.recipe)
    return any(map(search.patterns[search.measure].is_in, lines.values()))
