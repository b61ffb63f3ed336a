"""Putting an issued report into the public gallery, and taking it out."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from assessments.common.notices import occasions
from assessments.common.refusal import RefusedError
from assessments.issuing.reports.services import last_released
from assessments.models import Assessment, Publication, Report, User
from assessments.scoring import changes
from assessments.scoring.case import listed_verdicts
from perfclinic.files.stored_result import from_stored
from perfclinic.model.description import as_text
from perfclinic.model.fields import FIELDS
from perfclinic.model.result import Result

SEARCHED = ("name", "revision", "description", "benchmark", "parallel_models")


def withdrawable_by(user: User) -> QuerySet[Assessment]:
    if user.is_administrator:
        return Assessment.objects.visible_to(user)
    return Assessment.objects.owned_by(user) | Assessment.objects.assessed_by(user)


def issued_reports(assessment: Assessment) -> QuerySet[Report]:
    """The last version first."""
    return assessment.reports.released().filter(kind=Report.Kind.FINAL).order_by("-version")


def why_never_public(report: Report) -> str:
    """Whoever adds an example or imports an assessment owns it here, but cannot speak for the code."""
    assessment, author = report.assessment, report.author
    if assessment.is_example:
        return "A worked example cannot be published: its figures may be other people's work."
    if assessment.import_checksum:
        return "An imported assessment cannot be published: whoever imported it cannot consent for its owner."
    if author and not author.is_assessor and author in assessment.owners:
        return "The gallery shows only reports that one of this site's assessors has issued."
    return ""


def obstacle(report: Report) -> str:
    """Why its owner cannot publish it now; empty if they can."""
    if reason := why_never_public(report):
        return reason
    if report != last_released(report.assessment):
        return "Only the last issued version of the report can be published."
    if not report.files:
        return "The report's files are not made yet. Read it once they are, and then publish it."
    return ""


@transaction.atomic
def publish(report: Report, by: User) -> Publication:
    """With the consent of `by` to this very version. Safe to repeat."""
    assessment = report.assessment
    assessment.lock()
    if by not in assessment.owners:
        raise RefusedError("Only its owner can publish a report.")
    if publication := Publication.objects.filter(report=report).first():
        return publication
    report.refresh_from_db(fields=["files"])
    if reason := obstacle(report):
        raise RefusedError(reason)
    publication = Publication.objects.create(report=report, **_for_the_list(from_stored(report.result)))
    summary = f"agreed to make version {report.version} of the report public, and published it in the gallery"
    changes.log(assessment, by, summary, owner_sees=True)
    occasions.published(publication, by)
    return publication


def _for_the_list(result: Result) -> dict[str, Any]:
    def answer(section: str, key: str) -> str:
        return as_text(FIELDS[f"{section}.{key}"], result.description.get(section, {}).get(key))

    machine = answer("machine", "name")
    return {
        "name": result.name,
        "revision": answer("code", "revision"),
        "machine": machine,
        "description": answer("code", "description"),
        "keywords": " ".join([machine, *(answer("code", key) for key in SEARCHED)]).casefold(),
        **listed_verdicts(result),
    }


def public_reports(assessment: Assessment) -> QuerySet[Report]:
    """The one that the gallery lists comes first."""
    return issued_reports(assessment).filter(publication__isnull=False).defer("result")


@transaction.atomic
def withdraw(report: Report, by: User) -> None:
    """Its address is never used again. Safe to repeat."""
    assessment = report.assessment
    assessment.lock()
    removed, _ = Publication.objects.filter(report=report).delete()
    if removed:
        summary = f"withdrew version {report.version} of the report from the gallery"
        changes.log(assessment, by, summary, owner_sees=True)
        occasions.withdrawn(report, by)
