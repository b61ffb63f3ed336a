"""What changed from one version of a graph to the next, by question and outcome."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import asdict

from decision_trees.exporting import formula
from decision_trees.graph import Condition, Graph, Outcome, Part, Question, Recipe


class Difference(NamedTuple):
    place: str
    change: str  # Added, Removed or Changed.
    key: str
    before: str
    after: str


def differences(old: Graph, new: Graph) -> Iterator[Difference]:
    before, after = parts_of(old), parts_of(new)
    for place in after | before:
        was, now = before.get(place, {}), after.get(place, {})
        if not (was and now):
            yield Difference(place, "Added" if now else "Removed", "", _label(was), _label(now))
            continue
        for key in now | was:
            if was.get(key, "") != now.get(key, ""):
                yield Difference(place, "Changed", key, was.get(key, ""), now.get(key, ""))


def parts_of(graph: Graph) -> dict[str, dict[str, str]]:
    """Every value of the data file as text, by place and key."""
    parts: tuple[Question | Outcome | Recipe, ...] = (*graph.questions, *graph.outcomes, *graph.recipes)
    top = dict(_values(graph, skip=("version", "questions", "outcomes", "recipes")))
    return {"Graph": {**top, "first question": graph.root.id}} | {
        f"{type(part).__name__} {part.id}": dict(_values(part)) for part in parts
    }


def _values(part: Part, prefix: str = "", skip: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    for key, value in asdict(part).items():
        if key in skip or not value:
            continue
        if isinstance(value, Condition):
            yield prefix + key, formula(value)
        elif isinstance(value, tuple) and isinstance(value[0], Part):
            for number, item in enumerate(value, start=1):
                yield from _values(item, f"{key.removesuffix('s')} {number}, ")
        else:
            yield prefix + key, "\n".join(value) if isinstance(value, tuple) else str(value)


def _label(values: dict[str, str]) -> str:
    return values.get("title") or values.get("name", "")
