"""An assessment's own copy of the machine that it ran on."""

from typing import Any, NamedTuple

from django.db import transaction

from assessments.common.forms import merged
from assessments.machines.comparing import Difference, differences
from assessments.models import Assessment, RegisteredMachine, User
from assessments.scoring import changes
from assessments.scoring.case import as_decision
from assessments.scoring.changes import lock_pre_assessment
from assessments.scoring.register import decision_value
from perfclinic.model.decisions import Decision
from perfclinic.model.fields import SECTIONS
from perfclinic.model.machines.content import Content
from perfclinic.model.machines.decided import ASSESSED, snapshot_in


class Snapshot(NamedTuple):
    decision: Decision
    machine: RegisteredMachine | None  # None where it came with a folder from another site.

    @property
    def content(self) -> Content:
        return {**self.decision.value, "name": self.decision.subject}

    @property
    def outdated(self) -> list[Difference]:
        return differences(self.content, self.machine.content) if self.machine else []


def snapshot_of(assessment: Assessment) -> Snapshot | None:
    if not (decision := snapshot_in(map(as_decision, assessment.decisions.filter(kind="machine")))):
        return None
    rows = RegisteredMachine.objects.all()
    return Snapshot(decision, next((row for row in rows if str(row.pk) == decision.seen), None))


@transaction.atomic
def pick(assessment: Assessment, by: User, machine: RegisteredMachine | None) -> None:
    """Picking the same one again refreshes it. None leaves the description as it is, and drops the peaks."""
    lock_pre_assessment(assessment, by)
    old = snapshot_of(assessment)
    is_refresh = bool(old and machine and old.machine == machine)
    if not (old or machine) or (old and is_refresh and not old.outdated):
        return
    signed = {"kind": "machine", "author": by, "author_name": str(by)}
    if old and not (machine and machine.name == old.decision.subject):
        assessment.decisions.create(subject=old.decision.subject, value=None, **signed)
    if not machine:
        changes.record(assessment, by, "stopped using the register's figures for the machine")
        return
    value = decision_value(machine) | {ASSESSED: True}
    assessment.decisions.create(subject=machine.name, value=value, seen=str(machine.pk), **signed)
    before = assessment.machine
    assessment.machine = _described(before, _fields(old.content) if old else {}, machine, is_refresh)
    assessment.save(update_fields=["machine"])
    if old and is_refresh:
        listed = [{"key": "register", **each._asdict()} for each in old.outdated]
        changes.record(assessment, by, f"refreshed {machine} from the register", listed)
    else:
        listed = changes.differences("machine", before, assessment.machine)
        changes.record(assessment, by, f"picked {machine} from the register", listed)


def _described(typed: Content, old: Content, machine: RegisteredMachine, is_refresh: bool) -> dict[str, Any]:
    """The old snapshot's figures go. What the assessor typed stays, and outlasts a refresh."""
    own = {key: value for key, value in typed.items() if str(old.get(key)) != str(value)}
    return merged(_fields(machine.content), own) if is_refresh else merged(own, _fields(machine.content))


def _fields(content: Content) -> dict[str, Any]:
    """Those of the assessment's machine form."""
    fields = {field.key: content[field.key] for field in SECTIONS["machine"] if field.key in content}
    if rows := content.get("accelerator"):
        fields["accelerators"] = accelerators_in_words(rows)
    return fields


def accelerators_in_words(rows: list[Content]) -> str:
    return ", ".join(f"{row['count']} × {row['name']}" if "count" in row else row["name"] for row in rows)
