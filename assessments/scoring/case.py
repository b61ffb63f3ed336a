"""From an assessment's rows to its result, by the function that the command line uses too."""

from dataclasses import replace
from functools import cached_property
from typing import cast

from assessments.models import Assessment, Code, Decision, Due
from assessments.scoring.due import due_of, lacking
from assessments.scoring.forerunner import since_last
from assessments.scoring.readings.current import Readings
from assessments.scoring.readings.keeping import as_file
from assessments.scoring.register import with_register
from assessments.scoring.site_graphs import with_site_graphs
from perfclinic.assessing import assess_inputs
from perfclinic.model import decisions
from perfclinic.model.inputs import Description, Inputs
from perfclinic.model.result import Result


def description_of(assessment: Assessment) -> Description:
    sections = {
        "code": assessment.request,
        "machine": assessment.machine,
        "pre_assessment": assessment.checklist,
        **assessment.figures,
    }
    return {name: values for name, values in sections.items() if values}


def as_decision(row: Decision) -> decisions.Decision:
    kind, time = cast(decisions.Kind, row.kind), row.made_at.isoformat(timespec="seconds")
    return decisions.Decision(kind, row.subject, row.value, row.reason, row.author_name, time, row.seen)


class Case:
    """An assessment's inputs and readings at one moment, fetched in a fixed number of queries.

    Making one writes nothing.
    """

    def __init__(self, assessment: Assessment) -> None:
        self.assessment = assessment
        made = tuple(as_decision(row) for row in assessment.decisions.all())
        if assessment.follows_site:
            made = with_register(with_site_graphs(made))
        self.readings = Readings(assessment, made)
        files = tuple(map(as_file, self.readings.evidence.values()))
        dropped = "" if assessment.name else assessment.code.name  # Its code is named after the folder.
        self.inputs = Inputs(description_of(assessment), files, made, dropped)

    @cached_property
    def result(self) -> Result:
        return replace(self._own, since_last=since_last(self.assessment, self._own, self.inputs.decisions))

    @cached_property
    def _own(self) -> Result:
        return assess_inputs(self.inputs, read=self.readings.read)

    @property
    def undecided_workloads(self) -> list[str]:
        """The titles of those that may be the benchmark, until somebody chooses."""
        return [each.title for each in self.result.selected.candidates]

    def copy_verdicts(self) -> None:
        """To the assessment's row, for lists and the next step. Call it while the assessment is locked."""
        if self.assessment.is_accepted:
            due = due_of(self._own, is_all_read=not self.readings.awaited)
            copied = listed_verdicts(self._own) | {
                "due": due,
                "lacking": lacking(self._own) if due == Due.EVIDENCE else "",
            }
            for field, value in copied.items():
                setattr(self.assessment, field, value)
            Assessment.objects.filter(pk=self.assessment.pk).update(**copied)
            if not self.assessment.name:
                self._name_after_program()

    def _name_after_program(self) -> None:
        """Not where other assessments go by the same name."""
        code, program = self.assessment.code, self._own.setup.of("program")[: Code.LONGEST_NAME]
        if program not in ("", code.name) and Assessment.with_deleted.filter(code=code).count() == 1:
            code.name = program
            code.save(update_fields=["name"])


def listed_verdicts(result: Result) -> dict[str, object]:
    """The fields from which lists show the verdicts, without loading a result."""
    rubrics = result.ordered_rubrics
    return {
        "verdicts": {rubric.name: rubric.verdict.value for rubric in rubrics},
        "overridden": [rubric.name for rubric in rubrics if rubric.override],
        "qualified": [rubric.name for rubric in rubrics if rubric.is_qualified],
    }


def result_of(assessment: Assessment) -> Result:
    return Case(assessment).result
