"""Which functions take more processor time on more workers."""

from collections import defaultdict
from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

from perfclinic.model.call_tree import Activity, Frame
from perfclinic.model.margins import Z
from perfclinic.rubrics.budget.account import Account
from perfclinic.rubrics.budget.ledger import Blame, scaled


class Change(NamedTuple):
    lines: Blame  # On more workers.
    before: float

    @property
    def after(self) -> float:
        return sum(self.lines.values())

    @property
    def growth(self) -> Blame:
        return scaled(self.lines, 1 - self.before / self.after)


def changes(account: Account, *activities: Activity) -> Iterator[Change]:
    """Those that grow by more than sampling could make up."""
    if not (baseline := account.comparable):
        return
    before = _by_function(baseline.sampled(*activities))
    for function, lines in _by_function(account.sampled(*activities)).items():
        change = Change(lines, sum(before[function].values()))
        chance = Z * sqrt(change.before * baseline.tree.period + change.after * account.tree.period)
        if change.after - change.before > chance:
            yield change


def _by_function(blame: Blame) -> dict[str, dict[Frame | None, float]]:
    functions: dict[str, dict[Frame | None, float]] = defaultdict(dict)
    for place, seconds in blame.items():
        if place:
            functions[place.function][place] = seconds
    return functions
