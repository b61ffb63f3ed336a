"""The efficiency of a fixed problem on more and more cores of one node."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import number
from perfclinic.model.result import Choice, Option
from perfclinic.rubrics.scaling.curves import Curve, Step
from perfclinic.selection.configurations import Configuration, configurations
from perfclinic.selection.pool import Pool
from perfclinic.selection.series import Group, all_series, cores_of, grouped, spans_nodes, split_by_layout
from perfclinic.selection.strangers import of_one_program, unplaced

# No cache makes a code this much more efficient than its own first run; a list of residuals does.
ABSURD_EFFICIENCY = 20


@dataclass
class StrongScaling:
    runs: list[Run] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)  # Empty without a baseline and a count to compare.
    total: Fact | None = None  # T
    baseline: Configuration | None = None  # None where T is a serial build's.
    unplaced: list[Run] = field(default_factory=list)  # Too large for one node, on how many is not known.
    remarks: list[str] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)


def strong_scaling(pool: Pool) -> StrongScaling:
    scaling, series = StrongScaling(), all_series(pool)
    scaling.choices += [choice for group in series if not spans_nodes(group) for choice in group.choices]
    scaling.unplaced = unplaced(pool, (run for group in series for run in group.runs))
    on_one_node, choices = of_one_program(pool, list(_on_one_node(series, scaling)))
    scaling.choices += choices
    size = _size(pool, on_one_node, scaling)
    fixed = [replace(g, runs=tuple(run for run in g.runs if run.size in (None, size))) for g in on_one_node]
    groups = [part for group in fixed for part in split_by_layout(group, cores_of)]
    scaling.runs = list({run.id: run for group in groups for run in group.runs}.values())
    measured = _plausible(
        {g: found for g in groups if (found := configurations(pool, g.runs, "core"))}, scaling
    )

    # A serial row among runs on many nodes belongs to their problem, not to this one.
    elsewhere = {
        run.id for g in series if g.id not in {o.id for o in on_one_node} and spans_nodes(g) for run in g.runs
    }
    everything = [at for found in measured.values() for at in found]
    scaling.total = _serial_time(pool, size, elsewhere)
    if not scaling.total and len({at.p for at in everything}) > 1:
        scaling.baseline = at = min(everything, key=lambda at: (at.p, at.time.value))
        scaling.total = pool.derive("baseline_time", at.p * at.time.value, "p₀ × t(p₀)", [at.count, at.time])
    if scaling.total:
        scaling.curves = [_curve(pool, group, found, scaling.total) for group, found in measured.items()]
    return scaling


def _on_one_node(series: Sequence[Group], scaling: StrongScaling) -> Iterator[Group]:
    too_large = {run.id for run in scaling.unplaced}
    for group in series:
        runs = tuple(r for r in group.runs if cores_of(r) and (r.nodes or 1) == 1 and r.id not in too_large)
        if spans_nodes(group):
            if len(set(map(cores_of, runs))) > 1:
                yield replace(group, runs=runs)
        elif runs:
            yield replace(group, runs=runs)
        if not spans_nodes(group) and (nodes := max(run.nodes or 1 for run in group.runs)) > 1:
            scaling.remarks.append(f"The runs on {nodes} nodes in {group.name} are left out of this rubric.")


def _size(pool: Pool, groups: Sequence[Group], scaling: StrongScaling) -> float | None:
    """Strong scaling needs a fixed problem, so sizes are never mixed."""
    by_size = grouped((run for group in groups for run in group.runs if run.size), lambda run: run.size or 0)
    ranked = sorted(by_size, key=lambda size: (len(set(map(cores_of, by_size[size]))), size), reverse=True)
    if len(ranked) < 2:
        return ranked[0] if ranked else None
    sizes = {number(size, 12): size for size in ranked}
    options = [Option(name, f"Size {name}") for name in sizes]
    choice = pool.choose("intra_node.size", "Problem size", options, "It was run on the most core counts.")
    scaling.choices.append(choice)
    scaling.remarks.append(f"The runs have several problem sizes; only size {choice.chosen} is used here.")
    return sizes[choice.chosen]


def _plausible(
    measured: dict[Group, list[Configuration]], scaling: StrongScaling
) -> dict[Group, list[Configuration]]:
    def is_absurd(found: list[Configuration]) -> bool:
        return any(
            found[0].p * found[0].time.value > ABSURD_EFFICIENCY * at.p * at.time.value for at in found
        )

    if not (kept := {group: found for group, found in measured.items() if not is_absurd(found)}):
        return measured
    for group in (group for group in measured if group not in kept):
        scaling.remarks.append(f"{group.name} is left out: its figures fall far too fast to be runtimes.")
    return kept


def _serial_time(pool: Pool, size: float | None, elsewhere: set[str]) -> Fact | None:
    runs = [run for run in pool.runs_with("serial_time") if run.id not in elsewhere]
    alike = grouped(
        (run for run in runs if not size or run.size in (None, size)), lambda r: (r.source.sha256, r.size)
    )
    read = [pool.median([f for run in runs if (f := pool.of(run, "serial_time"))]) for runs in alike.values()]
    return pool.prefer([pool.entry("serial_time"), *sorted(read, key=lambda fact: fact.value)], "intra_node")


def _curve(pool: Pool, group: Group, found: list[Configuration], total: Fact) -> Curve:
    steps = []
    for at in found:
        value, parents = total.value / (at.p * at.time.value), [total, at.count, at.time]
        steps.append(Step(at, pool.derive("efficiency", value, "T ÷ (p × t(p))", parents, at.label)))
    return Curve(group, "core", tuple(steps))
