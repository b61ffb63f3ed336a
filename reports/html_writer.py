"""Sections as HTML, for the report and for the site's pages. Nothing that a block holds becomes markup."""

from collections.abc import Callable, Iterable, Sequence
from html import escape

from perfclinic.model.facts import Term
from perfclinic.model.formatting import counted
from reports import blocks as b
from reports.charts.flame import flame_chart
from reports.markup import render_markdown

STYLES = {
    "strong": "<strong>{}</strong>",
    "quiet": '<span class="quiet">{}</span>',
    "code": "<code>{}</code>",
}
LONG_CELL = 400  # A row with more text than this may break over two pages.


class HtmlWriter:
    """Outputs differ in the public methods: where a number leads, and what becomes of long or deep parts."""

    most_rows: int | None = None
    most_items: int | None = None
    serves_phones = False  # Its stylesheet chooses between a chart's two forms.

    def __init__(self, address_of: Callable[[Term], tuple[str, str] | None]) -> None:
        """`address_of` gives the link and the tooltip of a figure, if it has any."""
        self._address_of = address_of
        self._regions: dict[str, int] = {}

    def blocks(self, every: Iterable[b.Block], level: int = 3) -> str:
        return "\n".join(filter(None, (self._block(each, level) for each in every)))

    def slot(self, slot: b.Slot, level: int) -> str:
        return self.blocks(slot.otherwise, level)

    def workings(self, workings: b.Workings, level: int) -> str:
        label = f'{escape(workings.label)}<span class="visually-hidden">: {escape(workings.title)}</span>'
        return (
            f'<details class="folded"><summary>{label}</summary>'
            f"{self.blocks(workings.blocks, level)}</details>"
        )

    def flames(self, flames: b.Flames, level: int) -> str:
        blocks: list[b.Block] = []
        for graph in (each.for_paper() for each in flames.graphs):
            blocks += [b.Heading(graph.title), b.Charts(lambda graph=graph: [flame_chart(graph)], "wide")]  # type: ignore[misc]
            if graph.is_cut:
                blocks.append(b.Paragraph("Deeper calls are not drawn.", "aside"))
        return self.blocks(blocks, level)

    def walk_link(self, link: b.WalkLink) -> str:
        return self.text(link.text)

    def key(self, key: str) -> str:
        return ""

    def text(self, text: b.Text) -> str:
        match text:
            case None:
                return ""
            case str():
                return escape(text).replace("\n", "<br>")
            case Term():
                return self._cited(text)
            case b.Styled():
                inner = self.text(text.text)
                return STYLES[text.style].format(
                    inner.replace("::", "::<wbr>") if text.style == "code" else inner
                )
            case b.Link():
                page = f'<a class="page" href="#{escape(text.anchor)}" hidden></a>' if text.with_page else ""
                return f'<a href="#{escape(text.anchor)}">{self.text(text.text)}</a>{page}'
            case b.WalkLink():
                return self.walk_link(text)
            case b.Badge():
                shape = f'<span aria-hidden="true">{escape(text.shape)}</span>'
                return f'<span class="verdict {escape(text.tone)}">{shape} {escape(text.label)}</span>'
        return "".join(map(self.text, text))

    def _cited(self, term: Term) -> str:
        if not term.fact or (found := self._address_of(term)) is None:
            return escape(term.text)
        address, about = found
        title = f' title="{escape(about)}"' if about else ""
        return f'<a class="cited" href="{escape(address)}"{title}>{escape(term.text)}</a>'

    def _block(self, block: b.Block, level: int) -> str:
        match block:
            case b.Paragraph():
                return f"<p{_attribute('class', block.style)}>{self.text(block.text)}</p>"
            case b.Heading():
                return f"<h{level}{_attribute('id', block.anchor)}>{self.text(block.text)}</h{level}>"
            case b.Items():
                return self._items(block)
            case b.Fields():
                return self._fields(block)
            case b.Table():
                return self._table(block)
            case b.Script():
                return f"<pre data-copy>{escape(block.text)}</pre>"
            case b.Quotation():
                return _quotation(block)
            case b.Prose():
                return f'<div class="prose">{render_markdown(block.markdown, level)}</div>'
            case b.Charts():
                return self._charts(block)
            case b.Flames():
                return self.flames(block, level)
            case b.Entry():
                return self._entry(block, level)
            case b.Beside():
                sides = (f"<div>{self.blocks(side, level)}</div>" for side in (block.left, block.right))
                return f'<div class="beside">{"".join(sides)}</div>'
            case b.Workings():
                return self.workings(block, level)
            case b.Slot():
                return self.slot(block, level)

    def _items(self, block: b.Items) -> str:
        shown = list(block.items[: self.most_items if block.can_be_long else None])
        if more := len(block.items) - len(shown):
            shown.append(b.quiet(f"{more:,} more are not printed."))
        return f"<ul>{''.join(f'<li>{self.text(each)}</li>' for each in shown)}</ul>" if shown else ""

    def _fields(self, block: b.Fields) -> str:
        rows = []
        for label, value in block.rows:
            cell = self._block(value, 0) if isinstance(value, b.Script) else self.text(value)
            length = len(value.text if isinstance(value, b.Script) else b.plain(value))
            kind = _attribute("class", "long" if length > LONG_CELL else "")
            rows.append(f'<tr{kind}><th scope="row">{self.text(label)}</th><td>{cell}</td></tr>')
        return f'<table class="fields"><tbody>{"".join(rows)}</tbody></table>' if rows else ""

    def _table(self, table: b.Table) -> str:
        classes = ("num" if each.is_number else "roomy" if each.is_roomy else "" for each in table.columns)
        kinds = [_attribute("class", each) for each in classes]
        head = "".join(
            f'<th scope="col"{kind}>{self.text(column.title)}</th>'
            for column, kind in zip(table.columns, kinds, strict=True)
        )
        rows, body = _thinned(table.rows, self.most_rows), []
        for row in rows:
            name, *cells = zip(kinds, map(self.text, row.cells), strict=True)
            others = "".join(f"<td{kind}>{cell}</td>" for kind, cell in cells)
            long = _attribute("class", "long" if len(b.plain(row.cells)) > LONG_CELL else "")
            body.append(f'<tr{long}><th scope="row"{name[0]}>{name[1]}</th>{others}</tr>')
        title = table.title
        if is_thinned := len(rows) < len(table.rows):
            title += f" ({len(rows)} of {counted(len(table.rows), 'row')})"
        caption = f"<caption>{escape(title)}</caption>" if table.shows_title or is_thinned else ""
        is_narrow = len(table.columns) < 5 and all(column.is_number for column in table.columns[1:])
        kind = (
            "listing slender"
            if is_narrow and all(len(b.plain(row.cells[0])) < 45 for row in rows)
            else "listing"
        )
        content = (
            f'<table class="{kind}">{caption}<thead><tr>{head}</tr></thead><tbody>{"".join(body)}</tbody>'
            "</table>"
        )
        is_short = len(rows) < 12 and sum(len(b.plain(row.cells)) for row in rows) < 2 * LONG_CELL
        return self.scrolling("wide together" if is_short else "wide", table.title, content)

    def _charts(self, charts: b.Charts) -> str:
        figures = "".join(f'<figure class="chart">{each}</figure>' for each in charts.draw() if each)
        if charts.draw_narrow and self.serves_phones:
            narrow = "".join(f'<figure class="chart">{each}</figure>' for each in charts.draw_narrow())
            return (
                f'<div class="across for-wide">{figures}</div><div class="across for-narrow">{narrow}</div>'
            )
        if charts.draw_narrow:  # Cut off, it would mislead, so it shrinks instead.
            return f'<div class="across">{figures}</div>'
        if charts.size in ("wide", "tall"):
            return self.scrolling(
                f"wide {'across' if charts.size == 'wide' else 'walked'}", "Picture", figures
            )
        return (
            f'<div class="{"charts" if charts.size == "half" else "inset"}">{figures}</div>'
            if figures
            else ""
        )

    def scrolling(self, kind: str, name: str, content: str) -> str:
        """The keyboard must reach what scrolls, and a screen reader tell such regions apart."""
        self._regions[name] = count = self._regions.get(name, 0) + 1
        label = escape(name if count == 1 else f"{name} {count}")
        return f'<div class="{kind}" tabindex="0" role="region" aria-label="{label}">{content}</div>'

    def _entry(self, entry: b.Entry, level: int) -> str:
        level += entry.is_under_a_heading
        title = f"<h{level}>{self.text(entry.title)}{self.key(entry.key) if entry.key else ''}</h{level}>"
        attributes = _attribute("class", f"entry {entry.tone}".strip()) + _attribute("id", entry.anchor)
        return f"<div{attributes}>{title}{self.blocks(entry.blocks, level + 1)}</div>"


def _attribute(name: str, value: str) -> str:
    return f' {name}="{escape(value)}"' if value else ""


def _quotation(block: b.Quotation) -> str:
    lines = []
    for line in block.place.lines:
        tag = "mark" if line.is_marked else "span"
        lines.append(
            f'<{tag}><span class="margin">{escape(line.margin)}  </span>{escape(line.text)}\n</{tag}>'
        )
    return f'<pre class="quoted">{"".join(lines)}</pre>' if lines else ""


def _thinned(rows: Sequence[b.Row], most: int | None) -> Sequence[b.Row]:
    """The first, the last, the key rows, and a choice between them that is densest where curves bend."""
    if most is None or len(rows) <= most:
        return rows
    keys = [index for index, row in enumerate(rows) if row.is_key][: most // 2]
    even = most - len(keys)
    kept = {*keys, *(round(step + (len(rows) - even) * (step / (even - 1)) ** 3) for step in range(even))}
    return [rows[index] for index in sorted(kept)]
