"""The sections that follow the first page. Each has a template in templates/reports/sections/."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from perfclinic.model.description import as_text
from perfclinic.model.facts import Term
from perfclinic.model.fields import REQUEST, SECTIONS, Field
from perfclinic.model.result import Check, Profile, Result, Rubric, Series
from reports.document import Edition
from reports.findings import Findings
from reports.paths import trees
from reports.porting import Advice
from reports.sources import cited_figures
from reports.time_section import printed_call_paths, time_section
from reports.trace_section import TraceSection


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    part: str
    content: Any = None

    @property
    def template(self) -> str:
        return f"reports/sections/{self.part}.html"


class Entry(NamedTuple):
    label: str
    text: str
    verbatim: bool


def sections(result: Result, edition: Edition, findings: Findings) -> list[Section]:
    request = Section("request", "The request", "request", _form(result, "code", REQUEST.items()))
    machine = Section("machine", "Machine and pre-assessment", "machine", _machine(result, edition))
    if edition.kind == "pre_assessment":
        return [machine, request]
    return [*_diagnosis(result, findings), request, machine, *_assessment(result, findings)]


def _diagnosis(result: Result, findings: Findings) -> Iterator[Section]:
    if findings.ranked or findings.leads or findings.notes:
        yield Section("findings", "Findings", "findings", findings)
    if findings.leads:
        yield Section("leads", "Provisional leads", "leads", findings.leads)
    if result.insights:
        yield Section("insights", "What the evidence shows", "insights", result.insights)
    if spent := time_section(result):
        yield Section("time", "Where the time goes", "time", spent)
    if findings.measurements:
        yield Section("measurements", "Next measurements", "measurements", findings.measurements)


def _assessment(result: Result, findings: Findings) -> Iterator[Section]:
    if result.selected.workloads or result.selected.left_out:
        yield Section("workloads", "What was run", "workloads", result.selected)
    for rubric in result.ordered_rubrics:
        yield Section(f"rubric-{rubric.name}", rubric.title, "rubric", _rubric(result, rubric, findings))
    if result.profiles:
        yield Section("hotspots", "Hotspots", "hotspots", hotspot_tables(result))
    if flames := printed_call_paths(result):
        yield Section("call-paths", "Call paths", "call_paths", flames)
    if result.traces:
        yield Section("traces", "Traces", "traces", [TraceSection(trace) for trace in result.traces])
    estimated: list[Term] = []
    if result.porting and (advice := Advice(result.porting)).has_estimate:
        yield Section("porting", "Would it pay? An estimate", "porting", advice)
        estimated = list(advice.terms)
    if warned := [file for file in result.files if (file.warnings or file.error) and not file.exclusion]:
        yield Section("warnings", "Warnings about the evidence", "warnings", warned)
    yield Section("checks", "Checks on the measurements", "checks", _checks(result))
    if walked := trees(result, findings.assumed):
        yield Section("paths", "Paths walked", "paths", walked)
    if result.summary_note.strip():
        yield Section("note", "The assessor’s summary", "note")
    on_paths = [term for tree in walked for term in tree.terms]
    leading = [*findings.terms, *(term for insight in result.insights for term in insight.terms)]
    leading += spent.terms if (spent := time_section(result)) else ()
    yield Section("sources", "Sources", "sources", cited_figures(result, leading, estimated + on_paths))
    yield Section("method", "Method and credit", "method")


def _form(result: Result, section: str, groups: Iterable[tuple[str, Iterable[Field]]]) -> dict[str, Any]:
    """What was filled in, by group, and the labels of what was not."""
    typed = result.description.get(section, {})
    given: dict[str, list[Entry]] = {}
    missing = []
    for title, fields in groups:
        for field in fields:
            if text := as_text(field, typed.get(field.key)).strip("\r\n"):
                given.setdefault(title, []).append(Entry(field.label, text, field.kind == "commands"))
            else:
                missing.append(field.label)
    return {"groups": list(given.items()), "missing": missing}


def _machine(result: Result, edition: Edition) -> list[tuple[str, dict[str, Any]]]:
    shown_above = ("outcome", "reasons") if edition.kind == "pre_assessment" else ()
    checklist = [field for field in SECTIONS["pre_assessment"] if field.key not in shown_above]
    parts = (("machine", "Machine", SECTIONS["machine"]), ("pre_assessment", "Pre-assessment", checklist))
    return [(title, _form(result, section, [(title, fields)])) for section, title, fields in parts]


def _rubric(result: Result, rubric: Rubric, findings: Findings) -> dict[str, Any]:
    return {
        "rubric": rubric,
        "next_step": findings.next_step(rubric),
        "pointers": findings.pointers(rubric),
        "support": findings.support(rubric),
        "tables": [_table(series) for series in rubric.series if series.points],
        "checks": [check for check in result.checks_on(rubric.name) if not check.dismissal],
    }


def _table(series: Series) -> dict[str, Any]:
    """A series, and which of the optional columns it needs."""
    points = series.points
    return {
        "series": series,
        "rows": [(point, min(point.times, default=0), max(point.times, default=0)) for point in points],
        "layouts": any(point.layout for point in points),
        "sizes": any(point.size is not None for point in points),
        "repeats": any(len(point.times) > 1 for point in points),
        "roles": any(point.jump or not point.counts for point in points),
    }


def hotspot_tables(result: Result) -> list[tuple[Profile, bool, bool]]:
    """Each profile, and whether it needs a column of times and one of calls."""
    return [
        (profile, any(each.time for each in profile.hotspots), any(each.calls for each in profile.hotspots))
        for profile in result.profiles
    ]


def _checks(result: Result) -> list[tuple[Check, Rubric | None]]:
    standing_first = sorted(result.checks, key=lambda check: check.dismissal is not None)
    return [(check, result.rubrics.get(check.rubric)) for check in standing_first]
