"""A section's stored answers as the rows of a summary list."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from perfclinic.model.description import as_text
from perfclinic.model.fields import Field


class Answer(NamedTuple):
    field: Field
    text: str


def answers(fields: Iterable[Field], stored: Mapping[str, Any]) -> list[Answer]:
    return [Answer(field, as_text(field, stored.get(field.key))) for field in fields]
