"""Checks on how well the counts that were run cover the machine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import counted, figure, listed, number, percent
from perfclinic.model.method import deciding_count
from perfclinic.model.result import Check
from perfclinic.model.verdicts import JUDGEMENTS, Verdict
from perfclinic.rubrics.checks import raise_check
from perfclinic.rubrics.scaling.curves import Curve
from perfclinic.selection.pool import Pool
from perfclinic.selection.series import Configuration

ASK_NODES = "Give each timing's node count, or put it in the file's name, as in nodes-2_np256.txt."


def baseline(pool: Pool, rubric: str, at: Configuration | None) -> Iterator[Check]:
    if at and at.p > 1:
        message = f"Efficiency is relative to the run on {at.label}, so any loss up to that count is hidden."
        advice = "Time the smallest run that the code allows, and add it to this series."
        yield raise_check(pool, "no-serial-baseline", rubric, message, advice, [at.count, at.time])


def filling(pool: Pool, rubric: str, curves: Sequence[Curve], node: Fact | None) -> Iterator[Check]:
    largest = max((curve.largest for curve in curves), key=lambda step: step.p).at
    if not node:
        message = (
            f"The largest count run, {largest.p}, stands in for the node; a larger node would score lower."
        )
        advice = "Give the machine's physical cores per node (lscpu: sockets × cores per socket)."
        yield raise_check(pool, "unknown-node-size", rubric, message, advice, [largest.count])
    elif largest.p < node.value:
        message = f"The largest run uses {largest.p} of the node's {figure(node)} cores."
        advice = f"Run on all {figure(node)} cores too."
        yield raise_check(pool, "node-not-filled", rubric, message, advice, [largest.count, node])
    yield from oversubscribed(pool, rubric, curves, node)


def oversubscribed(pool: Pool, rubric: str, curves: Sequence[Curve], node: Fact | None) -> Iterator[Check]:
    runs = [step.at.runs[0] for curve in curves for step in curve.steps]
    per_node = sorted({run.workers / (run.nodes or 1) for run in runs})
    if node and (over := [number(cores) for cores in per_node if cores > node.value]):
        message = f"Runs with {listed(over)} workers on a node exceed its {figure(node)} physical cores."
        advice = "Use one worker per physical core. If these runs spanned nodes, add a column of node counts."
        yield raise_check(pool, "oversubscribed", rubric, message, advice, [node], seen=over)


def unplaced(pool: Pool, rubric: str, runs: Sequence[Run], advice: str) -> Iterator[Check]:
    if counts := sorted({run.workers for run in runs}):
        message = (
            f"Runs on {listed(counts)} cores exceed one node and give no node count, so they are left out."
        )
        yield raise_check(pool, "oversubscribed", rubric, message, advice, about="unplaced", seen=counts)


def unsettled(
    pool: Pool,
    rubric: str,
    curve: Curve,
    whole: int,
    verdict: Verdict,
    needs: Mapping[Verdict, tuple[float, float]],
) -> Iterator[Check]:
    """`needs` gives each verdict the efficiency to hold, and the share of `whole` to hold it on."""
    counts, claims, facts = [], [], []
    for better, (efficiency, share) in needs.items():
        decisive, reach = deciding_count(whole, share), curve.reach(efficiency)
        fails = next((step for step in curve.counted if step.p > reach), None)
        improves = JUDGEMENTS.index(better) < JUDGEMENTS.index(verdict)
        if improves and reach < decisive < (fails.p if fails else whole + 1):
            counts.append(decisive)
            held = f"{percent(efficiency)} efficiency on {counted(decisive, curve.unit)}"
            claims.append(f"{held} would give “{better.label.lower()}”")
            facts += [step.efficiency for step in (curve.last_holding(efficiency), fails) if step]
    if counts:
        message = f"The verdict hangs on counts that were not run: {listed(claims)}."
        advice = f"Run on {listed(sorted(set(counts)))} {curve.unit}s to settle the verdict."
        check = raise_check(pool, "unsettled-verdict", rubric, message, advice, facts, seen=counts)
        yield replace(check, counts=tuple(sorted(set(counts))))


def assumed_kind(pool: Pool, curve: Curve, advice: str) -> Check:
    message = f"{curve.group.name} gives no problem sizes, and nothing says whether its problem grows."
    return raise_check(pool, "scaling-kind", "inter_node", message, advice, seen=curve.group.id)


def unclear_kind(pool: Pool, doubts: Sequence[str], advice: str) -> Iterator[Check]:
    if doubts:
        yield raise_check(pool, "scaling-kind", "inter_node", " ".join(doubts), advice, about="unclear")
