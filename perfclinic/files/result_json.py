"""A result as the JSON that scripts rely on. Keys may be added, never changed; the manual lists them."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from perfclinic.files.decisions_file import choice_line
from perfclinic.model.diagnosis import KERNEL_CHOICE, Conclusion, Diagnosis, Measurement
from perfclinic.model.facts import Term
from perfclinic.model.insights import Insight
from perfclinic.model.result import Check, FileSummary, Question, Result, Rubric, Series, WorkloadSummary
from perfclinic.model.summary import Summary
from perfclinic.model.time_spent import Budget, Spot

SCHEMA = 1


def as_document(result: Result) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "method": result.method.name,
        "summary": _summary(result.summary),
        "rubrics": {rubric.name: _rubric(rubric) for rubric in result.ordered_rubrics},
        "checks": [_check(check) for check in result.checks],
        "findings": _conclusions(result.diagnosis.findings),
        "leads": _conclusions(result.diagnosis.leads),
        "notes": _conclusions(result.diagnosis.notes),
        "questions": _questions(result.diagnosis),
        "look_again": _doubts(result.diagnosis),
        "which_kernel": _which_kernel(result.diagnosis),
        "next_measurements": [_measurement(each) for each in result.diagnosis.measurements],
        "hotspots": [
            {"file": profile.file, "name": spot.name, "share": spot.share}
            for profile in result.profiles
            for spot in profile.hotspots
        ],
        "time_budgets": [_budget(each) for each in result.time_spent.budgets],
        "growing_functions": [
            _spot(each.spot) | {"seconds_before": each.before, "seconds_after": each.after}
            for each in result.time_spent.growth
        ],
        "insights": [_insight(each, result) for each in result.insights],
        "files": [_file(file) for file in result.files],
        "setup": {each.aspect: {"value": each.value, "source": each.source} for each in result.setup.stated},
        "workloads": [_workload(each) for each in result.selected.workloads],
        "left_out": [asdict(each) for each in result.selected.left_out],
    }


def _summary(summary: Summary) -> dict[str, Any]:
    replies = {
        str(each.topic): {"text": each.text, "by_assessor": bool(each.wording)} for each in summary.replies
    }
    recommendations = [
        {
            "key": each.key,
            "kind": each.kind,
            "title": each.title,
            "why": "".join(term.text for term in each.why),
            "where": each.where or None,
            "advice": each.text,
            "commands": list(each.commands),
            "gain": "".join(term.text for term in each.gain) or None,
            "by_assessor": bool(each.wording),
            "dropped": each.is_dropped,
        }
        for each in summary.recommendations
    ]
    return {**replies, "recommendations": recommendations, "reordered": summary.is_reordered}


def _rubric(rubric: Rubric) -> dict[str, Any]:
    document: dict[str, Any] = {
        "score": rubric.score,
        "score_range": rubric.score_range,
        "verdict": rubric.verdict.value,
        "flaws": list(rubric.flaws),
        "rule": rubric.rule,
        "next_step": rubric.next_step or None,
        "summary": rubric.summary,
        "remarks": list(rubric.remarks),
        "question": _question(rubric.question) if rubric.question else None,
    }
    if rubric.name in ("intra_node", "inter_node"):
        document |= {
            "p80": rubric.p80,
            "p60": rubric.p60,
            "series": [_series(each) for each in rubric.series],
        }
    if rubric.choices:
        document["choices"] = {
            choice.key: {
                "chosen": choice.chosen,
                "options": {option.id: option.label for option in choice.options},
            }
            for choice in rubric.choices
        }
    return document


def _question(question: Question) -> dict[str, Any]:
    options = [
        {
            "id": answer.id,
            "label": answer.label,
            "verdict": None if answer.asks_more else answer.verdict.value,
            "score": answer.score,
            "line": choice_line(question.key, answer.id),
        }
        for answer in question.answers
    ]
    return {"key": question.key, "text": question.text, "options": options}


def _workload(workload: WorkloadSummary) -> dict[str, Any]:
    return {
        "key": workload.key,
        "title": workload.title,
        "use": workload.use,
        "why": workload.why,
        "holds": workload.holds,
        "parts": [asdict(part) for part in workload.parts],
        "members": [
            {"key": each.key, "holds": each.holds, "files": list(each.files), "why": each.why}
            for each in workload.members
        ],
    }


def _series(series: Series) -> dict[str, Any]:
    points = [
        {
            "count": p.count,
            "size": p.size,
            "time": p.time,
            "times": sorted(p.times),
            "efficiency": p.efficiency,
        }
        for p in series.points
    ]
    return {"name": series.name, "scored": series.scored, "points": points}


def _check(check: Check) -> dict[str, Any]:
    return {
        "id": check.id,
        "key": check.key,
        "rubric": check.rubric or None,
        "message": check.message,
        "advice": check.advice,
        "dismissed": bool(check.dismissal),
    }


def _file(file: FileSummary) -> dict[str, Any]:
    return {
        "name": file.name,
        "format": file.format,
        "error": file.error,
        "warnings": list(file.warnings),
        "remarks": list(file.remarks),
        "sha256": file.sha256,
        "excluded": bool(file.exclusion),
    }


def _conclusions(ranked: Iterable[Conclusion]) -> list[dict[str, Any]]:
    """Each outcome once, with the gain of the kernel on which it gains most."""
    found: dict[tuple[str, str], dict[str, Any]] = {}
    for each in ranked:
        entry = found.setdefault(
            (each.graph, each.outcome.id),
            {
                "id": each.outcome.id,
                "graph": each.graph,
                "kind": each.outcome.kind,
                "title": each.outcome.title,
                "remedy": each.remedy,
                "gain": each.gain,
                "where": [_spot(spot) for spot in each.where],
                "basis": "evidence" if each.by_evidence else "assessor",
                "assumes": list(each.assumes),
                "kernels": [],
                "remarks": [],
                "contradicted": [],
            },
        )
        entry["kernels"] += filter(None, [each.subject])
        entry["remarks"] = list(dict.fromkeys(filter(None, [*entry["remarks"], each.remark])))
        entry["contradicted"] = list(dict.fromkeys([*entry["contradicted"], *each.contradicted]))
    return list(found.values())


def _spot(spot: Spot) -> dict[str, Any]:
    return {
        "function": spot.function,
        "file": spot.file or None,
        "line": spot.line or None,
        "share": spot.share,
    }


def _budget(budget: Budget) -> dict[str, Any]:
    parts = {
        part.name: {
            "seconds": part.seconds,
            "share": part.share,
            "where": [_spot(spot) for spot in part.where],
        }
        for part in budget.parts
    }
    return {"file": budget.file, "workers": budget.workers, "wall_time": budget.wall_time, "parts": parts}


def _insight(insight: Insight, result: Result) -> dict[str, Any]:
    def value(term: Term | None) -> float | None:
        return result.facts[term.fact].value if term else None

    statements = [
        {"id": s.id, "title": s.title, "text": s.text, "values": [value(t) for t in s.terms if t.fact]}
        for s in insight.statements
    ]
    tables = [
        {
            "id": table.id,
            "title": table.title,
            "columns": list(table.columns),
            "rows": {row.label: [value(cell) for cell in row.cells] for row in table.rows},
            "note": table.note,
        }
        for table in insight.tables
    ]
    return {"id": insight.id, "statements": statements, "tables": tables}


def _doubts(diagnosis: Diagnosis) -> list[dict[str, Any]]:
    doubts = [(place, step.doubt) for place, step in diagnosis.doubted.items()]
    doubts += [(figure.place, figure.why) for figure in diagnosis.refused]
    return [
        {"id": at.node, "graph": at.graph, "kernel": at.subject or None, "why": why} for at, why in doubts
    ]


def _which_kernel(diagnosis: Diagnosis) -> dict[str, Any] | None:
    if not (unplaced := diagnosis.unplaced):
        return None
    return {"key": KERNEL_CHOICE, "given": list(unplaced.given), "options": list(unplaced.kernels)}


def _questions(diagnosis: Diagnosis) -> list[dict[str, Any]]:
    """Those that the evidence decides, whether or not a walk has reached them."""
    found = {}
    for walk in diagnosis.walks:
        for question in walk.graph.questions:
            kernel, suggestion = walk.subject if question.subject else "", walk.suggestions[question.id]
            if suggestion.side:
                entry = {"id": question.id, "graph": walk.id, "kernel": kernel or None}
                found[walk.id, question.id, kernel] = entry | {
                    "answer": suggestion.side,
                    "figures": suggestion.saw,
                }
    return list(found.values())


def _measurement(measurement: Measurement) -> dict[str, Any]:
    return {
        "graph": measurement.graph,
        "question": measurement.question.id,
        "tool": measurement.tool or None,
        "commands": list(measurement.commands),
        "obstacle": measurement.obstacle or None,
    }
