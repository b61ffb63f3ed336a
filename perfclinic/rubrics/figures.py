"""The named figures that questions compare, and the steps that every rubric works them out with."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

from decision_trees.conditions import WORDS, Figure
from decision_trees.graph import Condition
from perfclinic.model import formatting
from perfclinic.model.facts import Bound, Fact, Run, Term
from perfclinic.model.metrics import METRICS
from perfclinic.model.time_spent import Spot
from perfclinic.selection.counters import bandwidth_of, streaming_rate
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection

MOST_GAIN = 1000  # A share of 100% would give infinity.
ROUNDS_TO_ALL = 0.9995
ON_THE_ROOF = 0.8  # Where a share lies in a range, this only picks the end that tells more.


def requirement_of(comparison: Condition) -> str:
    """In words, such as "over 10%"."""
    unit, op = METRICS[comparison.fact].unit, comparison.op or ">"
    if unit == "flag":
        return "yes" if op.startswith(">") else "no"
    return f"{WORDS[op]} {formatting.plain(comparison.threshold or 0.0, unit)}"


class Figures:
    """A figure's scope is the kernel that it describes, or empty for the whole run."""

    def __init__(self, pool: Pool, measured: Iterable[Fact], typed: Iterable[Fact]) -> None:
        self.pool = pool
        self._measured = {(fact.metric, fact.scope): fact for fact in measured}
        self._facts = dict(self._measured)
        for fact in typed:
            pool.prefer([fact, self._measured.get((fact.metric, fact.scope))])
            self._facts[fact.metric, fact.scope] = fact

    def get(self, metric: str, subject: str = "") -> Fact | None:
        return self._facts.get((metric, subject)) or self._facts.get((metric, ""))

    def ask(self, condition: Condition, subject: str) -> Figure:
        return self._figure(condition, self.get(condition.fact, subject))

    def ask_files(self, condition: Condition, subject: str) -> Figure:
        """As if nothing had been typed at a question."""
        fact = self._measured.get((condition.fact, subject)) or self._measured.get((condition.fact, ""))
        return self._figure(condition, fact)

    def _figure(self, condition: Condition, fact: Fact | None) -> Figure:
        metric, threshold = METRICS[condition.fact], condition.threshold or 0.0
        requirement = requirement_of(condition)
        if not fact:
            return Figure(metric.meaning, requirement)
        text = formatting.beside(fact.value, threshold, metric.unit, fact.error)
        is_whole = metric.unit == "ratio" and not metric.unbounded and fact.value >= ROUNDS_TO_ALL
        if not (is_whole and fact.bound == "lower"):  # Nothing is more than all.
            text = formatting.BOUNDS[fact.bound] + text
        text += f" ± {formatting.plain(fact.error, metric.unit, 1)}" if fact.error else ""
        cited = self.pool.term(fact).fact
        return Figure(metric.meaning, requirement, fact.value, fact.bound, text, cited, fact.error)


class Estimate:
    """What a gain formula works with: the figures of one subject, less those that an answer overrules."""

    def __init__(self, figures: Figures, outcome: str, subject: str, overruled: Collection[str] = ()) -> None:
        self._figures, self._outcome, self.subject = figures, outcome, subject
        self._overruled = overruled
        self.withheld = False  # The formula asked for one of them.
        self.is_ceiling = True  # If not, a gain from samples is an estimate.

    def get(self, metric: str) -> Fact | None:
        if metric in self._overruled:
            self.withheld = True
            return None
        return self._figures.get(metric, self.subject)

    def gain(self, value: float, formula: str, parents: Sequence[Fact], *, bound: Bound = "exact") -> Fact:
        """`bound` is "lower" where the true ceiling may be higher, as with figures from a partial log."""
        scope = " ".join(filter(None, [self._outcome, self.subject]))
        formula += f", cut off at {MOST_GAIN}" if value == MOST_GAIN else ""
        error = max((parent.error for parent in parents), default=0)  # Of f, in 1 ÷ (1 − f).
        if error and not self.is_ceiling:
            bound = "lower"
        elif error * value > 0.15 and bound == "exact":
            value, formula = (
                1 / max(1 / value - error, 0.5 / value),
                f"{formula}, at the far end of its error",
            )
        gain = self._figures.pool.derive("gain", max(value, 1.0), formula, parents, scope)
        return replace(gain, bound=bound, error=error * value**2)


Gain = Callable[[Estimate], Fact | None]


Locate = Callable[[Selection], Sequence[Spot]]


class Topic(NamedTuple):
    """The Python behind one graph."""

    measure: Callable[[Selection], Iterable[Fact]]  # Every figure that the evidence gives.
    gains: Mapping[str, Gain]  # By outcome.
    # Sentences that bear on a question without deciding it, by question.
    support: Callable[[Pool], Mapping[str, tuple[Term, ...]]] = lambda pool: {}
    spots: Mapping[str, Locate] = MappingProxyType(
        {}
    )  # Where in the code an outcome is, if a profile shows it.


def speed_up(share: float, factor: float = float("inf")) -> float:
    """Amdahl: the gain from making a share of the wall time `factor` times as fast."""
    share = min(max(share, 0.0), 1.0)
    return 1 / max(1 - share + share / max(factor, 1.0), 1 / MOST_GAIN)


def first(pool: Pool, runs: Iterable[Run], metric: str) -> Fact | None:
    return next((fact for run in runs if (fact := pool.of(run, metric))), None)


def derived(
    pool: Pool, metric: str, value: float, how: str, *parents: Fact, bound: Bound = "exact", error: float = 0
) -> Fact:
    return replace(pool.derive(metric, value, how, parents), bound=bound, error=error)


def streaming_share(pool: Pool, metric: str, run: Run, cores: int) -> Fact | None:
    """Against the best streaming benchmark on as many cores; any other count has another roof."""
    reached = bandwidth_of(pool, run)
    if not (reached and (roof := streaming_rate(pool, cores))):
        return None
    bound: Bound = "exact" if reached.bound == roof.bound == "exact" else "lower"
    least = pool.of(pool.runs[roof.run], "least_stream_bandwidth")
    if least and reached.bound == "exact" and reached.value / least.value < ON_THE_ROOF:
        roof, bound = least, "upper"
    how = "memory bandwidth ÷ streaming rate on as many cores"
    return derived(pool, metric, reached.value / roof.value, how, reached, roof, bound=bound)


def removing(*metrics: str, formula: str) -> Gain:
    """The gain from losing none of these shares of the time."""

    def gain(estimate: Estimate) -> Fact | None:
        shares = [fact for metric in metrics if (fact := estimate.get(metric))]
        if not shares:
            return None
        bound: Bound = "lower" if any(fact.bound == "lower" for fact in shares) else "exact"
        return estimate.gain(speed_up(sum(fact.value for fact in shares)), formula, shares, bound=bound)

    return gain


def no_ceiling(gain: Gain) -> Gain:
    """Very frequent calls also slow the work between them, by an amount that samples do not show."""

    def opened(estimate: Estimate) -> Fact | None:
        estimate.is_ceiling = False
        return gain(estimate)

    return opened


def restoring(metric: str, formula: str) -> Gain:
    """The gain from bringing an efficiency up to 1."""

    def gain(estimate: Estimate) -> Fact | None:
        if not (fact := estimate.get(metric)):
            return None
        bound: Bound = "lower" if fact.bound == "upper" else "exact"
        return estimate.gain(speed_up(1 - fact.value), formula, [fact], bound=bound)

    return gain
