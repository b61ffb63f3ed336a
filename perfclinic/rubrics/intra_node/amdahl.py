"""Amdahl's law, t(p) = serial + parallel ÷ p, fitted to a strong-scaling series. It decides nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from perfclinic.model.facts import Term
from perfclinic.model.formatting import counted, plain, times
from perfclinic.model.result import Point
from perfclinic.selection.pool import Pool

FEWEST_COUNTS = 4  # Two unknowns fit any two points, and nearly any three.
NOISE = 0.05
LARGEST_MISFIT = 0.1
FIT = "least-squares fit of t(p) = serial + parallel ÷ p to the relative errors"
CAUTION = (
    " The fit takes uneven work and a saturated memory for serial code too, so it does not answer"
    " this question."
)


class Fit(NamedTuple):
    serial: float  # Seconds on one core.
    parallel: float

    def misfit(self, count: int, time: float) -> float:
        return abs((self.serial + self.parallel / count) / time - 1)


def fit(times: Sequence[tuple[int, float]]) -> Fit:
    """Relative errors, or the long runs on few cores would drown the others. Neither part is negative."""
    longest = max(time for _, time in times)
    rows = [(longest / time, longest / time / count) for count, time in times]
    x, y = sum(u for u, _ in rows), sum(v for _, v in rows)
    xx, xy, yy = sum(u * u for u, _ in rows), sum(u * v for u, v in rows), sum(v * v for _, v in rows)
    serial, parallel, determinant = x * yy - y * xy, y * xx - x * xy, xx * yy - xy * xy
    if serial <= 0 or determinant <= 0:
        return Fit(0, longest * y / yy)
    if parallel <= 0:
        return Fit(longest * x / xx, 0)
    return Fit(longest * serial / determinant, longest * parallel / determinant)


def sentence(pool: Pool, points: Sequence[Point]) -> tuple[Term, ...]:
    if len(points) < FEWEST_COUNTS:
        needs = f"that takes {FEWEST_COUNTS} core counts, and the series has {len(points)}"
        return pool.terms(f"Amdahl's law was not fitted: {needs}.")
    if upturn := _upturn(points):
        fastest, later = upturn
        return pool.terms(
            "Amdahl's law does not fit: the runtime rises from ",
            *_at(fastest),
            " to ",
            *_at(later),
            ", and serial work alone never makes a run slower.",
        )
    law = fit([(point.count, point.time) for point in points])
    worst = max(points, key=lambda point: law.misfit(point.count, point.time))
    gap = law.misfit(worst.count, worst.time)
    misfit = _cited(pool, points, "amdahl_misfit", gap, plain(round(gap, 4), "ratio", 2))
    if gap > LARGEST_MISFIT:
        why = "A step or a better than ideal speed-up has other causes, such as caches or NUMA domains."
        opening = "Amdahl's law does not fit: its best curve misses the "
        return pool.terms(opening, *_at(worst), " by ", misfit, f". {why}")
    opening = f"Amdahl's law fits the runtimes at {len(points)} core counts to within "
    return pool.terms(opening, misfit, *_implied(pool, points, law), CAUTION)


def _implied(pool: Pool, points: Sequence[Point], law: Fit) -> tuple[Term | str, ...]:
    share = law.serial / (law.serial + law.parallel)
    # A serial part that is lost in the noise even of the widest run implies no bound worth printing.
    if law.serial < NOISE * points[-1].time:
        return (", with a serial share too small for these runs to show.",)
    return (
        ", with a serial share of ",
        _cited(pool, points, "amdahl_serial_share", share, plain(share, "ratio", 2)),
        ". If the law went on holding, no number of cores would be more than ",
        _cited(pool, points, "amdahl_limit", 1 / share, times(1 / share)),
        " as fast as one.",
    )


def _upturn(points: Sequence[Point]) -> tuple[Point, Point] | None:
    fastest = points[0]
    for point in points:
        if point.time > fastest.time * (1 + NOISE):
            return fastest, point
        fastest = min(fastest, point, key=lambda each: each.time)
    return None


def _at(point: Point) -> tuple[Term, str]:
    return point.time_term, f" on {counted(point.count, 'core')}"


def _cited(pool: Pool, points: Sequence[Point], metric: str, value: float, text: str) -> Term:
    parents = [pool.cited[term.fact] for point in points for term in (point.count_term, point.time_term)]
    return Term(text, pool.term(pool.derive(metric, value, FIT, parents)).fact)
