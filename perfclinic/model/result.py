"""The one result that page, PDF, JSON and command line all render."""

from dataclasses import dataclass, field
from typing import Any, Literal

from perfclinic.model import trace
from perfclinic.model.decisions import Decision
from perfclinic.model.diagnosis import Diagnosis
from perfclinic.model.facts import Fact, Term, Trait
from perfclinic.model.facts import Working as Working
from perfclinic.model.insights import Insight, Statement
from perfclinic.model.method import Method
from perfclinic.model.porting import Porting
from perfclinic.model.setup import Setup
from perfclinic.model.summary import Summary
from perfclinic.model.time_spent import TimeSpent
from perfclinic.model.verdicts import RUBRICS, Verdict, label_of, look_of


@dataclass(frozen=True)
class Point:
    """One configuration of a scaling series, with its repeats."""

    count: int  # Cores or nodes.
    time: float  # The median; the ideal is time × efficiency.
    times: tuple[float, ...]
    efficiency: float
    count_term: Term
    time_term: Term
    efficiency_term: Term
    layout: str = ""  # Ranks × threads.
    size: float | None = None
    counts: bool = True  # False where a larger problem was run on as many nodes.
    jump: bool = False


@dataclass(frozen=True)
class FailedRun:
    count: int  # Cores or nodes.
    size: float | None
    reason: str


@dataclass(frozen=True)
class Series:
    id: str
    name: str
    unit: str  # "core" or "node".
    points: tuple[Point, ...]  # By count, then size.
    p80: int
    p60: int
    scored: bool = False
    failed: tuple[FailedRun, ...] = ()
    traits: dict[str, tuple[str, ...]] = field(default_factory=dict)  # What its files state, by column.
    kind: str = "strong"  # Or "weak", or "sized" where the problem sizes are given.
    is_aside: bool = False  # Of another workload, or weak scaling: shown, with a baseline of its own.
    piece: str = ""  # Where the times come from rates: the work that each is for, such as a step.


@dataclass(frozen=True)
class Option:
    id: str
    label: str


@dataclass(frozen=True)
class Choice:
    """Something that was picked from the evidence and that an assessor may pick differently."""

    key: str
    label: str
    options: tuple[Option, ...]
    chosen: str
    why: str
    by_assessor: bool = False

    @property
    def ids(self) -> list[str]:
        return [option.id for option in self.options]

    @property
    def chosen_label(self) -> str:
        return next((option.label for option in self.options if option.id == self.chosen), self.chosen)


@dataclass(frozen=True)
class Answer:
    """An option of a question, and what the rubric would come to with it."""

    id: str
    label: str
    verdict: Verdict
    score: float | None = None
    score_text: str = ""
    asks_more: bool = False  # The verdict would hang on a further question.

    @property
    def outcome(self) -> str:
        if self.asks_more:
            return "One more question"
        return self.verdict.label + (f" ({self.score_text})" if self.score_text else "")


@dataclass(frozen=True)
class Question:
    """What a person must say before a rubric has a verdict. The answer is a choice with this key."""

    key: str
    text: str
    answers: tuple[Answer, ...]

    @property
    def as_step(self) -> str:
        return f"Answer this: {self.text}"

    @property
    def as_choice(self) -> Choice:
        return Choice(
            self.key, self.text, tuple(Option(each.id, each.label) for each in self.answers), "", ""
        )


@dataclass(frozen=True)
class Member:
    """Runs of one file or folder that are surely of one workload."""

    key: str
    title: str
    holds: str  # Such as "5 timings on 1 to 16 cores".
    files: tuple[str, ...]
    why: str = ""  # How it is known to belong to its workload.
    is_moved: bool = False  # The assessor placed it.


@dataclass(frozen=True)
class WorkloadSummary:
    key: str
    title: str
    use: Literal["benchmark", "candidate", "used", "left_out"]
    why: str
    parts: tuple[Trait, ...]  # Of its program, input, build and machine, each to be read as "name: value".
    members: tuple[Member, ...]
    holds: str = ""  # All its members, such as "6 timings and 2 profiles on 1 to 2 cores".

    @property
    def standing(self) -> str:
        return {"benchmark": "Benchmark", "candidate": "Not decided", "used": "Used", "left_out": "Left out"}[
            self.use
        ]


@dataclass(frozen=True)
class LeftOut:
    what: str
    why: str


@dataclass(frozen=True)
class Selected:
    """What was run, and what of it counts."""

    workloads: tuple[WorkloadSummary, ...] = ()
    unlisted: int = 0  # Further workloads.
    left_out: tuple[LeftOut, ...] = ()  # Single runs.
    choice: Choice | None = None  # Of the benchmark, where there is one to make.

    @property
    def candidates(self) -> list[WorkloadSummary]:
        """Those that may be the benchmark, until somebody chooses."""
        return [each for each in self.workloads if each.use == "candidate"]


@dataclass(frozen=True)
class Signature:
    reason: str
    author: str
    time: str


@dataclass(frozen=True)
class Rubric:
    name: str
    verdict: Verdict  # After any override.
    rule: str  # The sentence that says why it is this verdict.
    summary: str = ""  # What it means, in a sentence for the code's owner.
    next_step: str = ""  # What to measure or look into; empty where nothing is due.
    score: float | None = None  # Above 1 is possible: clip only drawings.
    score_text: str = ""
    measure: str = ""  # What the score is, such as "C60".
    good: float = 0.8
    potential_flaw: float = 0.6
    workings: tuple[Working, ...] = ()
    remarks: tuple[str, ...] = ()
    series: tuple[Series, ...] = ()
    p80: int | None = None
    p60: int | None = None
    choices: tuple[Choice, ...] = ()
    computed_verdict: Verdict | None = None  # What the rule gave, where an assessor overrode it.
    override: Signature | None = None
    fingerprint: str = ""  # Of the computed score; an override lapses when it changes.
    note: str = ""  # The assessor's Markdown.
    question: Question | None = None
    # In place of the score, where the evidence can be read in several ways that all give this verdict.
    score_range: tuple[float, float] | None = None
    flaws: tuple[str, ...] = ()  # The titles of the findings of a flaw that belong to it.
    lone: Series | None = None  # Timed on one count only: a runtime to compare, but no efficiency.

    @property
    def only_asks(self) -> bool:
        """Its next step is the question, and no measurement."""
        return bool(self.question and self.next_step == self.question.as_step)

    @property
    def settled_choices(self) -> list[Choice]:
        """All but the one that is being asked."""
        return [choice for choice in self.choices if not self.question or choice.key != self.question.key]

    @property
    def is_qualified(self) -> bool:
        """The score is good, but it does not see a flaw that was found."""
        return self.verdict == Verdict.GOOD and bool(self.flaws)

    @property
    def look(self) -> Verdict:
        return look_of(self.verdict, self.is_qualified)

    @property
    def label(self) -> str:
        return label_of(self.verdict, self.is_qualified, bool(self.override))

    @property
    def verdict_text(self) -> str:
        return self.label + (" (overridden)" if self.override else "")

    @property
    def drawn_score(self) -> float | None:
        return self.score_range[0] if self.score_range else self.score

    @property
    def title(self) -> str:
        return RUBRICS[self.name]


@dataclass(frozen=True)
class Check:
    """A doubt about the measurement itself."""

    id: str
    rubric: str  # Empty where it concerns the whole assessment.
    title: str
    message: str
    advice: str
    evidence: tuple[Term, ...] = ()
    key: str = ""  # Tells apart checks that share an id.
    fingerprint: str = ""
    dismissal: Signature | None = None
    counts: tuple[int, ...] = ()  # Of cores or nodes, on which a run would settle it.


UNKNOWN_FILES = (
    "Perfclinic reads tools' output as they wrote it, and tables with a column of cores, threads or nodes "
    "and one of times. For a program's own logs, mark one on the site, or give patterns under [logs.NAME] in "
    "assessment.toml. Export a binary file as text with its own tool."
)


@dataclass(frozen=True)
class FileSummary:
    name: str
    sha256: str
    size: int
    format: str | None
    error: str | None = None
    warnings: tuple[str, ...] = ()
    exclusion: Signature | None = None
    tools: tuple[str, ...] = ()  # Titles, with versions, of the tools whose output it holds.
    remarks: tuple[str, ...] = ()  # How its runs' counts and purposes were settled.
    is_unknown: bool = False  # Such files are listed by name alone, with UNKNOWN_FILES said once.


@dataclass(frozen=True)
class Hotspot:
    name: str
    share: float
    share_term: Term
    time: Term | None = None
    calls: Term | None = None


@dataclass(frozen=True)
class Profile:
    """The leading functions or kernels of one profiled run."""

    title: str  # The tool and the run.
    file: str
    noun: str  # "Function" or "Kernel".
    hotspots: tuple[Hotspot, ...]
    rest: str = ""  # A sentence on what is not listed.

    @property
    def names(self) -> list[str]:
        return [hotspot.name for hotspot in self.hotspots]


@dataclass(frozen=True)
class Trace:
    """An execution trace that counts as evidence. Its analyses are functions of the summary."""

    file: str
    sha256: str
    summary: trace.Summary


@dataclass(frozen=True)
class Result:
    method: Method
    description: dict[str, dict[str, Any]]  # As typed; perfclinic.fields has the labels.
    rubrics: dict[str, Rubric]
    checks: tuple[Check, ...] = ()
    facts: dict[str, Fact] = field(default_factory=dict)  # Those that the result cites, by id.
    figures: dict[str, str] = field(default_factory=dict)  # How each of them is printed.
    files: tuple[FileSummary, ...] = ()
    node: tuple[Working, ...] = ()  # What tool output says of the machine.
    profiles: tuple[Profile, ...] = ()
    traces: tuple[Trace, ...] = ()
    diagnosis: Diagnosis = field(default_factory=Diagnosis)
    porting: Porting | None = None
    selected: Selected = field(default_factory=Selected)
    time_spent: TimeSpent = field(default_factory=TimeSpent)
    insights: tuple[Insight, ...] = ()
    setup: Setup = field(default_factory=Setup)
    since_last: tuple[str, ...] = ()  # Of a reassessment: which findings went, and what that gained.
    summary: Summary = field(default_factory=Summary)  # Empty in what 0.1.0 stored.
    summary_note: str = ""  # The assessor's Markdown.
    folder: str = ""  # The name of the one that was assessed. It heads a report that has no better name.
    version: str = ""  # Of Perfclinic.

    @property
    def name(self) -> str:
        return str(
            self.description.get("code", {}).get("name")
            or self.setup.of("program")
            or self.folder
            or "Unnamed code"
        )

    @property
    def ordered_rubrics(self) -> list[Rubric]:
        return [self.rubrics[name] for name in RUBRICS]

    @property
    def headlines(self) -> list[Statement]:
        return [each for insight in self.insights for each in insight.statements if each.is_headline]

    def checks_on(self, rubric: str) -> list[Check]:
        return [check for check in self.checks if check.rubric == rubric]


def signature(decision: Decision) -> Signature:
    return Signature(decision.reason, decision.author, decision.time)
