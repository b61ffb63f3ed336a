"""A comparison as the JSON that scripts rely on."""

from dataclasses import asdict
from typing import Any

from perfclinic.studies.comparison.result import Change, Comparison, Task, Total, verdict_word


def json_document(comparison: Comparison) -> dict[str, Any]:
    return {
        "schema": 1,
        "tasks": {task.name: _task(task) for task in comparison.tasks},
        "total": _changes(comparison.total),
        "confounders": [each.column for each in comparison.confounders],
        "advice": {each.column: each.advice for each in comparison.confounders},
        "changed": [each.column for each in comparison.changed],
        "results": [each.column for each in comparison.results],
        "unmatched": [asdict(task) for task in comparison.unmatched],
        "notes": [asdict(note) for note in comparison.notes],
        "cost": comparison.cost,
        "tolerance": comparison.tolerance,
        "before": asdict(comparison.before),
        "after": asdict(comparison.after),
    }


def _task(task: Task) -> dict[str, Any]:
    runs = {"before": task.before.runs, "after": task.after.runs}
    shares = {"before": task.share_before, "after": task.share_after}
    return _changes(task) | {"runs": runs, "pairs": task.pairs, "share": shares}


def _changes(of: Task | Total) -> dict[str, Any]:
    time = _figures(of.time)
    return {
        "time_change": time.pop("change"),
        **time,
        "memory": _amount(of.memory),
        "memory_time": _amount(of.memory_time),
    }


def _amount(change: Change | None) -> dict[str, Any] | None:
    if change is None:
        return None
    return _figures(change) | {"verdict": verdict_word(change.verdict, of_time=False).replace(" ", "_")}


def _figures(change: Change) -> dict[str, Any]:
    return {key: value for key, value in asdict(change).items() if key != "is_setback"}
