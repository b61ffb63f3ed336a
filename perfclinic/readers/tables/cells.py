"""Lines to rows of cells, by a delimiter. Nothing here knows what the cells mean."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

from perfclinic.model.units.numbers import tidy

# What a spreadsheet knows of a cell beyond its text: a true number, h:mm, or a formula never calculated.
Kind = Literal["number", "hours", "formula"]

_FIGURE = re.compile(
    r"[+-]?[.,]?\d(?:\d|[.,:'_-](?=\d)| (?=\d{3}\b))*\.?(?:[eE][+-]?\d+)?(?: ?[a-zA-Zµμ%]{1,7})?"
    r"(?: ?(?:±|\+/-) ?[\d.,]+(?: ?[a-zµμ]{1,7})?)?"
    r"|(?:\d+(?:[.,]\d+)? ?(?:d|h|min|m|s) ?){2,4}"
)
_RULE = re.compile(r"[-=_+:|*~`\s\u2500-\u257f]*")
_COMMENT = re.compile(r"\s*(?:#+(?!DIV/0!|N/A|NAME\?|NUM!|REF!|VALUE!)|%+|//)")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,2}|`)(.+)\1")
_BARS = re.compile(r"(?<!\\)[|│┃║]")
_LATEX_RULE = re.compile(r"\\(?:hline|(?:top|mid|bottom)rule|(?:cline|cmidrule|begin|end)\b\S*)|\\\\.*")
_LATEX_SPAN = re.compile(r"\\multicolumn\{(\d\d?)\}\{[^}]*\}([^&]*)")


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]
    comment: bool = False  # The line started with a comment sign, which is not among the cells.
    kinds: Mapping[int, Kind] = MappingProxyType({})

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def width(self) -> int:
        """Empty cells at the end do not count."""
        return max((index + 1 for index, cell in enumerate(self.cells) if cell), default=0)


def is_figure(cell: str) -> bool:
    """Whether a cell has the look of a number or a time, with or without a unit."""
    return len(cell) < 50 and bool(_FIGURE.fullmatch(cell))


def stated_delimiter(lines: Sequence[str]) -> str | None:
    """The delimiter that a spreadsheet's `sep=;` line names."""
    stated = _SEPARATOR_LINE.fullmatch(lines[0].strip(" ")) if lines else None
    return stated[1] if stated and stated[1] != '"' else None


def content(lines: Sequence[str]) -> Iterator[tuple[int, str, bool]]:
    """Number, text and whether it is a comment, of each line that is not blank or a rule."""
    for number, line in enumerate(lines, start=1):
        if sign := _COMMENT.match(line):
            line = " " * sign.end() + line[sign.end() :]  # Keeps aligned columns in place.
        if not _RULE.fullmatch(line) and not (number == 1 and stated_delimiter(lines)):
            yield number, line, bool(sign)


def delimited_rows(lines: Sequence[str], delimiter: str) -> list[Row]:
    rows = []
    last = 0
    for number, line, comment in content(lines):
        if number <= last:
            continue
        if delimiter == "|":
            cells = _BARS.split(line.strip())
            cells = cells if cells[0] else cells[1:]
        elif delimiter == "&":
            cells = _latex_cells(line)
        else:
            more = _continuation(line, lines[number : number + 10], delimiter)
            cells, last = _csv_cells(" ".join([line, *more]), delimiter), number + len(more)
        row = Row(number, tuple(map(clean, cells)), comment)
        if not _RULE.fullmatch("".join(row.cells)):
            rows.append(row)
    return rows


def clean(cell: str) -> str:
    """A cell without padding, Markdown's emphasis, or the marks that make a spreadsheet keep text."""
    cell = tidy(cell)
    if emphasised := _EMPHASIS.fullmatch(cell):
        return emphasised[2].strip()
    return cell.removeprefix("=").strip("\"'").strip() if cell.startswith(('="', '"', "'")) else cell


def _continuation(line: str, following: Sequence[str], delimiter: str) -> Sequence[str]:
    """The further lines of a quoted cell with line breaks. A quote that is never closed swallows nothing."""
    if line.count('"') % 2 and line.rpartition('"')[0].rstrip(" ")[-1:] in ("", delimiter):
        for count, later in enumerate(following, start=1):
            if later.count('"') % 2:
                return following[:count]
    return ()


def _csv_cells(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # A cell beyond the module's size limit.
        return line.split(delimiter)


def _latex_cells(line: str) -> list[str]:
    line = _LATEX_SPAN.sub(lambda span: span[2] + "&" * (int(span[1]) - 1), _LATEX_RULE.sub("", line))
    line = re.sub(r"\\[, ;]|~|(?<=\d\})(?=\{)", " ", line.replace(r"\pm", "±").replace(r"\mu", "µ"))
    line = re.sub(r"\\(second|minute|hour|milli|micro)", r"\1", line)
    return [re.sub(r"\\[a-zA-Z]+|[\\${}]", "", cell) for cell in re.split(r"(?<!\\)&", line)]
