"""Keeps the two copies that let the queue be searched through an index, without reading every row.

Signals do it, because the sources lie in four tables and no service should have to remember. They miss
`update()` and `bulk_create()`, so change a name, request, machine or membership with `save()`.
"""

from collections.abc import Collection
from typing import Any

from django.apps import AppConfig
from django.apps import apps as installed_apps
from django.apps.registry import Apps
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.db.models.signals import post_delete, post_migrate, post_save
from django.dispatch import receiver

from assessments.models import Assessment, Code, Membership, User

LONGEST = 2000  # Bytes of keywords. An entry in a PostgreSQL index holds 2,704.


def refresh(assessments: QuerySet[Any]) -> None:
    """Uses no method of the models, since those of a migration have none."""
    model, database = assessments.model, assessments.db
    people = Prefetch("memberships", model.memberships.field.model.objects.select_related("user"))
    with transaction.atomic(database):
        held = assessments.select_for_update(no_key=True).order_by("pk")
        # No join, which would give the code as it was before the wait for the lock.
        for each in held.prefetch_related("code", people).iterator(500):
            is_assigned = any(member.role == Membership.Role.ASSESSOR for member in each.memberships.all())
            row = model.objects.using(database).filter(pk=each.pk)
            row.update(keywords=_keywords(each), is_assigned=is_assigned)


def _keywords(assessment: Assessment) -> str:
    owners = [member.user for member in assessment.memberships.all() if member.role == Membership.Role.OWNER]
    texts = [
        *dict.fromkeys([str(assessment.request.get("name") or ""), assessment.code.name]),
        *(text for owner in owners for text in (owner.name, owner.email)),
        assessment.machine.get("name"),
        assessment.request.get("revision"),
        assessment.request.get("repository"),
    ]
    folded = " ".join(str(text) for text in texts if text).casefold()
    return folded.encode(errors="replace")[:LONGEST].decode(errors="ignore")


def _touches(saved: Collection[str] | None, *columns: str) -> bool:
    return saved is None or any(column in saved for column in columns)


@receiver(post_save, sender=Assessment)
def _assessment_saved(instance: Assessment, update_fields: Collection[str] | None, **_: Any) -> None:
    if _touches(update_fields, "code", "request", "machine"):
        refresh(Assessment.objects.filter(pk=instance.pk))


@receiver([post_save, post_delete], sender=Membership)
def _membership_changed(instance: Membership, **_: Any) -> None:
    refresh(Assessment.objects.filter(pk=instance.assessment_id))


@receiver(post_save, sender=Code)
def _code_saved(instance: Code, created: bool, **_: Any) -> None:
    if not created:
        refresh(instance.assessments.all())


@receiver(post_save, sender=User)
def _user_saved(instance: User, created: bool, update_fields: Collection[str] | None, **_: Any) -> None:
    if not created and _touches(update_fields, "name", "email"):
        refresh(Assessment.objects.owned_by(instance))


@receiver(post_migrate)
def _migrated(sender: AppConfig, using: str, apps: Apps = installed_apps, **_: Any) -> None:
    """For the rows of a database that is older than the copies."""
    model = apps.all_models[sender.label].get("assessment") if sender.label == "assessments" else None
    if model and hasattr(model, "keywords"):
        refresh(model._default_manager.using(using).filter(keywords=""))
