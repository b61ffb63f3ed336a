"""Reading a trace, which reports its own progress since most of the work comes after unpacking."""

from functools import cache

from assessments.common.jobs import Advance
from assessments.scoring.readings.progress import watched
from perfclinic.files.bundles import bundle_of
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.reading import Reading

FORMATS = ("otf2", "pallas")
LOOKING = 15  # Per cent of the job that goes on finding out what an archive holds.


def read_if_trace(file: EvidenceFile, advance: Advance) -> Reading | None:
    bundle = bundle_of(watched(file, lambda done: advance(done * LOOKING // 100, "Opening")))
    if bundle is None or bundle.format not in FORMATS:
        return None
    from perfclinic.readers.traces.facts.summarising import reading_of
    from perfclinic.readers.traces.opening import summary_of

    @cache  # Each step is written once.
    def tell(done: int) -> None:
        advance(done, "Reading the trace")

    try:
        return reading_of(summary_of(file, lambda share: tell(LOOKING + int(share * (99 - LOOKING)))), file)
    except InputError as error:
        return Reading(bundle.format, error=str(error))
