"""The runs of one side, whichever kind of file they came from."""

from dataclasses import dataclass, field
from typing import NamedTuple

UNNAMED = "all runs"


class Figure(NamedTuple):
    value: float
    step: float = 0.0  # What its last written digit is worth.


class Run(NamedTuple):
    task: str
    time: Figure
    memory: Figure | None
    input: str
    labels: dict[str, str]  # The descriptive cells, by their column's key.


@dataclass
class Clocks:
    """The time columns of the tables read so far, on either side."""

    keys: set[str] = field(default_factory=set)
    bare: str = ""  # The place of one that has no unit,
    scaled: str = ""  # and of one whose unit is not the second.


@dataclass
class Runs:
    files: list[str] = field(default_factory=list)
    usable: list[Run] = field(default_factory=list)
    failed: dict[str, int] = field(default_factory=dict)  # By task.
    columns: dict[str, str] = field(default_factory=dict)  # Descriptive headers, by key.
    # Commands and job names often change with the code. This is what else tells each such task apart.
    aliases: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    roles: dict[str, list[str]] = field(default_factory=dict)  # The headers taken as "time", "task" and more.
    clocks: Clocks = field(default_factory=Clocks)

    def take(self, role: str, header: str) -> None:
        if header not in self.roles.setdefault(role, []):
            self.roles[role].append(header)

    def describe(self, header: str) -> str:
        """Notes a descriptive column, and gives its key."""
        self.columns.setdefault(key := key_of(header), header)
        return key

    def fail(self, task: str) -> None:
        self.failed[task] = self.failed.get(task, 0) + 1

    def by_task(self) -> dict[str, list[Run]]:
        tasks: dict[str, list[Run]] = {}
        for run in self.usable:
            tasks.setdefault(run.task, []).append(run)
        return tasks


def key_of(header: str) -> str:
    """The same for "Node list" on one side and "node_list" on the other."""
    return "".join(filter(str.isalnum, header.casefold())) or header
