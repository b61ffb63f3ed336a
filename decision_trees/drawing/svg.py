"""What both pictures share. Attributes colour them for print; classes let a stylesheet recolour them."""

import textwrap
from html import escape
from typing import NamedTuple

from decision_trees.graph import Outcome, Question
from decision_trees.walking import Branch, Step, Walk


class Look(NamedTuple):
    fill: str
    stroke: str
    ink: str
    dashed: bool = False


MUTED, ACCENT, AMBER, GREEN, RED = "#556170", "#155a9c", "#825000", "#17683f", "#ad2420"
LOOKS = {
    "unvisited": Look("#ffffff", "#b9c1cb", MUTED),
    "answered": Look("#e6f0fa", ACCENT, "#1a232e"),
    "waiting": Look("#ffffff", ACCENT, "#1a232e"),
    "passed": Look("#ffffff", MUTED, "#1a232e", dashed=True),
    "provisional": Look("#fdf1d6", AMBER, "#1a232e", dashed=True),
    "suggested": Look("#e2f3e9", GREEN, "#1a232e", dashed=True),
    "doubted": Look("#ffffff", RED, "#1a232e"),
    "found": Look("#fce9e7", RED, "#1a232e"),
    "indicated": Look("#fce9e7", RED, "#1a232e", dashed=True),
    "ended": Look("#eef1f4", MUTED, "#1a232e"),
    "current": Look(ACCENT, ACCENT, "#ffffff"),
}
REMARKS = {"suggested": "evidence", "doubted": "recheck", "passed": "passed"}
EDGE_COLOURS = {
    "passed": "#8d97a3",
    "unvisited": "#8d97a3",
    "answer": ACCENT,
    "suggested": GREEN,
    "second": ACCENT,
    "more": ACCENT,
    "provisional": AMBER,
}
EDGE_DASHES = {"second": "5 2.5", "more": "5 2.5", "provisional": "2 3", "passed": "2 3"}


def state_of(walk: Walk, node: str) -> str:
    """The key of the node's look."""
    if step := walk.step_at(node):
        if step.contradicted or step.unsupported:
            return "doubted"
        if step.is_passed:
            return "passed"
        if step.answer is None:
            return "waiting"
        if step.route.provisional or step.answer.reply == "unknown":
            return "provisional"
        return "answered" if step.confirmed else "suggested"
    if finding := walk.finding_at(node):
        if finding.route.provisional:
            return "provisional"
        if finding.outcome.kind != "flaw" or finding.is_refined or finding.is_note:
            return "ended"
        way = (walk.step_at(place.node) for place in finding.route.places if place.graph == walk.id)
        return "found" if all(step and (step.confirmed or step.is_passed) for step in way) else "indicated"
    return "unvisited"


def basis_of(step: Step, branch: Branch) -> str:
    """The key of the edge's colour."""
    return "suggested" if branch.basis == "answer" and not step.confirmed else branch.basis


def caption_of(walk: Walk, node: Question | Outcome) -> str:
    """Says in a word what the colour says."""
    state = state_of(walk, node.id)
    if isinstance(node, Question):
        remark = REMARKS.get(state, walk.graph.publisher if node.published else "")
        return f"{node.id} · {remark}" if remark else node.id
    if node.kind == "jump":
        return f"Go to {node.id.partition('/')[2]}"
    kind = kind_of(walk, node)
    return f"{kind} · to {node.further.partition('/')[2]}" if "/" in node.further else kind


def kind_of(walk: Walk, outcome: Outcome) -> str:
    finding = walk.finding_at(outcome.id)
    if finding and finding.is_refined:
        return "Refined"
    if finding and finding.is_note:
        return "Note"
    return "Lead" if finding and finding.route.provisional else outcome.kind_label


def wrap(text: str, width: int) -> list[str]:
    """A word stays whole unless it is far longer than any English one."""
    overlong = any(len(word) > 24 for word in text.split())
    return textwrap.wrap(text, width, break_long_words=overlong) or [""]


def tag(name: str, content: str = "", **attributes: object) -> str:
    """Attributes are escaped, and left out where None; the content must be markup already."""
    pairs = "".join(_attribute(key, value) for key, value in attributes.items() if value is not None)
    return f"<{name}{pairs}>{content}</{name}>"


def _attribute(key: str, value: object) -> str:
    shown = f"{value:.1f}" if isinstance(value, float) else str(value)
    return f' {key.rstrip("_").replace("_", "-")}="{escape(shown)}"'


def text(words: str, x: float, y: float, **attributes: object) -> str:
    return tag("text", escape(words), x=x, y=y, **attributes)


def box(look: Look, x: float, y: float, width: float, height: float, **attributes: object) -> str:
    paint = {"fill": look.fill, "stroke": look.stroke, "stroke_dasharray": "4 3" if look.dashed else None}
    return tag("rect", "", x=x, y=y, width=width, height=height, **paint, **attributes)


def line(basis: str, d: str) -> str:
    paint = {"stroke": EDGE_COLOURS[basis], "stroke_dasharray": EDGE_DASHES.get(basis)}
    return tag("path", "", d=d, fill="none", stroke_width=1 if basis == "unvisited" else 2, **paint)


def picture(content: str, width: float, height: float, scale: float = 1, **attributes: object) -> str:
    size = {"width": round(width * scale), "height": round(height * scale)}
    frame = {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {width:.0f} {height:.0f}"}
    return tag("svg", content, font_family="sans-serif", **frame, **size, **attributes)
