"""The machines among an assessment's decisions: the one that it ran on, and those that it might move to."""

from collections.abc import Iterable

from perfclinic.model.decisions import Decision, standing
from perfclinic.model.errors import InputError
from perfclinic.model.facts import Fact, derive
from perfclinic.model.machines.content import machine_from
from perfclinic.model.machines.machine import Machine

ASSESSED = "assessed"


def decided_machine(decision: Decision) -> Machine:
    content = {**decision.value, "name": decision.subject}
    if not isinstance(content.pop(ASSESSED, False), bool):
        raise InputError(f"{ASSESSED}: write true or false, without quotes.")
    if not decision.subject.strip():
        raise InputError('the machine has no name. Add subject = "...".')
    return machine_from(content)


def machines_of(decisions: Iterable[Decision]) -> list[Machine]:
    """All of them by name, the assessed one included."""
    return [decided_machine(decision) for _, decision in sorted(standing(decisions, "machine").items())]


def snapshot_in(decisions: Iterable[Decision]) -> Decision | None:
    marked = [each for each in standing(decisions, "machine").values() if each.value.get(ASSESSED)]
    return marked[-1] if marked else None


def assessed_machine(decisions: Iterable[Decision]) -> Machine | None:
    """The machine that the benchmark ran on, as the register described it when it was picked."""
    snapshot = snapshot_in(decisions)
    return decided_machine(snapshot) if snapshot else None


def register_facts(decisions: Iterable[Decision]) -> list[Fact]:
    """The core's peak. The node's other figures are copied to the description when a machine is picked."""
    if not (machine := assessed_machine(decisions)) or not machine.scalar_peak:
        return []
    origin = f"from the register of machines: {machine.name} ({machine.sources['scalar_peak']})"
    return [derive("core_peak", machine.scalar_peak, origin, [])]
