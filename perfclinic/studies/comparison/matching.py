"""Which runs are compared with which, and what that leaves out."""

from collections.abc import Iterator
from statistics import median

from perfclinic.model.errors import InputError
from perfclinic.model.formatting import counted, listed
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.comparisons.runs import Runs
from perfclinic.studies.comparison.confounders import Pairs
from perfclinic.studies.comparison.estimates import shared_inputs
from perfclinic.studies.comparison.result import Note, SideName, Unmatched


def matched(before: Runs, after: Runs) -> tuple[Pairs, list[Unmatched]]:
    earlier, later = before.by_task(), after.by_task()
    tasks = {name: (runs, later[name]) for name, runs in earlier.items() if name in later}
    if tasks:
        sides: tuple[SideName, SideName] = ("before", "after")
        return tasks, [
            Unmatched(name, side, len(runs), median(run.time.value for run in runs))
            for side, own in zip(sides, (earlier, later), strict=True)
            for name, runs in own.items()
            if name not in tasks
        ]
    old = {before.aliases.get(name, ""): name for name in earlier}
    new = {after.aliases.get(name, ""): name for name in later}
    distinct = len(old) == len(earlier) and len(new) == len(later)
    if (before.aliases or after.aliases) and distinct and old.keys() == new.keys():
        return {f"{name} → {new[key]}": (earlier[name], later[new[key]]) for key, name in old.items()}, []
    was, now = (listed([quoted(name) for name in side], 3) for side in (earlier, later))
    raise InputError(
        f"{before.files[0]} has {was}, but {after.files[0]} has {now}: no task is on both sides. "
        "Give the same task the same name."
    )


def left_out(before: Runs, after: Runs, tasks: Pairs) -> Iterator[Note]:
    for side, runs in (("before", before), ("after", after)):
        yield from (Note("reading", warning) for warning in runs.warnings)
        if failed := sum(runs.failed.values()):
            which = listed([f"{count:,} of {quoted(task)}" for task, count in runs.failed.items()])
            yield Note("failed-runs", f"Left out {side}, as failed or without a time: {which}.")
            if failed > len(runs.usable) / 10:
                yield Note("many-failures", f"If the slowest runs failed, the times {side} look too good.")
    if before.usable == after.usable:
        yield Note("same-runs", "Both sides hold the very same runs. Check that you chose the right files.")
    for task, sides in tasks.items():
        earlier, later = ({run.input for run in side} for side in sides)
        shared = shared_inputs(earlier, later)
        if shared and (others := len((earlier | later) - shared)):
            message = f"{quoted(task)} leaves out {counted(others, 'input')} that only one side has."
            yield Note("unmatched-inputs", message, task)
        elif not shared and earlier | later != {""}:
            message = f"The inputs of {quoted(task)} do not match, so any change may be theirs. Use the same."
            yield Note("unpaired", message, task)
