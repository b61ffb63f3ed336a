"""Two assessments of one code, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from perfclinic.model.result import Result
from perfclinic.studies.comparison import TOLERANCE
from perfclinic.studies.reassessment.circumstances import Circumstances, circumstances
from perfclinic.studies.reassessment.findings import FindingChange, finding_changes, in_the_light_of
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
    before: Result,
    after: Result,
    *,
    changed: Sequence[str] = (),
    results: Sequence[str] = (),
    tolerance: float = TOLERANCE,
) -> SideBySide:
    """`changed` names what differs on purpose: keys such as code.compiler_flags, or the timings' columns.

    `results` names the columns that the runs gave.
    """
    around = circumstances(before, after, changed, results)
    runtimes = runtime_changes(before, after, around.confounders, tolerance)
    findings = finding_changes(before.diagnosis, after.diagnosis)
    return SideBySide(
        before,
        after,
        around,
        scores=score_changes(before, after),
        runtimes=runtimes,
        findings=in_the_light_of(runtimes, findings, before, after),
        profiles=profile_changes(before.profiles, after.profiles),
    )
