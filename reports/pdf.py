"""The report as a tagged PDF."""

from collections.abc import Mapping
from datetime import datetime
from io import BytesIO
from typing import Any

from perfclinic.model.errors import InputError
from perfclinic.model.result import Result
from reports.document import Edition
from reports.html import render_html
from reports.sources import FIGURES, FILES, figures_csv, files_csv

OPTIONS: dict[str, Any] = {"pdf_variant": "pdf/ua-1"}
PACKAGES = "libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core"


class MissingLibraryError(InputError):
    """The machine lacks what PDFs are set with. It is told like bad input: one line, with the cure."""


def render_pdf(result: Result, edition: Edition) -> bytes:
    """The same result and edition give the same bytes, given the same libraries and fonts."""
    sources = {FIGURES: figures_csv(result), FILES: files_csv(result)} if edition.kind == "final" else {}
    return typeset(render_html(result, edition, on_paper=True), sources, edition.date)


def typeset(html: str, tables: Mapping[str, bytes] | None = None, date: datetime | None = None) -> bytes:
    """`tables` are attached as CSV files of that date."""
    try:
        import weasyprint
    except OSError as error:
        raise MissingLibraryError(
            f"PDFs need Pango, which could not be loaded. Install it with: sudo apt-get install {PACKAGES}"
        ) from error
    # The page refers to nothing outside itself; this holds even if a reference slipped through.
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
    page = weasyprint.HTML(string=html, url_fetcher=fetcher)
    attachments = [
        weasyprint.Attachment(
            file_obj=BytesIO(content), name=name, created=date, modified=date, relationship="Data"
        )
        for name, content in (tables or {}).items()
    ]
    return bytes(page.write_pdf(attachments=attachments, **OPTIONS))
