"""A walk as its pages show it: addresses, the trail behind, and where to go next."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from django.urls import reverse

from assessments.scoring.case import Case
from decision_trees.graph import SIDES, Outcome, Question, Side
from decision_trees.walking import Place, Route, Step, Walk, landing
from perfclinic.model.facts import short_id


def kernel_id(walk: Walk) -> str:
    """A kernel's name can be longer than an address may be."""
    return short_id(walk.subject)


class Stop(NamedTuple):
    """A step, with the walk that it belongs to."""

    pages: "WalkPages"
    step: Step

    @property
    def place(self) -> Place:
        return Place(self.pages.walk.id, self.step.question.id, self.step.subject)

    @property
    def places(self) -> list[Place]:
        """Its answer may be stored under any of the kernel's names."""
        names = self.pages.names if self.step.question.subject else [""]
        return [replace(self.place, subject=name) for name in names]

    @property
    def url(self) -> str:
        return self.pages.url(self.step.question.id)

    @property
    def branches_url(self) -> str:
        return self.pages.address("branches", self.step.question.id)

    @property
    def is_doubted(self) -> bool:
        return bool(self.step.doubt)

    @property
    def is_suggested(self) -> bool:
        return self.step.answer is not None and not self.step.confirmed and not self.is_doubted

    @property
    def needs_assessor(self) -> bool:
        return not (self.step.confirmed or self.step.is_passed) or self.is_doubted

    @property
    def ways(self) -> list["Way"]:
        nodes = self.pages.walk.graph.nodes
        return [Way(self, side, nodes[self.step.question.target(side)]) for side in SIDES]


class Way(NamedTuple):
    """One side of a question."""

    stop: Stop
    side: Side
    target: Question | Outcome

    @property
    def url(self) -> str:
        return self.stop.pages.url(self.target.id)

    @property
    def leads_to(self) -> Place | None:
        if "/" in self.target.id:
            return landing(self.stop.pages.case.result.diagnosis.graphs, self.target.id)
        return Place(self.stop.place.graph, self.target.id)

    def reaches(self, place: Place) -> bool:
        """Directly, as what stands so far at its question, or further on from its outcome."""
        graph = self.stop.place.graph
        if isinstance(self.target, Question):
            return place in (self.leads_to, Place(graph, self.target.so_far))
        finding = self.stop.pages.walk.finding_at(self.target.id)
        return place in (self.leads_to, finding.further if finding and self.followed else None)

    @property
    def basis(self) -> str:
        """Empty if the walk does not go this way."""
        return next((branch.basis for branch in self.stop.step.branches if branch.side == self.side), "")

    @property
    def followed(self) -> bool:
        return bool(self.basis)

    @property
    def is_question(self) -> bool:
        return isinstance(self.target, Question)

    @property
    def is_reply(self) -> bool:
        return self.stop.step.answer is not None and self.stop.step.answer.reply == self.side


@dataclass(frozen=True)
class WalkPages:
    case: Case
    walk: Walk

    @property
    def siblings(self) -> list["WalkPages"]:
        """This graph's walks, one for each kernel."""
        walks = self.case.result.diagnosis.walks
        return [replace(self, walk=walk) for walk in walks if walk.id == self.walk.id]

    @property
    def names(self) -> list[str]:
        """The kernel's name, then the others that profiles and earlier decisions give it."""
        own, spellings = self.walk.subject, self.case.result.diagnosis.spellings
        return [own, *(spelling for spelling, name in spellings.items() if name == own)]

    def is_about(self, shown: str | None) -> bool:
        """Whether a page that showed the kernel with this id meant this walk."""
        is_only = len(self.siblings) == 1 and not self.case.result.diagnosis.unplaced
        return shown is None or shown in map(short_id, self.names) or (is_only and shown == short_id(""))

    @property
    def kernel_id(self) -> str:
        return kernel_id(self.walk)

    def of(self, graph: str, subject: str = "") -> "WalkPages | None":
        """Another graph's walk, or another kernel's; for want of a kernel, this one or the leading one."""
        diagnosis, subject = self.case.result.diagnosis, subject or self.walk.subject
        walks = [walk for walk in diagnosis.walks if walk.id == graph]
        own = [walk for walk in walks if walk.subject == diagnosis.spellings.get(subject, subject)] or walks
        return replace(self, walk=own[0]) if own else None

    def renewed(self) -> "WalkPages":
        """After a change."""
        return replace(self, case=Case(self.case.assessment)).of(self.walk.id) or self

    def is_newer_than(self, shown: str | None) -> bool:
        """Until its first answer or typed figure, a walk moves to each version that the site adds."""
        return shown not in (None, str(self.walk.version))

    def address(self, view: str, *node: str) -> str:
        path = reverse(f"walks:{view}", args=[self.case.assessment.pk, self.walk.id, *node])
        has_choice = self.walk.subject or len(self.siblings) > 1
        return f"{path}?kernel={kernel_id(self.walk)}" if has_choice else path

    @property
    def summary_url(self) -> str:
        return self.address("summary")

    @property
    def accept_url(self) -> str:
        return self.address("accept")

    @property
    def given_url(self) -> str:
        return self.address("given")

    def url(self, node: str) -> str:
        """Any question can be read. Empty for an outcome that the walk has not reached."""
        if isinstance(self.walk.graph.nodes[node], Question):
            return self.address("question", node)
        return self.address("outcome", node) if self.walk.finding_at(node) else ""

    @property
    def stops(self) -> list[Stop]:
        return [Stop(self, step) for step in self.walk.steps + self.walk.open_questions]

    @property
    def waiting(self) -> list[Stop]:
        return [stop for stop in self.stops if stop.needs_assessor]

    @property
    def waiting_elsewhere(self) -> list[Stop]:
        """Beyond this walk's jumps, and for the other kernels."""
        walks = [self, *(each for each in self.siblings if each.walk.subject != self.walk.subject)]
        seen: set[Place] = set()
        stops = (stop for each in walks for stop in each._onward((s.place.node for s in each.stops), seen))
        own = {stop.place for stop in self.stops}
        return [stop for stop in stops if stop.needs_assessor and stop.place not in own]

    @property
    def state(self) -> str:
        """Of the graph as a whole, for all its kernels, and as the report prints it."""
        return self.case.result.diagnosis.state_of(self.walk.id)

    @property
    def resume_url(self) -> str:
        return self.waiting[0].url if self.waiting else self.summary_url

    def stop_at(self, node: str) -> Stop | None:
        """A jump, or an outcome that a finer one has replaced, stands for the question after it."""
        finding = self.walk.finding_at(node)
        if finding and (finding.outcome.kind == "jump" or finding.is_refined):
            return self.stop_after(node)
        step = self.walk.step_at(node)
        return Stop(self, step) if step else None

    def stop_after(self, outcome: str) -> Stop | None:
        """Where the walk goes on from an outcome that it has reached."""
        if not (finding := self.walk.finding_at(outcome)):
            return None
        lands = finding.further or landing(self.case.result.diagnosis.graphs, outcome)
        pages = self.of(lands.graph) if lands else None
        return pages.stop_at(lands.node) if pages and lands else None

    def any_stop(self, node: str) -> Stop | None:
        """A question that is not reached still has its evidence, and takes figures."""
        asked = self.walk.graph.nodes.get(node)
        if not isinstance(asked, Question):
            return None
        subject = self.walk.subject if asked.subject else ""
        unreached = Step(asked, Route(), suggestion=self.walk.suggestions[node], subject=subject)
        return Stop(self, self.walk.step_at(node) or unreached)

    def url_beyond(self, node: str) -> str:
        """Follow the answers from this node to the first place that needs the assessor, or to the end."""
        pages, passed = self, set[Place]()
        while stop := pages.stop_at(node):
            # Kept versions of two graphs could jump to each other.
            if stop.needs_assessor or not stop.step.branches or stop.place in passed:
                return stop.url
            passed.add(stop.place)
            pages, node = stop.pages, stop.step.branches[0].target
        return pages.url(node) or pages.summary_url

    def suggested(self, start: str = "") -> list[Stop]:
        """What the evidence alone has answered, from a question on or in the whole walk, through jumps."""
        starts = [start] if start else [stop.place.node for stop in self.stops]
        return [stop for stop in self._onward(starts, set()) if stop.is_suggested]

    def _onward(self, nodes: Iterable[str], seen: set[Place]) -> Iterator[Stop]:
        for stop in filter(None, (self.stop_at(node) or self.stop_after(node) for node in nodes)):
            if stop.place not in seen:
                seen.add(stop.place)
                yield stop
                yield from stop.pages._onward((branch.target for branch in stop.step.branches), seen)

    @property
    def untried(self) -> list[Way]:
        """Second branches that would bring a new question, the latest fork first."""
        forks = [stop for stop in reversed(self.stops) if stop.step.confirmed]
        ways = (way for stop in forks if any(way.is_reply for way in stop.ways) for way in stop.ways)
        return [way for way in ways if way.is_question and not self.walk.step_at(way.target.id)]

    def trail(self, node: str) -> list[Way]:
        """A route begins anew at a graph's first question, so a jump to that is put in front."""
        trail, root = self._route(node), self.walk.graph.root.id
        if (trail[0].stop.place.node if trail else node) == root and (jumps := self.arrivals(root)):
            return [*jumps[0].stop.pages._route(jumps[0].stop.place.node), jumps[0], *trail]
        return trail

    def _route(self, node: str) -> list[Way]:
        """The edges to the node from the root at which its route began, which may be another graph's."""
        if (reached := self.walk.step_at(node) or self.walk.finding_at(node)) is None:
            return []
        trail = []
        for place, after in pairwise((*reached.route.places, Place(self.walk.id, node))):
            pages = self.of(place.graph, place.subject)
            if pages and (stop := pages.stop_at(place.node)):
                ways = [way for way in stop.ways if way.reaches(Place(after.graph, after.node))]
                trail += sorted(ways, key=lambda way: not way.followed)[:1]
        return trail

    def arrivals(self, node: str) -> list[Way]:
        """The jumps that land on a question."""
        here = Place(self.walk.id, node)
        walks = [walk for walk in self.case.result.diagnosis.walks if walk.id != here.graph]
        ways = (way for walk in walks for stop in replace(self, walk=walk).stops for way in stop.ways)
        jumps = (way for way in ways if way.followed and way.url and way.reaches(here))
        return list({way.stop.place: way for way in jumps}.values())
