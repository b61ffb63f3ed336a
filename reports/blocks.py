"""What a section is made of. Sections say what to show; each output decides how these look."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Union

from perfclinic.model.facts import Term
from perfclinic.model.places import Place
from reports.flames import FlameGraph

# A plain string is always shown as text. A Term leads to its source, and None shows nothing.
Text = Union[str, Term, "Styled", "Link", "Badge", "WalkLink", Sequence["Text"], None]


@dataclass(frozen=True)
class Styled:
    style: Literal["strong", "quiet", "code"]
    text: Text


@dataclass(frozen=True)
class Link:
    """To another part of the same report. On paper it may name the page."""

    text: Text
    anchor: str
    with_page: bool = False


@dataclass(frozen=True)
class WalkLink:
    """A link only where the reader can open the walk."""

    text: Text
    graph: str
    kernel: str = ""
    question: str = ""


@dataclass(frozen=True)
class Badge:
    shape: str
    label: str
    tone: str


@dataclass(frozen=True)
class Paragraph:
    text: Text
    # An intro stays with what follows it. An aside is small, and a guide says how to read a picture.
    style: Literal["", "intro", "aside", "guide", "lead"] = ""


@dataclass(frozen=True)
class Heading:
    text: Text
    anchor: str = ""


@dataclass(frozen=True)
class Items:
    items: Sequence[Text]
    can_be_long: bool = False  # Paper then lists only the first few.


@dataclass(frozen=True)
class Fields:
    rows: Sequence[tuple[Text, Union[Text, "Script"]]]


class Column(NamedTuple):
    title: Text
    is_number: bool = False
    is_roomy: bool = False  # It gets a third of the width, however long the others are.


class Row(NamedTuple):
    cells: Sequence[Text]  # The first names the row.
    is_key: bool = False  # It stays when paper thins a long table out.


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    shows_title: bool = True


@dataclass(frozen=True)
class Script:
    text: str


@dataclass(frozen=True)
class Quotation:
    """The source lines at a place."""

    place: Place


@dataclass(frozen=True)
class Prose:
    markdown: str


@dataclass(frozen=True)
class Charts:
    """Drawn only by the outputs that have pictures. One, or two side by side."""

    draw: Callable[[], Iterable[str]]
    size: Literal["half", "wide", "tall", "small"] = "half"
    draw_narrow: Callable[[], Iterable[str]] | None = None  # The same, for a phone.


@dataclass(frozen=True)
class Flames:
    graphs: Sequence[FlameGraph]


@dataclass(frozen=True)
class Entry:
    title: Text
    blocks: Sequence["Block"]
    anchor: str = ""
    tone: str = ""
    key: str = ""  # What a decision or a script calls it. Paper leaves it out.
    is_under_a_heading: bool = False  # Its title is then one level lower.


@dataclass(frozen=True)
class Beside:
    left: Sequence["Block"]
    right: Sequence["Block"]


@dataclass(frozen=True)
class Workings:
    """Formulae, symbols and detail: folded on a page, in the appendix on paper, and not in a terminal."""

    title: str
    blocks: Iterable["Block"]
    label: str = "Workings"


@dataclass(frozen=True)
class Slot:
    """Where an output may put something of its own, such as a form. The others show `otherwise`."""

    name: str
    subject: Any = None
    otherwise: Iterable["Block"] = ()


Block = (
    Paragraph | Heading | Items | Fields | Table | Script | Quotation | Prose
    | Charts | Flames | Entry | Beside | Workings | Slot
)  # fmt: skip


class Section(NamedTuple):
    id: str
    title: str
    blocks: Sequence[Block]


def strong(*text: Text) -> Styled:
    return Styled("strong", text)


def quiet(*text: Text) -> Styled:
    return Styled("quiet", text)


def code(text: str) -> Styled:
    return Styled("code", text)


def joined(texts: Iterable[Text], between: str) -> list[Text]:
    parts: list[Text] = [part for text in texts if text for part in (between, text)]
    return parts[1:]


def plain(text: Text) -> str:
    match text:
        case None:
            return ""
        case str():
            return text
        case Badge():
            return f"{text.shape} {text.label}"
        case Term() | Styled() | Link() | WalkLink():
            return plain(text.text)
    return "".join(map(plain, text))
