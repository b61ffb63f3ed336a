"""Intra-node: the share of a node's cores that a fixed problem uses efficiently."""

from collections.abc import Iterator
from dataclasses import replace

from perfclinic.model.facts import Fact, Run, Working
from perfclinic.model.formatting import counted, percent, ratio
from perfclinic.model.result import Check, Option, Rubric
from perfclinic.model.verdicts import JUDGEMENTS, Verdict, reaches
from perfclinic.rubrics.intra_node import shared_node
from perfclinic.rubrics.intra_node.efficiency import StrongScaling, lone_count, strong_scaling, weak_curves
from perfclinic.rubrics.rules import Scored, grade, judged, not_assessed, withheld
from perfclinic.rubrics.scaling import node_checks, run_checks
from perfclinic.rubrics.scaling.curves import Curve, as_aside, as_series, efficiencies, reach_fact, symbol
from perfclinic.rubrics.scaling.node_checks import ASK_NODES
from perfclinic.rubrics.scaling.summaries import Baseline, summary_of
from perfclinic.selection.corrections import lacks_counts
from perfclinic.selection.node import chosen_node, node_figure
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection

NAME = "intra_node"
HOW = "Time one fixed problem on 1, 2, 4… cores up to the whole node, pinned, three times each."
ALLOCATED = "The counts are the cores that the jobs were given. Correct any that started fewer workers."


def score(pool: Selection) -> Scored:
    runs, problem = pool.cores, pool.cores.problem
    scaling = strong_scaling(pool, problem.groups, problem.serial)
    timed = list({run.id: run for group in problem.groups for run in group.runs}.values())
    rubric, checks = _of_curves(pool, scaling) if scaling.curves else (_unscored(pool, timed), [])
    rivals = (curve for groups in runs.rivals for curve in strong_scaling(pool, groups).curves)
    beside = [as_aside(pool, curve) for curve in (*rivals, *weak_curves(pool, runs.weak))]
    remarks = [*problem.remarks, *runs.remarks]
    if runs.weak and scaling.curves:
        remarks.append(f"Weak scaling is shown but not scored: {runs.why_weak}.")
    if runs.rivals:
        remarks.append("Each workload's efficiency is relative to its own first run.")
    workings = tuple(shared_node.copy_workings(pool))
    lone = None if scaling.curves or runs.rivals or runs.weak else lone_count(pool, problem.groups)
    rubric = replace(
        rubric,
        lone=as_series(pool, lone, scored=False) if lone else None,
        workings=(*rubric.workings, *workings),
        series=(*rubric.series, *beside),
        remarks=(*rubric.remarks, *remarks),
        choices=(*(pool.choices if timed else ()), *runs.choices, *problem.choices, *rubric.choices),
    )
    checks += run_checks.failed(NAME, timed)
    checks += node_checks.unplaced(pool, NAME, runs.unplaced, ASK_NODES)
    checks += shared_node.other_load(pool, NAME)
    return Scored(rubric, checks, has_evidence=bool(timed or beside or workings or pool.found.spoiled))


def _of_curves(pool: Selection, scaling: StrongScaling) -> tuple[Rubric, list[Check]]:
    node = node_figure(pool, "cores_per_node")
    whole = node or max((curve.largest for curve in scaling.curves), key=lambda step: step.p).at.count
    ranked = sorted(scaling.curves, key=lambda curve: _merit(pool, curve, whole), reverse=True)
    options = [Option(curve.group.id, curve.group.name) for curve in ranked]
    choice = pool.choose(f"{NAME}.series", "Series scored", options, "No other series scales further.")
    curve = next(curve for curve in ranked if curve.group.id == choice.chosen)
    series = tuple(as_series(pool, other, scored=other is curve) for other in ranked)
    if pool.cores.may_span_nodes:
        return replace(not_assessed(pool, NAME, "the node's size is not known", HOW), series=series), []
    high, low = efficiencies(pool)
    rubric = replace(
        _judge(pool, scaling, curve, whole, bool(node)),
        series=series,
        remarks=(ALLOCATED,) if any(run.allocated for run in curve.group.runs) else (),
        choices=(*([choice] if ranked[1:] else []), *chosen_node(pool)[1]),
    )
    good, potential_flaw = bands = pool.method.bands(NAME)
    needs = {Verdict.POTENTIAL_FLAW: (low, potential_flaw), Verdict.GOOD: (_scored_efficiency(pool), good)}
    checks = [
        *node_checks.baseline(pool, NAME, scaling.baseline),
        *node_checks.filling(pool, NAME, ranked, node),
        *node_checks.unsettled(pool, NAME, curve, round(whole.value), rubric.verdict, needs),
        *run_checks.of_curves(pool, NAME, ranked),
    ]
    if node and _verdict(pool, curve, whole, at_best=True) != rubric.verdict:
        last = curve.largest
        because = (
            f"the largest run that counts used {last.p} of the node's {round(node.value)} cores, and is "
            f"still {percent(last.efficiency.value)} efficient, so the score is at least "
            f"{ratio(rubric.score or 0, bands)}"
        )
        rubric = withheld(pool, rubric, because, f"Run on more cores, up to all {round(node.value)}.")
    return replace(rubric, p80=curve.reach(high), p60=curve.reach(low)), checks


def _unscored(pool: Selection, timed: list[Run]) -> Rubric:
    because, step = "no scaling runs were timed", HOW
    if any(pool.found.pool.runs[run].purpose == "scaling" for run in pool.found.spoiled):
        because, step = "other programs took cores that the runs needed", shared_node.MEASURE_AGAIN
    elif any(map(lacks_counts, pool.runs.values())):
        because = "the timings do not say how many cores they used"
        step = "Give each timing's core count, or put it in the file's name, as in threads-16.txt."
    elif pool.cores.unplaced:
        because = "runs with more ranks than a node has cores do not say how many nodes they used"
        step = f"{ASK_NODES} {HOW}"
    elif pool.cores.weak:
        because = f"{pool.cores.why_weak}, and this rubric needs a fixed problem"
    elif not timed and len({run.cores for run in _watched(pool)}) > 1:
        because = "the runs on several core counts were made under counters, which can distort their times"
        step = f"If that cost little, mark them as scaling points (scaling = true in a run decision). {HOW}"
    elif any(not run.failure for run in timed):
        because = "the benchmark was timed on only one core count, with no serial time"
    elif timed:
        because = "every run that was timed is left out"
    return not_assessed(pool, NAME, because, step)


def _watched(pool: Pool) -> list[Run]:
    return [run for run in pool.runs_with("elapsed", "counters") if run.cores and not run.failure]


def _scored_efficiency(pool: Pool) -> float:
    high, low = efficiencies(pool)
    return high if pool.method.measure(NAME) == "c80" else low


def _share(curve: Curve, efficiency: float, whole: Fact) -> float:
    return min(1.0, curve.reach(efficiency) / whole.value)


def _is_open_ended(curve: Curve, efficiency: float, whole: Fact) -> bool:
    """No drop was seen, and the node has cores that were not tried."""
    return curve.reach(efficiency) == curve.largest.p < whole.value


def _verdict(pool: Pool, curve: Curve, whole: Fact, *, at_best: bool = False) -> Verdict:
    def share(efficiency: float) -> float:
        return 1 if at_best and _is_open_ended(curve, efficiency, whole) else _share(curve, efficiency, whole)

    bands = pool.method.bands(NAME)
    if grade(share(_scored_efficiency(pool)), bands) == Verdict.GOOD:
        return Verdict.GOOD
    holds = reaches(share(pool.method.efficiency_low), bands[1])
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
        if node_known and _is_open_ended(curve, efficiency, whole):
            share = replace(share, bound="lower")
        workings.append(Working(name, formula, pool.terms(reach, " ÷ ", whole), pool.term(share, bands)))
        shares[efficiency] = share

    scored = _scored_efficiency(pool)
    measure = pool.method.measure_title(NAME)
    summary = _summary(pool, scaling, curve, whole if node_known else None)
    rubric = replace(judged(pool, NAME, shares[scored], measure, summary), workings=tuple(workings))
    if scored == low or rubric.verdict == Verdict.GOOD:
        return rubric
    verdict = _verdict(pool, curve, whole)
    side = "under" if verdict == Verdict.SERIOUS_FLAW else "at least"
    rule = (
        f"{verdict.label}, because {symbol('C', scored)} = {rubric.score_text} is under {bands[0]:g} and "
        f"{symbol('C', low)} = {pool.term(shares[low]).text} is {side} {bands[1]:g}."
    )
    if holding := curve.reach(low):
        summary += (
            f" The efficiency is still {percent(low)} on {counted(holding, 'core')}, which sets the verdict."
        )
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


def _summary(pool: Pool, scaling: StrongScaling, curve: Curve, node: Fact | None) -> str:
    at, serial = scaling.baseline, scaling.total
    baseline = Baseline(at.time, at.p) if at else Baseline(serial, 0) if serial else None
    summary = summary_of(pool, curve, _scored_efficiency(pool), baseline)
    if node and node.value != curve.largest.p:
        summary += f" The node has {counted(round(node.value), 'core')}."
    return summary
