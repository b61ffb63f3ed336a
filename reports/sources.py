"""The table of cited figures: every number that the report prints, and where it came from."""

from collections.abc import Iterable
from typing import NamedTuple

from perfclinic.model.facts import Source, Term
from perfclinic.model.fields import FIELDS
from perfclinic.model.names import shortened
from perfclinic.model.result import Result

MOST_PARENTS = 12


class Figure(NamedTuple):
    id: str
    row: int
    meaning: str
    text: str
    source: str
    parents: list[tuple[int, str]]  # Row and id of what it was derived from.
    more_parents: int


def cited_figures(result: Result, in_findings: Iterable[Term], further_on: Iterable[Term]) -> list[Figure]:
    """A result also holds figures for questions that no walk reached. Those are left out."""
    printed = [*(term.fact for term in in_findings), *_cited(result), *(term.fact for term in further_on)]
    rows = {fact_id: row for row, fact_id in enumerate(_with_parents(result, printed), start=1)}
    figures = []
    for fact_id, row in rows.items():
        fact = result.facts[fact_id]
        parents = sorted({(rows[parent], parent) for parent in fact.source.parents if parent in rows})
        shown, more = parents[:MOST_PARENTS], len(parents[MOST_PARENTS:])
        text = result.figures[fact_id]
        figures.append(
            Figure(fact_id, row, shortened(fact.meaning, 130), text, _origin(fact.source), shown, more)
        )
    return figures


def rests_on(result: Result, fact_id: str) -> list[str]:
    """The place of a figure that was read, or else the files and entries behind it."""
    sources = [result.facts[each].source for each in _with_parents(result, [fact_id])]
    if len(sources) == 1 and sources[0].kind == "file":
        return [sources[0].name + (f", line {sources[0].line}" if sources[0].line else "")]
    names = (s.name if s.kind == "file" else "typed in" for s in sources if s.kind != "derived")
    return list(dict.fromkeys(names)) or ["derived"]


def _cited(result: Result) -> list[str]:
    """In the report's order. A stored result does not keep the order of keys."""
    cited = [term.fact for working in result.node for term in (*working.terms, working.result)]
    for rubric in result.ordered_rubrics:
        cited += [term.fact for working in rubric.workings for term in (*working.terms, working.result)]
        for point in (point for series in rubric.series for point in series.points):
            cited += [point.count_term.fact, point.time_term.fact, point.efficiency_term.fact]
    for hotspot in (hotspot for profile in result.profiles for hotspot in profile.hotspots):
        cited += [term.fact for term in (hotspot.share_term, hotspot.time, hotspot.calls) if term]
    cited += [term.fact for check in result.checks for term in check.evidence]
    return cited + [term.fact for _, terms in sorted(result.diagnosis.support.items()) for term in terms]


def _with_parents(result: Result, cited: Iterable[str]) -> list[str]:
    """Each once, after what it rests on."""
    ordered: dict[str, None] = {}

    def add(fact_id: str) -> None:
        if fact_id in result.facts and fact_id not in ordered:
            for parent in result.facts[fact_id].source.parents:
                add(parent)
            ordered[fact_id] = None

    for fact_id in cited:
        add(fact_id)
    return list(ordered)


def _origin(source: Source) -> str:
    if source.kind == "entry" and source.name in FIELDS:
        return f"Typed as “{source.text}” ({source.name})"
    if source.kind == "entry" and source.name.startswith("figure."):
        return shortened(
            f"Typed at a question as “{source.text}”" + f": {source.place}" * bool(source.place), 300
        )
    return shortened(str(source), 300)
