"""What a report has beyond the results: its sources, a glossary, and the method."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from perfclinic.model.formatting import counted, percent, quantity
from perfclinic.model.result import Result
from reports.blocks import Block, Column, Fields, Paragraph, Row, Section, Slot, Table, Text, code, strong
from reports.sources import FIGURES, FILES, use_of

GLOSSARY = Path(__file__).with_name("glossary.toml")


def sources(result: Result, printed: int) -> Section:
    blocks: list[Block] = []
    if files := [file for file in result.files if file.exclusion or not file.is_unknown]:
        rows = [Row([file.name, quantity(file.size, "B"), use_of(file), code(file.sha256)]) for file in files]
        columns = [Column("File"), Column("Size", True), Column("Use"), Column("SHA-256")]
        blocks.append(Table("Files", columns, rows))
    else:
        blocks.append(Paragraph("No files were given."))
    if result.facts:
        which = "Each blue number leads to its row below. " if printed else ""
        whole = (
            f" has all {counted(len(result.facts), 'figure')}, each with its exact value and its file, "
            "line or formula; "
        )
        blocks.append(
            Paragraph(
                [
                    which,
                    "The PDF has two attachments: ",
                    strong(FIGURES),
                    whole,
                    strong(FILES),
                    " has every file with its checksum.",
                ]
            )
        )
    return Section("sources", "Sources", [*blocks, Slot("sources", result)])


def method(result: Result, printed: str) -> Iterator[Section]:
    """`printed` is the rest of the report. The glossary has only words that occur there."""
    glossary = tomllib.loads(GLOSSARY.read_text(encoding="utf-8"))
    if words := [
        (word, each["means"]) for word, each in glossary.items() if re.search(each["when"], printed)
    ]:
        yield Section("glossary", "Glossary", [Fields(words)])
    yield Section(
        "method", "Method and credit", [Paragraph(about_the_method(result)), Paragraph(credit(result))]
    )


def about_the_method(result: Result) -> Text:
    high, low = percent(result.method.efficiency_high), percent(result.method.efficiency_low)
    return [
        strong(result.method.title, "."),
        " The scores hold for one revision, one benchmark and one machine, and are judged before "
        "rounding. A rubric "
        "without evidence is not assessed, and never counts as zero. Scaling is judged at "
        f"efficiencies of {high} and {low}.",
    ]


def credit(result: Result) -> str:
    return (
        "The method is the work of SHAREing (Flynn, Fernandez Amez, Weinzierl and others, Durham "
        "University), who set it "
        "out in a poster and in the workbook “Performance Analysis and Assessment for Computational "
        "Research Software” "
        f"(May 2026). This report was made with {f'Perfclinic {result.version}'.strip()}, which is "
        "not their product. Where those "
        "sources leave a point open, the choice is Perfclinic’s."
    )
