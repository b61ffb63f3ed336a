from typing import Self
from uuid import uuid4

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from assessments.models.report import Report


class PublicationQuerySet(models.QuerySet["Publication"]):
    def for_listing(self) -> Self:
        """Each assessment's last published version, the latest first, without the bulky results."""
        later = Report.objects.filter(
            assessment=OuterRef("report__assessment"),
            kind=Report.Kind.FINAL,
            version__gt=OuterRef("report__version"),
        )
        last = self.exclude(Exists(later.filter(publication__isnull=False)))
        rows = last.annotate(is_superseded=Exists(later)).select_related("report").defer("report__result")
        return rows.order_by("-published_at", "pk")

    def mentioning(self, words: str) -> Self:
        return self.filter(*(Q(keywords__contains=word) for word in words.casefold().split()))


class Publication(models.Model):
    """An issued report in the public gallery. The history says who consented; withdrawing deletes the row."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    report = models.OneToOneField(Report, models.CASCADE, related_name="publication")
    published_at = models.DateTimeField(default=timezone.now)

    # Copies from the report's frozen result, for the list.
    name = models.TextField()
    revision = models.TextField(blank=True)
    machine = models.TextField(blank=True)
    description = models.TextField(blank=True)
    keywords = models.TextField(blank=True)  # Case-folded, because SQLite ignores the case of ASCII alone.
    verdicts = models.JSONField()  # {rubric: verdict}
    overridden = models.JSONField(default=list, blank=True)  # Rubrics whose verdict is the assessor's own.
    qualified = models.JSONField(default=list, blank=True)  # Rubrics that are good, but with a flaw found.

    objects = PublicationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("gallery:report", args=[self.pk])
