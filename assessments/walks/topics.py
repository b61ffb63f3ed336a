"""What is known of each graph, over all its kernels, before one is chosen."""

from dataclasses import dataclass

from assessments.scoring.case import Case
from assessments.walks.pages import Stop, WalkPages
from assessments.walks.showing import Ending, endings
from decision_trees.graph import Graph
from perfclinic.model.result import Rubric
from perfclinic.model.verdicts import FLAWED, Verdict


@dataclass(frozen=True)
class Topic:
    walks: list[WalkPages]
    rubric: Rubric | None  # A site's own graph has none.

    @property
    def verdict(self) -> Verdict | None:
        return self.rubric.verdict if self.rubric else None

    @property
    def graph(self) -> Graph:
        return self.walks[0].walk.graph

    @property
    def is_due(self) -> bool:
        return self.verdict in FLAWED

    @property
    def stops(self) -> list[Stop]:
        """Kernels share the steps that concern the whole run; the leading kernel's stand for them."""
        stops: dict[object, Stop] = {}
        for stop in (stop for pages in self.walks for stop in pages.stops):
            stops.setdefault(stop.place, stop)
        return list(stops.values())

    @property
    def is_begun(self) -> bool:
        diagnosis = self.walks[0].case.result.diagnosis
        asks = diagnosis.unplaced is not None and diagnosis.unplaced.graph == self.graph.id
        return asks or bool(self.confirmed)

    @property
    def state(self) -> str:
        return self.walks[0].state

    @property
    def is_unfinished(self) -> bool:
        """Whoever began it, the evidence too, since the report prints it. Or a verdict calls for it."""
        return self.is_due if self.state == "Not started" else self.state != "Finished"

    @property
    def confirmed(self) -> int:
        return sum(stop.step.confirmed for stop in self.stops)

    @property
    def suggested(self) -> int:
        return sum(stop.is_suggested for stop in self.stops)

    @property
    def decided(self) -> int:
        """Questions that the evidence decides, reached or not."""
        return len({node for each in self.walks for node, said in each.walk.suggestions.items() if said.side})

    @property
    def waiting(self) -> list[Stop]:
        return [stop for stop in self.stops if stop.needs_assessor]

    @property
    def unanswered(self) -> list[Stop]:
        stops = (stop for stop in self.stops if not stop.step.is_passed)
        return [stop for stop in stops if not stop.step.answer or stop.step.answer.reply == "unknown"]

    @property
    def endings(self) -> list[Ending]:
        found = (ending for pages in self.walks for ending in endings(pages))
        return list({(each.finding.outcome.id, each.finding.subject): each for each in found}.values())


def topics_of(case: Case) -> list[Topic]:
    """The worst verdict first."""
    walks = {walk.id: WalkPages(case, walk) for walk in case.result.diagnosis.walks}
    return [Topic(pages.siblings, case.result.rubrics.get(name)) for name, pages in walks.items()]


def doubted(topics: list[Topic]) -> list[Stop]:
    """Answers that the evidence now contradicts, or no longer supports."""
    return [stop for topic in topics for stop in topic.stops if stop.is_doubted]
