from datetime import time, timedelta
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

from perfclinic.readers.tables.preview import preview_table, source_rows
from tests.perfclinic.tables import evidence, read, times, values


def workbook(styles=(), **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell, style in dict(styles).items():
            sheet[cell].number_format = style
    book.save(stream := BytesIO())
    return stream.getvalue()


def zipped(entries):
    with ZipFile(stream := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return stream.getvalue()


def test_the_first_sheet_with_a_table_is_read_unless_another_is_chosen():
    content = workbook(
        Notes=[["Read me"]],
        Before=[["Title"], [], [None, "Cores", "Time"], [None, 1, 9.255], [None, 2, 744]],
        After=[["Cores", "Time"], [1, 5]],
    )
    reading = read(content)
    assert times(reading) == [(1, 9.255), (2, 744)]
    assert (reading.runs[0].source.line, reading.runs[0].source.place) == (
        4,
        "column “Time” of sheet “Before”",
    )
    assert "not “After”" in reading.warnings[0]
    assert times(read(content, sheet="After")) == [(1, 5)]
    assert "no sheet “Later”" in read(content, sheet="Later").error
    assert preview_table(evidence(content)).sheets == ("Notes", "Before", "After")
    assert source_rows(evidence(content), {"sheet": "After"}) == [(1, "Cores | Time"), (2, "1 | 5")]


def test_times_and_percentages_are_read_as_shown():
    rows = [
        ["Cores", "Time", "Efficiency"],
        [1, timedelta(hours=26), 1],
        [2, time(2, 8), 0.9],
        [4, 100.5 / 86400, 0.01],
    ]
    reading = read(workbook({"B4": "mm:ss.0", "C2": "0%", "C3": "0%", "C4": "0%"}, Runs=rows))
    assert times(reading) == [(1, 93600), (2, 7680), (4, 100.5)]
    assert values(reading, "stated_efficiency") == [1, 0.9, 0.01]


def test_a_time_without_seconds_needs_its_unit():
    content = workbook({"B2": "h:mm"}, Runs=[["Cores", "Time"], [1, time(16, 40)]])
    assert "row 2, column “Time”: “16:40” could start with hours or with minutes" in read(content).error
    assert times(read(content, time_unit="min")) == [(1, 1000)]
    assert times(read(content, time_unit="h")) == [(1, 60000)]


def test_a_formula_without_a_value_is_no_failed_run():
    rows = [["Cores", "Time", "Speed-up"], [1, 9, "=B2/B2"], [2, "=B2/2", "=B2/B3"]]
    assert "row 3, column “Time”: this formula has no saved value" in read(workbook(Runs=rows)).error
    assert times(read(workbook(Runs=rows[:2]))) == [(1, 9)]


def test_a_workbook_that_unpacks_too_far_is_refused():
    assert "more than 20 MB" in read(zipped({"xl/workbook.xml": b" " * 20_000_001})).error


def test_a_damaged_workbook_is_named_and_other_archives_are_not_tables():
    assert "damaged" in read(zipped({"xl/workbook.xml": "<"})).error
    assert read(zipped({"notes.txt": "cores,time\n1,9\n"})).format is None
