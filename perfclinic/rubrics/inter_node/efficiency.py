"""The efficiency of a run on more and more nodes, as the problem grows or stays fixed."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from perfclinic.model.facts import Fact, Term
from perfclinic.model.formatting import listed, number
from perfclinic.rubrics.scaling.curves import Curve, Step
from perfclinic.selection.pool import Pool
from perfclinic.selection.series import Configuration, Group, configurations

FORMULAS = {
    "sized": "(p₀ × t₀ ÷ n₀^g) ÷ (p × t ÷ n^g)",
    "strong": "(p₀ × t₀) ÷ (p × t)",
    "weak": "t₀ ÷ t",
}


class NodeScaling(NamedTuple):
    curves: list[Curve]
    remarks: list[str]
    unclear: list[str]  # Why a series cannot be scored until its sizes are put right.


def node_scaling(pool: Pool, series: Sequence[tuple[Group, str]]) -> NodeScaling:
    scaling = NodeScaling([], [], [])
    for group, kind in series:
        found = configurations(pool, group.runs, "node")
        if len({at.p for at in found}) < 2:
            continue
        curve = _curve(pool, group, found, kind)
        if doubt := _doubt(pool, curve):
            scaling.unclear.append(doubt)
        else:
            scaling.curves.append(curve)
            scaling.remarks.extend(_uneven_nodes(curve))
    return scaling


def _curve(pool: Pool, group: Group, found: list[Configuration], kind: str) -> Curve:
    base = found[0]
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
    return Curve(group, "node", tuple(steps), kind)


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
    return pool.terms(*_parts(pool, curve.kind, step.at, curve.steps[0].at))


def _doubt(pool: Pool, curve: Curve) -> str:
    sizes, stated = {step.at.size for step in curve.steps}, pool.typed.get("inter_node.scaling")
    if None in sizes and len(sizes) > 1:
        return f"{curve.group.name} gives a problem size for only some of its runs."
    if stated == "weak" and len(sizes) == 1 and None not in sizes:
        return f"Weak scaling is stated, but the problem size in {curve.group.name} never grows."
    if None not in sizes and (curve.largest.at.size or 0) < (curve.steps[0].at.size or 0):
        return f"The sizes in {curve.group.name} shrink as nodes are added, so they may be per node."
    return ""


def _uneven_nodes(curve: Curve) -> list[str]:
    per_node = sorted({step.at.runs[0].workers / step.p for step in curve.steps} - {0})
    cores = listed([number(count) for count in per_node])
    text = f"The runs in {curve.group.name} use {cores} cores per node; efficiency counts whole nodes."
    return [text] if len(per_node) > 1 else []
