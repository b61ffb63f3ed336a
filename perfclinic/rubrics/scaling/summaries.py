"""What a series shows, for the code's owner: the runtimes at its ends, and where more stops paying."""

from typing import NamedTuple

from perfclinic.model.facts import Fact
from perfclinic.model.formatting import WHOLE_PERCENT, counted, judged_percent, number, percent
from perfclinic.rubrics.scaling.curves import Curve, Step, efficiencies
from perfclinic.selection.pool import Pool

CLEARLY = 1.1  # A count is named as the fastest if it beats both ends by this factor.


class Baseline(NamedTuple):
    time: Fact
    p: int  # 0 for a serial build.


def summary_of(pool: Pool, curve: Curve, efficiency: float, baseline: Baseline | None = None) -> str:
    """`efficiency` is the one that the score asks for. The baseline is the first run, unless one is given."""
    first, last = curve.steps[0], curve.largest
    base = baseline or Baseline(first.at.time, first.p)
    is_fixed = curve.is_fixed and first.at.size == last.at.size if curve.unit == "node" else True
    sentences = [_fixed(pool, curve, base) if is_fixed else _growing(pool, curve)]
    if is_fixed and (best := _fastest_between(curve, base)):
        sentences.append(f"It is fastest on {counted(best.p, curve.unit)} ({pool.term(best.at.time).text}).")
    reach, limit = curve.reach(efficiency), percent(efficiency)
    poor = f"the speed-up is under {limit} of the ideal" if is_fixed else f"efficiency is under {limit}"
    gains_nothing = is_fixed and reach == base.p and CLEARLY * _fastest(curve).at.time.value > base.time.value
    if not reach:
        sentences.append(f"On every count timed, {poor}.")
    elif reach < last.p and curve.counted[2:] and not gains_nothing:
        sentences.append(f"On every count timed above {counted(reach, curve.unit)}, {poor}.")
    return " ".join(sentences)


def _subject(curve: Curve) -> str:
    piece = curve.largest.at.runs[0].piece
    return f"one {piece}" if piece else "the run"


def _efficiency(pool: Pool, step: Step) -> str:
    return judged_percent(step.efficiency.value, efficiencies(pool), error=WHOLE_PERCENT)


def _fixed(pool: Pool, curve: Curve, base: Baseline) -> str:
    last, subject = curve.largest, _subject(curve)
    subject, most = subject[0].upper() + subject[1:], counted(last.p, curve.unit)
    before, after = pool.term(base.time).text, pool.term(last.at.time).text
    if base.p == last.p:
        return f"{subject} takes {after} on {most}."
    fewest = f"on {base.p}" if base.p else "in the serial build"
    gain, times = base.time.value / last.at.time.value, f"({after} against {before})"
    errors = sum(pool.error(time) / time.value for time in (base.time, last.at.time))
    if 1 / (1 + pool.method.limit("noise")) <= gain <= 1 + pool.method.limit("noise"):
        return f"{subject} takes about as long on {most} as {fewest} {times}."
    # Repeats that vary by as much as the ends differ leave the direction open.
    doubt = " The repeats vary by about as much as that." if max(gain, 1 / gain) < 1 + errors / 2 else ""
    if gain < 1:
        slower = f"{number(1 / gain, 2)} times" if gain < 0.5 else f"{number(100 / gain - 100, 1)}%"
        return f"{subject} is {slower} slower on {most} than {fewest} {times}.{doubt}"
    faster = number(gain, 3 if gain < 1.195 else 2)
    ideal = f"which is {_efficiency(pool, last)} of the ideal"
    return f"{subject} is {faster} times as fast on {most} as {fewest} {times}, {ideal}.{doubt}"


def _fastest(curve: Curve) -> Step:
    return min(curve.counted, key=lambda step: step.at.time.value)


def _fastest_between(curve: Curve, base: Baseline) -> Step | None:
    best, ends = _fastest(curve), min(base.time.value, curve.largest.at.time.value)
    return best if CLEARLY * best.at.time.value < ends else None


def _growing(pool: Pool, curve: Curve) -> str:
    first, last = curve.steps[0], curve.largest
    start, end = (pool.term(step.at.time).text for step in (first, last))
    takes = f"{_subject(curve)} takes {start} on {counted(first.p, curve.unit)} and {end} on {last.p}"
    if curve.kind == "weak":
        return (
            f"With the same work on every {curve.unit}, {takes}. "
            f"Ideally it would take no longer, so the efficiency is {_efficiency(pool, last)}."
        )
    return (
        f"As the problem grows with the {curve.unit}s, {takes}. For the work done, "
        f"the largest run is {_efficiency(pool, last)} as efficient as the smallest."
    )
