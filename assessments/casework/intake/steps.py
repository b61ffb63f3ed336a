"""The steps of a request, and what must be answered before it is submitted."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from perfclinic.model.fields import REQUEST, Field


class Step(NamedTuple):
    slug: str
    title: str
    lede: str
    fields: tuple[Field, ...]


LEDES = {
    "Code": "An assessment is about one frozen revision of one code.",
    "Benchmark": "Choose one case that behaves like your real work and needs no interaction.",
    "Build": "The assessor has never seen your code, and will follow this to the letter.",
    "Run": "How to start the benchmark, and how long it has taken for you.",
    "Scaling": "The assessor uses this to fit the problem to a node, and to grow it over several.",
    "Scope": "What the assessment should cover, and who may read about it.",
}
STEPS = {title.lower(): Step(title.lower(), title, LEDES[title], fields) for title, fields in REQUEST.items()}

# Without these nobody could fetch, build and run the benchmark. The rest can be asked for later.
NEEDED = {
    "name": "Enter the name of the code.",
    "repository": "Say where the assessor can get the code.",
    "revision": "Enter the tag or commit to assess.",
    "benchmark": "Describe the case to run.",
    "build_instructions": "Give the commands that build the code.",
    "run_instructions": "Give the commands that run the benchmark.",
}


def missing(request: Mapping[str, Any]) -> list[tuple[Step, Field]]:
    return [(s, f) for s in STEPS.values() for f in s.fields if f.key in NEEDED and not request.get(f.key)]


def gaps(request: Mapping[str, Any], prefilled: Collection[str]) -> list[tuple[Step, Field]]:
    """What neither a person nor the evidence has answered."""
    return [(step, field) for step, field in missing(request) if field.key not in prefilled]


def step_after(step: Step) -> Step | None:
    steps = [*STEPS.values(), None]
    return steps[steps.index(step) + 1]
