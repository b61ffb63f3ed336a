"""Who last changed something, as far as an assessment's history knows."""

from assessments.editing.forms import Author
from assessments.models import Assessment
from perfclinic.decisions import Kind


def of_field(assessment: Assessment, key: str) -> Author:
    """The key is one of those in an event's changes, such as "machine.name"."""
    events = assessment.events.exclude(changes=[])
    event = next((each for each in events if any(change["key"] == key for change in each.changes)), None)
    return Author(event.actor_name, event.happened_at) if event else Author()


def of_decision(assessment: Assessment, kind: Kind, subject: str | None = None) -> Author:
    decisions = assessment.decisions.filter(kind=kind)
    last = (decisions if subject is None else decisions.filter(subject=subject)).last()
    return Author(last.author_name, last.made_at) if last and last.author_name else Author()
