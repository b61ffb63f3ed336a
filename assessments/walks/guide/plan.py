"""What a visitor wants to learn and already knows. The URL holds all of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

from django.http import QueryDict

from decision_trees.guide import Concept, concepts, learning_path


class Stop(NamedTuple):
    """A concept as it stands in a plan."""

    concept: Concept
    state: str  # goal, step, known or other.
    number: int | None  # Its place on the path.
    as_goal: str  # The query that makes it the goal.
    toggled: str  # The query that marks it as known, or no longer so.


@dataclass(frozen=True)
class Plan:
    goal: str = ""
    known: frozenset[str] = frozenset()

    @classmethod
    def from_query(cls, query: QueryDict) -> "Plan":
        goal = query.get("to", "")
        return cls(
            goal if goal in concepts() else "", frozenset(query.getlist("known")).intersection(concepts())
        )

    @property
    def query(self) -> str:
        pairs = [("to", self.goal)] if self.goal else []
        pairs += [("known", name) for name in sorted(self.known)]
        return f"?{urlencode(pairs)}" if pairs else ""

    @cached_property
    def path(self) -> list[str]:
        return [step.id for step in learning_path(concepts(), self.goal, self.known)] if self.goal else []

    @property
    def steps(self) -> list[Stop]:
        return [self.stop(name) for name in self.path]

    @property
    def skipped(self) -> list[Stop]:
        return [self.stop(name) for name in concepts() if name in self.known and name != self.goal]

    def stop(self, name: str) -> Stop:
        number = self.path.index(name) + 1 if name in self.path else None
        state = (
            "goal" if name == self.goal else "step" if number else "known" if name in self.known else "other"
        )
        as_goal, toggled = Plan(name, self.known), Plan(self.goal, self.known ^ {name})
        return Stop(concepts()[name], state, number, as_goal.query, toggled.query)
