"""What the porting model concludes. Page, report and command line render this."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from perfclinic.model.facts import Term, Working

ESTIMATE = "These are estimates from a roofline model and Amdahl's law, not measurements."

Limit = Literal["bandwidth", "compute", "transfer", "remainder", "memory"]
LIMITS: dict[Limit, str] = {
    "bandwidth": "Memory bandwidth",
    "compute": "Peak rate",
    "transfer": "Transfers over the host link",
    "remainder": "The time that is not offloaded",
    "memory": "Memory capacity",
}


class Outlook(StrEnum):
    WORTH_PORTING = "worth_porting"
    MARGINAL = "marginal"
    NOT_WORTH_IT = "not_worth_it"
    NOT_ENOUGH_EVIDENCE = "not_enough_evidence"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def shape(self) -> str:
        return dict(zip(Outlook, "●▲■○", strict=True))[self]


@dataclass(frozen=True)
class Roof:
    """The rate that a device can reach at intensity I is min(peak, bandwidth × I)."""

    name: str
    peak: float  # FLOP/s, in the code's main precision, with vector instructions.
    bandwidth: float  # B/s.
    peak_term: Term
    bandwidth_term: Term
    scalar_peak: float | None = None  # A lower ceiling, for code that is not vectorised.
    assessed: bool = False  # The hardware that the points were measured on.

    @property
    def ridge(self) -> float:
        return self.peak / self.bandwidth


@dataclass(frozen=True)
class RooflinePoint:
    name: str  # The run, or a kernel.
    intensity: float  # FLOP per byte; above 0, as is the rate.
    rate: float
    intensity_term: Term
    rate_term: Term


@dataclass(frozen=True)
class Target:
    """One node's processors, or one GPU, as a place to move the code to."""

    name: str  # Unique, such as "Cluster: one H100".
    machine: str
    kind: Literal["node", "gpu"]
    verdict: Outlook
    rule: str  # The sentence that says why it is this verdict.
    compares: str = ""  # What is set against what.
    low: float | None = None  # None where an unknown leaves the range open below.
    high: float | None = None  # None where there is no estimate at all.
    low_term: Term | None = None
    high_term: Term | None = None
    limit: Limit | None = None
    fits: bool | None = None  # In the target's memory; None where that is not known.
    best_time: float | None = None  # Of the ported part on the roofs, in seconds.
    workings: tuple[Working, ...] = ()
    assumptions: tuple[str, ...] = ()  # Beyond those that hold for every target.
    to_measure: tuple[str, ...] = ()

    @property
    def limit_label(self) -> str:
        return LIMITS[self.limit] if self.limit else ""

    @property
    def range(self) -> tuple[Term, ...]:
        low, high = self.low_term, self.high_term
        if high is None:
            return ()
        return (low, Term(" to "), high) if low else (Term("at most "), high)

    @property
    def range_text(self) -> str:
        return "".join(term.text for term in self.range)


@dataclass(frozen=True)
class Porting:
    baseline: str  # A sentence on the run that every speed-up is relative to.
    precision: str = ""  # Of the roofs: "double" or "single".
    points: tuple[RooflinePoint, ...] = ()
    roofs: tuple[Roof, ...] = ()
    targets: tuple[Target, ...] = ()
    workings: tuple[Working, ...] = ()  # The code's own figures.
    assumptions: tuple[str, ...] = ()  # Those that hold for every target.
    to_measure: tuple[str, ...] = ()  # What is missing about the code, whatever the target.
    worthwhile: float = 2.0  # The method's two thresholds.
    marginal: float = 1.2
