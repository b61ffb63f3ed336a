"""Lines to rows of cells, where only spaces part the columns and cells may hold spaces too."""

import re
from collections import Counter
from collections.abc import Sequence

from perfclinic.model.units.durations import TIME_UNITS
from perfclinic.readers.tables.cells import Row, clean, content, is_figure

_TIME_UNIT = "|".join(TIME_UNITS)
_WIDELY_SPACED = re.compile(r"\S+(?:[ \xa0\u202f]\S+)*")
# A word, with what cannot start a cell of its own: a unit after a number, a bracket, "per rank", "count".
_WORD = re.compile(
    rf"""(?:(?:(?:number|no\.?|num\.?)\ of|wall(?:\ clock)?(?=\ time)|(?:run|loop|cpu|total|elapsed)(?=\ time)
            |mpi(?=\ (?:rank|task|proc))|(?:omp|openmp)(?=\ thread)|problem(?=\ size)|parallel(?=\ eff)
            |peak(?=\ mem)|exit(?=\ code))\ )*
        (?:"[^"]*"|[^ ]+)
        (?:(?<=\d)\ (?:{_TIME_UNIT}|%|[kmgt]i?b)(?!\S)|(?<=\d[dhm])\ \d[\d.,]*(?:h|m|min|s)(?!\S)
           |\ [(\[][^)\]]{{0,30}}[)\]]|\ (?:per|in|/|±)\ \S+|\ count(?!\S))*""",
    re.IGNORECASE | re.VERBOSE,
)


def aligned_rows(lines: Sequence[str], *, widely: bool) -> list[Row]:
    """Cells part at two or more spaces if `widely`, else at any; a line that does not fit tries the other."""
    usual, other = (_WIDELY_SPACED, _WORD) if widely else (_WORD, _WIDELY_SPACED)
    texts = [
        (number, line.replace("\t", " \t").expandtabs(), comment) for number, line, comment in content(lines)
    ]
    split = [list(usual.finditer(line)) for _, line, _ in texts]
    data = [cells for cells in split if any(is_figure(cell[0]) for cell in cells)]
    width = Counter(map(len, data)).most_common(1)[0][0] if data else 0
    widest = max(map(len, data), default=0)
    if widely and any(len(cells) == widest and not any(is_figure(c[0]) for c in cells) for cells in split):
        width = widest  # The header shows that the other rows have gaps.
    model = next((cells for cells in data if len(cells) == width), [])
    rows = []
    for (number, line, comment), cells in zip(texts, split, strict=True):
        placed = _placed(cells, model)
        if (len(cells) < 2 or len(placed) != width) and len(otherwise := list(other.finditer(line))) == width:
            placed = [cell[0] for cell in otherwise]
        rows.append(Row(number, tuple(map(clean, placed)), comment))
    return rows


def _placed(cells: list[re.Match[str]], model: list[re.Match[str]]) -> list[str]:
    """The cells of a row with gaps, each under the cell of a full row that it lines up with."""
    if 0 < len(cells) < len(model) <= 50 and "  " in cells[0].string:
        under = [
            [
                index
                for index, full in enumerate(model)
                if cell.start() < full.end() and full.start() < cell.end()
            ]
            for cell in cells
        ]
        places = {found[0]: cell[0] for found, cell in zip(under, cells, strict=True) if len(found) == 1}
        if len(places) == len(cells):
            return [places.get(index, "") for index in range(len(model))]
    return [cell[0] for cell in cells]
