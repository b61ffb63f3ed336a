"""The few SVG elements that charts are drawn with. Every value is escaped."""

from collections.abc import Iterable
from html import escape

from perfclinic.model.verdicts import Verdict

XY = tuple[float, float]

INK, MUTED, GRID, AXIS, PAPER, ACCENT = "#1c2530", "#566270", "#dde2e8", "#8792a0", "#ffffff", "#1d5a96"
VERDICT_COLOURS = {
    Verdict.GOOD: "#1b7040",
    Verdict.POTENTIAL_FLAW: "#946000",
    Verdict.SERIOUS_FLAW: "#b3261e",
}
THRESHOLD_DASHES = {Verdict.GOOD: "6 3", Verdict.POTENTIAL_FLAW: "2 2.5"}
FONT = "Noto Sans, Liberation Sans, Helvetica, Arial, sans-serif"

# Corners for a marker of radius 1, sized to look as heavy as the circle.
SHAPES: dict[str, tuple[XY, ...]] = {
    "circle": (),
    "square": ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
    "triangle": ((0, -1.3), (1.2, 0.85), (-1.2, 0.85)),
    "diamond": ((0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)),
    "wedge": ((0, 1.3), (1.2, -0.85), (-1.2, -0.85)),
}


class Svg(str):
    """Markup that a template prints as it is. Django's own class would slow the start of every command."""

    __slots__ = ()

    def __html__(self) -> str:
        return self


def element(name: str, content: str = "", /, **attributes: str | float) -> str:
    """`content` is markup. In attribute names, `class_` is class and other underscores are hyphens."""
    pairs = "".join(_attribute(key, value) for key, value in attributes.items() if value != "")
    return f"<{name}{pairs}>{content}</{name}>"


def _attribute(key: str, value: str | float) -> str:
    written = escape(value) if isinstance(value, str) else round(value, 2)
    return f' {key.rstrip("_").replace("_", "-")}="{written}"'


def text(at: XY, words: str, anchor: str = "start", **attributes: str | float) -> str:
    style = {"fill": INK, "class_": "chart-text", **attributes}
    return element("text", escape(words), x=at[0], y=at[1], text_anchor=anchor, **style)


def muted(at: XY, words: str, anchor: str = "start", **attributes: str | float) -> str:
    return text(at, words, anchor, fill=MUTED, class_="chart-muted", **attributes)


def tip(words: str) -> str:
    """What a browser shows when the pointer rests on the element that holds it."""
    return element("title", escape(words))


def path_data(points: Iterable[XY], closed: bool = False) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points) + ("Z" if closed else "")


def line(points: Iterable[XY], closed: bool = False, **attributes: str | float) -> str:
    return element("path", d=path_data(points, closed), fill="none", **attributes)


def threshold(points: Iterable[XY], verdict: Verdict, closed: bool = False) -> str:
    return line(
        points,
        closed,
        stroke=VERDICT_COLOURS[verdict],
        stroke_width=1.2,
        stroke_dasharray=THRESHOLD_DASHES[verdict],
        class_=f"chart-threshold-{verdict}",
    )


def marker(at: XY, shape: str, radius: float, **attributes: str | float) -> str:
    if shape == "circle":
        return element("circle", cx=at[0], cy=at[1], r=radius, **attributes)
    corners = ((at[0] + x * radius, at[1] + y * radius) for x, y in SHAPES[shape])
    return element("path", d=path_data(corners, closed=True), **attributes)


def picture(kind: str, size: XY, name: str, parts: Iterable[str]) -> Svg:
    width, height = size
    return Svg(
        element(
            "svg",
            tip(name) + "".join(parts),
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"0 0 {width:g} {height:g}",
            width=width,
            height=height,
            role="img",
            aria_label=name,
            font_family=FONT,
            font_size=12,
            class_=f"chart chart-{kind}",
        )
    )
