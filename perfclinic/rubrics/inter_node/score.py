"""Inter-node: how far the code holds its efficiency as nodes are added."""

from collections.abc import Iterator
from dataclasses import replace

from perfclinic.model.facts import Working
from perfclinic.model.formatting import counted, listed, percent
from perfclinic.model.method import MEASURE_TITLES
from perfclinic.model.result import Check, Option, Rubric
from perfclinic.model.verdicts import Verdict, reaches
from perfclinic.rubrics.inter_node.efficiency import efficiency_terms, node_scaling
from perfclinic.rubrics.rules import Scored, judged, not_assessed
from perfclinic.rubrics.scaling import node_checks as nodes
from perfclinic.rubrics.scaling import run_checks as runs
from perfclinic.rubrics.scaling.curves import (
    Curve,
    Step,
    as_aside,
    as_series,
    efficiencies,
    reach_fact,
    symbol,
)
from perfclinic.rubrics.scaling.summaries import summary_of
from perfclinic.selection.node import node_figure
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection

NAME = "inter_node"
HOW = "Time the benchmark on 1, 2, 4… full nodes, enlarging the problem as efficiency falls."
ASK = "Say whether the runs were weak or strong scaling, or give the total problem size of every run."
KINDS = {
    "sized": "The work is taken to grow {}.",
    "strong": "Strong scaling: the problem is the same on every node count.",
    "weak": "Weak scaling: every node has the same work on every node count.",
}


def score(pool: Selection) -> Scored:
    selected = pool.nodes
    scaling = node_scaling(pool, selected.series)
    checks = [*nodes.unclear_kind(pool, scaling.unclear, ASK), *runs.failed(NAME, selected.runs)]
    choices = (*(pool.choices if selected.runs else ()), *selected.choices)
    if not scaling.curves:
        because, step = "no runs on several nodes were timed", HOW
        if scaling.unclear:
            because, step = "the problem sizes are unclear", ASK
        elif selected.unrelated:
            because = "the jobs on several nodes are not known to be runs of one benchmark"
        elif selected.runs or selected.remarks:
            because = "fewer than two node counts were timed"
        elif pool.cores.unplaced:
            because, step = "the timings do not say how many nodes they used", nodes.ASK_NODES
        rubric = replace(
            not_assessed(pool, NAME, because, step), choices=choices, remarks=tuple(selected.remarks)
        )
        return Scored(rubric, checks, has_evidence=bool(selected.runs or selected.remarks))

    # The score is relative to the largest count run, so a short series would win too easily.
    high, low = efficiencies(pool)
    ranked = sorted(
        scaling.curves, key=lambda c: (c.largest.p, -c.steps[0].p, c.reach(low), c.reach(high)), reverse=True
    )
    options = [Option(curve.group.id, curve.group.name) for curve in ranked]
    choice = pool.choose(
        f"{NAME}.series", "Series scored", options, "It is the best of those on the most nodes."
    )
    curve = next(curve for curve in ranked if curve.group.id == choice.chosen)

    beside = [as_aside(pool, each) for each in node_scaling(pool, selected.rivals).curves]
    by_jumps = pool.method.measure(NAME) == "jumps"
    reach, jumps = _by_reach(pool, curve), _by_jumps(pool, curve)
    rubric, other = (jumps, reach) if by_jumps else (reach, jumps)
    rubric = replace(
        rubric,
        workings=tuple(dict.fromkeys(rubric.workings + other.workings[-3 if by_jumps else -1 :])),
        series=(*(as_series(pool, each, scored=each is curve) for each in ranked), *beside),
        p80=curve.reach(high),
        p60=curve.reach(low),
        remarks=(
            _kind_in_words(pool, curve),
            *rubric.remarks,
            *selected.remarks,
            *scaling.remarks,
            *_on_varying(curve),
        ),
        choices=(*choices, choice) if ranked[1:] else choices,
    )
    return Scored(
        rubric,
        [
            *_checks(pool, rubric, curve, min(c.steps[0].p for c in ranked)),
            *runs.of_curves(pool, NAME, ranked),
            *checks,
        ],
    )


def _kind_in_words(pool: Pool, curve: Curve) -> str:
    power = pool.typed.get("inter_node.complexity", 1)
    growth = "in proportion to the problem size"
    return KINDS[curve.kind].format(growth if power == 1 else f"{growth} to the power of {power:g}")


def _on_varying(curve: Curve) -> Iterator[str]:
    if curve.group.varying and curve.kind != "sized":
        yield (
            f"The input changes with the nodes ({listed(curve.group.varying)}), but gives no problem size. "
            "Unless the work is as stated above, give each run's size."
        )


def _checks(pool: Selection, rubric: Rubric, curve: Curve, fewest: int) -> Iterator[Check]:
    if pool.nodes.kind_is_open:
        yield nodes.assumed_kind(pool, curve, ASK)
    yield from nodes.oversubscribed(pool, NAME, [curve], node_figure(pool, "cores_per_node"))
    yield from nodes.baseline(pool, NAME, curve.steps[0].at if curve.steps[0].p > fewest else None)
    if pool.method.measure(NAME) != "jumps":
        low = pool.method.efficiency_low
        needs = {Verdict.POTENTIAL_FLAW: (low, rubric.potential_flaw), Verdict.GOOD: (low, rubric.good)}
        yield from nodes.unsettled(pool, NAME, curve, curve.largest.p, rubric.verdict, needs)


def _efficiency(pool: Pool, curve: Curve, step: Step) -> Working:
    result = pool.term(step.efficiency, efficiencies(pool))
    return Working(f"E({step.p})", step.efficiency.source.name, efficiency_terms(pool, curve, step), result)


def _by_reach(pool: Pool, curve: Curve) -> Rubric:
    high, low = efficiencies(pool)
    upper, reach, largest = (
        reach_fact(pool, curve, high),
        reach_fact(pool, curve, low),
        curve.largest.at.count,
    )
    formula = f"{symbol('p', low)} ÷ largest node count run"
    share = pool.derive("score", reach.value / largest.value, formula, [reach, largest], "inter-node reach")
    rubric = judged(pool, NAME, share, MEASURE_TITLES["p60"], summary_of(pool, curve, low))
    workings = (
        _efficiency(pool, curve, curve.last_holding(low) or curve.largest),
        *(Working(fact.scope, fact.source.name, (), pool.term(fact)) for fact in (upper, reach)),
        Working(rubric.measure, formula, pool.terms(reach, " ÷ ", largest), pool.term(share)),
    )
    return replace(rubric, workings=workings)


def _by_jumps(pool: Pool, curve: Curve) -> Rubric:
    (high, low), (good, potential_flaw) = efficiencies(pool), pool.method.bands(NAME)
    real = [step for step in curve.steps if step.jump]
    jumps, noun = real or curve.counted[1:], "jump" if real else "node count"
    facts = [step.efficiency for step in jumps]
    over_high, over_low = (sum(reaches(fact.value, limit) for fact in facts) for limit in (high, low))
    holding = pool.derive("jumps", over_high, f"{noun}s with E ≥ {high:g}", facts, f"E ≥ {high:g}")
    total = pool.derive("jumps", len(jumps), f"{noun}s after the baseline", facts)
    formula = f"{noun}s with E ≥ {high:g} ÷ {noun}s" + ("" if real else " after the baseline")
    share = pool.derive("score", over_high / len(jumps), formula, [holding, total], "inter-node jumps")
    what = "enlargement" if real else "larger node count"
    summary = summary_of(pool, curve, low)
    summary += f" Efficiency is {percent(high)} or better at {over_high} of {counted(len(jumps), what)}."
    rubric = judged(pool, NAME, share, MEASURE_TITLES["jumps"], summary)

    held = f"{over_low} of {counted(len(jumps), noun)} reach E ≥ {low:g}"
    if reaches(share.value, good) and over_low == len(jumps):
        verdict, why = Verdict.GOOD, f"is {good:g} or more and no {noun} has E under {low:g}"
    else:
        passes = reaches(over_low / len(jumps), potential_flaw)
        verdict = Verdict.POTENTIAL_FLAW if passes else Verdict.SERIOUS_FLAW
        short = f"is under {good:g}" if not reaches(share.value, good) else f"comes with an E under {low:g}"
        why = f"{short}, and {held}: {'at least' if passes else 'under'} {percent(potential_flaw)} of them"
    meaning = "A jump is a node count at which the problem was enlarged."
    return replace(
        rubric,
        verdict=verdict,
        rule=f"{verdict.label}, because the score of {rubric.score_text} {why}.",
        workings=(
            *(_efficiency(pool, curve, step) for step in jumps),
            Working(rubric.measure, formula, pool.terms(holding, " ÷ ", total), pool.term(share)),
        ),
        remarks=(meaning if real else f"{meaning} With none, every count after the baseline stands in.",),
    )
