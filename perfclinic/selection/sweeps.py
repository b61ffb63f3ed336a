"""Which of a workload's runs fill one node and which add nodes, and whether their problem is fixed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from perfclinic.model.facts import Run, short_id
from perfclinic.selection.identity import INPUT
from perfclinic.selection.pool import Pool, grouped
from perfclinic.selection.run_sets import NAMED, files_of
from perfclinic.selection.series import Group, spans_nodes, with_continuations
from perfclinic.selection.variants import median_times
from perfclinic.selection.workloads import Workload

MOST_THREADS_OF_A_CORE = 2
FLAT = 0.8  # The last time over the first, above which more cores brought next to nothing.
# No cache makes a code this much more efficient than its own first run; a list of residuals does.
ABSURD_EFFICIENCY = 20


class Shape(NamedTuple):
    """How a series on one node goes from its first count to its last."""

    is_flat: bool = False
    sizes_grow: bool = False
    is_absurd: bool = False


@dataclass
class Sweeps:
    within: dict[Group, Shape] = field(default_factory=dict)  # On one node.
    across: list[Group] = field(default_factory=list)  # With runs on several nodes.
    unplaced: list[Run] = field(default_factory=list)  # Too large for one node, on how many is not known.
    remarks: list[str] = field(default_factory=list)


def sweeps_of(pool: Pool, workloads: Sequence[Workload], node: float | None) -> Sweeps:
    """Of workloads that are taken for one."""
    sweeps = Sweeps()
    for group in _groups(workloads):
        if node and _fills_nodes(group, node):
            runs = (
                replace(run, nodes=math.ceil(run.workers / node)) if _may_leave(run) else run
                for run in group.runs
            )
            group = replace(group, runs=tuple(runs))
            sweeps.remarks.append(
                f"{group.name} gives no node counts, so its runs are taken to fill nodes of {node:g} cores."
            )
        unplaced = {
            r.id: r for r in group.runs if node and _may_leave(r) and not r.tabulated and r.workers > node
        }
        sweeps.unplaced += unplaced.values()
        within = tuple(r for r in group.runs if r.workers and (r.nodes or 1) == 1 and r.id not in unplaced)
        if len({run.workers for run in within}) > spans_nodes(group.runs):
            part = replace(group, runs=within)
            sweeps.within[part] = shape_of(pool, part)
        if max(run.nodes or 1 for run in group.runs) > 1:
            sweeps.across.append(group)
    sweeps.across = with_continuations(sweeps.across, "node")
    return sweeps


def _groups(workloads: Sequence[Workload]) -> Iterator[Group]:
    """Sets of one file or folder that the assessor joined are repeats of each other."""
    timed = (each for workload in workloads for each in workload.sets if each.runs[0].purpose == "scaling")
    for (place, named), sets in grouped(
        timed, lambda each: (each.place, each.identity.get(NAMED, ""))
    ).items():
        apart = sets[0].apart if len(sets) == 1 else ""
        runs = tuple(run for each in sets for run in each.runs)
        yield Group(
            short_id(place.id, apart) if apart else place.id,
            ", ".join(filter(None, [files_of(place, runs), apart])),
            runs,
            named,
            tuple(dict.fromkeys(key[1] for each in sets for key in each.varying)),
            tuple(dict.fromkeys(each.identity[INPUT] for each in sets if INPUT in each.identity)),
            tuple(dict.fromkeys(key[1] for each in sets for key in each.rising)),
        )


def _may_leave(run: Run) -> bool:
    """Threads cannot leave their node."""
    return bool(run.workers and not run.nodes and run.ranks != 1 and (run.ranks or not run.threads))


def _fills_nodes(group: Group, node: float) -> bool:
    counts = [run.workers for run in group.runs if _may_leave(run)]
    return bool(counts) and (min(counts) > node or max(counts) > MOST_THREADS_OF_A_CORE * node)


def shape_of(pool: Pool, group: Group) -> Shape:
    medians = sorted(((s.workers, s.size or 0), time) for s, time in median_times(pool, group.runs).items())
    if not medians:
        return Shape()
    ((fewest, _), first), ((most, _), last) = medians[0], medians[-1]
    points = sorted({point for point, _ in medians})
    return Shape(
        is_flat=most > fewest and last >= FLAT * first and not any(size for _, size in points),
        sizes_grow=len(points) > 1 and all(a[0] < b[0] and 0 < a[1] < b[1] for a, b in pairwise(points)),
        is_absurd=any(
            fewest * first > ABSURD_EFFICIENCY * count * time for (count, size), time in medians if not size
        ),
    )


def sign_of_weak_scaling(group: Group, shape: Shape, *, requested: bool) -> str:
    """Why a series on one node seems to have a growing problem; empty if it does not."""
    if group.named:
        return f"{group.name} is named as weak scaling" if group.named == "weak" else ""
    if group.may_be_unrelated:
        return f"the jobs in {group.name} have no names, so they may be of different problems"
    if changing := group.varying or (group.rising if shape.is_flat else ()):
        what = "the command" if changing[0] == "command" else f"“{changing[0]}”"
        return f"{what} changes with the cores in {group.name}, so the problem may change too"
    if requested and shape.is_flat:
        return f"the request speaks of weak scaling, and the times in {group.name} fit that"
    return ""
