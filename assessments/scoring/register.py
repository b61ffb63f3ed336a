"""The register, as assessments see it."""

from collections.abc import Sequence
from typing import Any

from assessments.models import RegisteredMachine
from perfclinic.model.decisions import Decision, standing
from perfclinic.model.machines.content import in_order


def with_register(decisions: Sequence[Decision]) -> tuple[Decision, ...]:
    """Put the porting targets in front, as decisions, so that an exported folder has them too."""
    own = standing(decisions, "machine")
    picked = {decision.seen for decision in own.values()}  # By id, as a machine may have been renamed since.
    rows = RegisteredMachine.objects.filter(is_retired=False)
    targets = {row.name: row for row in rows if row.name not in own and str(row.pk) not in picked}
    return (
        *(_as_decision(row) for row in targets.values()),
        *(made for made in decisions if not (made.kind == "machine" and made.subject in targets)),
    )


def decision_value(row: RegisteredMachine) -> dict[str, Any]:
    return {key: value for key, value in in_order(row.content).items() if key != "name"}


def _as_decision(row: RegisteredMachine) -> Decision:
    reason, time = "From the register of machines.", row.edited_at.isoformat(timespec="seconds")
    return Decision("machine", row.name, decision_value(row), reason, row.editor_name, time)
