"""The concept graph's geometry, for templates/guide/picture.html."""

import logging
import textwrap
from typing import NamedTuple

from assessments.walks.guide.plan import Plan, Stop
from decision_trees.drawing.layout import Arrow, LayoutError, Point, lay_out
from decision_trees.guide import concepts

logger = logging.getLogger(__name__)
WIDTH, HEIGHT, LINE, LETTERS = 132, 42, 15, 15


class Box(NamedTuple):
    stop: Stop
    left: int
    top: int
    lines: list[tuple[int, str]]  # With the height of each baseline.


class Link(NamedTuple):
    shape: str
    on_path: bool


class Picture(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    links: list[Link]
    box_size: tuple[int, int] = (WIDTH, HEIGHT)


def draw(plan: Plan) -> Picture | None:
    """Laid out downwards and then turned, since many concepts share a level and few levels exist."""
    names = list(concepts())
    edges = [(earlier, name) for name in names for earlier in concepts()[name].prerequisites]
    try:
        layout = lay_out(
            ((HEIGHT, WIDTH),) * len(names), tuple((names.index(a), names.index(b)) for a, b in edges)
        )
    except LayoutError:
        logger.exception("The concept graph could not be drawn.")
        return None
    boxes = [_box(plan.stop(name), centre) for name, centre in zip(names, layout.centres, strict=True)]
    links = [
        Link(_shape(arrow), set(edge) <= set(plan.path))
        for edge, arrow in zip(edges, layout.arrows, strict=True)
    ]
    boxes.sort(key=lambda box: (box.left, box.top))  # The Tab key goes down each column in turn.
    links.sort(key=lambda link: link.on_path)  # The path is painted last.
    return Picture(round(layout.height), round(layout.width), boxes, links)


def _box(stop: Stop, centre: Point) -> Box:
    y, x = centre
    lines = textwrap.wrap(stop.concept.title, LETTERS)
    first = (HEIGHT - LINE * len(lines)) // 2 + 12
    placed = [(first + LINE * index, line) for index, line in enumerate(lines)]
    return Box(stop, round(x - WIDTH / 2), round(y - HEIGHT / 2), placed)


def _shape(arrow: Arrow) -> str:
    start, *curve = (f"{x:.1f},{y:.1f}" for y, x in arrow.curve)
    return f"M{start} C{' '.join(curve)}"
