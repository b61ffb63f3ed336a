"""Sections as plain text, for a terminal and for the JSON. Pictures and workings are left out."""

import textwrap
from collections.abc import Iterable, Iterator

from perfclinic.model.names import shortened
from reports import blocks as b

WIDEST_CELL, WIDEST_SOURCE = 80, 100
STEP = "  "


class TextWriter:
    def __init__(self, width: int | None = None) -> None:
        """Without a width, a paragraph is one line."""
        self._width = width

    def section(self, section: b.Section) -> Iterator[str]:
        if lines := "\n".join(self.blocks(section.blocks)).strip("\n"):
            yield from ("", section.title, "=" * len(section.title), lines)

    def blocks(self, every: Iterable[b.Block], indent: str = "") -> Iterator[str]:
        for block in every:
            yield from self._block(block, indent)

    def slot(self, slot: b.Slot, indent: str) -> Iterator[str]:
        return self.blocks(slot.otherwise, indent)

    def _block(self, block: b.Block, indent: str) -> Iterator[str]:
        match block:
            case b.Paragraph() if block.style != "guide":
                yield self._wrapped(indent, b.plain(block.text))
            case b.Heading():
                yield "\n" + self._wrapped(indent, b.plain(block.text))
            case b.Items():
                yield from (self._wrapped(f"{indent}- ", b.plain(item)) for item in block.items)
            case b.Fields():
                yield from self._fields(block, indent)
            case b.Table():
                yield from _table(block, indent)
            case b.Script():  # Never wrapped, so that it can be copied.
                yield textwrap.indent(block.text, indent + STEP)
            case b.Quotation():
                for line in block.place.lines:
                    yield f"{indent}{STEP}{line.margin} | {shortened(line.text, WIDEST_SOURCE)}".rstrip()
            case b.Prose():
                yield textwrap.indent(block.markdown.strip(), indent)
            case b.Entry():
                yield "\n" + self._wrapped(
                    indent, b.plain(block.title) + (f" ({block.key})" if block.key else "")
                )
                yield from self.blocks(block.blocks, indent + STEP)
            case b.Beside():
                yield from self.blocks([*block.left, *block.right], indent)
            case b.Slot():
                yield from self.slot(block, indent)

    def _fields(self, fields: b.Fields, indent: str) -> Iterator[str]:
        for label, value in fields.rows:
            if isinstance(value, b.Script):
                yield f"{indent}{b.plain(label)}:"
                yield from self._block(value, indent)
            else:
                yield self._wrapped(f"{indent}{b.plain(label)}: ", b.plain(value), indent + STEP)

    def _wrapped(self, opening: str, text: str, hanging: str | None = None) -> str:
        if self._width is None:
            return opening + text
        return textwrap.fill(
            text,
            self._width,
            initial_indent=opening,
            subsequent_indent=" " * len(opening) if hanging is None else hanging,
            break_long_words=False,
            break_on_hyphens=False,
        )


def _table(table: b.Table, indent: str) -> Iterator[str]:
    texts = [[column.title for column in table.columns], *(row.cells for row in table.rows)]
    rows = [[shortened(b.plain(cell).replace("\n", "; "), WIDEST_CELL) for cell in row] for row in texts]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield f"\n{indent}{table.title}" if table.shows_title else ""
    for row in rows:
        cells = zip(row, widths, table.columns, strict=True)
        padded = (
            cell.rjust(width) if column.is_number else cell.ljust(width) for cell, width, column in cells
        )
        yield f"{indent}{STEP}{'  '.join(padded)}".rstrip()
