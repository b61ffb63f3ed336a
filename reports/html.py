"""The report as one self-contained page, from which the PDF and the Markdown are made too."""

from functools import cache
from pathlib import Path
from typing import Any

from django.template import Context, Engine

from perfclinic.model.result import Result
from reports.document import Edition
from reports.findings import Findings
from reports.first_page import first_page
from reports.sections import sections


def render_html(result: Result, edition: Edition) -> str:
    findings = Findings(result)
    values = {
        "result": result,
        "edition": edition,
        "first": first_page(result, edition, findings),
        "sections": sections(result, edition, findings),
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
