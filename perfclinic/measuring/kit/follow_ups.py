"""The profiles and further steps that the open questions need, and what earlier kits already tried."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from perfclinic.measuring.diagnosing import FOLLOW_UPS, follow_ups_for
from perfclinic.measuring.kit.counts import scored_series
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.result import Result

RESULT = re.compile(r"(?:^|/)kit-[0-9]+/results/(unavailable|intra-node|gpu)/([a-z]+)[-_]")


@dataclass(frozen=True)
class Tried:
    """Steps, under the names that `perfclinic measure` has for them."""

    taken: frozenset[str] = frozenset()
    unavailable: frozenset[str] = frozenset()


def tried_in(files: Iterable[EvidenceFile]) -> Tried:
    found = [match.groups() for file in files if (match := RESULT.search(file.name))]
    taken = frozenset(step for folder, step in found if folder != "unavailable")
    return Tried(taken, frozenset(step for _, step in found) - taken)


def counts_to_sample(result: Result, fewest: int, most: int) -> list[int]:
    """As `diagnose` has them: the fewest cores, the most, and those on which efficiency is first lost."""
    series, walks = scored_series(result, "intra_node"), result.diagnosis.walks
    if series and not any(walk.open_questions for walk in walks):
        return []
    points = series.points if series else ()
    poor = (p.count for p in points if p.efficiency < result.method.efficiency_high and p.count <= most)
    sampled = {budget.workers for budget in result.time_spent.budgets}
    return sorted({fewest, next(poor, most), most} - sampled)


def steps_for_open_questions(result: Result) -> list[str]:
    return list(dict.fromkeys(each.step for each in follow_ups_for(result, FOLLOW_UPS)))
