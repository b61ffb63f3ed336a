from uuid import uuid4

from django.db import models
from django.urls import reverse
from django.utils import timezone

from assessments.models.assessment import Assessment
from assessments.models.user import User


class Study(models.Model):
    """One person's comparison of runs or benchmark history: its files and options."""

    class Kind(models.TextChoices):
        COMPARISON = "comparison"
        HISTORY = "history"

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    kind = models.CharField(max_length=20, choices=Kind)
    owner = models.ForeignKey(User, models.PROTECT, related_name="studies")
    assessment = models.ForeignKey(Assessment, models.SET_NULL, null=True, blank=True, related_name="studies")
    title = models.CharField(max_length=200)
    note = models.TextField(blank=True)
    options = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "studies"
        ordering = ["-created_at", "pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        page = "comparisons:page" if self.kind == self.Kind.COMPARISON else "histories:page"
        return reverse(page, args=[self.pk])

    @property
    def shown_assessment(self) -> Assessment | None:
        """A deleted one stays attached, since it may be brought back."""
        return self.assessment if self.assessment and not self.assessment.deleted_at else None

    def lock(self) -> None:
        self.refresh_from_db(from_queryset=Study.objects.select_for_update())


class StudyInput(models.Model):
    """An uploaded or pasted file. It never changes."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    study = models.ForeignKey(Study, models.CASCADE, related_name="inputs")
    side = models.CharField(max_length=20, blank=True)  # In a comparison: before or after.
    name = models.TextField()
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    storage_key = models.CharField(max_length=200)

    class Meta:
        ordering = ["-side", "name"]

    def __str__(self) -> str:
        return self.name


class StudyResult(models.Model):
    """What came of a study. It is a cache: a missing or stale row is made again."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    key = models.CharField(max_length=64)  # Of the files and options.
    version = models.CharField(max_length=64)  # Of Perfclinic's code.
    made_at = models.DateTimeField(default=timezone.now)
    content = models.BinaryField()  # JSON, or nothing beside an error.
    error = models.TextField(blank=True)  # Why the files were refused.

    def __str__(self) -> str:
        return f"result of {self.study_id}"
