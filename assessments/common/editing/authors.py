"""Who changed something, as far as the records know."""

from datetime import datetime
from typing import NamedTuple

from django.template.defaultfilters import date
from django.utils import timezone

from assessments.models import Assessment, Stage
from perfclinic.model.decisions import Kind


class Author(NamedTuple):
    name: str = "Someone"
    time: datetime | None = None
    is_certain: bool = True  # False where only the last editor of the whole thing is known.

    def did(self, what: str) -> str:
        when = f" ({date(timezone.localtime(self.time), 'j M Y, H:i T')})" if self.time else ""
        if self.is_certain:
            return f"{self.name} {what} after you opened the page{when}."
        return f"Someone {what} after you opened the page. The last edit was by {self.name}{when}."


def of_field(assessment: Assessment, key: str) -> Author:
    """The key is one of those in an event's changes, such as "machine.name"."""
    is_draft = assessment.stage == Stage.DRAFT  # Its history does not say what changed.
    for event in assessment.events.all():
        if is_draft or any(change["key"] == key for change in event.changes):
            return Author(event.actor_name, event.happened_at, is_certain=not is_draft)
    return Author()


def of_decision(assessment: Assessment, kind: Kind, subject: str | None = None) -> Author:
    decisions = assessment.decisions.filter(kind=kind)
    last = (decisions if subject is None else decisions.filter(subject=subject)).last()
    return Author(last.author_name, last.made_at) if last and last.author_name else Author()
