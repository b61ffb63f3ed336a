"""Intra-node: the share of a node's cores that a fixed problem uses efficiently."""

from collections.abc import Iterator
from dataclasses import replace

from perfclinic.model.facts import Fact, Run, Working
from perfclinic.model.formatting import counted, percent
from perfclinic.model.result import Option, Rubric
from perfclinic.model.verdicts import JUDGEMENTS, Verdict, reaches
from perfclinic.rubrics.intra_node import copies as loaded_node
from perfclinic.rubrics.intra_node.efficiency import StrongScaling, strong_scaling
from perfclinic.rubrics.rules import Scored, grade, judged, not_assessed
from perfclinic.rubrics.scaling import node_checks as nodes
from perfclinic.rubrics.scaling import run_checks as runs
from perfclinic.rubrics.scaling.curves import Curve, as_series, efficiencies, reach_fact, symbol
from perfclinic.selection.corrections import lacks_counts
from perfclinic.selection.node import chosen_node, node_figure
from perfclinic.selection.pool import Pool
from perfclinic.selection.strangers import ASK_NODES

NAME = "intra_node"
HOW = "Time one fixed problem on 1, 2, 4… cores up to the whole node, pinned, three times each."


def score(pool: Pool) -> Scored:
    scored, copies = _of_scaling(pool), tuple(loaded_node.copy_workings(pool))
    rubric = replace(scored.rubric, workings=(*scored.rubric.workings, *copies))
    checks = [*scored.checks, *loaded_node.other_load(pool, NAME)]
    return Scored(rubric, checks, scored.has_evidence or bool(copies))


def _of_scaling(pool: Pool) -> Scored:
    scaling = strong_scaling(pool)
    failures = list(runs.failed(NAME, scaling.runs))
    failures += nodes.unplaced(pool, NAME, scaling.unplaced, ASK_NODES)
    if not scaling.curves:
        return Scored(_unscored(pool, scaling), failures, has_evidence=bool(scaling.runs or scaling.remarks))

    node = node_figure(pool, "cores_per_node")
    whole = node or max((curve.largest for curve in scaling.curves), key=lambda step: step.p).at.count
    ranked = sorted(scaling.curves, key=lambda curve: _merit(pool, curve, whole), reverse=True)
    options = [Option(curve.group.id, curve.group.name) for curve in ranked]
    choice = pool.choose(f"{NAME}.series", "Series scored", options, "No other series scales further.")
    curve = next(curve for curve in ranked if curve.group.id == choice.chosen)

    high, low = efficiencies(pool)
    rubric = replace(
        _judge(pool, scaling, curve, whole, bool(node)),
        series=tuple(as_series(pool, other, scored=other is curve) for other in ranked),
        p80=curve.reach(high),
        p60=curve.reach(low),
        remarks=tuple(scaling.remarks),
        choices=(*scaling.choices, *[choice] * (len(ranked) > 1), *chosen_node(pool)[1]),
    )
    good, potential_flaw = pool.method.bands(NAME)
    needs = {Verdict.POTENTIAL_FLAW: (low, potential_flaw), Verdict.GOOD: (_scored_efficiency(pool), good)}
    checks = [
        *nodes.baseline(pool, NAME, scaling.baseline),
        *runs.baselines_apart(pool, NAME, ranked, scaling.baseline),
        *nodes.filling(pool, NAME, ranked, node),
        *nodes.unsettled(pool, NAME, curve, round(whole.value), rubric.verdict, needs),
        *runs.of_curves(pool, NAME, ranked),
    ]
    return Scored(rubric, checks + failures)


def _unscored(pool: Pool, scaling: StrongScaling) -> Rubric:
    if any(map(lacks_counts, pool.runs.values())):
        step = "Give each timing's core count, or put it in the file's name, as in threads-16.txt."
        rubric = not_assessed(pool, NAME, "the timings do not say how many cores they used", step)
    elif scaling.unplaced:
        because = "runs with more ranks than a node has cores do not say how many nodes they used"
        rubric = not_assessed(pool, NAME, because, f"{ASK_NODES} {HOW}")
    elif not scaling.runs and len({run.cores for run in _watched(pool)}) > 1:
        because = "the runs on several core counts were made under counters, which can distort their times"
        step = f"If that cost little, mark them as scaling points (scaling = true in a run decision). {HOW}"
        rubric = not_assessed(pool, NAME, because, step)
    elif any(not run.failure for run in scaling.runs):
        rubric = not_assessed(pool, NAME, "only one core count was run, with no serial time", HOW)
    else:
        rubric = not_assessed(pool, NAME, "no scaling runs were timed", HOW)
    return replace(rubric, remarks=tuple(scaling.remarks), choices=tuple(scaling.choices))


def _watched(pool: Pool) -> list[Run]:
    return [run for run in pool.runs_with("elapsed", "counters") if run.cores and not run.failure]


def _scored_efficiency(pool: Pool) -> float:
    high, low = efficiencies(pool)
    return high if pool.method.measure(NAME) == "c80" else low


def _share(curve: Curve, efficiency: float, whole: Fact) -> float:
    return min(1.0, curve.reach(efficiency) / whole.value)


def _verdict(pool: Pool, curve: Curve, whole: Fact) -> Verdict:
    bands = pool.method.bands(NAME)
    if grade(_share(curve, _scored_efficiency(pool), whole), bands) == Verdict.GOOD:
        return Verdict.GOOD
    holds = reaches(_share(curve, pool.method.efficiency_low, whole), bands[1])
    return Verdict.POTENTIAL_FLAW if holds else Verdict.SERIOUS_FLAW


def _merit(pool: Pool, curve: Curve, whole: Fact) -> tuple[float, ...]:
    reach = [curve.reach(efficiency) for efficiency in (_scored_efficiency(pool), *efficiencies(pool))]
    fastest = min(step.at.time.value for step in curve.steps)
    return (-JUDGEMENTS.index(_verdict(pool, curve, whole)), *reach, len(curve.steps) > 1, -fastest)


def _judge(pool: Pool, scaling: StrongScaling, curve: Curve, whole: Fact, node_known: bool) -> Rubric:
    (high, low), bands = efficiencies(pool), pool.method.bands(NAME)
    workings, shares = list(_baseline_workings(pool, scaling)), {}
    for efficiency in (high, low):
        reach, name = reach_fact(pool, curve, efficiency), symbol("C", efficiency)
        workings += _reach_workings(pool, scaling, curve, efficiency, reach)
        formula = f"{symbol('p', efficiency)} ÷ {'cores of the node' if node_known else 'largest count run'}"
        formula += ", at most 1" if reach.value > whole.value else ""
        share = pool.derive("score", _share(curve, efficiency, whole), formula, [reach, whole], name)
        workings.append(Working(name, formula, pool.terms(reach, " ÷ ", whole), pool.term(share, bands)))
        shares[efficiency] = share

    scored = _scored_efficiency(pool)
    measure = pool.method.measure_title(NAME)
    summary = _summary(curve.reach(scored), scored, round(whole.value), node_known)
    rubric = replace(judged(pool, NAME, shares[scored], measure, summary), workings=tuple(workings))
    if scored == low or rubric.verdict == Verdict.GOOD:
        return rubric
    verdict = _verdict(pool, curve, whole)
    side = "under" if verdict == Verdict.SERIOUS_FLAW else "at least"
    rule = (
        f"{verdict.label}, because {symbol('C', scored)} = {rubric.score_text} is under {bands[0]:g} and "
        f"{symbol('C', low)} = {pool.term(shares[low]).text} is {side} {bands[1]:g}."
    )
    summary += f" It holds {percent(low)} on up to {curve.reach(low)}, which sets the verdict."
    return replace(rubric, verdict=verdict, rule=rule, summary=summary)


def _baseline_workings(pool: Pool, scaling: StrongScaling) -> Iterator[Working]:
    if scaling.total and (at := scaling.baseline):
        yield Working("T", "p₀ × t(p₀)", pool.terms(at.count, " × ", at.time), pool.term(scaling.total))
    elif scaling.total:
        yield Working("T", "runtime of the serial build", (), pool.term(scaling.total))


def _reach_workings(
    pool: Pool, scaling: StrongScaling, curve: Curve, efficiency: float, reach: Fact
) -> Iterator[Working]:
    step = curve.last_holding(efficiency)
    shown_above = efficiency != pool.method.efficiency_high and step is curve.last_holding(
        efficiencies(pool)[0]
    )
    if step and scaling.total and not shown_above:
        terms = pool.terms(scaling.total, " ÷ (", step.at.count, " × ", step.at.time, ")")
        yield Working(f"E({step.p})", "T ÷ (p × t(p))", terms, pool.term(step.efficiency, efficiencies(pool)))
    yield Working(symbol("p", efficiency), reach.source.name, (), pool.term(reach))


def _summary(reach: int, efficiency: float, whole: int, node_known: bool) -> str:
    if not reach:
        return f"No core count that was run reaches {percent(efficiency)} efficiency."
    if reach > whole:
        extent = f"{reach} workers, on a node of {counted(whole, 'core')}"
    else:
        extent = f"up to {reach} of " + (
            f"the node's {whole} cores" if node_known else f"the {whole} cores timed"
        )
    return f"The code runs at {percent(efficiency)} efficiency or better on {extent}."
