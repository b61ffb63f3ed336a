"""The report as one self-contained page, from which the PDF and the Markdown are made too."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from django.template import Context, Engine
from django.utils.safestring import SafeString

from perfclinic.model.description import as_text
from perfclinic.model.facts import Term
from perfclinic.model.fields import FIELDS
from perfclinic.model.names import shortened
from perfclinic.model.result import Result
from reports import blocks as b
from reports.charts.legend import text_width
from reports.document import Edition
from reports.html_writer import HtmlWriter
from reports.sections import appendices, paths, runs, sections
from reports.sources import origin

TITLE_LINE = 330  # In the units of text_width.


class Written(NamedTuple):
    id: str
    title: str
    html: SafeString
    is_appendix: bool = False


class ReportWriter(HtmlWriter):
    """A number leads to its row among the sources, and the workings are gathered in an appendix."""

    most_rows, most_items, most_sources = 200, 100, 1000

    def __init__(self, result: Result) -> None:
        super().__init__(self._row_of)
        self.result = result
        self._section = "summary"
        self._printed: dict[str, str] = {}  # The text of each figure that has a row, by its fact.
        self._gathered: list[b.Workings] = []

    def report(self, summary_level: int = 2) -> Iterator[Written]:
        summary, *others = sections(self.result)
        written = [Written(summary.id, summary.title, SafeString(self.blocks(summary.blocks, summary_level)))]
        written += self.sections(others)
        workings = [block for each in self._gathered for block in (b.Heading(each.title), *each.blocks)]
        written += self.sections(
            [b.Section("workings", "Workings", workings), *paths.sections(self.result)], are_appendices=True
        )
        yield from written
        yield from self.sections([appendices.sources(self.result, len(self._printed))], are_appendices=True)
        yield from self.sections(appendices.method(self.result, _words(written)), are_appendices=True)

    def sections(self, every: Iterable[b.Section], *, are_appendices: bool = False) -> Iterator[Written]:
        for section in every:
            self._section = section.id
            if html := self.blocks(section.blocks):
                yield Written(section.id, section.title, SafeString(html), are_appendices)

    def workings(self, workings: b.Workings, level: int) -> str:
        self._gathered.append(workings)
        return ""

    def slot(self, slot: b.Slot, level: int) -> str:
        return self._sources() if slot.name == "sources" else super().slot(slot, level)

    def traces(self, section: str) -> bool:
        """Whether the figures of that section get rows among the sources."""
        return True

    def _row_of(self, term: Term) -> tuple[str, str] | None:
        """The first figures to be printed matter most, and they get the rows."""
        has_room = len(self._printed) < self.most_sources and self.traces(self._section)
        if has_room and term.fact in self.result.facts:
            self._printed.setdefault(term.fact, term.text)
        return (f"#figure-{term.fact}", "") if term.fact in self._printed else None

    def _sources(self) -> str:
        rows = []
        for fact_id, text in self._printed.items():
            fact = self.result.facts[fact_id]
            meaning, figure, source = map(
                escape, (shortened(fact.meaning, 110), text, origin(self.result, fact))
            )
            rows.append(
                f'<tr id="figure-{escape(fact.id)}"><td>{meaning}</td><td class="num">{figure}</td>'
                f"<td>{source}</td></tr>"
            )
        head = '<th scope="col">Figure</th><th scope="col" class="num">Value</th><th scope="col">Source</th>'
        table = (
            f'<table class="listing sources"><thead><tr>{head}</tr></thead><tbody>{"".join(rows)}</tbody>'
            "</table>"
        )
        return self.scrolling("wide", "Sources of the figures", table) if rows else ""


class PaperWriter(ReportWriter):
    """Long evidence is summarised. The attachments have all of it."""

    most_rows, most_items, most_sources = 24, 10, 60

    def traces(self, section: str) -> bool:
        return section in ("summary", "recommendations", "findings")


def _words(written: Iterable[Written]) -> str:
    return re.sub(r"(?s)<svg.*?</svg>|<[^>]*>", " ", "".join(each.html for each in written))


def render_html(result: Result, edition: Edition, *, on_paper: bool = False) -> str:
    writer = (PaperWriter if on_paper else ReportWriter)(result)
    written = writer.report() if edition.kind == "final" else writer.sections(runs.pre_assessment(result))
    name = " ".join(result.name.split())
    values = {
        "result": result,
        "edition": edition,
        "name": shortened(name, 150),
        "running_name": shortened(name, 70),
        "is_long_name": text_width(name) > TITLE_LINE,
        "sections": list(written),
        "reasons": as_text(
            FIELDS["pre_assessment.reasons"], result.description.get("pre_assessment", {}).get("reasons")
        ),
    }
    return render_template("reports/report.html", values)


def render_template(name: str, values: dict[str, Any]) -> str:
    # Localising would read Django's settings, and the command line has none.
    context = Context(values, use_l10n=False, use_tz=False)
    return str(_engine().get_template(name).render(context))


@cache
def _engine() -> Engine:
    root = Path(__file__).parent.parent
    in_wheel = root / "perfclinic_site" / "templates"
    folder = in_wheel if (in_wheel / "reports").is_dir() else root / "templates"
    return Engine(dirs=[str(folder)], builtins=["reports.filters"])
