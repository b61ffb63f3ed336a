"""What became of each finding. Only a question that was decided both times can make one gone or new."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from decision_trees.graph import Question, Side
from decision_trees.walking import Walk
from perfclinic.model.diagnosis import Conclusion, Diagnosis
from perfclinic.selection.kernel_names import same_kernels

Fate = Literal["gone", "new", "remains", "not_measured_again", "newly_measured"]
FATES: tuple[Fate, ...] = ("gone", "new", "remains", "not_measured_again", "newly_measured")
Key = tuple[str, str, str]


@dataclass(frozen=True)
class FindingChange:
    fate: Fate
    finding: Conclusion  # The later one, where both assessments have it.
    why: str = ""
    earlier: Conclusion | None = None  # Of one that remains.


def finding_changes(before: Diagnosis, after: Diagnosis) -> tuple[FindingChange, ...]:
    later = same_kernels(before.kernel_names, after.kernel_names)
    earlier = {theirs: name for name, theirs in later.items()}
    old, new = {_key(_spelt(found, later)): found for found in before.findings}, _keyed(after.findings)
    changes = [FindingChange("remains", found, earlier=old[key]) for key, found in new.items() if key in old]
    for key, found in old.items():
        if key not in new:
            ruled_out, why = _absence(_spelt(found, later), after, "now")
            changes.append(FindingChange("gone" if ruled_out else "not_measured_again", found, why))
    for key, found in new.items():
        if key not in old:
            ruled_out, why = _absence(_spelt(found, earlier), before, "before")
            changes.append(FindingChange("new" if ruled_out else "newly_measured", found, why))
    return tuple(sorted(changes, key=lambda change: FATES.index(change.fate)))


def _spelt(found: Conclusion, names: Mapping[str, str]) -> Conclusion:
    """With its kernel as the other assessment names it."""
    return replace(found, subject=names.get(found.subject, found.subject))


def _key(found: Conclusion) -> Key:
    return found.graph, found.outcome.id, found.subject


def _keyed(conclusions: Iterable[Conclusion]) -> dict[Key, Conclusion]:
    return {_key(found): found for found in conclusions}


def _absence(found: Conclusion, other: Diagnosis, when: str) -> tuple[bool, str]:
    """Whether the assessment that lacks a finding has ruled it out, and how that is known."""
    verb = "is" if when == "now" else "was"
    walks = [walk for walk in other.walks if walk.id == found.graph and found.subject in ("", walk.subject)]
    if any(each.outcome.id == found.outcome.id for walk in walks for each in walk.refined):
        return False, f"A finer cause {verb} named in its place {when}."
    if _key(found) in _keyed(other.notes) or any(found.outcome.id in walk.slight for walk in walks):
        return True, f"Its cost {verb} too small to matter {when}."
    if _key(found) in _keyed(other.leads):
        return False, f"It {verb} a lead {when}: the evidence points to it, beyond a question left open."
    question = found.question
    asked = f"{question.id} (“{question.asks}”)"
    sides = {_side(walk, found) for walk in walks}
    if not sides or None in sides:
        return False, f"{asked} {verb} not decided {when}."
    if any(side and _leads_to(walk, question.target(side), found) for side in sides for walk in walks):
        return False, f"{asked} has the same answer both times, but the walk does not get that far {when}."
    return True, f"{asked} {verb} answered {str(sides.pop()).capitalize()} {when}."


def _leads_to(walk: Walk, target: str, found: Conclusion) -> bool:
    """Directly, or to the question at which the finding stands so far."""
    node = walk.graph.nodes.get(target)
    return found.outcome.id in (target, node.so_far if isinstance(node, Question) else "")


def _side(walk: Walk, found: Conclusion) -> Side | None:
    question = found.question
    # Another version of the graph may ask something else under the same id.
    if not any((q.id, q.when) == (question.id, question.when) for q in walk.graph.questions):
        return None
    step = walk.step_at(question.id)
    if step and step.answer:
        return None if step.answer.reply == "unknown" or step.contradicted else step.answer.reply
    return walk.suggestions[question.id].side
