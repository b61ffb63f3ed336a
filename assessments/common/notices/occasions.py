"""Who is told of what. Call these in the transaction that made the change."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.text import Truncator

from assessments.common.notices import mail
from assessments.models import Assessment, Comment, Publication, Report, Stage, User

LONGEST_NAME = 80  # In a subject.


def submitted(assessment: Assessment, by: User, *, again: bool) -> None:
    headline = "request resubmitted" if again else "request to pre-assess"
    changed = assessment.changed_since_return() if again else []
    _tell(_assessors(assessment), assessment, headline, "submitted", by, again=again, changed=changed)


def assigned(assessment: Assessment, by: User, *, before: User | None) -> None:
    """The new assessor hears of it. So do the owners and the earlier assessor, if there was one."""
    if to := assessment.assessor:
        _tell([to], assessment, "assigned to you", "assigned", by)
    if before:
        # Back in the queue, it needs someone to pick it up.
        colleagues = [] if to else _assessors(assessment)
        people = [person for person in (*assessment.owners, before, *colleagues) if person != to]
        headline = "a new assessor" if to else "back in the queue"
        _tell(people, assessment, headline, "reassigned", by, before=before)


def drafted(assessment: Assessment, by: User) -> None:
    _tell(assessment.owners, assessment, "a reassessment to complete", "drafted", by)


def concluded(assessment: Assessment, by: User) -> None:
    _tell(assessment.owners, assessment, f"request {Stage(assessment.stage).value}", "concluded", by)


def commented(comment: Comment, by: User) -> None:
    assessment = comment.assessment
    owners = assessment.owners
    # An owner's question must reach somebody, but assessors need not all hear each other.
    assessors = _assessors(assessment) if by in owners else []
    earlier = User.objects.filter(pk__in=assessment.comments.values("author"))
    _tell(
        [*_parties(assessment), *assessors, *earlier],
        assessment,
        "new comment",
        "commented",
        by,
        comment=comment,
    )


def report_made(report: Report) -> None:
    """The owner hears of an issued report only when there is a PDF to fetch."""
    if report.kind != Report.Kind.FINAL or not report.version or report.is_imported:
        return
    assessment, by = report.assessment, report.author
    public = Publication.objects.filter(report__assessment=assessment).exists()
    headline = f"version {report.version} of the report issued"
    _tell(assessment.owners, assessment, headline, "issued", by, report=report, earlier_is_public=public)


def published(publication: Publication, by: User) -> None:
    assessment = publication.report.assessment
    _tell(_parties(assessment), assessment, "report published", "published", by, publication=publication)


def withdrawn(report: Report, by: User) -> None:
    assessment = report.assessment
    _tell(_parties(assessment), assessment, "report taken out of the gallery", "withdrawn", by, report=report)


def deleted(assessment: Assessment, by: User) -> None:
    _tell(_parties(assessment), assessment, "assessment deleted", "deleted", by, outlives=True)


def brought_back(assessment: Assessment, by: User) -> None:
    _tell(_parties(assessment), assessment, "assessment brought back", "brought_back", by)


def told_of_deletion(assessment: Assessment, by: User) -> list[User]:
    return _recipients(_parties(assessment), assessment, by)


def _parties(assessment: Assessment) -> list[User | None]:
    return [*assessment.owners, assessment.assessor]


def _assessors(assessment: Assessment) -> list[User]:
    """Its own, or all of them while it has none who can act."""
    if (own := assessment.assessor) and own.is_active and own.is_assessor:
        return [own]
    return list(User.objects.exclude(role=User.Role.OWNER))


def _tell(
    people: Iterable[User | None],
    assessment: Assessment,
    headline: str,
    template: str,
    by: User | None,
    *,
    outlives: bool = False,
    **details: Any,
) -> None:
    """Unless it `outlives` the assessment, an unsent message is deleted with that."""
    context = {"assessment": assessment, "by": by, "site": settings.SITE_URL, **details}
    text = render_to_string(f"notices/{template}.txt", context)
    subject = f"[Perfclinic] {Truncator(assessment).chars(LONGEST_NAME)}: {headline}"
    for person in _recipients(people, assessment, by):
        mail.send(person.email, subject, text, about=None if outlives else assessment)


def _recipients(people: Iterable[User | None], assessment: Assessment, by: User | None) -> list[User]:
    """Each once. Never whoever did it, nor someone who can no longer open the assessment."""
    if assessment.is_example:
        return []
    owners = assessment.owners
    others = (person for person in dict.fromkeys(people) if person and person != by and person.is_active)
    return [person for person in others if person.is_assessor or person in owners]
