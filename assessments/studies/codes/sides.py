"""What a person may compare: issued reports, and the work in progress that is open to them."""

from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse
from django.utils.dateformat import format as format_date
from django.utils.timezone import localtime

from assessments.models import Assessment, Report, User
from assessments.scoring.case import result_of
from perfclinic.files.stored_result import from_stored
from perfclinic.model.result import Result


@dataclass
class Side:
    assessment: Assessment
    report: Report | None  # None for the assessment as it stands.

    @property
    def id(self) -> UUID:
        return self.report.pk if self.report else self.assessment.pk

    @property
    def revision(self) -> str:
        return str(self.assessment.request.get("revision") or "No revision")

    @property
    def label(self) -> str:
        if self.report is None:
            return "Work in progress"
        day = format_date(localtime(self.report.created_at), "j M Y")
        origin = ", issued on another site" if self.report.is_imported else ""
        return f"Report version {self.report.version}, {day}{origin}"

    @cached_property
    def result(self) -> Result:
        return from_stored(self.report.result) if self.report else result_of(self.assessment)


def assessments_of(code_id: UUID, user: User) -> list[Assessment]:
    """Oldest first."""
    visible = Assessment.objects.visible_to(user).filter(code=code_id)
    return list(visible.for_listing().order_by("created_at", "pk"))


def issued(assessments: list[Assessment]) -> QuerySet[Report]:
    return Report.objects.released().filter(assessment__in=assessments, kind=Report.Kind.FINAL)


def sides_of(assessments: list[Assessment], user: User) -> list[Side]:
    """In order: every issued version of each assessment, and then its present state."""
    reports = list(issued(assessments).defer("result").order_by("version"))
    sides = []
    for assessment in assessments:
        sides += [Side(assessment, report) for report in reports if report.assessment_id == assessment.pk]
        if assessment.is_accepted and assessment.is_open_to(user):
            sides.append(Side(assessment, None))
    return sides


def leading(sides: list[Side]) -> dict[UUID, Side]:
    """By assessment: its last issued report, or failing that its present state."""
    return {side.assessment.pk: side for side in sides if side.report is None} | {
        side.assessment.pk: side for side in sides if side.report
    }


def last_reports(assessments: list[Assessment]) -> dict[UUID, Report]:
    """With their results, by assessment."""
    newer = issued(assessments).filter(assessment=OuterRef("assessment"), version__gt=OuterRef("version"))
    return {report.assessment_id: report for report in issued(assessments).filter(~Exists(newer))}


def link(before: Side, after: Side, route: str = "codes:compare") -> str:
    query = {"before": str(before.id), "after": str(after.id)}
    return f"{reverse(route, args=[after.assessment.code_id])}?{urlencode(query)}"


def link_to_previous(assessment: Assessment, user: User) -> str:
    """Empty unless the user may compare the two."""
    if assessment.previous_id is None:
        return ""
    sides = leading(sides_of(assessments_of(assessment.code_id, user), user))
    before, after = sides.get(assessment.previous_id), sides.get(assessment.pk)
    return link(before, after) if before and after else ""
