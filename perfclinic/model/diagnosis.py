"""What the walks come to, in the form that page, report and command line print."""

from dataclasses import dataclass, field

from decision_trees.conditions import Comparison
from decision_trees.graph import Outcome, Question
from decision_trees.walking import Walk
from perfclinic.model.facts import Term


@dataclass(frozen=True)
class Conclusion:
    """An outcome that a walk reaches, for the whole run or for one kernel."""

    outcome: Outcome
    graph: str
    subject: str
    question: Question  # The one that leads to it.
    # What decides that question, after what the outcome rests on; empty where a person's judgement did.
    evidence: tuple[Comparison, ...]
    by_evidence: bool  # Every answer on the way is the one that the evidence gives.
    confirmed: bool  # The assessor has given or accepted every one.
    assumes: tuple[str, ...] = ()  # Questions on the way that are not decided.
    assumptions: tuple[str, ...] = ()  # What the evidence cannot show of those that are.
    remark: str = ""
    gain: float | None = None  # A ceiling, as a speed-up. Gains are never added or multiplied.
    gain_term: Term | None = None


@dataclass(frozen=True)
class Measurement:
    """The one that would take a walk further."""

    graph: str
    question: Question
    subjects: tuple[str, ...]
    missing: tuple[str, ...]  # The figures that would decide it.
    tool: str = ""
    commands: tuple[str, ...] = ()


@dataclass(frozen=True)
class Diagnosis:
    walks: tuple[Walk, ...] = ()  # Every graph's, begun or not, the worst verdict first.
    findings: tuple[Conclusion, ...] = ()  # Ranked.
    leads: tuple[Conclusion, ...] = ()
    notes: tuple[Conclusion, ...] = ()  # Flaws that are known to cost too little to matter.
    measurements: tuple[Measurement, ...] = ()
    support: dict[str, tuple[Term, ...]] = field(default_factory=dict)  # A sentence, by "graph/question".
    kernels: dict[str, Term] = field(default_factory=dict)  # The share of kernel time of each one walked.
