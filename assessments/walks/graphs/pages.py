"""A public walk as its page shows it. Every answer is a link to the next address."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from django.utils.safestring import SafeString, mark_safe

from assessments.walks.graphs.addresses import Address
from assessments.walks.graphs.thresholds import in_words
from decision_trees.answers import REPLIES, Answer
from decision_trees.drawing import LayoutError, draw_graph
from decision_trees.graph import SIDES, Outcome, Question, Side
from decision_trees.replaying import replay
from decision_trees.walking import Finding, Place, Route, Step, Walk

logger = logging.getLogger(__name__)
EXPLORING: dict[tuple[Side, ...], str] = {
    SIDES: "Explore both sides",
    ("yes",): "Only the Yes side",
    ("no",): "Only the No side",
    (): "Neither side",
}


class Link(NamedTuple):
    text: str
    url: str
    tag: str = ""


def picture_of(walk: Walk, current: str = "", links: Mapping[str, str] | None = None) -> SafeString | None:
    try:
        return mark_safe(draw_graph(walk, current=current, links=links))  # Escaped as it is drawn.
    except LayoutError:
        logger.exception("The %s graph could not be drawn", walk.id)
        return None


class PublicWalk:
    def __init__(self, address: Address) -> None:
        self.address, self.start = address, address.graphs[address.start]
        self.walks = {w.id: w for w in replay(address.graphs, address.answers, roots=[address.start])}
        self.at = (
            address.at if address.at.node else _beyond(address, Place(self.start.id, self.start.root.id))
        )
        self.walk = self.walks[self.at.graph]
        self.graph, self.node = self.walk.graph, self._node(self.at)
        self.step = self.walk.step_at(self.node.id)
        self.reached = self.step or self.walk.finding_at(self.node.id)

    def context(self) -> dict[str, Any]:
        links = {name: self.address.url(Place(self.graph.id, name)) for name in self.graph.nodes}
        shown: dict[str, Any] = {"page": self, "graph": self.graph}
        shown["picture"] = picture_of(self.walk, self.node.id, links)
        if isinstance(self.node, Outcome):
            remedies = [(in_words(remedy.when), remedy.text) for remedy in self.node.remedies]
            return shown | {"finding": self.reached or Finding(self.node, Route()), "remedies": remedies}
        rule = in_words(self.node.when) if self.node.when else None
        return shown | {"question": self.node, "route": self.step and self.step.route, "rule": rule}

    @property
    def url(self) -> str:
        return self.address.url(self.at)

    @property
    def resume_url(self) -> str:
        return self.address.url(_beyond(self.address, Place(self.start.id, self.start.root.id)))

    @cached_property
    def trail(self) -> list[Link]:
        places = self.reached.route.places if self.reached else ()
        given = {place: answer.label for place, answer in self.address.answers.items()}
        passed = self.reached.route.passed if self.reached else ()
        return [self._link(p, given.get(p, "Passed" if p.node in passed else "Open")) for p in places]

    def replies(self) -> Iterator[Link]:
        """The tag marks the one that was given."""
        given = self.address.answers.get(self.at)
        for reply, label in REPLIES.items():
            answer = given if given and given.reply == reply else Answer(reply)
            after = self.address.answering(self.at, answer)
            url = after.url(_beyond(after, self.at))
            yield Link(label, url, "given" if answer is given else "")

    def explorations(self) -> list[Link]:
        given = self.step and self.step.answer
        if not given or given.reply != "unknown" or (self.step and self.step.is_passed):
            return []
        options = {
            text: Answer("unknown", sides) for sides, text in EXPLORING.items() if sides != given.sides
        }
        moved = {text: self.address.answering(self.at, answer) for text, answer in options.items()}
        return [Link(text, after.url(_beyond(after, self.at))) for text, after in moved.items()]

    def onward(self) -> list[Link]:
        if isinstance(self.node, Question):
            return [self._link(Place(self.graph.id, self.node.target(s)), s.capitalize()) for s in SIDES]
        # With an old version of either graph, a jump may lead nowhere.
        onward = self.node.id if self.node.kind == "jump" else self.node.further
        if self.node.further_when:  # It needs evidence, which a public walk has not.
            return []
        graph, _, question = onward.rpartition("/")
        graph = graph or self.graph.id
        lands = graph in self.walks and question in self.walks[graph].graph.nodes
        return [self._link(Place(graph, question))] if lands else []

    def sources(self) -> list[Link]:
        edges = [(q.id, side.capitalize(), target) for q, side, target in self.graph.edges]
        ways = ((start, label) for start, label, end in edges + self.graph.asides if end == self.node.id)
        return [self._link(Place(self.graph.id, start), label) for start, label in ways]

    def so_far(self) -> list[Link]:
        """What else the walk has found, and what it still asks."""
        links = []
        for walk in self.walks.values():
            tags = {f.outcome.id: f.outcome.kind_label for f in walk.findings if f.outcome.kind != "jump"}
            tags |= {lead.outcome.id: "Lead" for lead in walk.leads}
            tags |= {step.question.id: "Passed" if step.is_passed else "Open" for step in walk.open_questions}
            tags |= {step.question.id: "Not measured" for step in walk.unmeasured}
            places = ((Place(walk.id, node), tag) for node, tag in tags.items())
            links += [self._link(place, tag) for place, tag in places if place != self.at]
        return links

    def second_branches(self) -> list[Link]:
        """At an outcome, every fork; at a question, its own. The tag says what the link does."""
        steps = [(walk, step) for walk in self.walks.values() for step in reversed(walk.steps)]
        forks = [(walk, step) for walk, step in steps if step is self.step or isinstance(self.node, Outcome)]
        return [link for walk, step in forks for link in self._second_branch(walk, step)]

    def _second_branch(self, walk: Walk, step: Step) -> Iterator[Link]:
        if step.answer is None or step.answer.reply == "unknown":
            return
        side: Side = "no" if step.answer.reply == "yes" else "yes"
        fork, other = Place(walk.id, step.question.id), Place(walk.id, step.question.target(side))
        text = f"{self._link(other).text} ({side.capitalize()} side of {fork.node})"
        if side in step.answer.sides:
            closed = self.address.answering(fork, Answer(step.answer.reply))
            yield Link(text, closed.url(fork), "Close the branch")
        elif isinstance(self._node(other), Question) and not walk.step_at(other.node):
            opened = self.address.answering(fork, replace(step.answer, explore=(side,)))
            yield Link(text, opened.url(other), "Open a branch")

    def contents(self) -> list[Link]:
        return [self._link(Place(self.graph.id, name)) for name in self.graph.nodes]

    def _node(self, place: Place) -> Question | Outcome:
        return self.address.graphs[place.graph].nodes[place.node]

    def _link(self, place: Place, tag: str = "") -> Link:
        node = self._node(place)
        text = f"{node.id} {node.title}" if isinstance(node, Question) else node.title
        return Link(text, self.address.url(place), tag)


def _beyond(address: Address, place: Place) -> Place:
    """Follow the answers to the first question that needs one, or to an outcome."""
    nodes = address.graphs[place.graph].nodes
    while isinstance(node := nodes[place.node], Question):
        if not (answer := address.answers.get(place)) or not (
            side := next(iter(answer.sides), node.optional)
        ):
            break
        place = Place(place.graph, node.target(side))
    return place
