"""What an assessment's pages offer about the gallery and about deleting it."""

from typing import Any

from django import template

from assessments.casework.deleting.services import deletable_by
from assessments.issuing.gallery import services
from assessments.models import Assessment, Publication, Stage, User

register = template.Library()


@register.inclusion_tag("gallery/card.html")
def gallery_card(assessment: Assessment, user: User) -> dict[str, Any]:
    """Shows nothing until a report is issued."""
    if assessment.stage != Stage.ISSUED:
        return {}
    last = services.issued_reports(assessment).defer("result").first()
    public = Publication.objects.filter(report__assessment=assessment).select_related("report")
    publications = list(public.defer("report__result").order_by("-report__version"))
    return {
        "assessment": assessment,
        "last": last,
        "publications": publications,
        "last_is_public": any(publication.report == last for publication in publications),
        "never": last and services.why_never_public(last),
        "may_publish": Assessment.objects.owned_by(user).filter(pk=assessment.pk).exists(),
        "may_withdraw": services.withdrawable_by(user).filter(pk=assessment.pk).exists(),
    }


@register.filter
def may_delete(user: User, assessment: Assessment) -> bool:
    return deletable_by(user).filter(pk=assessment.pk).exists()
