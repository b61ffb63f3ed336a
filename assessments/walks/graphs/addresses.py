"""A public walk lives in its address alone: /graphs/intra_node/?path=1.T1y.T2n~core.3.C5u&at=core.C5

`path` has the version of the graph and its answers, then the same for each graph that the walk jumped to.
Links are shared and kept, so this format never changes.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode

from django.urls import reverse

from assessments.scoring import site_graphs as library
from decision_trees.answers import Answer
from decision_trees.graph import SIDES, Graph, Question
from decision_trees.walking import Place

CODES = {
    "y": Answer("yes"),
    "n": Answer("no"),
    "Y": Answer("yes", ("no",)),  # With a second branch.
    "N": Answer("no", ("yes",)),
    "u": Answer("unknown"),
    "p": Answer("unknown", ("yes",)),
    "q": Answer("unknown", ("no",)),
    "b": Answer("unknown", SIDES),
}
LETTERS = {(answer.reply, answer.sides): letter for letter, answer in CODES.items()}


@dataclass(frozen=True)
class Address:
    graphs: Mapping[str, Graph]  # The versions that it names, and otherwise those in force.
    start: str
    at: Place
    answers: Mapping[Place, Answer] = field(default_factory=dict)

    def answering(self, place: Place, answer: Answer) -> "Address":
        return replace(self, answers={**self.answers, place: answer})

    def url(self, at: Place) -> str:
        named = dict.fromkeys([self.start, *(place.graph for place in self.answers), at.graph])
        query = {
            "path": "~".join(map(self._part, named)),
            "at": at.node if at.graph == self.start else f"{at.graph}.{at.node}",
        }
        return f"{reverse('graphs:walk', args=[self.start])}?{urlencode(query, safe='/')}"

    def _part(self, name: str) -> str:
        own = (p.node + LETTERS[a.reply, a.sides] for p, a in self.answers.items() if p.graph == name)
        return ".".join([name] * (name != self.start) + [str(self.graphs[name].version), *own])


def read_address(in_force: Mapping[str, Graph], start: str, path: str, at: str) -> tuple[Address, list[str]]:
    """As much as can be read, and a sentence on each piece that cannot."""
    graphs, answers, problems = dict(in_force), {}, []
    first, *others = path.split("~")[: len(graphs)]
    parts = {start: first} if first else {}
    for name, _, part in (other.partition(".") for other in others):
        parts.setdefault(name, part)
    for name, part in parts.items():
        version, *tokens = part.split(".")
        if not (graph := _version(graphs, name, version)):
            problems.append(
                f"This site has no version “{version[:20]}” of the graph “{name[:40]}”, "
                "so the answers to it are left out."
            )
            continue
        graphs[name], nodes = graph, graph.nodes
        for token in filter(None, tokens):
            if token[-1] in CODES and isinstance(nodes.get(token[:-1]), Question):
                answers[Place(name, token[:-1])] = CODES[token[-1]]
            else:
                problems.append(
                    f"“{token[:50]}” is not an answer in the {graph.title} graph, and is left out."
                )
    name, _, node = at.rstrip(".").rpartition(".")
    place = Place(name or start, node)
    if place.graph not in graphs or node not in graphs[place.graph].nodes:
        problems += [f"There is no question or outcome “{at[:90]}”."] if at else []
        place = Place(start, "")
    return Address(graphs, start, place, answers), problems


def _version(graphs: Mapping[str, Graph], name: str, version: str) -> Graph | None:
    if name not in graphs or not re.fullmatch(r"[0-9]{1,9}", version):
        return None
    if graphs[name].version == int(version):
        return graphs[name]
    row = library.find(name, int(version))
    return library.graph_of(row) if row else None
