"""An assessor's choices. They are only ever appended; the latest on a subject stands."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from perfclinic.model.errors import InputError, nearest

# kind       subject                         value
# method     (none)                          the method's content: Method.content
# columns    a file's checksum or name       a table correction
# recipe     a program's name                where its logs give the time and the counts
# exclusion  a file's checksum or name       true
# run        a run's id or its file's name    its counts, size and purpose
# choice     a Choice's key                  the id of one of its options
# dismissal  a Check's key                   true
# override   a rubric                        a verdict
# note       a rubric, or "summary"          Markdown
# wording    a topic or a recommendation     the assessor's words for that part of the summary
# dropping   a recommendation's key          true
# order      (none)                          recommendations' keys
# graph      a graph's id                    the text of its data file, kept from the walk's first answer
# answer     "graph/question[@kernel]"       the answer, the branches opened and the figures seen
# figure     "metric[@kernel]"               a figure typed at a question
# machine    a machine's name                a machine file's content; `assessed` marks the one measured on
# difference what differs from an earlier one  "changed" on purpose, or one of the runs' "results"
Kind = Literal[
    "method",
    "columns",
    "recipe",
    "exclusion",
    "run",
    "choice",
    "dismissal",
    "override",
    "note",
    "wording",
    "dropping",
    "order",
    "graph",
    "answer",
    "figure",
    "machine",
    "difference",
]


@dataclass(frozen=True)
class Decision:
    kind: Kind
    subject: str = ""
    value: Any = None  # None withdraws the earlier decision.
    reason: str = ""
    author: str = ""
    time: str = ""  # ISO 8601.
    seen: str = ""  # Fingerprint of the check or score decided on; the decision lapses when that changes.


def standing(decisions: Iterable[Decision], kind: Kind) -> dict[str, Decision]:
    """The decisions of one kind that are in force, by subject."""
    latest = {decision.subject: decision for decision in decisions if decision.kind == kind}
    return {subject: decision for subject, decision in latest.items() if decision.value is not None}


RUN_COUNTS = ("cores", "nodes", "ranks", "threads")


RUN_KEYS = (*RUN_COUNTS, "size", "scaling")


def check_correction(value: Mapping[str, Any]) -> None:
    for key, given in value.items():
        if key not in RUN_KEYS:
            raise InputError(
                f"“{key}” is not something that a run has. Did you mean {nearest(key, RUN_KEYS)}?"
            )
        kinds = {"scaling": (bool,), "size": (int, float)}.get(key, (int,))
        if type(given) not in kinds or (key != "scaling" and not 0 < given < 1e30):
            wanted = "true or false" if key == "scaling" else "a number above 0"
            raise InputError(f"{key} is {given!r}. Make it {wanted}, without quotes.")
