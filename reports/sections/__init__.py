"""One view of each section, which the page, the PDF, Markdown, the terminal and the JSON all print."""

from collections.abc import Iterator
from dataclasses import replace

from perfclinic.model.result import Result
from perfclinic.summary.editing import summarise
from reports.blocks import Section
from reports.sections import checks, findings, measurements, porting, rubrics, runs, summary, time, traces

# In the reader's order. Each gives no section where it has nothing to say.
VIEWS = (
    summary.sections,
    findings.sections,
    time.sections,
    rubrics.sections,
    traces.sections,
    porting.sections,
    measurements.sections,
    checks.sections,
    runs.sections,
)


def sections(result: Result) -> Iterator[Section]:
    if not result.summary.replies:  # As 0.1.0 stored it.
        result = replace(result, summary=summarise(result))
    for view in VIEWS:
        yield from view(result)
