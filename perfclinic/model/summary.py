"""What a report's first page says. It is part of the result, so an issued report keeps its words."""

from dataclasses import dataclass
from typing import Literal

from perfclinic.model.facts import Term
from perfclinic.model.insights import Statement

Topic = Literal["run", "time", "meanwhile"]
Kind = Literal["change", "accept", "measure", "answer", "own"]
TOPICS: dict[Topic, str] = {
    "run": "What was run?",
    "time": "Where does the time go?",
    "meanwhile": "How should I run it meanwhile?",
}
WHAT_FIRST = "What should I change first?"
OWN = "own-"  # The keys of recommendations that the assessor added begin with this.
LONGEST_WORDING = 800


@dataclass(frozen=True)
class Wording:
    """An assessor's words, in the place of Perfclinic's."""

    text: str
    author: str
    time: str


@dataclass(frozen=True)
class Reply:
    topic: Topic
    statements: tuple[Statement, ...]
    fingerprint: str = ""  # Of its figures. A wording lapses when they change.
    wording: Wording | None = None
    lapsed: Wording | None = None

    @property
    def question(self) -> str:
        return TOPICS[self.topic]

    @property
    def standard_text(self) -> str:
        return " ".join(f"{each.title}. {each.text}" if each.title else each.text for each in self.statements)

    @property
    def text(self) -> str:
        return self.wording.text if self.wording else self.standard_text


@dataclass(frozen=True)
class Recommendation:
    key: str
    kind: Kind
    title: str
    advice: str
    anchor: str = ""  # Of the part of the report that says more.
    why: tuple[Term, ...] = ()
    where: str = ""
    gain: tuple[Term, ...] = ()
    commands: tuple[str, ...] = ()
    wording: Wording | None = None  # In place of the advice.
    is_dropped: bool = False

    @property
    def text(self) -> str:
        return self.wording.text if self.wording else self.advice


@dataclass(frozen=True)
class Summary:
    replies: tuple[Reply, ...] = ()  # In the order of TOPICS.
    recommendations: tuple[Recommendation, ...] = ()  # The first to follow comes first.
    is_reordered: bool = False  # By the assessor.
    unused: tuple[Wording, ...] = ()  # Of recommendations that the evidence no longer gives.

    def reply(self, topic: Topic) -> Reply:
        return next(each for each in self.replies if each.topic == topic)

    @property
    def kept(self) -> list[Recommendation]:
        return [each for each in self.recommendations if not each.is_dropped]

    @property
    def dropped(self) -> list[Recommendation]:
        return [each for each in self.recommendations if each.is_dropped]

    @property
    def edits(self) -> list[tuple[str, str]]:
        """All that the assessor did to it."""
        worded = [(each.topic, each.text) for each in self.replies if each.wording]
        reworded = [(each.key, each.text) for each in self.recommendations if each.wording]
        order = [("order", each.key) for each in self.kept if self.is_reordered]
        return [*worded, *reworded, *order, *(("dropped", each.key) for each in self.dropped)]
