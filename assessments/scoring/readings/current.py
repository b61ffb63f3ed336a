"""The readings of an assessment as they stand. Looking at them writes nothing and queues nothing."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from assessments.common.jobs import queue
from assessments.models import Assessment, Evidence, Job, StoredReading
from assessments.scoring.readings.keeping import (
    Correction,
    as_file,
    as_row,
    from_row,
    is_current,
    keep,
)
from perfclinic.files.archives import is_archive
from perfclinic.model.decisions import Decision, standing
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.recipes import Recipe, offered_to, recipes_of
from perfclinic.readers.document import Document
from perfclinic.readers.reading import Reading
from perfclinic.readers.recognising import read_file
from perfclinic.readers.registry import READERS
from perfclinic.readers.traces.opening import is_trace

JOB_KIND = "reading"
SMALL = 2_000_000  # Bytes of a file that a page may read.
ALLOWANCE = 4_000_000  # Bytes that one page may read in all.
OVERHEAD = 10_000  # What opening a file costs, in bytes read.

logger = logging.getLogger(__name__)


class Unread(NamedTuple):
    evidence: Evidence
    job: Job

    @property
    def has_failed(self) -> bool:
        return self.job.state == Job.State.FAILED


class Readings:
    def __init__(self, assessment: Assessment, decisions: Sequence[Decision]) -> None:
        self._assessment = assessment
        self.evidence = {each.sha256: each for each in assessment.evidence.order_by("name")}
        self.corrections = {checksum: made.value for checksum, made in standing(decisions, "columns").items()}
        self._recipes = recipes_of(decisions)
        self.exclusions = standing(decisions, "exclusion")
        self._decoded: dict[str, Reading] = {}
        self._rows = {row.pk: row for row in StoredReading.objects.filter(evidence__assessment=assessment)}
        self._fresh = list(self._read_small(self._stale()))
        self._rows |= {row.pk: row for row in self._fresh}
        stale = self._stale()
        jobs = queue.standing(JOB_KIND, [each.pk for each in stale])
        self.unread = {each.sha256: Unread(each, jobs[each.pk]) for each in stale}

    def keep(self) -> None:
        """Store what was read just now, and queue the rest."""
        keep(self._fresh)
        if stale := [unread.evidence.pk for unread in self.unread.values()]:
            # A job under way may be reading by an earlier correction. This way, the workers notice.
            StoredReading.objects.filter(pk__in=stale).update(version="")
            queue.ensure(self._assessment, JOB_KIND, stale)

    @property
    def awaited(self) -> list[Unread]:
        """The files that would count, but have no reading yet. Failures come first, then work under way."""
        counting = [unread for checksum, unread in self.unread.items() if checksum not in self.exclusions]
        return sorted(counting, key=lambda unread: (not unread.has_failed, -unread.job.progress))

    def read(self, file: EvidenceFile, correction: Correction = None) -> Reading:
        """Stands in for read_file. The correction is already known from the decisions."""
        if unread := self.unread.get(file.sha256):
            state = "reading it failed" if unread.has_failed else "it is still being read"
            return Reading(None, error=f"{file.name}: {state}, so it does not count yet.")
        if file.sha256 not in self._decoded:
            self._decoded[file.sha256] = from_row(self._rows[self.evidence[file.sha256].pk])
        return self._decoded[file.sha256]

    def _correction(self, evidence: Evidence) -> Correction:
        return correction_of(evidence, self.corrections, self._recipes)

    def _is_current(self, evidence: Evidence) -> bool:
        return is_current(self._rows.get(evidence.pk), evidence, self._correction(evidence))

    def _stale(self) -> list[Evidence]:
        return [each for each in self.evidence.values() if not self._is_current(each)]

    def _read_small(self, stale: Iterable[Evidence]) -> Iterator[StoredReading]:
        allowance = ALLOWANCE
        for evidence in stale:
            if evidence.size <= min(SMALL, allowance):
                allowance -= OVERHEAD
                if row := read_if_quick(evidence, self._correction(evidence)):
                    allowance -= evidence.size
                    yield row


def correction_of(
    evidence: Evidence, corrections: Mapping[str, Correction], recipes: Mapping[str, Recipe]
) -> Correction:
    return corrections.get(evidence.sha256) or offered_to(evidence.name, recipes)


def needs_a_job(file: EvidenceFile) -> bool:
    """A large file, an archive, a trace or a binary log."""
    if file.size > SMALL:
        return True
    head = Document(file).head
    is_binary = any(reader.claims and reader.claims(head) for reader in READERS.values())
    return is_binary or is_trace(file) or is_archive(file)


def read_if_quick(evidence: Evidence, correction: Correction) -> StoredReading | None:
    """None for what needs a job, and whatever fails here."""
    file = as_file(evidence)
    try:
        if needs_a_job(file):
            return None
        return as_row(evidence, correction, read_file(file, correction))
    except Exception:
        # The job meets the same fault and shows it beside the file, while this page still works.
        logger.exception("Could not read evidence %s at once", evidence.pk)
        return None
