"""Two assessments of one code, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from perfclinic.model.result import Result
from perfclinic.studies.comparison import TOLERANCE
from perfclinic.studies.reassessment.circumstances import Circumstances, circumstances
from perfclinic.studies.reassessment.findings import FindingChange, finding_changes
from perfclinic.studies.reassessment.hotspots import ProfileChange, profile_changes
from perfclinic.studies.reassessment.runtimes import RuntimeChange, runtime_changes
from perfclinic.studies.reassessment.scores import ScoreChange, score_changes

__all__ = ["SideBySide", "side_by_side"]


@dataclass(frozen=True)
class SideBySide:
    before: Result
    after: Result
    circumstances: Circumstances
    scores: tuple[ScoreChange, ...]
    runtimes: tuple[RuntimeChange, ...]
    findings: tuple[FindingChange, ...]
    profiles: tuple[ProfileChange, ...]


def side_by_side(
    before: Result, after: Result, *, changed: Sequence[str] = (), tolerance: float = TOLERANCE
) -> SideBySide:
    """`changed` names the keys of assessment.toml that differ on purpose, such as code.compiler_flags."""
    around = circumstances(before, after, changed)
    return SideBySide(
        before,
        after,
        around,
        scores=score_changes(before, after),
        runtimes=runtime_changes(before, after, confounded=bool(around.confounders), tolerance=tolerance),
        findings=finding_changes(before.diagnosis, after.diagnosis),
        profiles=profile_changes(before.profiles, after.profiles),
    )
