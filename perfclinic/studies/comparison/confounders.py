"""What else differed between the sides. A column's cells decide; its name can only excuse their noise."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from perfclinic.model.errors import InputError, nearest
from perfclinic.model.formatting import listed
from perfclinic.model.units.durations import TIME_UNITS
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.comparisons.runs import Run, Runs, key_of
from perfclinic.readers.tables.outcomes import REMARKS
from perfclinic.readers.tables.time_headers import TIME_WORDS, names_rate
from perfclinic.readers.tables.words import BRACKETS, word_set, words_of
from perfclinic.studies.comparison.estimates import shared_inputs
from perfclinic.studies.comparison.result import Difference, Note
from perfclinic.studies.comparison.shifts import unpaired

Pairs = Mapping[str, tuple[Sequence[Run], Sequence[Run]]]  # Each task's runs, before and after.
Tally = tuple[Counter[str], Counter[str]]

INPUT = "input"
HOSTS = word_set("host hostname hosts node nodename nodelist server machine worker")
# Each of a header's words must be among these: "energy" is a result, but "energy cutoff" is not.
_RECORD = REMARKS | word_set(
    "id ids run runid job jobid raw slurm pid uuid repeat repetition rep replicate trial attempt sample try "
    "iteration round index row no nr num number seed unnamed log logfile file "
    "date timestamp stamp datetime started ended finished submit at when utc"
)
_MOMENT = word_set("start end time day")
_MEASURED = word_set(
    "cputime user sys utime stime energy joules power watts residual error efficiency speedup rss maxrss "
    "memory mem faults misses cycles instructions ipc checksum percent utilisation utilization load switches "
    "stddev std score"
).union(TIME_WORDS - {"t"})
_ABOUT_MEASURED = word_set(
    "cpu gpu system total mean avg average median peak max page cache context clock per in j kj w kb mb gb "
    "io i o read write mpi comm communication compute setup init solve solver"
).union(TIME_UNITS)
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d*)?(?:[eE][+-]?\d+)?")
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d.*|\d\d?[./-]\d\d?[./-]\d{4}.*|[12]\d{9}(?:\.\d+)?")
_LEAST_IMBALANCE, _APART, _CHANCE = 0.2, 0.8, 0.01


class Differences(NamedTuple):
    confounders: list[Difference]
    changed: list[Difference]
    results: list[Difference]
    affecting: dict[str, list[str]]  # The confounders' columns, by task.
    notes: list[Note]


def differences(
    before: Runs, after: Runs, tasks: Pairs, changed: Sequence[str], results: Sequence[str]
) -> Differences:
    headers = after.columns | before.columns
    if any(run.input for run in before.usable):
        headers[INPUT] = INPUT
    meant, measured = _keys(changed, headers), _keys(results, headers)
    found = Differences([], [], [], {task: [] for task in tasks}, [])
    for key, header in sorted(headers.items()):
        tallies = {task: tally for task, sides in tasks.items() if all(tally := _tally(*sides, key))}
        by_input = {task: _by_input(*tasks[task], key) for task in tallies}
        affected = _affected(header, tallies, by_input)
        whole = _pooled([tallies[task] for task in affected or tallies])
        was, now = (listed([value[:60] for value, _ in side.most_common()], 4) for side in whole)
        values = [value for side in whole for value in side]
        is_setting = _is_fixed(tallies.values()) or _is_fixed(t for own in by_input.values() for t in own)
        if key in meant or key in measured:
            (found.changed if key in meant else found.results).append(Difference(header, was, now))
        elif not is_setting and is_record(header, values):
            continue
        elif key != INPUT and not (key in before.columns and key in after.columns):
            message = f"Only one side has {quoted(header)}, so it is not known whether that changed."
            found.notes.append(Note("one-sided-column", message))
        elif affected and not is_setting and _is_measured(header):
            message = f"{quoted(header)} differs too. It varies by run, so it was taken for a result."
            found.notes.append(Note("result-differs", message))
        elif affected:
            advice = f"Run both versions with the same {header}, and keep all else the same."
            if all(len(side) == 1 for side in whole):
                advice = (
                    f"Run the earlier version with {header} = {now}, or the later one with {header} = {was}, "
                    "and keep all else the same."
                )
            found.confounders.append(Difference(header, was, now, advice, is_record(header, values)))
            for task in affected:
                found.affecting[task].append(header)
    return found


def _keys(names: Sequence[str], headers: Mapping[str, str]) -> set[str]:
    for name in names:
        if key_of(name) not in headers:
            cure = "The runs have none, so name none."
            if headers:
                cure = f"Did you mean {quoted(headers[nearest(key_of(name), headers)])}?"
            raise InputError(f"There is no descriptive column {quoted(name)}. {cure}")
    return set(map(key_of, names))


def _tally(before: Sequence[Run], after: Sequence[Run], key: str) -> Tally:
    if key == INPUT:  # Pairing has dealt with inputs that match.
        cells = [[run.input for run in side] for side in (before, after)]
        cells = [[], []] if shared_inputs(*map(set, cells)) else cells
    else:
        cells = [
            [run.labels[key] or "(empty)" for run in side if key in run.labels] for side in (before, after)
        ]
    return Counter(filter(None, cells[0])), Counter(filter(None, cells[1]))


def _by_input(before: Sequence[Run], after: Sequence[Run], key: str) -> list[Tally]:
    """Of each input that pairs the runs."""
    shared = shared_inputs({run.input for run in before}, {run.input for run in after})
    tallies = defaultdict[str, Tally](lambda: (Counter(), Counter()))
    for side, runs in enumerate((before, after)):
        for run in runs:
            if run.input in shared and key in run.labels:
                tallies[run.input][side][run.labels[key]] += 1
    return [tally for tally in tallies.values() if all(tally)]


def _pooled(tallies: Iterable[Tally]) -> Tally:
    whole: Tally = (Counter(), Counter())
    for before, after in tallies:
        whole[0].update(before)
        whole[1].update(after)
    return whole


def _is_fixed(tallies: Iterable[Tally]) -> bool:
    """Whether repeats show the column to be constant."""
    sides = [side for tally in tallies for side in tally]
    return all(len(side) == 1 for side in sides) and any(side.total() > 1 for side in sides)


def is_record(header: str, values: Sequence[str]) -> bool:
    """Whether the column numbers, dates or remarks on the runs. An "end time" of 10 is a setting."""
    words = set(words_of(header)) - {"0"}
    if values and not words & {"version", "release", "build"} and all(map(_DATE.fullmatch, values)):
        return True
    return words <= _RECORD or (words <= _RECORD | _MOMENT and not any(map(_NUMBER.fullmatch, values)))


def _is_measured(header: str) -> bool:
    words = set(words_of(BRACKETS.sub("", header)))
    # A clock's rate is set, and "bytes" alone are a size.
    rates = {word for word in words if names_rate([word]) and not re.search("hz|b$|bit|byte", word)}
    named = rates | (words & _MEASURED)
    return bool(named) and words <= named | _ABOUT_MEASURED


def _affected(header: str, tallies: Mapping[str, Tally], by_input: Mapping[str, list[Tally]]) -> list[str]:
    """The tasks for which the column differs systematically."""
    is_host = key_of(header) in HOSTS
    unlike = [task for task, (before, after) in tallies.items() if _imbalance(before, after) > 1e-9]
    inputs = [tally for own in by_input.values() for tally in own]
    # A scheduler places runs at random, but whatever else goes with an input must stay as it was.
    if inputs and not is_host and all(len(side) == 1 for tally in inputs for side in tally):
        moved = [task for task, own in by_input.items() if any(old.keys() != new.keys() for old, new in own)]
        unpaired_tasks = {task: tally for task, tally in tallies.items() if not by_input[task]}
        return moved + _affected(header, unpaired_tasks, {})
    if not unlike:
        return []
    whole = _pooled(tallies.values())
    fixed = all(len(side) == 1 for tally in tallies.values() for side in tally)
    if not (fixed or is_host) and _are_scattered_numbers(whole):
        return [task for task in unlike if _shifted(*tallies[task], _CHANCE / len(tallies))]
    if fixed or _imbalance(*whole) >= _APART or _beyond_chance(*whole, _CHANCE):
        return unlike
    return [task for task in unlike if _beyond_chance(*tallies[task], _CHANCE / len(tallies))]


def _are_scattered_numbers(tally: Tally) -> bool:
    """Too few of them recur to be counted, but they have an order."""
    return all(len(side) > side.total() / 2 and all(map(_NUMBER.fullmatch, side)) for side in tally)


def _shifted(before: Counter[str], after: Counter[str], chance: float) -> bool:
    old, new = (np.array([float(v.replace(",", ".")) for v in side.elements()]) for side in (before, after))
    if old.max() < new.min() or new.max() < old.min():
        return True
    if min(len(old), len(new)) < 2:
        return False
    # As ranks, so that no figure is too large to subtract.
    ordered = np.sort(np.concatenate([old, new]))
    first, second = (np.searchsorted(ordered, side).astype(float) for side in (old, new))
    _, low, high = unpaired(first, second, chance)
    return low > 0 or high < 0


def _imbalance(before: Counter[str], after: Counter[str]) -> float:
    """The share of runs that would have to move for the sides to be alike."""
    first, second = before.total(), after.total()
    return sum(abs(before[value] / first - after[value] / second) for value in {*before, *after}) / 2


def _beyond_chance(before: Counter[str], after: Counter[str], chance: float) -> bool:
    """By Pearson's test, and by enough to matter: in thousands of runs, any imbalance is significant."""
    first, second, both = before.total(), after.total(), before + after
    squares = sum((before[v] * second - after[v] * first) ** 2 / count for v, count in both.items())
    significant = chdtrc(len(both) - 1, squares / (first * second)) < chance
    return bool(significant) and _imbalance(before, after) >= _LEAST_IMBALANCE
