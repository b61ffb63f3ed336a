"""What became of each finding. One has gone by a question decided both times, or by the runtime."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from decision_trees.graph import Question, Side
from decision_trees.walking import Walk
from perfclinic.model.diagnosis import Conclusion, Diagnosis
from perfclinic.model.formatting import plain
from perfclinic.model.result import Result
from perfclinic.model.verdicts import FLAWED
from perfclinic.selection.kernel_names import same_kernels
from perfclinic.selection.sampled_runs import SHORTEST
from perfclinic.studies.reassessment.runtimes import CONFOUNDED, RuntimeChange, timed_on

Fate = Literal["gone", "new", "remains", "not_measured_again", "newly_measured"]
FATES: tuple[Fate, ...] = ("gone", "new", "remains", "not_measured_again", "newly_measured")
Key = tuple[str, str, str]
OF_SCALE = ("intra_node", "inter_node", "io")  # Graphs whose causes may show only on many workers.
MOST_LEFT = 0.25  # A finding has gone if the whole later run takes no more than this share of what it cost.


@dataclass(frozen=True)
class FindingChange:
    fate: Fate
    finding: Conclusion  # The later one, where both assessments have it.
    why: str = ""
    earlier: Conclusion | None = None  # Of one that remains.
    is_undecided: bool = False  # The later evidence says nothing of it, either way.
    is_too_short: bool = False  # Because the later run is too short to sample.

    @property
    def before(self) -> Conclusion | None:
        return self.finding if self.fate in ("gone", "not_measured_again") else self.earlier

    @property
    def after(self) -> Conclusion | None:
        return None if self.fate in ("gone", "not_measured_again") else self.finding


def finding_changes(before: Diagnosis, after: Diagnosis) -> tuple[FindingChange, ...]:
    later = same_kernels(before.kernel_names, after.kernel_names)
    earlier = {theirs: name for name, theirs in later.items()}
    old, new = {_key(_spelt(found, later)): found for found in before.findings}, _keyed(after.findings)
    changes = [FindingChange("remains", found, earlier=old[key]) for key, found in new.items() if key in old]
    for key, found in old.items():
        if key not in new:
            ruled_out, why = _absence(found, before, _spelt(found, later), after, "now")
            fate: Fate = "gone" if ruled_out else "not_measured_again"
            changes.append(FindingChange(fate, found, why, is_undecided=ruled_out is None))
    for key, found in new.items():
        if key not in old:
            ruled_out, why = _absence(found, after, _spelt(found, earlier), before, "before")
            changes.append(FindingChange("new" if ruled_out else "newly_measured", found, why))
    return _in_order(changes)


def in_the_light_of(
    runtimes: Sequence[RuntimeChange], changes: Iterable[FindingChange], before: Result, after: Result
) -> tuple[FindingChange, ...]:
    """A good cure leaves a run too short to sample, so the runtime must speak where the profile cannot."""
    return _in_order(
        _by_runtime(change, runtime, before, after)
        if change.is_undecided and (runtime := timed_on(runtimes, before.diagnosis.layout_of(change.finding)))
        else change
        for change in changes
    )


def _by_runtime(
    change: FindingChange, runtime: RuntimeChange, before: Result, after: Result
) -> FindingChange:
    found, now = change.finding, runtime.printed[1]
    # While the score that it explained is still flawed, it may be the same share of a shorter run.
    rubric = after.rubrics.get(before.diagnosis.rubric_of(found))
    if found.gain and not (rubric and rubric.verdict in FLAWED):
        share = 1 - 1 / found.gain
        if _leaves_no_room(runtime, share):
            cost = plain(share * runtime.before.time, "s", 2)
            why = f"It cost about {cost} on {runtime.label}, and the whole run now takes {now}."
            return FindingChange("gone", found, why)
    if runtime.after.time < SHORTEST:
        why = f"The run now takes {now}, which is too short to sample. Diagnose a larger problem to check it."
        return replace(change, why=why, is_too_short=True)
    return change


def _leaves_no_room(runtime: RuntimeChange, share: float) -> bool:
    """Judged by the fastest earlier run and the slowest later one."""
    if runtime.objection or runtime.time.reason == CONFOUNDED or runtime.failed[1]:
        return False
    before, after = runtime.before, runtime.after
    return max(after.times or [after.time]) <= MOST_LEFT * share * min(before.times or [before.time])


def _in_order(changes: Iterable[FindingChange]) -> tuple[FindingChange, ...]:
    return tuple(sorted(changes, key=lambda change: FATES.index(change.fate)))


def _spelt(found: Conclusion, names: Mapping[str, str]) -> Conclusion:
    """With its kernel as the other assessment names it."""
    return replace(found, subject=names.get(found.subject, found.subject))


def _key(found: Conclusion) -> Key:
    return found.graph, found.outcome.id, found.subject


def _keyed(conclusions: Iterable[Conclusion]) -> dict[Key, Conclusion]:
    return {_key(found): found for found in conclusions}


def _absence(
    own: Conclusion, having: Diagnosis, found: Conclusion, other: Diagnosis, when: str
) -> tuple[bool | None, str]:
    """Whether the assessment that lacks a finding has ruled it out, and how that is known.

    None where it leaves the question open.
    `own` is the finding as the one that has it spells its kernel, and `found` as the other does.
    """
    verb = "is" if when == "now" else "was"
    walks = _walks(other, found.graph, found.subject)
    if any(each.outcome.id == found.outcome.id for walk in walks for each in walk.refined):
        return False, f"A finer cause {verb} named in its place {when}."
    if _key(found) in _keyed(other.leads):
        return False, f"It {verb} a lead {when}: the evidence points to it, beyond a question left open."
    question, side = found.question, _side(walks, found.question)
    leads_on = side and any(_leads_to(walk, question.target(side), found) for walk in walks)
    if _key(found) in _keyed(other.notes) or any(found.outcome.id in walk.slight for walk in walks):
        why = f"Its cost {verb} too small to matter {when}."
    elif side and not leads_on:
        why = f"{_asked(question)} {verb} answered {side.capitalize()} {when}."
    elif ground := _lost_ground(own, having, other, found.subject):
        walks, question, side = ground
        why = f"{_asked(question)} {verb} answered {side.capitalize()} {when}."
    elif side:
        return (
            False,
            f"{_asked(question)} has the same answer both times, but the walk does not get that far {when}.",
        )
    else:
        return None, f"{_asked(question)} {verb} not decided {when}."
    suggestions = filter(None, (walk.suggestions.get(question.id) for walk in walks))
    tried = other.layout_behind(each for suggestion in suggestions for each in suggestion.comparisons)
    seen = having.layout_behind(own.evidence)
    if found.graph in OF_SCALE and tried and seen and tried.is_smaller_than(seen):
        return False, f"It shows on {seen}, and {verb} looked for only on {tried} {when}."
    return True, why


def _asked(question: Question) -> str:
    return f"“{question.asks}” ({question.id})"


def _walks(diagnosis: Diagnosis, graph: str, subject: str) -> list[Walk]:
    return [walk for walk in diagnosis.walks if walk.id == graph and subject in ("", walk.subject)]


def _lost_ground(
    own: Conclusion, having: Diagnosis, other: Diagnosis, subject: str
) -> tuple[list[Walk], Question, Side] | None:
    """An earlier question that showed the loss itself, and has the other answer. Its cause is then moot."""
    routes = (
        each.route
        for walk in _walks(having, own.graph, own.subject)
        for each in walk.findings
        if each.outcome.id == own.outcome.id
    )
    for place in (place for route in routes for place in route.grounds(own.graph, own.outcome)):
        question = next(each for each in having.graphs[place.graph].questions if each.id == place.node)
        walks = _walks(other, place.graph, subject if place.subject else "")
        was, side = _side(_walks(having, place.graph, place.subject), question), _side(walks, question)
        if was and side and was != side:
            return walks, question, side
    return None


def _leads_to(walk: Walk, target: str, found: Conclusion) -> bool:
    """Directly, or to the question at which the finding stands so far."""
    node = walk.graph.nodes.get(target)
    return found.outcome.id in (target, node.so_far if isinstance(node, Question) else "")


def _side(walks: Iterable[Walk], question: Question) -> Side | None:
    """None unless every walk decides it, and alike."""
    sides = {_side_in(walk, question) for walk in walks}
    return sides.pop() if len(sides) == 1 else None


def _side_in(walk: Walk, question: Question) -> Side | None:
    # Another version of the graph may ask something else under the same id.
    if not any((q.id, q.when) == (question.id, question.when) for q in walk.graph.questions):
        return None
    step = walk.step_at(question.id)
    if step and step.answer:
        return None if step.answer.reply == "unknown" or step.contradicted else step.answer.reply
    return walk.suggestions[question.id].side
