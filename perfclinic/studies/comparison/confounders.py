"""What else differed between the sides."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scipy.special import chdtrc

from perfclinic.model.errors import InputError, nearest
from perfclinic.model.formatting import listed
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.comparisons.runs import Run, Runs, key_of
from perfclinic.readers.tables.cells import is_figure
from perfclinic.readers.tables.outcomes import REMARKS
from perfclinic.readers.tables.time_headers import TIME_WORDS, names_rate
from perfclinic.readers.tables.words import word_set, words_of
from perfclinic.studies.comparison.estimates import shared_inputs
from perfclinic.studies.comparison.result import Difference, Note

Pairs = Mapping[str, tuple[Sequence[Run], Sequence[Run]]]  # Each task's runs, before and after.
Tally = tuple[Counter[str], Counter[str]]

INPUT = "input"
HOSTS = word_set("host hostname hosts node nodename nodelist server machine worker")
_SERIAL = word_set(
    "id ids run runid job jobid raw slurm pid uuid repeat repetition rep replicate trial attempt sample try "
    "iteration round index row no nr num number n seed unnamed log logfile"
)
_WHEN = word_set("date day time timestamp stamp datetime start started end ended finished submit at when utc")
_MEASURED = TIME_WORDS | word_set(
    "cputime user sys system utime stime energy joules power watts temperature temp residual error "
    "efficiency speedup rss maxrss memory mem faults misses cycles instructions ipc "
    "checksum percent utilisation utilization load switches stddev"
)
_ASKED_FOR = word_set("limit req requested step steps version")
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d.*|\d\d?[./-]\d\d?[./-]\d{4}.*")
_LEAST_IMBALANCE, _CHANCE = 0.2, 0.01


class Differences(NamedTuple):
    confounders: list[Difference]
    changed: list[Difference]
    affecting: dict[str, list[str]]  # The confounders' columns, by task.
    notes: list[Note]


def differences(before: Runs, after: Runs, tasks: Pairs, changed: Sequence[str]) -> Differences:
    headers = after.columns | before.columns
    if any(run.input for run in before.usable):
        headers[INPUT] = INPUT
    meant = _meant(changed, headers)
    found = Differences([], [], {task: [] for task in tasks}, [])
    for key, header in sorted(headers.items()):
        tallies = {task: tally for task, sides in tasks.items() if all(tally := _tally(*sides, key))}
        affected = _affected(header, tallies)
        whole = _pooled([tallies[task] for task in affected or tallies])
        was, now = (listed([value[:60] for value, _ in side.most_common()], 4) for side in whole)
        if key in meant:
            found.changed.append(Difference(header, was, now))
        elif _is_bookkeeping(header, whole):
            continue
        elif key != INPUT and not (key in before.columns and key in after.columns):
            message = f"Only one side has {quoted(header)}, so it is not known whether that changed."
            found.notes.append(Note("one-sided-column", message))
        elif affected and _is_measured(header, whole):
            if all(len(side) == 1 for side in whole):
                message = (
                    f"{quoted(header)} went from {was} to {now}. It was taken for a result, not a setting."
                )
                found.notes.append(Note("result-differs", message))
        elif affected:
            advice = (
                f"Run the earlier version with {header} = {now}, or the later one with {header} = {was}, "
                "and keep all else the same."
            )
            found.confounders.append(Difference(header, was, now, advice))
            for task in affected:
                found.affecting[task].append(header)
    return found


def _meant(changed: Sequence[str], headers: Mapping[str, str]) -> set[str]:
    for name in changed:
        if key_of(name) not in headers:
            cure = "The runs have none, so name none as changed."
            if headers:
                cure = f"Did you mean {quoted(headers[nearest(key_of(name), headers)])}?"
            raise InputError(f"There is no descriptive column {quoted(name)}. {cure}")
    return set(map(key_of, changed))


def _tally(before: Sequence[Run], after: Sequence[Run], key: str) -> Tally:
    if key == INPUT:  # Pairing has dealt with inputs that match.
        cells = [[run.input for run in side] for side in (before, after)]
        cells = [[], []] if shared_inputs(*map(set, cells)) else cells
    else:
        cells = [
            [run.labels[key] or "(empty)" for run in side if key in run.labels] for side in (before, after)
        ]
    return Counter(filter(None, cells[0])), Counter(filter(None, cells[1]))


def _pooled(tallies: Sequence[Tally]) -> Tally:
    whole: Tally = (Counter(), Counter())
    for before, after in tallies:
        whole[0].update(before)
        whole[1].update(after)
    return whole


def _is_bookkeeping(header: str, tally: Tally) -> bool:
    words = set(words_of(header)) - {"0"}
    if words != {"n"} and (words <= _SERIAL | _WHEN or words <= REMARKS):
        return True
    values = [value for side in tally for value in side]
    return bool(values) and not words & {"version", "release", "build"} and all(map(_DATE.fullmatch, values))


def _is_measured(header: str, tally: Tally) -> bool:
    words = words_of(header)
    values = [value for side in tally for value in side if value != "(empty)"]
    if not all(map(is_figure, values)) or _ASKED_FOR.intersection(words):
        return False
    return bool(_MEASURED.intersection(words)) or names_rate([word for word in words if "hz" not in word])


def _affected(header: str, tallies: Mapping[str, Tally]) -> list[str]:
    """The tasks for which the column differs systematically."""
    unlike = [task for task, (before, after) in tallies.items() if _imbalance(before, after) > 1e-9]
    if not unlike:
        return []
    whole = _pooled(list(tallies.values()))
    if all(len(side) > max(1, 0.8 * side.total()) for side in whole) and whole[0].total() > 2:
        # A value for each run is part of the noise, unless the hosts are of different families.
        families = [{re.sub(r"[\d\W]+", "", value) for value in side} for side in whole]
        return unlike if key_of(header) in HOSTS and not families[0] & families[1] else []
    fixed = all(len(side) == 1 for tally in tallies.values() for side in tally)
    if fixed or not whole[0].keys() & whole[1].keys():
        return unlike
    if _beyond_chance(*whole, _CHANCE):
        return unlike
    return [task for task in unlike if _beyond_chance(*tallies[task], _CHANCE / len(tallies))]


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
