"""The selection as people read it: the workloads, what belongs to each, and what was left out."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from perfclinic.model.facts import Purpose, Trait
from perfclinic.model.formatting import counted, listed
from perfclinic.model.result import LeftOut, Member, Selected, WorkloadSummary
from perfclinic.selection.benchmark import BENCHMARK
from perfclinic.selection.identity import ANY, Key, is_of_hosts
from perfclinic.selection.pool import grouped
from perfclinic.selection.run_sets import RunSet
from perfclinic.selection.selection import Selection
from perfclinic.selection.workloads import Workload

MOST_SHOWN = 50
OF_A_COMMAND = {"program": "Program", "build": "Build", "input": "Arguments", "job": "Script"}
HOLDS: dict[Purpose, str] = {"scaling": "timing", "counters": "counter run", "profile": "profile"}


def overview(selection: Selection, *, undecided: bool) -> Selected:
    ranked = sorted(
        selection.workloads, key=lambda w: (w is not selection.benchmark, w in selection.why_left_out)
    )
    shown = tuple(_summary(selection, each, undecided=undecided) for each in ranked[:MOST_SHOWN])
    left_out = list(_left_out(selection))
    if more := len(left_out[MOST_SHOWN:]):
        left_out[MOST_SHOWN:] = [LeftOut(counted(more, "more entry"), "They are not listed.")]
    choice = next((each for each in selection.choices if each.key == BENCHMARK), None)
    return Selected(shown, len(ranked) - len(shown), tuple(left_out), choice)


def _summary(selection: Selection, workload: Workload, *, undecided: bool) -> WorkloadSummary:
    parts = tuple(_part(key, value) for key, value in workload.identity.items())
    members = tuple(_member(selection, workload, each) for each in workload.sets[:MOST_SHOWN])
    why_not = selection.why_left_out.get(workload)
    holds = _holds(workload.sets)
    summary = partial(
        WorkloadSummary, workload.key, workload.title, parts=parts, members=members, holds=holds
    )
    if undecided and workload in selection.candidates and (why_not or workload is selection.benchmark):
        return summary("candidate", "It may be the benchmark.")
    if workload is selection.benchmark:
        return summary("benchmark", selection.choices[0].why if selection.choices else "")
    return (
        summary("left_out", why_not)
        if why_not
        else summary("used", "Nothing in it conflicts with the benchmark.")
    )


def _part(key: Key, value: str) -> Trait:
    part, name = key
    if name == "command":
        return Trait(part, OF_A_COMMAND[part], value)
    if is_of_hosts(key):  # Only the start of their names is kept.
        value = listed([f"{start}{ANY}" for start in value.split()])
    return Trait(part, name[:1].upper() + name[1:], value)


def _member(selection: Selection, workload: Workload, each: RunSet) -> Member:
    files = tuple(dict.fromkeys(run.source.name for run in each.runs))
    where = each.where if each.place.folder else listed(files, most=3)
    title = f"{where}: {each.apart}" if each.apart else where
    is_moved = each.key in selection.found.links
    return Member(each.key, title, _holds([each]), files[:200], workload.reasons.get(each, ""), is_moved)


def _holds(sets: Sequence[RunSet]) -> str:
    """The counts are said only of those kinds of run that are known to lie within them."""
    layouts = {setting[:2] for each in sets for setting in each.times}
    within, others = list[str](), list[str]()
    by_purpose = grouped((run for each in sets for run in each.runs), lambda run: run.purpose)
    for purpose, noun in HOLDS.items():
        if runs := by_purpose.get(purpose):
            fits = purpose == "scaling" or all((run.nodes or 1, run.cores) in layouts for run in runs)
            (within if fits and layouts else others).append(counted(len(runs), noun))
    counts = f"{listed(within)}{_span(layouts)}" if within else ""
    return ", and ".join(filter(None, [counts, listed(others) if others else ""]))


def _span(layouts: Collection[tuple[int, int]]) -> str:
    unit, counts = "node", {nodes for nodes, _ in layouts}
    if counts == {1}:
        unit, counts = "core", {cores for _, cores in layouts} - {0}
    if not counts:
        return ""
    return f" on {f'{min(counts)} to ' if len(counts) > 1 else ''}{counted(max(counts), unit)}"


def _left_out(selection: Selection) -> Iterator[LeftOut]:
    """Single runs. Whole workloads have their reasons with them."""
    found, lent = selection.found, {run.id for run in selection.cores.problem.serial_runs}
    reasons = [(found.pool.runs[run_id], f"Spoiled: {why}.") for run_id, why in found.spoiled.items()]
    reasons += [
        (run, f"Failed: {run.failure}.")
        for run in selection.runs.values()
        if run.failure and run.purpose != "calibration"
    ]
    reasons += [
        (run, "It has more ranks than a node has cores, and no node count.")
        for run in selection.cores.unplaced
    ]
    reasons += [
        (run, "It is a serial run, with no series that it is known to go with.")
        for run in found.serial
        if run.id not in lent
    ]
    for (name, why), pairs in grouped(reasons, lambda pair: (pair[0].source.name, pair[1])).items():
        lines = sorted({run.source.line for run, _ in pairs if run.source.line})
        yield LeftOut(f"{name}, {'lines' if lines[1:] else 'line'} {listed(lines)}" if lines else name, why)
