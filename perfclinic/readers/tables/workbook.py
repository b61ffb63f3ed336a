"""The sheets of an xlsx workbook as rows of cells, written as the spreadsheet would show them."""

import re
import warnings
from datetime import datetime, time, timedelta
from typing import IO, Any

from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.tables.cells import Kind, Row, clean

MOST_UNPACKED_BYTES = 20_000_000
MOST_SHEETS = 50
MOST_COLUMNS = 200
MOST_CELLS = 500_000

_EXPORT = "Save the sheet with the timings as CSV, and use that."


def read_sheets(file: EvidenceFile) -> dict[str, list[Row]] | None:
    """Rows by the name of their sheet, hidden sheets last; None for a file that is no workbook."""
    with file.open() as stream:
        start = stream.read(2048)
        if start.startswith(b"\xd0\xcf\x11\xe0") and file.name.lower().endswith((".xls", ".xlsx")):
            raise InputError(f"it is an old or password-protected Excel file. {_EXPORT}")
        if not start.startswith(b"PK\x03\x04"):
            return None
        if b"opendocument.spreadsheet" in start:
            raise InputError(f"it is an OpenDocument spreadsheet. {_EXPORT}")
        try:
            return _sheets(stream) if _is_workbook(stream) else None
        except InputError:
            raise
        except Exception as error:  # On a damaged file, zipfile and openpyxl raise errors of every type.
            if b"xl/" in start or file.name.lower().endswith(".xlsx"):
                raise InputError("the workbook is damaged. Save it again, as xlsx or CSV.") from error
            return None


def _is_workbook(stream: IO[bytes]) -> bool:
    from zipfile import ZipFile

    with ZipFile(stream) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return False
        # zipfile never unpacks more than an entry declares, so the declared sizes can be relied on.
        if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError(
                f"the workbook unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB. {_EXPORT}"
            )
    return True


def _sheets(stream: IO[bytes]) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which do not matter here.
        # openpyxl gives either a formula or its saved value, and both are needed to tell an empty cell.
        values, formulas = (
            load_workbook(stream, read_only=True, data_only=saved, keep_links=False)
            for saved in (True, False)
        )
        if len(values.worksheets) > MOST_SHEETS:
            raise InputError(f"the workbook has more than {MOST_SHEETS} sheets. {_EXPORT}")
        sheets: dict[str, list[Row]] = {}
        room = MOST_CELLS
        for sheet in sorted(values.worksheets, key=lambda sheet: sheet.sheet_state != "visible"):
            rows = sheets[sheet.title] = []
            pairs = zip(_cells(sheet), _cells(formulas[sheet.title]), strict=True)
            for line, (shown, typed) in enumerate(pairs, start=1):
                room -= len(shown) + 1
                if room < 0:
                    raise InputError(f"the workbook has more than {MOST_CELLS:,} cells. {_EXPORT}")
                if shown and (row := _row(line, shown[:MOST_COLUMNS], typed)).filled:
                    rows.append(row)
        return sheets


def _cells(sheet: Any) -> Any:
    sheet.reset_dimensions()  # Some programs declare a wrong extent.
    return sheet.iter_rows()


def _row(line: int, shown: Any, typed: Any) -> Row:
    cells = [_cell(cell, formula.value) for cell, formula in zip(shown, typed, strict=False)]
    kinds: dict[int, Kind] = {index: kind for index, (_, kind) in enumerate(cells) if kind}
    return Row(line, tuple(text for text, _ in cells), kinds=kinds)


def _cell(cell: Any, formula: object) -> tuple[str, Kind | None]:
    value = cell.value
    if value is None:
        # A formula that gave "" is saved as an empty string, which has the type "str".
        if formula is None or cell.data_type == "str":
            return "", None
        return formula if isinstance(formula, str) else "=…", "formula"
    style = re.sub(r'"[^"]*"|\\.', "", cell.number_format or "").lower()
    if isinstance(value, datetime) and value.year == 1900 and not re.search("[dy]", style):
        value -= datetime(1899, 12, 31)  # noqa: DTZ001 - a time of more than a day, counted from Excel's day 0.
    if isinstance(value, time):
        value = timedelta(0, value.second, value.microsecond, 0, value.minute, value.hour)
    if isinstance(value, timedelta):
        return _clock(value, style)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return (f"{value * 100:.12g}%" if "%" in style else f"{value:.15g}"), "number"
    return clean(str(value)), None


def _clock(value: timedelta, style: str) -> tuple[str, Kind]:
    minutes, seconds = divmod(round(abs(value.total_seconds()), 3), 60)
    start = f"{'-' if value.days < 0 else ''}{minutes // 60:.0f}:{minutes % 60:02.0f}"
    if "s" not in style and not seconds:
        return start, "hours"
    return f"{start}:{seconds:06.3f}".removesuffix(".000"), "number"
