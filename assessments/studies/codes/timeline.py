"""A code's assessments with their scores, oldest first."""

from collections.abc import Iterator
from dataclasses import dataclass

from assessments.models import Assessment, User
from assessments.studies.codes.sides import Side, last_reports, link
from perfclinic.studies.reassessment.circumstances import circumstances
from perfclinic.studies.reassessment.scores import score_changes

# Scoring work in progress takes queries of its own, so older ones show their verdicts alone.
MOST_IN_PROGRESS = 3


@dataclass(frozen=True)
class Row:
    assessment: Assessment
    side: Side | None = None  # None where the user may see no scores.
    comparison: str = ""  # The address of the comparison with the last row that has scores.
    differed: tuple[str, ...] = ()  # From that row, besides the code.
    incomparable: tuple[str, ...] = ()  # Rubrics whose score means something else than in that row.


def timeline(assessments: list[Assessment], user: User) -> Iterator[Row]:
    reports, last = last_reports(assessments), None
    unissued = [each for each in assessments if each.is_accepted and each.pk not in reports]
    in_progress = [each for each in unissued if each.is_open_to(user)][-MOST_IN_PROGRESS:]
    for assessment in assessments:
        if assessment.pk not in reports and assessment not in in_progress:
            yield Row(assessment)
            continue
        side = Side(assessment, reports.get(assessment.pk))
        yield _following(last, side) if last else Row(assessment, side)
        last = side


def _following(before: Side, after: Side) -> Row:
    differences = circumstances(before.result, after.result).differences
    scores = score_changes(before.result, after.result)
    return Row(
        after.assessment,
        after,
        link(before, after),
        differed=tuple(d.label.lower() for d in differences if d.before and d.after),
        incomparable=tuple(score.after.name for score in scores if score.obstacle),
    )
