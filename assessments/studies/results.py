"""A study's result as it stands. Only a job stores one; until then, a page works a small one out itself."""

import json
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import UUID

import msgspec
from django.db import transaction

from assessments.common.jobs import Advance, queue
from assessments.models import Job, Study, StudyInput, StudyResult
from assessments.scoring.readings import keeping
from assessments.scoring.readings.keeping import as_file
from assessments.scoring.readings.progress import watched
from perfclinic.files.archives import is_archive
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile

SMALL = 300_000  # Bytes of input that a page may work through.

T = TypeVar("T")
Sides = Mapping[str, Sequence[EvidenceFile]]

logger = logging.getLogger(__name__)


class Outcome(NamedTuple, Generic[T]):
    """Exactly one of the three is set."""

    result: T | None = None
    error: str = ""  # Why the files were refused.
    job: Job | None = None  # Under way, or failed.


@dataclass(frozen=True)
class Analysis(Generic[T]):
    """One kind of study. Register its `run_job` in jobs/kinds.py, under the kind's name."""

    result_type: type[T]
    work_out: Callable[[Sides, Mapping[str, Any]], T]  # From files and options. May raise InputError.

    def outcome(self, study: Study) -> Outcome[T]:
        inputs = list(study.inputs.all())
        row = _current(study, inputs) or self._at_once(study, inputs)
        if row is None:
            return Outcome(job=queue.standing(study.kind, [study.pk])[study.pk])
        if row.error:
            return Outcome(error=row.error)
        return Outcome(msgspec.json.decode(row.content, type=self.result_type))

    def run_job(self, study_id: UUID, advance: Advance) -> None:
        if (study := Study.objects.filter(pk=study_id).first()) is None:
            return
        inputs = list(study.inputs.all())
        if _current(study, inputs):
            return
        row = self._worked_out(study, inputs, advance)
        advance(99, "Storing the result")  # Raises if this worker has lost the job.
        with transaction.atomic():
            now = Study.objects.select_for_update().filter(pk=study.pk).first()
            if now and _key(now, list(now.inputs.all())) == row.key:  # Neither deleted nor changed meanwhile.
                row.save()

    def _at_once(self, study: Study, inputs: Sequence[StudyInput]) -> StudyResult | None:
        try:
            if sum(each.size for each in inputs) > SMALL or any(map(_may_unpack, inputs)):
                return None
            return self._worked_out(study, inputs, lambda progress, step: None)
        except Exception:
            # The job meets the same fault and shows it, while this page still works.
            logger.exception("Could not work out study %s at once", study.pk)
            return None

    def _worked_out(self, study: Study, inputs: Sequence[StudyInput], advance: Advance) -> StudyResult:
        row = StudyResult(study=study, key=_key(study, inputs), version=keeping.READERS_VERSION, content=b"")
        try:
            row.content = msgspec.json.encode(self.work_out(_sides(inputs, advance), study.options))
        except InputError as error:
            row.error = str(error).replace("\0", "")
        return row


def _may_unpack(stored: StudyInput) -> bool:
    """A small archive can hold much."""
    return is_archive(as_file(stored))


def _key(study: Study, inputs: Sequence[StudyInput]) -> str:
    files = sorted((each.side, each.name, each.sha256) for each in inputs)
    return sha256(json.dumps([files, study.options], sort_keys=True).encode()).hexdigest()


def _current(study: Study, inputs: Sequence[StudyInput]) -> StudyResult | None:
    rows = StudyResult.objects.filter(study=study, version=keeping.READERS_VERSION)
    return rows.filter(key=_key(study, inputs)).first()


def _sides(inputs: Sequence[StudyInput], advance: Advance) -> Sides:
    """Reading stands for the first four fifths of the work."""
    total, done, furthest = max(1, sum(each.size for each in inputs)), dict[UUID, int](), 0

    def report(stored: StudyInput, per_cent: int) -> None:
        nonlocal furthest
        done[stored.pk] = stored.size * per_cent // 100
        if (progress := 80 * sum(done.values()) // total) > furthest:
            furthest = progress
            advance(progress, "Reading and analysing the files")

    sides: dict[str, list[EvidenceFile]] = {}
    for stored in inputs:
        file = as_file(stored)
        file.open().close()  # A fault of the disk fails the job, rather than being kept as the file's error.
        sides.setdefault(stored.side, []).append(watched(file, partial(report, stored)))
    return sides
