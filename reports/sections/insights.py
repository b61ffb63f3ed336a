"""What the evidence shows beside the scores."""

from collections.abc import Iterator

from perfclinic.model import insights
from perfclinic.model.names import shortened
from perfclinic.model.result import Result
from reports.blocks import Block, Column, Items, Paragraph, Row, Table
from reports.sections import phrases


def statements(result: Result, insight: insights.Insight) -> Iterator[Block]:
    """Those that the summary has not printed."""
    told = [each for reply in result.summary.replies if not reply.wording for each in reply.statements]
    told += [each for each in insight.statements if any(each.terms == r.why for r in result.summary.kept)]
    rubric = result.rubrics.get(insight.id)
    if rubric and any(series.scored and len(series.points) == 2 for series in rubric.series):
        # The score's own sentence has said what happens between two counts.
        told += [each for each in insight.statements if each.id in ("plateau", "slow-down")]
    if others := [phrases.statement(each) for each in insight.statements if each not in told]:
        yield Items(others, can_be_long=True)


def table(shown: insights.Table) -> Iterator[Block]:
    columns = [Column(shown.corner), *(Column(title, True) for title in shown.columns)]
    rows = [Row([shortened(row.label), *(cell or "–" for cell in row.cells)]) for row in shown.rows]
    yield Table(shown.title, columns, rows)
    if shown.note:
        yield Paragraph(shown.note, "aside")
