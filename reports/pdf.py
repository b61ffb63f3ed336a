"""The report as a tagged PDF."""

from typing import Any

from perfclinic.model.errors import InputError
from perfclinic.model.result import Result
from reports.document import Edition
from reports.html import render_html

OPTIONS: dict[str, Any] = {"pdf_variant": "pdf/ua-1"}
PACKAGES = "libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core"


class MissingLibraryError(InputError):
    """The machine lacks what PDFs are set with. It is told like bad input: one line, with the cure."""


def render_pdf(result: Result, edition: Edition) -> bytes:
    """The same result and edition give the same bytes, given the same libraries and fonts."""
    return typeset(render_html(result, edition))


def typeset(html: str) -> bytes:
    try:
        import weasyprint
    except OSError as error:
        raise MissingLibraryError(
            f"PDFs need Pango, which could not be loaded. Install it with: sudo apt-get install {PACKAGES}"
        ) from error
    # The page refers to nothing outside itself; this holds even if a reference slipped through.
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
    page = weasyprint.HTML(string=html, url_fetcher=fetcher)
    return bytes(page.write_pdf(**OPTIONS))
