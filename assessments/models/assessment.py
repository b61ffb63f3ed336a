from datetime import datetime, timedelta
from typing import ClassVar, Self
from uuid import uuid4

from django.db import models
from django.db.models import Prefetch, Q
from django.urls import reverse
from django.utils import timezone

from assessments.models.user import User
from perfclinic.model.description import as_text
from perfclinic.model.fields import FIELDS


class Stage(models.TextChoices):
    DRAFT = "draft"
    SUBMITTED = "submitted", "Pre-assessment"
    RETURNED = "returned", "Returned to the owner"
    REJECTED = "rejected"
    ACCEPTED = "accepted", "Being assessed"
    ISSUED = "issued", "Report issued"


class Due(models.TextChoices):
    """What an accepted assessment needs next, the most pressing first."""

    READING = "reading"
    BENCHMARK = "benchmark"
    QUESTION = "question"
    CORRECTION = "correction"
    WALK = "walk"
    EVIDENCE = "evidence"
    REPORT = "report"


class Code(models.Model):
    """A program, which may be assessed again after each round of tuning."""

    LONGEST_NAME = 200

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    name = models.CharField(max_length=LONGEST_NAME, blank=True)

    def __str__(self) -> str:
        return self.name or "Unnamed code"


def _member(user: User, role: str) -> Q:
    # With EXISTS, SQLite would try every assessment in turn.
    return Q(pk__in=Membership.objects.filter(user=user, role=role).values("assessment"))


class AssessmentQuerySet(models.QuerySet["Assessment"]):
    """Every view finds its assessment through one of these, so anyone else gets a 404."""

    def visible_to(self, user: User) -> Self:
        """The request, the comments and released reports. A draft is its owner's alone."""
        own = _member(user, Membership.Role.OWNER)
        return self.filter(own | ~Q(stage=Stage.DRAFT) if user.is_assessor else own)

    def owned_by(self, user: User) -> Self:
        return self.filter(_member(user, Membership.Role.OWNER))

    def open_to(self, user: User) -> Self:
        """Work in progress (evidence, results, walks, drafts): all for assessors, else only one's own."""
        return self.exclude(stage=Stage.DRAFT) if user.is_assessor else self.self_assessed_by(user)

    def self_assessed_by(self, user: User) -> Self:
        """Anyone may assess their own code."""
        return self.owned_by(user).assigned_to(user).filter(stage__in=[Stage.ACCEPTED, Stage.ISSUED])

    def assessed_by(self, user: User) -> Self:
        return self.open_to(user).filter(_member(user, Membership.Role.ASSESSOR))

    def editable_by(self, user: User) -> Self:
        """Evidence, walks and verdicts: only its own assessor, once the request is accepted."""
        return self.assessed_by(user).filter(stage__in=[Stage.ACCEPTED, Stage.ISSUED])

    def assigned_to(self, user: User | None) -> Self:
        """For filtering lists: it grants nothing. None finds those that have no assessor."""
        if user:
            return self.filter(_member(user, Membership.Role.ASSESSOR))
        return self.filter(is_assigned__in=[False])  # SQLite finds no index for NOT.

    def unfinished(self) -> Self:
        return self.filter(stage__in=[Stage.SUBMITTED, Stage.RETURNED, Stage.ACCEPTED])

    def latest_first(self) -> Self:
        return self.order_by("-updated_at", "pk")

    def for_listing(self) -> Self:
        """The latest first, with all that a row shows in two queries."""
        people = Prefetch("memberships", Membership.objects.select_related("user"))
        return self.select_related("code").prefetch_related(people).latest_first()


_Manager = models.Manager.from_queryset(AssessmentQuerySet)


class UndeletedManager(_Manager["Assessment"]):
    """The default, so that no page, list or count has to remember to leave out what was deleted."""

    def get_queryset(self) -> AssessmentQuerySet:
        return AssessmentQuerySet(self.model, using=self._db).filter(deleted_at=None)


class Assessment(models.Model):
    """One frozen revision, one benchmark and one machine."""

    KEPT_AFTER_DELETION = timedelta(days=30)

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    code = models.ForeignKey(Code, models.PROTECT, related_name="assessments")
    previous = models.ForeignKey(  # The one whose request this one started from.
        "self", models.SET_NULL, null=True, blank=True, related_name="reassessments"
    )
    stage = models.CharField(max_length=20, choices=Stage, default=Stage.DRAFT)
    is_example = models.BooleanField(default=False)
    # Of the zip's content, so that importing it twice makes one assessment.
    import_checksum = models.CharField(max_length=64, null=True, blank=True)  # noqa: DJ001
    # False after an import, whose result must not change with this site's graphs and machines.
    follows_site = models.BooleanField(default=True)

    # The sections of assessment.toml, as typed: [code], [machine], [pre_assessment], and one per rubric.
    request = models.JSONField(default=dict, blank=True)
    machine = models.JSONField(default=dict, blank=True)
    checklist = models.JSONField(default=dict, blank=True)
    figures = models.JSONField(default=dict, blank=True)

    # A copy from the latest result, for lists: {rubric: verdict}.
    verdicts = models.JSONField(default=dict, blank=True)
    overridden = models.JSONField(default=list, blank=True)  # Rubrics whose verdict is the assessor's own.
    qualified = models.JSONField(default=list, blank=True)  # Rubrics that are good, but with a flaw found.
    due = models.CharField(max_length=20, choices=Due, blank=True)  # So that no page scores to say it.
    lacking = models.TextField(blank=True)  # While nothing is scored: what the evidence at hand needs.

    # Copies for the queue's filters, kept by casework/indexing.py.
    keywords = models.TextField(blank=True, editable=False)
    is_assigned = models.BooleanField(default=False, editable=False)

    edits = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    submitted_at = models.DateTimeField(null=True, blank=True)
    updated_at = models.DateTimeField(default=timezone.now)

    deleted_at = models.DateTimeField(null=True, blank=True)
    deleted_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")

    objects: ClassVar[UndeletedManager] = UndeletedManager()
    with_deleted = AssessmentQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["stage", "-updated_at", "id", "deleted_at"]),
            models.Index(fields=["is_assigned", "-updated_at", "id", "deleted_at"]),
            # Holds all that the queue filters by, so that counting and paging read no row.
            models.Index(fields=["-updated_at", "id", "stage", "verdicts", "keywords", "deleted_at"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["import_checksum"], condition=Q(deleted_at=None), name="imported_once"
            )
        ]

    def __str__(self) -> str:
        return self.name or str(self.code)

    def get_absolute_url(self) -> str:
        return reverse("casework:tasks", args=[self.pk])

    @property
    def name(self) -> str:
        """As its own request gives it. The code goes by the name that was submitted last."""
        # An import may have left it longer than the form allows.
        return as_text(FIELDS["code.name"], self.request.get("name"))[: Code.LONGEST_NAME]

    @property
    def is_accepted(self) -> bool:
        return self.stage in (Stage.ACCEPTED, Stage.ISSUED)

    @property
    def is_with_owner(self) -> bool:
        return self.stage in (Stage.DRAFT, Stage.RETURNED)

    @property
    def erased_at(self) -> datetime | None:
        """Until then, an administrator can bring a deleted one back."""
        return self.deleted_at + self.KEPT_AFTER_DELETION if self.deleted_at else None

    @property
    def owners(self) -> list[User]:
        return [m.user for m in self.memberships.all() if m.role == Membership.Role.OWNER]

    @property
    def assessor(self) -> User | None:
        return next((m.user for m in self.memberships.all() if m.role == Membership.Role.ASSESSOR), None)

    @property
    def is_self_assessed(self) -> bool:
        return self.is_accepted and self.assessor in self.owners

    def is_open_to(self, user: User) -> bool:
        """As `open_to`, from the memberships that are at hand."""
        if user.is_assessor:
            return self.stage != Stage.DRAFT
        return self.is_self_assessed and self.assessor == user

    def request_may_change_by(self, user: User) -> bool:
        """Once submitted, only where nobody else relies on it."""
        if self.is_with_owner:
            return user in self.owners
        return self.is_self_assessed and self.assessor == user

    def changed_since_return(self) -> list[dict[str, str]] | None:
        """The request's answers that differ from when it was last returned. None if it never was."""
        net: dict[str, dict[str, str]] = {}
        for changes in self.events.order_by("-id").values_list("changes", flat=True):
            for change in changes:
                if change["key"] == "pre_assessment.outcome":
                    return [each for each in net.values() if each["before"] != each["after"]]
                if change["key"].startswith("code."):
                    net[change["key"]] = net.get(change["key"], change) | {"before": change["before"]}
        return None

    def lock(self) -> None:
        """Read the row again and hold it until the transaction ends, so that a guard sees the truth."""
        # no_key: others may still add rows that point here, which would otherwise wait and could deadlock.
        self.refresh_from_db(from_queryset=Assessment.objects.select_for_update(no_key=True))


class Membership(models.Model):
    class Role(models.TextChoices):
        OWNER = "owner"
        ASSESSOR = "assessor"

    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assessment", "user", "role"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} as {self.role}"
