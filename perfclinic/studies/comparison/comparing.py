"""Two sides' runs to a comparison."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np

from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.comparisons.runs import Run, Runs
from perfclinic.studies.comparison.confounders import Pairs, differences
from perfclinic.studies.comparison.doubts import (
    intermittent,
    never_finished,
    outweighed,
    summed_inputs,
    survivors,
    unpaired_settings,
)
from perfclinic.studies.comparison.estimates import (
    ALPHA,
    FEWEST_RUNS,
    Estimate,
    Quantity,
    estimate,
    memory_time,
    summed,
)
from perfclinic.studies.comparison.matching import left_out, matched
from perfclinic.studies.comparison.result import (
    TOLERANCE,
    Change,
    Comparison,
    Note,
    Side,
    Spread,
    Task,
    Total,
)
from perfclinic.studies.comparison.time_patterns import is_uniform, time_patterns
from perfclinic.studies.comparison.verdicts import judged

MOST_SAMPLED_TASKS, MOST_SAMPLED_RUNS, MOST_NOTES_OF_A_KIND = 50, 100, 10
_TOO_ALIKE = 1e-4  # Real runs do not agree to this share of their time.
_SLIGHT = 0.05  # Doubt about a task with less of the time leaves the total its verdict.
_TIME: Quantity = attrgetter("time")
_MEMORY: Quantity = attrgetter("memory")
_COPIES = "The repeats agree in every digit, so they look like copies of one run."


def compare_runs(
    before: Runs,
    after: Runs,
    *,
    changed: Sequence[str] = (),
    results: Sequence[str] = (),
    tolerance: float = TOLERANCE,
) -> Comparison:
    if not 0 <= tolerance < 1:
        raise InputError("The tolerance must be at least 0% and under 100%. Write it like 2%.")
    pairs, unmatched = matched(before, after)
    found = differences(before, after, pairs, changed, results)
    # Bonferroni: all the tasks' intervals hold together with 95% confidence.
    alpha = ALPHA / max(1, sum(min(map(len, sides)) >= FEWEST_RUNS for sides in pairs.values()))
    times, memories, products = (_estimates(pairs, of, alpha) for of in (_TIME, _MEMORY, memory_time))
    by_memory = len(products) == len(pairs)
    shares = _shares(pairs, products if by_memory else times)
    objections = {name: _objection(found.affecting[name], *pairs[name]) for name in pairs}
    disagreements = {
        name: outweighed(name, time, judged(time, alpha, tolerance).verdict, tolerance)
        for name, time in times.items()
    }

    def timed(time: Estimate, alpha: float, objection: str, names: Sequence[str]) -> Change:
        """Of a task or the total, unless something in the tasks with these names puts it in doubt."""
        verdict = judged(time, alpha, tolerance).verdict
        doubts = [objection, *(survivors(pairs[name], before, after, verdict) for name in names)]
        doubts += [*(disagreements[name] for name in names), intermittent(time, verdict, tolerance)]
        return judged(time, alpha, tolerance, next(filter(None, doubts), ""))

    def gated(time: Estimate, alpha: float, objection: str, excuse: str, names: Sequence[str]) -> Change:
        """`excuse` is what remains of the objection without the columns that are mere records."""
        change, otherwise = (timed(time, alpha, each, names) for each in (objection, excuse))
        return replace(change, is_setback=change.verdict != otherwise.verdict == "slower")

    records = {each.column for each in found.confounders if each.is_record}
    excuses = {
        name: _objection([each for each in found.affecting[name] if each not in records], *pairs[name])
        for name in pairs
    }
    tasks = [
        Task(
            name,
            gated(times[name], alpha, objections[name], excuses[name], [name]),
            judged(memories[name], alpha, tolerance, objections[name]) if name in memories else None,
            timed(products[name], alpha, objections[name], [name]) if name in products else None,
            *shares[name],
            times[name].pairs,
            _spread(pairs[name][0], sampled=rank < MOST_SAMPLED_TASKS),
            _spread(pairs[name][1], sampled=rank < MOST_SAMPLED_TASKS),
        )
        for rank, name in enumerate(sorted(pairs, key=lambda name: -shares[name][0]))
    ]
    objection = _confounded([each.column for each in found.confounders]) or max(objections.values())
    whole = summed(list(times.values()))
    weighty = [name for name in pairs if times[name].before > _SLIGHT * whole.before]
    unfinished = never_finished(unmatched, before, after, _SLIGHT * whole.before)
    objection = objection or unfinished
    total = Total(
        gated(whole, ALPHA, objection, max(excuses.values()) or unfinished, weighty),
        judged(_peak(pairs, memories), ALPHA, tolerance, objection) if by_memory else None,
        timed(summed(list(products.values())), ALPHA, objection, weighty) if by_memory else None,
    )
    notes = [*left_out(before, after, pairs), *found.notes, *_weighted(pairs, times, total.time, tolerance)]
    notes += _strays(times)
    notes += [note for name, time in times.items() for note in summed_inputs(name, time, tolerance)]
    notes += unpaired_settings({name: pairs[name] for name in pairs if not times[name].pairs}, before.columns)
    for side, runs in (("before", before), ("after", after)):
        notes += time_patterns(side, runs.by_task(), list(runs.columns))
    return Comparison(
        tuple(tasks),
        total,
        "memory_time" if by_memory else "time",
        tuple(found.confounders),
        tuple(found.changed),
        tuple(unmatched),
        tuple(_capped(notes)),
        _side(before),
        _side(after),
        tolerance,
        tuple(found.results),
    )


def _estimates(pairs: Pairs, of: Quantity, alpha: float) -> dict[str, Estimate]:
    return {name: found for name, sides in pairs.items() if (found := estimate(*sides, of, alpha))}


def _objection(confounders: Sequence[str], before: Sequence[Run], after: Sequence[Run]) -> str:
    copied = any(
        is_uniform(runs) and runs[0].time.step < _TOO_ALIKE * runs[0].time.value for runs in (before, after)
    )
    return _confounded(confounders) or (_COPIES if copied else "")


def _confounded(columns: Sequence[str]) -> str:
    return f"The sides also differ in {listed(columns)}." if columns else ""


def _shares(pairs: Pairs, costs: Mapping[str, Estimate]) -> dict[str, tuple[float, float]]:
    before, after = sum(cost.before for cost in costs.values()), sum(cost.after for cost in costs.values())
    return {name: (costs[name].before / before, costs[name].after / after) for name in pairs}


def _peak(pairs: Pairs, memories: Mapping[str, Estimate]) -> Estimate:
    """Peaks do not add up: the total is that of the task that needs most, on each side."""
    earlier = max(memories, key=lambda name: memories[name].before)
    later = max(memories, key=lambda name: memories[name].after)
    return estimate(pairs[earlier][0], pairs[later][1], _MEMORY, ALPHA) or memories[earlier]


def _weighted(pairs: Pairs, times: Mapping[str, Estimate], total: Change, tolerance: float) -> Iterator[Note]:
    """Rows may be a campaign's jobs rather than repeats, and then a frequent task weighs more."""
    before = sum(len(pairs[name][0]) * time.before for name, time in times.items())
    after = sum(len(pairs[name][0]) * time.after for name, time in times.items())
    if abs(after / before - 1 - total.change) > max(tolerance, TOLERANCE):
        message = (
            "The total and the shares count each task once. Counting each as often as it ran before, "
            f"the time changes by {after / before - 1:+.1%}."
        )
        yield Note("uneven-runs", message)


def _strays(times: Mapping[str, Estimate]) -> Iterator[Note]:
    for name, time in times.items():
        if any(time.strays):
            counts = f"{time.strays[0]} before, {time.strays[1]} after"
            yield Note("strays", f"Some runs of {quoted(name)} were unusually slow: {counts}.", name)


def _spread(runs: Sequence[Run], *, sampled: bool) -> Spread:
    ordered = sorted(runs, key=lambda run: run.time.value)
    quantiles = np.quantile([run.time.value for run in ordered], (0, 0.25, 0.5, 0.75, 1))
    ranks = np.linspace(0, len(runs) - 1, min(len(runs), MOST_SAMPLED_RUNS) if sampled else 0)
    chosen = (ordered[round(rank)] for rank in ranks)
    sample = tuple((run.time.value, run.memory.value if run.memory else None) for run in chosen)
    return Spread(len(runs), tuple(quantiles.tolist()), sample)


def _capped(notes: Iterable[Note]) -> Iterator[Note]:
    seen = Counter[str]()
    for note in notes:
        seen[note.id] += 1
        if seen[note.id] <= MOST_NOTES_OF_A_KIND:
            yield note
    if more := sum(max(0, count - MOST_NOTES_OF_A_KIND) for count in seen.values()):
        yield Note("more", f"Notes of the same kinds that are not shown: {more:,}.")


def _side(runs: Runs) -> Side:
    counts, roles = (len(runs.usable), sum(runs.failed.values())), runs.roles.items()
    return Side(tuple(runs.files), *counts, tuple(runs.columns.values()), {k: tuple(v) for k, v in roles})
