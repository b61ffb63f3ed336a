"""Whether a row says that its run failed."""

from collections.abc import Sequence

from perfclinic.model.units.numbers import quoted
from perfclinic.readers.tables.cells import Row
from perfclinic.readers.tables.figures import Figures
from perfclinic.readers.tables.outcomes import EMPTY, REMARKS, says_failed, succeeded
from perfclinic.readers.tables.roles import Column
from perfclinic.readers.tables.words import words_of


def failure_of(row: Row, columns: Sequence[Column], figures: Figures) -> str:
    """Why the row's runs do not count, or nothing."""
    for column in columns:
        text = row.cell(column.index)
        if column.role == "status" and text not in EMPTY:
            good = succeeded(text.lower(), set(words_of(column.header)))
            if good is None:
                cure = "Write OK or FAILED, or ignore the column in the preview."
                raise figures.error(
                    row, column, f"{quoted(text)} does not say whether the run succeeded. {cure}"
                )
            if not good:
                return (
                    f"marked {text[:40]}"
                    if says_failed(text)
                    else f"{column.header[:40] or 'status'} is {text[:40]}"
                )
        elif set(words_of(column.header)) <= REMARKS and says_failed(text) and len(text.split()) == 1:
            return f"marked {text[:40]}"
    remarks = row.cells[len(columns) :]
    return next((f"marked {text[:40]}" for text in remarks if says_failed(text)), "")
