"""What the first page has to say, the most important first."""

from collections.abc import Iterator
from typing import NamedTuple

from perfclinic.model.formatting import counted, listed
from perfclinic.model.names import shortened
from perfclinic.model.result import Result, Rubric
from perfclinic.model.verdicts import JUDGEMENTS, Verdict
from reports.findings import Entry, Findings, Wanted
from reports.porting import Advice

FLAWED = (Verdict.SERIOUS_FLAW, Verdict.POTENTIAL_FLAW)
TOP = 3  # So many findings come before the verdicts, and their remedies before the measurements.


class Item(NamedTuple):
    lead: str
    text: str
    target: str  # The place that says more.


def main_findings(result: Result, findings: Findings) -> Iterator[Item]:
    causes = _causes(findings)
    judged = [rubric for rubric in _worst_first(result) if rubric.verdict in JUDGEMENTS or rubric.override]
    yield from map(_finding, causes[:TOP])
    yield from (_verdict(rubric) for rubric in judged if rubric.verdict != Verdict.GOOD)
    if leads := [entry for entry in findings.leads if not entry.like]:
        titles = listed([f"“{entry.found.outcome.title}”" for entry in leads], 4)
        yield Item(f"{counted(len(leads), 'provisional lead')}, not established", f"{titles}.", "leads")
    yield from (_finding(entry) for entry in findings.ranked if not entry.like and entry not in causes[:TOP])
    yield from (_verdict(rubric) for rubric in judged if rubric.verdict == Verdict.GOOD)
    headlines = (each for insight in result.insights for each in insight.statements if each.is_headline)
    yield from (Item(each.title, each.text, "insights") for each in headlines)


def porting(result: Result) -> Iterator[Item]:
    if result.porting and (targets := Advice(result.porting).worthwhile):
        best, *others = targets
        more = f" (the best of {len(others) + 1} such targets)" if others else ""
        gain = f"{shortened(best.name, 60)}{more}: {best.range_text} as fast."
        yield Item(
            "Worth porting, by estimate", f"{gain} {best.compares} {result.porting.baseline}", "porting"
        )


def doubts(result: Result) -> Iterator[Item]:
    if raised := [check.title for check in result.checks if not check.dismissal]:
        titles = [f"“{title}”" for title in dict.fromkeys(raised)]
        yield Item(
            f"{counted(len(raised), 'doubt')} about the measurements", f"{listed(titles, 4)}.", "checks"
        )
    if warned := [file.name for file in result.files if (file.warnings or file.error) and not file.exclusion]:
        yield Item(f"Warnings about {counted(len(warned), 'file')}", f"{listed(warned, 3)}.", "warnings")


def next_steps(result: Result, findings: Findings) -> Iterator[Item]:
    """A verdict in doubt is settled first. A good verdict asks for a measurement only to test a lead."""
    causes = _causes(findings)
    own = [rubric for rubric in _worst_first(result) if findings.next_step(rubric)]
    pressing = {rubric.name for rubric in result.ordered_rubrics if rubric.verdict in FLAWED}
    pressing |= {entry.graph.id for entry in findings.leads}
    pressing |= {w.id for w in result.diagnosis.walks if any(step.confirmed for step in w.steps)}
    yield from (_own_step(rubric) for rubric in own if rubric.score_text or rubric.question)
    yield from map(_remedy, causes[:TOP])
    yield from (_measurement(each) for each in findings.measurements if each.graph.id in pressing)
    yield from (_remedy(entry) for entry in findings.ranked if not entry.like and entry not in causes[:TOP])
    yield from (_own_step(rubric) for rubric in own if not (rubric.score_text or rubric.question))


def _causes(findings: Findings) -> list[Entry]:
    return [entry for entry in findings.ranked if not entry.like and entry.found.outcome.kind != "open"]


def _worst_first(result: Result) -> list[Rubric]:
    order = [*FLAWED, Verdict.NOT_ASSESSED, Verdict.GOOD, Verdict.NOT_APPLICABLE]
    return sorted(result.ordered_rubrics, key=lambda rubric: order.index(rubric.verdict))


def _finding(entry: Entry) -> Item:
    found, lead = entry.found, entry.found.outcome.title
    if found.gain_term:
        gain = f"{found.gain_term.text} as fast"
        lead += f": {gain}, perhaps more" if entry.gain_is_open else f": at best {gain}"
    where = f"Kernel {entry.kernel}. " if found.subject else ""
    if entry.places:
        where += f"In {entry.places[0].in_words}. "
    doubt = "" if found.by_evidence else f"{entry.basis}. "
    return Item(lead, f"{where}{doubt}{found.remark} {found.outcome.finding}", entry.anchor)


def _verdict(rubric: Rubric) -> Item:
    text = (
        f"The assessor overrode the method: {rubric.override.reason}" if rubric.override else rubric.summary
    )
    return Item(f"{rubric.title}: {rubric.verdict.label.lower()}", text, f"rubric-{rubric.name}")


def _remedy(entry: Entry) -> Item:
    return Item(entry.found.outcome.title, entry.found.remedy, entry.anchor)


def _measurement(wanted: Wanted) -> Item:
    tool = wanted.measurement.means
    lead = f"{wanted.graph.title}: measure" + (f" with {tool}" if tool else "")
    if wanted.measurement.obstacle:
        lead = f"{wanted.graph.title}: left open"
    return Item(lead, wanted.measurement.question.asks, wanted.anchor)


def _own_step(rubric: Rubric) -> Item:
    return Item(rubric.title, rubric.next_step, f"rubric-{rubric.name}")
