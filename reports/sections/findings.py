"""Findings and leads, each with its place, its evidence and its gain."""

from collections.abc import Iterable, Iterator, Sequence

from decision_trees.conditions import WORDS, Comparison
from perfclinic.model.diagnosis import Conclusion
from perfclinic.model.facts import Term
from perfclinic.model.formatting import listed
from perfclinic.model.metrics import METRICS
from perfclinic.model.names import shortened
from perfclinic.model.places import Place, Places
from perfclinic.model.result import Result
from perfclinic.summary.recommendations import gain_of
from reports.blocks import (
    Block,
    Entry,
    Fields,
    Heading,
    Link,
    Paragraph,
    Quotation,
    Section,
    Slot,
    Text,
    WalkLink,
    Workings,
    joined,
    quiet,
    strong,
)
from reports.sections import phrases
from reports.sources import rests_on

# By whether the evidence gives every answer on the way, and whether the assessor gave or accepted every one.
BASES = {
    (True, True): "Confirmed by the assessor",
    (True, False): "From the evidence, not yet confirmed",
    (False, True): "The assessor’s judgement",
    (False, False): "Partly judgement, not yet confirmed",
}
OPPOSITES = {WORDS[op]: WORDS[other] for op, other in {">": "<=", ">=": "<", "<": ">=", "<=": ">"}.items()}
ON_GAINS = (
    "A gain is the speed-up if that one cause vanished. Gains overlap, so never add or multiply them. "
    "Causes, remedies and gains are Perfclinic’s proposal, and no part of SHAREing’s method."
)
ON_LEADS = (
    "These are not findings. Each rests on something that was not measured, so measure that before acting."
)


def sections(result: Result) -> Iterator[Section]:
    diagnosis, entries = result.diagnosis, Entries(result)
    blocks: list[Block] = []
    if diagnosis.findings:
        blocks += [Paragraph(ON_GAINS, "intro"), *entries.of("Finding", diagnosis.findings)]
    elif diagnosis.leads or diagnosis.notes:
        blocks.append(Paragraph("No cause has been established."))
    if diagnosis.leads:
        blocks += [Heading("Provisional leads", "leads"), Paragraph(ON_LEADS, "intro")]
        blocks += entries.of("Lead", diagnosis.leads)
    if diagnosis.notes:
        slight = joined((_slight(result, note) for note in diagnosis.notes), " ")
        blocks.append(Paragraph([strong("Too small to matter:"), " ", slight]))
    if blocks:
        yield Section("findings", "Findings", [*blocks, Slot("findings", result)])


def quoted_places(result: Result) -> list[Place]:
    """Those whose source lines are printed."""
    firsts = (
        spot for found in (*result.diagnosis.findings, *result.diagnosis.leads) for spot in found.where[:1]
    )
    return Places(result).of(spot for spot in firsts if spot.source)


def basis(found: Conclusion) -> str:
    if found.contradicted:
        return "Not borne out by the evidence"
    return "Provisional" if found.assumes else BASES[found.by_evidence, found.confirmed]


class Entries:
    """What one entry, or a recommendation, has said in full, a later one only refers to."""

    def __init__(self, result: Result, *, stand_alone: bool = False) -> None:
        self._result, self._places = result, Places(result)
        kept = () if stand_alone else result.summary.kept
        self._recommended = {each.key: (rank, each) for rank, each in enumerate(kept, start=1)}
        self._dropped = {each.key for each in result.summary.dropped if not stand_alone}
        self._told: dict[str, str] = {}
        self._quoted: set[str] = set()

    def of(self, noun: str, conclusions: Iterable[Conclusion]) -> Iterator[Entry]:
        for rank, found in enumerate(conclusions, start=1):
            label = f"{noun} {rank}"
            title: Text = [f"{label}: ", WalkLink(found.outcome.title, found.graph, found.subject)]
            tone = "finding " + ("provisional" if found.assumes else found.outcome.kind)
            yield Entry(title, list(self._blocks(label, found)), _anchor(label), tone, found.outcome.id)
            self._told.setdefault(_key(found), label)

    def _blocks(self, label: str, found: Conclusion) -> Iterator[Block]:
        earlier = self._told.get(_key(found))
        recommended = None if found.assumes else self._recommended.get(_key(found))
        yield Paragraph([basis(found), " · ", found.outcome.kind_label, self._kernel(found)], "aside")
        if not (earlier or recommended):
            yield Paragraph(found.outcome.finding)
        if found.remark:
            yield Paragraph(strong(found.remark))
        if asked := self._questions([*found.assumes, *found.contradicted]):
            yield Paragraph(asked, "aside")
        yield from self._where(found)
        if grounds := self._grounds(found):
            yield Paragraph(grounds)
        if earlier:
            yield Paragraph(
                ["The cause and remedy are those of ", Link(earlier.lower(), _anchor(earlier)), "."]
            )
        elif recommended:
            link = Link(
                f"recommendation {recommended[0]}", f"recommendation-{recommended[0]}", with_page=True
            )
            yield Paragraph(
                ["The remedy and its gain are in " if found.gain_term else "The remedy is in ", link, "."]
            )
        elif _key(found) in self._dropped and not found.assumes:
            yield Paragraph("The assessor has left its remedy out of the recommendations.")
        else:
            yield Paragraph([strong("If it holds:" if found.assumes else "What to do:"), " ", found.remedy])
        if found.gain_term and (earlier or not recommended):
            yield Paragraph([strong("What it could bring:"), " ", gain_of(self._result, found)])
        yield Workings(label, [Fields(list(self._workings(found)))], "Gain, threshold and assumptions")

    def _questions(self, ids: Sequence[str]) -> str:
        """In words, since a remark names them by their ids."""
        graphs = self._result.diagnosis.graphs.values()
        asks = {question.id: question.asks for graph in graphs for question in graph.questions}
        return " ".join(f"{each}: {asks[each]}" for each in dict.fromkeys(ids) if each in asks)

    def _kernel(self, found: Conclusion) -> Text:
        if not found.subject:
            return None
        share = self._result.diagnosis.kernels.get(found.subject)
        return [
            " · kernel ",
            phrases.kernel(self._result, found.subject, 160),
            share and [", ", share, " of kernel time"],
        ]

    def _where(self, found: Conclusion) -> Iterator[Block]:
        if not found.where:
            return
        first, *others = self._places.of(found.where)
        whole = " of the cores’ time" + (", over the whole function" if first.position else "")
        yield Paragraph(
            [strong("Where:"), " ", phrases.place(first), " (", first.spot.share_term, whole, ")."]
        )
        if first.position not in self._quoted:
            yield Quotation(first)
            self._quoted.add(first.position)
        if others:
            also = joined(([phrases.place(each), " (", each.spot.share_term, ")"] for each in others), "; ")
            yield Paragraph(["Also in ", also, "."])

    def _grounds(self, found: Conclusion) -> Text:
        if evidence := compared(self._result, found.evidence, with_sources=True):
            return [strong("Evidence:"), " ", evidence]
        walks = self._result.diagnosis.walks
        walk = next(each for each in walks if each.id == found.graph and found.subject in ("", each.subject))
        step = walk.step_at(found.question.id)
        if not (step and step.answer) or step.answer.reply == "unknown":
            return None
        answer = step.answer
        said = f" {found.question.asks} {answer.label}. {shortened(answer.note, 240)}".rstrip()
        return [strong("Judgement:"), said, phrases.signed(answer.author, answer.time)]

    def _workings(self, found: Conclusion) -> Iterator[tuple[Text, Text]]:
        graph = self._result.diagnosis.graphs[found.graph]
        yield (
            "Question",
            f"{found.question.id} of the {graph.title} graph. Threshold: {found.question.source}.",
        )
        if found.gain_term:
            gain = self._result.facts[found.gain_term.fact]
            is_open = (
                " This is no ceiling: the figures are incomplete, or the cure may do more than they show."
            )
            yield (
                "Gain",
                [
                    quiet(gain.source.name),
                    " = ",
                    strong(found.gain_term),
                    ".",
                    is_open if gain.bound == "lower" else None,
                ],
            )
        elif found.outcome.gain:
            yield "Gain", f"Not estimated. {found.outcome.gain}"
        if found.assumptions:
            yield "Assumed", " ".join(found.assumptions)


def compared(result: Result, comparisons: Iterable[Comparison], *, with_sources: bool = False) -> list[Text]:
    """Those that have a figure, each as a sentence."""
    sentences: list[Text] = []
    for each in comparisons:
        if (figure := each.figure).number is not None:
            sources = listed([shortened(source, 80) for source in rests_on(result, figure.fact)], 3)
            source: Text = [" ", quiet(f"({sources})")] if with_sources else None
            sentences.append(
                [f"{figure.meaning}: ", Term(figure.text, figure.fact), _threshold(each), source, "."]
            )
    return joined(sentences, " ")


def _threshold(comparison: Comparison) -> str:
    if METRICS[comparison.name].unit == "flag":
        return ""
    requirement = comparison.figure.requirement
    if comparison.holds is None:
        return f", which may or may not be {requirement}"
    if comparison.holds:
        return f", which is {requirement}"
    words = next(words for words in OPPOSITES if requirement.startswith(words))
    return f", which is {OPPOSITES[words]}{requirement.removeprefix(words)}"


def _slight(result: Result, note: Conclusion) -> Text:
    where: Text = [phrases.kernel(result, note.subject), ", "] if note.subject else None
    gain: Text = ["at best ", note.gain_term] if note.gain_term else "no loss of time was shown"
    title = WalkLink(note.outcome.title, note.graph, note.subject)
    return [title, " (", where, gain, ").", f" {note.remark}".rstrip()]


def _key(found: Conclusion) -> str:
    return f"{found.graph}/{found.outcome.id}"


def _anchor(label: str) -> str:
    return label.lower().replace(" ", "-")
