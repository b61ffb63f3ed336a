"""What a result needs next from its assessor."""

from assessments.models import Due
from perfclinic.model.result import Result
from perfclinic.model.verdicts import FLAWED, JUDGEMENTS


def due_of(result: Result, *, is_all_read: bool) -> Due:
    diagnosis, rubrics = result.diagnosis, result.ordered_rubrics
    if not is_all_read:
        return Due.READING
    if result.selected.candidates:
        return Due.BENCHMARK
    if any(rubric.question and not rubric.override for rubric in rubrics):
        return Due.QUESTION
    if diagnosis.doubted or diagnosis.unplaced or diagnosis.refused:
        return Due.CORRECTION
    if any(_needs_walking(result, graph) for graph in diagnosis.graphs):
        return Due.WALK
    # A rubric may stay unmeasured for good, so one verdict or finding is enough for a report.
    if diagnosis.findings or any(rubric.verdict in JUDGEMENTS for rubric in rubrics):
        return Due.REPORT
    return Due.EVIDENCE


def lacking(result: Result) -> str:
    """Why the files that were read give no score. Empty if none was read."""
    for rubric in result.ordered_rubrics:
        if (rubric.series or rubric.workings) and rubric.next_step:
            return f"{rubric.title} is only partly measured. {rubric.next_step}"
    if any(file.format and not file.error and not file.exclusion for file in result.files):
        return "The files were read, but are not enough for a score. The results say what each score needs."
    return ""


def _needs_walking(result: Result, graph: str) -> bool:
    """A walk that was begun is meant to be ended, and a flaw needs its cause."""
    diagnosis, rubric = result.diagnosis, result.rubrics.get(graph)
    if diagnosis.state_of(graph) not in ("Not started", "In progress"):
        return False
    if any(step.confirmed for walk in diagnosis.walks if walk.id == graph for step in walk.steps):
        return True
    is_flawed = rubric is not None and rubric.verdict in FLAWED
    return is_flawed and not any(diagnosis.rubric_of(found) == graph for found in diagnosis.findings)
