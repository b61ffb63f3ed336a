"""What the assessor says of the differences between two assessments. The later one keeps it as decisions."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from assessments.common.editing.authors import of_decision
from assessments.models import User
from assessments.scoring import changes
from assessments.scoring.case import as_decision
from assessments.studies.codes.sides import Side
from assessments.studies.comparisons.forms import MARKS, MarksForm
from perfclinic.studies.reassessment.circumstances import RUNS, circumstances, decided, subjects

Marks = Mapping[str, list[str]]  # The keys that are "changed" on purpose, and those that are "results".


class Marking:
    def __init__(self, before: Side, after: Side) -> None:
        self.assessment = max(before.assessment, after.assessment, key=lambda a: (a.created_at, a.pk))
        self._confounders = circumstances(before.result, after.result).confounders
        self._labels = {each.key: each.label for each in self._confounders}
        for key in self._labels:
            if sum(each.key == key for each in self._confounders) > 1 and key.startswith(RUNS):
                self._labels[key] = f"“{key.removeprefix(RUNS)}” of all runs"

    @cached_property
    def marks(self) -> Marks:
        made = self.assessment.decisions.filter(kind="difference")
        return decided(self._confounders, map(as_decision, made))

    def form(self, data: Any) -> MarksForm:
        return MarksForm(
            data,
            columns={key: label for key, label in self._labels.items() if key.startswith(RUNS)},
            settings=self._labels,
            initial=dict(self.marks),
            author_of=lambda _: of_decision(self.assessment, "difference"),
        )

    def save(self, answers: Marks, by: User) -> None:
        old, new = ({key: mark for mark in MARKS for key in m.get(mark, ())} for m in (self.marks, answers))
        for key, subject in subjects(self._confounders).items():
            if (mark := new.get(key)) != old.get(key):
                now = MARKS[mark][0].lower() if mark else "unexplained"
                summary = f"marked the difference in {self._labels[key].lower()} as {now}"
                changes.decide(self.assessment, by, summary, "difference", subject, mark)
