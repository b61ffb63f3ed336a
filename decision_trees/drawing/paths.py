"""Only the paths walked, a row for each node, so that the text keeps its size on A4."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from decision_trees.drawing import svg
from decision_trees.graph import Outcome
from decision_trees.walking import Step, Walk

WIDTH, PAGE_HEIGHT = 620, 870  # 164 × 230 mm. A picture cannot break across pages.
INDENT, RAIL = 24, 12
FONT, LINE, PADDING, GAP, LABEL_GAP = 12, 14, 7, 7, 9
NAME_WIDTH, VERDICT_WIDTH, LETTER_WIDTH = 44, 175, 7
BASES = {
    "answer": "{}",
    "second": "{} side, as a second branch",
    "more": "Also, since time is left unexplained",
    "provisional": "If {} (provisional)",
    "passed": "{} side, without an answer",
}


@dataclass(frozen=True)
class Row:
    node: str
    depth: int
    parent: str = ""
    basis: str = ""  # Of the edge from the parent, as a key of the colours.
    label: str = ""  # Where the answer above does not say how the walk got here.
    repeated: bool = False  # Two branches have met.
    entry: str = ""  # How the walk gets to a row that no edge leads to.


def draw_paths(walk: Walk) -> str:
    parts, words, bottoms = [], [], dict[str, tuple[float, float]]()
    y = 1.0 - GAP
    for row in _all_rows(walk):
        x = 1.0 + INDENT * row.depth
        y += GAP + LABEL_GAP * bool(row.label) + 2 * LABEL_GAP * bool(row.entry)
        name, title, verdict, state = _contents(walk, row)
        lines = svg.wrap(title, max(12, int(WIDTH - x - NAME_WIDTH - VERDICT_WIDTH) // LETTER_WIDTH))
        if row.parent:
            parts.append(_connector(row, bottoms[row.parent], x, y))
        if row.entry:
            parts.append(svg.text(row.entry, x, y - 5, font_size=10, fill=svg.MUTED, class_="entry"))
        parts.append(_box(name, lines, verdict, state, x, y))
        words.append(f"{name} {title} {verdict}".strip())
        y += LINE * len(lines) + PADDING
        bottoms.setdefault(row.node, (x + RAIL, y))
    label = f"Paths walked in the {walk.title} graph: {'; '.join(words)}"
    content = svg.tag("title", escape(label)) + "".join(parts)
    scale = min(1, PAGE_HEIGHT / (y + 1))
    return svg.picture(content, WIDTH, y + 1, scale, class_="graph paths", role="img", font_size=FONT)


def _all_rows(walk: Walk) -> Iterator[Row]:
    """From the first question, then from where each jump lands, then the leads that stand apart."""
    seen: set[str] = set()
    steps = walk.steps + walk.open_questions
    if walk.step_at(walk.graph.root.id) or not steps:
        yield from _rows(walk, Row(walk.graph.root.id, 0), seen)
    for step in steps:
        before = step.route.places[-1:]
        if step.question.id not in seen and before and before[0].graph != walk.id:
            entry = f"Continued from {before[0].node}, in another graph"
            yield from _rows(walk, Row(step.question.id, 0, entry=entry), seen)
    for lead in walk.leads:
        if lead.outcome.id not in seen:
            entry = f"From {lead.route.places[-1].node}, beyond the undecided {', '.join(lead.route.assumes)}"
            yield Row(lead.outcome.id, 0, entry=entry)


def _rows(walk: Walk, row: Row, seen: set[str]) -> Iterator[Row]:
    """Depth first. Of two branches the first is indented, and the trunk runs past it to the second."""
    seen.add(row.node)
    yield row
    ways = [] if row.repeated else list(_ways_on(walk, row.node))
    for number, (target, basis, label) in enumerate(ways, start=1):
        depth = row.depth + (number < len(ways))
        yield from _rows(walk, Row(target, depth, row.node, basis, label, repeated=target in seen), seen)


def _ways_on(walk: Walk, node: str) -> Iterator[tuple[str, str, str]]:
    """The target, basis and label of each."""
    found, step = walk.finding_at(node), walk.step_at(node)
    if found and found.further and found.further.graph == walk.id:
        yield found.further.node, "more", "Further, for a finer cause"
    if step is None:
        return
    interim = walk.finding_at(step.question.so_far)
    if interim and interim in walk.findings and not _is_answered_to(walk, interim.outcome.id):
        yield interim.outcome.id, "more", "Found so far"
    for branch in step.branches:
        is_plain = len(step.branches) == 1 and branch.basis in ("answer", "passed")
        label = "" if is_plain else BASES[branch.basis].format(branch.side.capitalize())
        yield branch.target, svg.basis_of(step, branch), label


def _is_answered_to(walk: Walk, node: str) -> bool:
    return any((b.basis, b.target) == ("answer", node) for step in walk.steps for b in step.branches)


def _contents(walk: Walk, row: Row) -> tuple[str, str, str, str]:
    """The row's name, title, verdict and state."""
    node, state = walk.graph.nodes[row.node], svg.state_of(walk, row.node)
    if not isinstance(node, Outcome):
        if row.repeated:
            return node.id, node.title, "See above", "unvisited"
        return node.id, node.title, _verdict(walk.step_at(node.id)), state
    if row.basis == "second":
        return "", node.title, "Ruled out", "unvisited"
    if state == "unvisited":
        return "", "Nothing further on this branch", "", state
    return "", node.title, svg.kind_of(walk, node), state


def _verdict(step: Step | None) -> str:
    if step is None or step.answer is None:
        if step and step.is_passed:
            return "Too close to call" if step.suggestion.is_a_tie else "Passed, not known"
        return "Not answered yet"
    if step.contradicted or step.unsupported:
        return f"{step.answer.label} (recheck)"
    if step.overrides and step.answer.reply != "unknown":
        return f"{step.answer.label} (override)"
    return step.answer.label if step.confirmed else f"{step.answer.label} (evidence)"


def _connector(row: Row, start: tuple[float, float], x: float, y: float) -> str:
    rail, top = start
    turns, basis = rail < x, row.basis
    parts = [svg.line(basis, f"M{rail},{top} V{y + 10} H{x}" if turns else f"M{rail},{top} V{y}")]
    if row.label:
        parts.append(svg.text(row.label, rail + 14, y - 4, font_size=10, fill=svg.EDGE_COLOURS[basis]))
    return svg.tag("g", "".join(parts), class_=f"edge {basis}")


def _box(name: str, lines: list[str], verdict: str, state: str, x: float, y: float) -> str:
    look, base = svg.LOOKS[state], y + LINE + 1
    left = x + max(NAME_WIDTH, 16 + 8 * len(name)) if name else x + 10
    weight = None if name or state == "unvisited" else "bold"
    parts = [
        svg.box(look, x, y, WIDTH - 1 - x, LINE * len(lines) + PADDING, rx=3 if name else 10),
        svg.text(name, x + 8, base, fill=look.ink, font_weight="bold") if name else "",
        *(
            svg.text(words, left, base + LINE * number, fill=look.ink, font_weight=weight)
            for number, words in enumerate(lines)
        ),
        svg.text(verdict, WIDTH - 11, base, fill=look.ink, font_weight="bold", text_anchor="end"),
    ]
    return svg.tag("g", "".join(parts), class_=f"node {state}")
