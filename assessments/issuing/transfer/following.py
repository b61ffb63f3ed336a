"""Letting an imported assessment use this site's graphs and machines."""

from django.db import transaction

from assessments.models import Assessment, Decision, User
from assessments.scoring import changes
from assessments.scoring.case import as_decision
from assessments.scoring.site_graphs import in_force, typed_for
from perfclinic.diagnosis.answers import graphs_in_force
from perfclinic.model import decisions
from perfclinic.model.machines.decided import ASSESSED


def replaceable(assessment: Assessment) -> list[decisions.Decision]:
    """What would give way: porting targets, and graphs that this site has too unless a walk has begun."""
    rows = assessment.decisions.filter(kind__in=["answer", "figure", "graph", "machine"])
    made = [as_decision(row) for row in rows]
    begun = {subject.partition("/")[0] for subject in decisions.standing(made, "answer")}
    begun |= {name for name, graph in graphs_in_force(made).items() if typed_for(graph, made)}
    free = in_force().keys() - begun
    return [
        *(each for name, each in decisions.standing(made, "graph").items() if name in free),
        *(each for each in decisions.standing(made, "machine").values() if not each.value.get(ASSESSED)),
    ]


@transaction.atomic
def follow_site(assessment: Assessment, by: User) -> None:
    """Safe to repeat."""
    assessment.lock()
    if assessment.follows_site:
        return
    Decision.objects.bulk_create(
        Decision(assessment=assessment, kind=each.kind, subject=each.subject, author=by, author_name=str(by))
        for each in replaceable(assessment)
    )
    assessment.follows_site = True
    assessment.save(update_fields=["follows_site"])
    changes.record(assessment, by, "switched to this site's graphs and machines")
