"""The whole graph, with a walk marked on it."""

import math
from collections.abc import Mapping
from html import escape
from itertools import pairwise

from decision_trees.drawing import svg
from decision_trees.drawing.layout import Arrow, Point, lay_out
from decision_trees.graph import Outcome, Question
from decision_trees.walking import Walk

FONT, SMALL_FONT, LINE = 13.5, 11, 15
LETTER = 0.55  # Of the font size; generous, as the reader's font is not known.
COLUMNS = 13


def draw_graph(walk: Walk, *, current: str = "", links: Mapping[str, str] | None = None) -> str:
    """`links` has a URL for each node that is to be a link. Raises LayoutError."""
    graph, nodes = walk.graph, list(walk.graph.nodes.values())
    index = {node.id: number for number, node in enumerate(nodes)}
    edges = [(question.id, side.capitalize(), target) for question, side, target in graph.edges]
    edges += [aside for aside in graph.asides if aside[2] in index and not graph.leads_to(aside[0], aside[2])]
    layout = lay_out(
        tuple(_size(node) for node in nodes), tuple((index[start], index[end]) for start, _, end in edges)
    )
    walked = _walked(walk)
    parts = [
        _edge(arrow, label, walked.get((start, end), "unvisited"))
        for (start, label, end), arrow in zip(edges, layout.arrows, strict=True)
    ]
    for node, centre in zip(nodes, layout.centres, strict=True):
        drawn = _node(walk, node, centre, node.id == current)
        if links and node.id in links:
            drawn = svg.tag(
                "a", drawn, href=links[node.id], aria_current="step" if node.id == current else None
            )
        parts.append(drawn)
    label = f"{graph.title} decision graph"
    return svg.picture(
        "".join(parts), layout.width, layout.height, class_="graph", role="group", aria_label=label
    )


def _walked(walk: Walk) -> dict[tuple[str, str], str]:
    """The basis of each marked edge, by its two ends. A lead's way runs on beyond the steps."""
    edges: dict[tuple[str, str], str] = {}
    for lead in walk.leads:
        way = [place.node for place in lead.route.places if place.graph == walk.id]
        edges |= dict.fromkeys(pairwise([*way, lead.outcome.id]), "provisional")
    for step in walk.steps + walk.open_questions:
        if (interim := walk.finding_at(step.question.so_far)) and not interim.route.provisional:
            edges[step.question.id, interim.outcome.id] = "more"
        edges |= {(step.question.id, branch.target): svg.basis_of(step, branch) for branch in step.branches}
    for found in walk.findings + walk.refined:
        if found.further and found.further.graph == walk.id:
            edges[found.outcome.id, found.further.node] = "more"
    return edges


def _size(node: Question | Outcome) -> Point:
    lines = svg.wrap(node.title, COLUMNS)
    return max(100, max(map(len, lines)) * FONT * LETTER + 13), 25 + LINE * len(lines)


def _node(walk: Walk, node: Question | Outcome, centre: Point, is_current: bool) -> str:
    state = svg.state_of(walk, node.id)
    look = svg.LOOKS["current" if is_current else state]
    (x, y), (width, height) = centre, _size(node)
    top = y - height / 2
    caption = svg.caption_of(walk, node)
    hint, radius = (node.asks, 4) if isinstance(node, Question) else (node.finding, 16)
    weight = {"unvisited": 1, "waiting": 3, "doubted": 3}.get(state, 1.5)
    parts = [
        svg.tag("title", escape(hint)),
        svg.box(look, x - width / 2, top, width, height, rx=radius, stroke_width=weight),
        svg.text(caption, x, top + 15, font_size=SMALL_FONT, font_weight="bold", fill=look.ink),
        *(
            svg.text(words, x, top + 31 + LINE * row, font_size=FONT, fill=look.ink)
            for row, words in enumerate(svg.wrap(node.title, COLUMNS))
        ),
    ]
    classes = f"node {state} current" if is_current else f"node {state}"
    return svg.tag("g", "".join(parts), class_=classes, text_anchor="middle", data_node=node.id)


def _edge(arrow: Arrow, label: str, basis: str) -> str:
    start, *rest = (f"{x:.1f},{y:.1f}" for x, y in arrow.curve)
    colour = svg.EDGE_COLOURS[basis]
    if basis == "more" and label in ("Yes", "No"):
        label = "Also"  # This side was not the answer.
    x, y = _middle(arrow)
    width = max(26, 7 * len(label))
    parts = [
        svg.line(basis, f"M{start} C{' '.join(rest)}"),
        svg.tag("polygon", points=_head(arrow), fill=colour),
        svg.tag("rect", x=x - width / 2, y=y - 7, width=width, height=14, rx=7, fill="#ffffff"),
        svg.text(
            label,
            x,
            y + 4,
            font_size=11,
            text_anchor="middle",
            font_weight=None if basis == "unvisited" else "bold",
            fill=svg.MUTED if basis == "unvisited" else colour,
        ),
    ]
    # Read aloud, a run of "Yes No Yes No" would mean nothing.
    return svg.tag("g", "".join(parts), class_=f"edge {basis}", aria_hidden="true")


def _middle(arrow: Arrow) -> Point:
    """Halfway along the middle Bézier piece."""
    start = (len(arrow.curve) - 2) // 6 * 3
    a, b, c, d = arrow.curve[start : start + 4]
    return (a[0] + 3 * b[0] + 3 * c[0] + d[0]) / 8, (a[1] + 3 * b[1] + 3 * c[1] + d[1]) / 8


def _head(arrow: Arrow) -> str:
    (x, y), (tip_x, tip_y) = arrow.curve[-1], arrow.tip
    angle = math.atan2(tip_y - y, tip_x - x)
    dx, dy = 4 * math.sin(angle), -4 * math.cos(angle)
    return f"{tip_x:.1f},{tip_y:.1f} {x + dx:.1f},{y + dy:.1f} {x - dx:.1f},{y - dy:.1f}"
