"""From samples to shares with their error, and to the places in the code that are responsible."""

from collections import defaultdict
from collections.abc import Iterable

from perfclinic.model.call_tree import Frame, Path
from perfclinic.model.facts import Bound, Fact
from perfclinic.model.margins import error_of
from perfclinic.model.time_spent import SourceLine, Spot
from perfclinic.rubrics.figures import derived
from perfclinic.selection.pool import Pool
from perfclinic.selection.sampled_runs import Sampled

Charges = Iterable[tuple[Frame | None, float]]  # Seconds, each with its place if that is known.
MOST_SPOTS, LEAST_PART, AROUND = 3, 0.1, 2


def share_of(pool: Pool, of: Sampled, metric: str, seconds: float, what: str, bound: Bound = "exact") -> Fact:
    """`what` completes "time ...", as in "in calls such as pow"."""
    share = min(1, seconds / of.capacity)
    how = f"time {what} ÷ (workers × runtime), on {of.workers}"
    error = error_of(share, of.samples.value)
    return derived(pool, metric, share, how, of.samples, of.wall_time, bound=bound, error=error)


def charges_of(of: Sampled, paths: Iterable[Path]) -> list[tuple[Frame | None, float]]:
    return [(of.tree.place_of(path), path.total * of.tree.period) for path in paths]


def spots(pool: Pool, of: Sampled, charges: Charges, what: str) -> tuple[Spot, ...]:
    """The functions with most of that time, each at its busiest line. `what` tells their facts apart."""
    functions: dict[tuple[str, str], dict[Frame, float]] = defaultdict(lambda: defaultdict(float))
    for frame, seconds in charges:
        if frame and seconds > 0:
            functions[frame.function, frame.object][frame] += seconds
    ranked = sorted(functions.values(), key=lambda lines: -sum(lines.values()))[:MOST_SPOTS]
    least = LEAST_PART * sum(ranked[0].values()) if ranked else 0
    return tuple(
        spot_at(pool, of, max(lines, key=lambda frame: (bool(frame.line), lines[frame])), seconds, what)
        for lines in ranked
        if (seconds := sum(lines.values())) >= least
    )


def spot_at(pool: Pool, of: Sampled, frame: Frame, seconds: float, what: str) -> Spot:
    share, scope = min(1, seconds / of.capacity), f"{what}: {frame.function}"
    how = f"time charged to it ÷ (workers × runtime), on {of.workers}"
    fact = pool.derive("place_share", share, how, [of.samples, of.wall_time], scope)
    near = range(frame.line - AROUND, frame.line + AROUND + 1)
    source = tuple(SourceLine(n, pool.quotes[frame.file, n]) for n in near if (frame.file, n) in pool.quotes)
    return Spot(frame.function, frame.file, frame.line, share, pool.term(fact), source)
