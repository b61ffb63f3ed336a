"""What `perfclinic compare --json` prints for two assessment folders."""

from dataclasses import asdict
from typing import Any

from perfclinic.studies.reassessment import SideBySide, progress
from perfclinic.studies.reassessment.findings import FindingChange
from perfclinic.studies.reassessment.hotspots import Move, ProfileChange
from perfclinic.studies.reassessment.runtimes import RuntimeChange, timed_on
from perfclinic.studies.reassessment.scores import ScoreChange


def as_document(pair: SideBySide) -> dict[str, Any]:
    around = pair.circumstances
    return {
        "schema": 1,
        "since_last": list(progress.since_last(pair)),
        "revisions": list(around.revisions),
        "confounders": list(dict.fromkeys(difference.key for difference in around.confounders)),
        "differences": [asdict(difference) for difference in around.differences],
        "rubrics": {score.after.name: _score(score) for score in pair.scores},
        "runtimes": list(map(_runtime, pair.runtimes)),
        "findings": [_finding(pair, change) for change in pair.findings],
        "hotspots": [_move(profile, move) for profile in pair.profiles for move in profile.moves],
    }


def _score(score: ScoreChange) -> dict[str, Any]:
    sides = {"before": score.before, "after": score.after}
    return {
        **{side: {"score": rubric.score, "verdict": rubric.verdict.value} for side, rubric in sides.items()},
        "change": score.change,
        "remarks": list(filter(None, [score.obstacle, *score.remarks])),
    }


def _runtime(runtime: RuntimeChange) -> dict[str, Any]:
    time = runtime.time
    return {
        "rubric": runtime.rubric,
        "count": runtime.after.count,
        "size": runtime.after.size,
        "before": runtime.before.time,
        "after": runtime.after.time,
        "time_change": time.change,
        "interval": time.interval,
        "speed_up": progress.speed_up(time.change),
        "speed_up_interval": time.interval and sorted(map(progress.speed_up, time.interval)),
        "verdict": time.verdict,
        "reason": time.reason,
        "runs_needed": time.runs_needed,
        "failed": dict(zip(("before", "after"), runtime.failed, strict=True)),
    }


def _finding(pair: SideBySide, change: FindingChange) -> dict[str, Any]:
    found = change.finding
    predicted = progress.prediction(pair.before, change.before) if change.before else None
    return {
        "id": found.outcome.id,
        "subject": found.subject,
        "fate": change.fate,
        "why": change.why,
        "predicted": predicted and _prediction(pair, predicted),
    }


def _prediction(pair: SideBySide, predicted: progress.Prediction) -> dict[str, Any]:
    layout, runtime = predicted.layout, timed_on(pair.runtimes, predicted.layout)
    return {
        "speed_up": predicted.gain,
        "is_ceiling": predicted.is_ceiling,
        "cores": (layout and layout.cores) or None,
        "nodes": (layout and layout.nodes) or None,
        # Its place in "runtimes", and no figure: the gain there may be that of several changes.
        "runtime": pair.runtimes.index(runtime) if runtime else None,
    }


def _move(profile: ProfileChange, move: Move) -> dict[str, Any]:
    old, new = (spot.share if spot else None for spot in (move.before, move.after))
    return {"name": move.name, "file": profile.after and profile.after.file, "before": old, "after": new}
