"""When evidence answers a question: named facts against thresholds, joined by all or any."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from decision_trees.graph import Condition, Question, Side

OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
WIDEST_ERROR = 0.1  # Of a share. With a wider one, a figure near its threshold is as good as not measured.
WORDS = {">": "over", ">=": "at least", "<": "under", "<=": "at most"}


@dataclass(frozen=True)
class Figure:
    """A named fact as the caller hands it over, with the words to print for it."""

    meaning: str
    requirement: str  # The comparison in words, such as "over 10%".
    number: float | None = None  # None where it was not measured.
    bound: Literal["exact", "lower", "upper"] = "exact"
    text: str = ""
    fact: str = ""  # The caller's id for it.
    error: float = 0  # Of a sampled figure, either way.


# Gives the figure that a comparison names, for a subject such as a kernel ("" for the whole run).
Ask = Callable[[Condition, str], Figure]


@dataclass(frozen=True)
class Comparison:
    name: str
    figure: Figure
    holds: bool | None


@dataclass(frozen=True)
class Suggestion:
    """What the evidence says to one question."""

    side: Side | None = None  # None where it does not decide.
    comparisons: tuple[Comparison, ...] = ()  # Those that decide it, or else those that still could.
    close_call: bool = False  # Both sides are worth walking.
    # Where typed figures say what the files do not bear out: their answer, and the figures in dispute.
    typed_side: Side | None = None
    typed: tuple[Comparison, ...] = ()
    goes_on: bool = False  # More time is lost than this answer explains.

    @property
    def saw(self) -> dict[str, float]:
        return {c.name: c.figure.number for c in self.comparisons if c.figure.number is not None}

    @property
    def is_a_tie(self) -> bool:
        """Undecided only because well-sampled figures lie within their error of a threshold."""
        errors = [each.figure.error if each.figure.bound == "exact" else 0 for each in self.missing]
        return self.side is None and bool(errors) and all(0 < error <= WIDEST_ERROR for error in errors)

    @property
    def missing(self) -> list[Comparison]:
        return list({c.name: c for c in self.comparisons if c.holds is None}.values())


def suggest(question: Question, ask: Ask, subject: str = "", ask_files: Ask | None = None) -> Suggestion:
    """`ask` prefers typed figures. They fill the files' gaps, but never hide what the files say."""
    said = _suggest(question, ask, subject)
    if ask_files is None or said.side is None:
        return said

    def files_first(condition: Condition, subject: str) -> Figure:
        read = ask_files(condition, subject)
        return ask(condition, subject) if _compare(read, condition) is None else read

    checked = _suggest(question, files_first, subject)
    if checked.side == said.side:
        return said
    disputed = tuple(each for each in said.comparisons if each not in checked.comparisons)
    return replace(checked, typed_side=said.side, typed=disputed)


def holds_for(condition: Condition | None, ask: Ask | None, subject: str = "") -> bool | None:
    """No condition always holds."""
    if condition is None:
        return True
    return _evaluate(condition, ask, subject)[0] if ask else None


def _suggest(question: Question, ask: Ask, subject: str) -> Suggestion:
    if question.when is None:
        return Suggestion()
    holds, comparisons = _evaluate(question.when, ask, subject)
    if holds is None:
        return Suggestion(None, tuple(comparisons))
    side: Side = "yes" if holds else "no"
    close_call, goes_on = (
        condition is not None and _evaluate(condition, ask, subject)[0] is True
        for condition in (question.both_when, question.go_on_when)
    )
    return Suggestion(side, tuple(comparisons), close_call, goes_on=goes_on)


def _evaluate(condition: Condition, ask: Ask, subject: str) -> tuple[bool | None, list[Comparison]]:
    if condition.fact:
        figure = ask(condition, subject)
        if figure.number is None and condition.if_unmeasured is not None:
            return condition.if_unmeasured, []
        holds = _compare(figure, condition)
        return holds, [Comparison(condition.fact, figure, holds)]
    parts = [_evaluate(part, ask, subject) for part in condition.all or condition.any]
    settling = not condition.all  # One true part settles `any`, and one false part `all`.
    if any(holds is settling for holds, _ in parts):
        return settling, _joined(found for holds, found in parts if holds is settling)
    undecided = any(holds is None for holds, _ in parts)
    return None if undecided else not settling, _joined(found for _, found in parts)


def _joined(parts: Iterable[list[Comparison]]) -> list[Comparison]:
    return list(dict.fromkeys(comparison for part in parts for comparison in part))


def _compare(figure: Figure, condition: Condition) -> bool | None:
    if figure.number is None or condition.threshold is None or condition.op is None:
        return None
    if abs(figure.number - condition.threshold) < figure.error:
        return None
    # 0.48 / 0.6 is 0.8, whatever floating point makes of it.
    on_it = abs(figure.number - condition.threshold) <= 1e-12 * abs(condition.threshold)
    holds = bool(
        OPERATORS[condition.op](condition.threshold if on_it else figure.number, condition.threshold)
    )
    if figure.bound == "exact":
        return holds
    # A bound decides only if every value beyond it would give the same answer.
    holds_far_out = condition.op.startswith(">") == (figure.bound == "lower")
    return holds if holds == holds_far_out else None
