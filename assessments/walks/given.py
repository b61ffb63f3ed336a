"""Answers and figures that are removed, or matched to a kernel, together."""

from dataclasses import dataclass
from typing import NamedTuple

from assessments.walks.pages import Stop, WalkPages
from decision_trees.graph import Question
from perfclinic.diagnosis.answers import subject_of
from perfclinic.diagnosis.given import asked_at
from perfclinic.model.decisions import Decision, standing
from perfclinic.model.facts import short_id
from perfclinic.model.metrics import METRICS


class Group(NamedTuple):
    name: str  # What its form sends.
    decisions: list[Decision]

    @property
    def fingerprint(self) -> str:
        """So that nothing is removed or moved unseen."""
        return short_id(*((each.kind, each.subject, each.value) for each in self.decisions))

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(map(_in_words, self.decisions)))


def _in_words(made: Decision) -> str:
    name = made.subject.partition("@")[0]
    if made.kind == "answer":
        return f"the answer to {name.partition('/')[2]}"
    return f"the figure “{METRICS[name].meaning}”"


@dataclass(frozen=True)
class Groups:
    pages: WalkPages

    @property
    def nameless(self) -> Group:
        """Given before any kernel was known, now that one is."""
        diagnosis = self.pages.case.result.diagnosis
        is_known = diagnosis.unplaced or "" in diagnosis.spellings
        return Group("nameless", self._of_kernel([""]) if is_known else [])

    @property
    def kernel(self) -> Group:
        return Group("kernel", self._of_kernel(self.pages.names))

    @property
    def aside(self) -> Group:
        """Answers that no path reaches now."""
        answers = standing(self.pages.case.inputs.decisions, "answer")
        stops = map(self.pages.any_stop, self.pages.walk.set_aside)
        subjects = (subject_of(place) for stop in stops if stop for place in stop.places)
        return Group("aside", [answers[subject] for subject in subjects if subject in answers])

    @property
    def offered(self) -> list[tuple[str, str]]:
        """The id and name of each kernel that the nameless ones could be moved to."""
        diagnosis = self.pages.case.result.diagnosis
        names = diagnosis.unplaced.kernels if diagnosis.unplaced else diagnosis.kernel_names
        return [(short_id(name), name) for name in names if name != diagnosis.spellings.get("")]

    def named(self, name: str) -> Group | None:
        return next((group for group in (self.nameless, self.kernel, self.aside) if group.name == name), None)

    def _of_kernel(self, names: list[str]) -> list[Decision]:
        decisions, graphs = self.pages.case.inputs.decisions, self.pages.case.result.diagnosis.graphs
        questions: list[Question] = [each for each in self.pages.walk.graph.questions if each.subject]
        metrics = {metric for each in questions for metric in each.metrics}
        own = {f"{self.pages.walk.id}/{each.id}" for each in questions}
        own |= metrics - asked_at(graphs, of_kernels=False).keys()
        made = (*standing(decisions, "answer").values(), *standing(decisions, "figure").values())
        written = ((each, *each.subject.partition("@")[::2]) for each in made)
        return [each for each, what, kernel in written if what in own and kernel in names]


def refused_figures(pages: WalkPages) -> list[tuple[Stop, str]]:
    """In any graph, each with the question at which it can be corrected."""
    found = []
    for place, why in ((each.place, each.why) for each in pages.case.result.diagnosis.refused):
        if (own := pages.of(place.graph, place.subject)) and (stop := own.any_stop(place.node)):
            found.append((stop, why))
    return found
