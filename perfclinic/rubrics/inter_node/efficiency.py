"""The efficiency of a run on more and more nodes, as the problem grows or stays fixed."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise

from perfclinic.model.facts import Fact, Run, Term, short_id
from perfclinic.model.formatting import listed, number
from perfclinic.model.result import Choice
from perfclinic.model.verdicts import exceeds
from perfclinic.rubrics.scaling.curves import Curve, Step
from perfclinic.selection.configurations import Configuration, configurations
from perfclinic.selection.pool import Pool
from perfclinic.selection.series import Group, all_series, cores_of, grouped, spans_nodes, split_by_layout

STRONG = re.compile(r"(?<![a-z])strong", re.IGNORECASE)
FORMULAS = {
    "sized": "(p₀ × t₀ ÷ n₀^g) ÷ (p × t ÷ n^g)",
    "strong": "(p₀ × t₀) ÷ (p × t)",
    "weak": "t₀ ÷ t",
}


@dataclass(frozen=True)
class NodeScaling:
    runs: tuple[Run, ...]
    curves: tuple[Curve, ...]
    remarks: tuple[str, ...]
    choices: tuple[Choice, ...]
    unclear: tuple[str, ...]  # Why a series cannot be scored until its kind is settled.


def node_scaling(pool: Pool) -> NodeScaling:
    runs: list[Run] = []
    choices: list[Choice] = []
    curves, remarks, unclear = [], [], []
    for table in filter(spans_nodes, _with_continuations(all_series(pool))):
        fullest = _fullest(table)
        runs += fullest.runs
        choices += table.choices
        if any(run.nodes != 1 for run in set(table.runs) - set(fullest.runs)):
            remarks.append(
                f"Where {table.name} has several core counts on as many nodes, the fullest is used."
            )
        for group in split_by_layout(fullest, lambda run: (run.nodes, run.size)):
            found = configurations(pool, group.runs, "node")
            if len({at.p for at in found}) < 2:
                continue
            curve = _curve(pool, group, found)
            if doubt := _doubt(pool, curve):
                unclear.append(doubt)
            else:
                curves.append(curve)
                remarks += _uneven_nodes(curve)
    return NodeScaling(tuple(runs), tuple(curves), tuple(remarks), tuple(choices), tuple(unclear))


def _with_continuations(series: list[Group]) -> list[Group]:
    """A sweep may go on in a second file. On its own baseline, that file would hide the loss so far."""
    joined: list[Group] = []
    for group in sorted((g for g in series if max(_nodes(g), default=1) > 1), key=lambda g: min(_nodes(g))):
        earlier = [other for other in joined if max(_nodes(other)) < min(_nodes(group))]
        if len(earlier) == 1:
            joined.remove(first := earlier[0])
            name, runs = f"{first.name} and {group.name}", first.runs + group.runs
            group = Group(short_id(first.id, group.id), name, runs, first.choices + group.choices)
        joined.append(group)
    return joined


def _nodes(group: Group) -> set[int]:
    return {run.nodes for run in group.runs if run.nodes}


def kind_of(pool: Pool, found: list[Configuration]) -> str:
    return "sized" if all(at.size for at in found) else str(pool.typed.get("inter_node.scaling", "weak"))


def _fullest(table: Group) -> Group:
    """A failed run still counts as the fullest, so that a half-empty node never becomes the baseline."""
    alike = grouped((r for r in table.runs if r.nodes), lambda r: (r.nodes, r.size if r.nodes != 1 else None))
    most = {key: max(map(cores_of, runs)) for key, runs in alike.items()}
    return replace(
        table, runs=tuple(r for key, runs in alike.items() for r in runs if cores_of(r) == most[key])
    )


def _curve(pool: Pool, group: Group, found: list[Configuration]) -> Curve:
    kind, base = kind_of(pool, found), found[0]
    exponent = pool.typed.get("inter_node.complexity", 1.0)
    largest = {at.p: at for at in found}
    jumps = {b.p for a, b in pairwise(largest.values()) if kind == "sized" and (b.size or 0) > (a.size or 0)}
    steps = []
    for at in found:
        work = _work(kind, at, base, exponent)
        value = work * base.p * base.time.value / (at.p * at.time.value)
        parents = dict.fromkeys(part for part in _parts(pool, kind, at, base) if isinstance(part, Fact))
        efficiency = pool.derive("efficiency", value, FORMULAS[kind], list(parents), at.label)
        counts = at is largest[at.p]
        steps.append(Step(at, efficiency, counts, jump=counts and at.p in jumps, load=work / at.p))
    return Curve(group, "node", tuple(steps))


def _work(kind: str, at: Configuration, base: Configuration, exponent: float) -> float:
    """Relative to the baseline's."""
    if kind == "sized" and at.size and base.size:
        # Bounded, so that an absurd exponent gives an absurd figure and not an overflow.
        bound = 100 / max(abs(math.log(at.size / base.size)), 1e-9)
        return float((at.size / base.size) ** min(exponent, bound))
    return at.p / base.p if kind == "weak" else 1.0


def _parts(pool: Pool, kind: str, at: Configuration, base: Configuration) -> list[Fact | str]:
    if kind == "weak":
        return [base.time, " ÷ ", at.time]
    return ["(", *_cost(pool, kind, base), ") ÷ (", *_cost(pool, kind, at), ")"]


def _cost(pool: Pool, kind: str, at: Configuration) -> list[Fact | str]:
    parts: list[Fact | str] = [at.count, " × ", at.time]
    if kind == "sized":
        parts += [" ÷ ", pool.of(at.runs[0], "problem_size") or number(at.size or 1, 8)]
        if exponent := pool.entry("complexity"):
            parts += ["^", exponent]
    return parts


def efficiency_terms(pool: Pool, curve: Curve, step: Step) -> tuple[Term, ...]:
    found = [other.at for other in curve.steps]
    return pool.terms(*_parts(pool, kind_of(pool, found), step.at, found[0]))


def _doubt(pool: Pool, curve: Curve) -> str:
    sizes, stated = {step.at.size for step in curve.steps}, pool.typed.get("inter_node.scaling")
    if None in sizes and len(sizes) > 1:
        return f"{curve.group.name} gives a problem size for only some of its runs."
    if stated == "weak" and len(sizes) == 1 and None not in sizes:
        return f"Weak scaling is stated, but the problem size in {curve.group.name} never grows."
    if None not in sizes and (curve.largest.at.size or 0) < (curve.steps[0].at.size or 0):
        return f"The sizes in {curve.group.name} shrink as nodes are added, so they may be per node."
    best = max(curve.steps, key=lambda step: step.efficiency.value)
    if not stated and None in sizes and exceeds(best.efficiency.value, pool.method.limit("unclear_scaling")):
        figure = f"an efficiency of {number(best.efficiency.value, 3)} on {best.at.label}"
        return f"As weak scaling, {curve.group.name} would have {figure}, so it may be a fixed problem."
    named = next((run.source.name for run in curve.group.runs if STRONG.search(run.source.name)), "")
    if not stated and None in sizes and named:
        return f"The name {named} suggests strong scaling, so weak scaling is not assumed."
    return ""


def _uneven_nodes(curve: Curve) -> list[str]:
    per_node = sorted({cores_of(step.at.runs[0]) / step.p for step in curve.steps} - {0})
    cores = listed([number(count) for count in per_node])
    text = f"The runs in {curve.group.name} use {cores} cores per node; efficiency counts whole nodes."
    return [text] if len(per_node) > 1 else []
