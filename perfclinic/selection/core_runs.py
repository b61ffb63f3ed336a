"""The runs of the intra-node rubric: one fixed problem's series, and a serial time that they may borrow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import figure, number
from perfclinic.model.result import Choice, Option
from perfclinic.selection.identity import PROGRAM, Identity, conflict, stated_by
from perfclinic.selection.pool import Ambiguity, Pool, grouped
from perfclinic.selection.run_sets import folder_of
from perfclinic.selection.series import Group, configurations, split_by_layout, with_continuations
from perfclinic.selection.workloads import Found

NAME = "intra_node"
UNLIKE = 3  # A serial build that is this much faster or slower than the first run may be of another input.


@dataclass
class Problem:
    """Series that share one baseline."""

    groups: list[Group] = field(default_factory=list)
    serial: Fact | None = None
    serial_runs: Sequence[Run] = ()
    other_sizes: list[list[Group]] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


@dataclass
class CoreRuns:
    problem: Problem = field(default_factory=Problem)
    rivals: list[list[Group]] = field(default_factory=list)  # Other candidates, shown until one is chosen.
    weak: list[Group] = field(default_factory=list)  # Shown, and never scored.
    why_weak: str = ""
    unplaced: list[Run] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    may_span_nodes: bool = False


def series_of(groups: Sequence[Group], size: float | None = None) -> list[Group]:
    """At this size, or at the one with most counts."""
    size = size or next(iter(_sizes(groups)), None)
    fixed = (replace(g, runs=tuple(run for run in g.runs if run.size in (None, size))) for g in groups)
    joined = with_continuations((group for group in fixed if group.runs), "core")
    return [part for group in joined for part in split_by_layout(group, lambda run: run.workers)]


def problem_of(pool: Pool, groups: Sequence[Group]) -> Problem:
    """Strong scaling needs a fixed problem, so sizes are never mixed."""
    sizes = {number(size, 12): size for size in _sizes(groups)}
    problem = Problem(series_of(groups))
    if len(sizes) > 1:
        options = [Option(name, f"Size {name}") for name in sizes]
        choice = pool.doubt(
            Ambiguity(
                f"{NAME}.size",
                label="Problem size",
                options=options,
                why="It was run on the most core counts.",
                rubrics=(NAME,),
                question="Which problem size is the benchmark?",
                because="the problem sizes that were run give different verdicts",
            )
        )
        problem = Problem(series_of(groups, sizes[choice.chosen]), choices=[choice])
        problem.remarks.append(
            f"The runs have several problem sizes; only size {choice.chosen} is used here."
        )
        if not choice.by_assessor:
            sized = [replace(g, runs=tuple(run for run in g.runs if run.size)) for g in groups]
            problem.other_sizes = [
                [g.part(f"size {name}", g.runs) for g in series_of(sized, size)]
                for name, size in list(sizes.items())[:6]
                if name != choice.chosen
            ]
    return problem


def _sizes(groups: Sequence[Group]) -> list[float]:
    by_size = grouped((run for group in groups for run in group.runs if run.size), lambda run: run.size or 0)
    return sorted(by_size, key=lambda size: (len({run.workers for run in by_size[size]}), size), reverse=True)


def lend_serial_time(pool: Pool, problem: Problem, identity: Identity, found: Found) -> None:
    """The typed one, else that of the nearest serial build that may be of this problem."""
    runs = [run for group in problem.groups for run in group.runs]
    # The time for a step, worked out from a rate, cannot be set against that of a whole run.
    piece = runs[0].piece if runs else ""
    near = [run for run in _nearest(runs, identity, found) if run.piece == piece] if runs else []
    timed = [
        (pool.median(times), alike)
        for alike in grouped(near, lambda run: (run.source.sha256, run.size)).values()
        if (times := [time for run in alike if (time := pool.of(run, "serial_time"))])
    ]
    first = min(configurations(pool, runs, "core"), key=lambda at: at.p, default=None)

    def distance(time: Fact) -> float:
        return abs(math.log(time.value / first.p / first.time.value)) if first else 0

    timed.sort(key=lambda pair: (distance(pair[0]) > math.log(UNLIKE), pair[0].value))
    typed = pool.entry("serial_time")
    if typed and piece:
        problem.remarks.append("The typed serial time is not used, since the runs give rates and no times.")
        typed = None
    problem.serial = pool.prefer([typed, *(time for time, _ in timed)], NAME)
    problem.serial_runs = near
    if typed or not (problem.serial and first) or distance(problem.serial) <= math.log(UNLIKE):
        return
    lender = timed[0][1][0]
    if lender.source.sha256 not in {run.source.sha256 for run in runs}:
        took = f"{figure(problem.serial)} against {figure(first.time)} on {first.label}"
        options = [
            Option("own", "No: use the series' own first run"),
            Option("serial", "Yes: it is the baseline"),
        ]
        choice = pool.doubt(
            Ambiguity(
                f"{NAME}.baseline",
                label="Serial build as the baseline",
                options=options,
                why=f"It took {took}.",
                rubrics=(NAME,),
                question=f"Is {lender.source.name} of the same problem? It took {took}.",
                because="the serial build's time may be that of another problem",
            )
        )
        problem.choices.append(choice)
        if choice.chosen == "own":
            problem.serial, problem.serial_runs = None, ()


def _nearest(runs: Sequence[Run], identity: Identity, found: Found) -> list[Run]:
    """Those in the series' own file, else in its folder, else those that lie with no other timings."""
    sizes = {run.size for run in runs} - {None}
    fitting = [
        run
        for run in found.serial
        if (not sizes or run.size is None or run.size in sizes)
        and not conflict(identity, stated_by(run), "program", "input")
    ]
    if not fitting:
        return []
    files, folders = {run.source.sha256 for run in runs}, set(map(folder_of, runs))
    taken_files = {each.runs[0].source.sha256 for each in found.sets if each.times}
    taken_programs = {each.identity.get(PROGRAM) for each in found.sets if each.times} - {
        identity.get(PROGRAM),
        None,
    }
    free = [
        run
        for run in fitting
        if run.source.sha256 not in taken_files and stated_by(run).get(PROGRAM) not in taken_programs
    ]

    def homes(run: Run) -> set[str]:
        parent, _, last = (folder := folder_of(run)).rpartition("/")
        return {folder, parent} if last.lower().startswith("serial") else {folder}

    return (
        [run for run in fitting if run.source.sha256 in files]
        or [run for run in free if homes(run) & folders]
        or [run for run in free if homes(run).isdisjoint(found.homes)]
    )
