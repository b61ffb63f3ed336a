"""A section's stored answers as the rows of a summary list."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from perfclinic.model.description import as_text
from perfclinic.model.fields import Field
from perfclinic.model.setup import Stated


class Answer(NamedTuple):
    field: Field
    text: str
    stated: Stated | None = None  # Where the text is the evidence's.


def answers(
    fields: Iterable[Field], stored: Mapping[str, Any], prefilled: Mapping[str, Stated] | None = None
) -> list[Answer]:
    found = []
    for field in fields:
        stated = prefilled.get(field.key) if prefilled else None
        found.append(Answer(field, stated.value if stated else as_text(field, stored.get(field.key)), stated))
    return found
