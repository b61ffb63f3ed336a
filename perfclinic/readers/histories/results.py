"""What asv's files and tables have in common: one value of one benchmark at one commit."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from perfclinic.model.history import Status


class Subject(NamedTuple):
    """Values are compared only within one of these."""

    name: str
    machine: str
    environment: str
    unit: str
    param_names: tuple[str, ...]


class Result(NamedTuple):
    subject: Subject
    params: tuple[str, ...]
    commit: str
    date: datetime | None
    value: float | None
    status: Status


@dataclass
class Findings:
    results: list[Result] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # Each of a file that does not count.
