"""The readers of schedulers' summaries. Each parser is imported once a file needs it."""

from collections.abc import Callable
from importlib import import_module

from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader

FEEDS = "A point of a scaling series, and the benchmark's runtime and memory"


def _read_by(parser: str) -> Callable[[Document, Collector], None]:
    def read(document: Document, out: Collector) -> None:
        from perfclinic.readers.jobs.summaries import collect

        collect(import_module(f"{__package__}.{parser}").summaries(document), out)

    return read


SEFF = Reader(
    "seff",
    "Slurm's seff",
    "seff JOB > seff.txt",
    FEEDS,
    _read_by("seff"),
    ("CPU Efficiency:",),
    is_brief=True,
)
PBS = Reader(
    "pbs-summary",
    "PBS job summary",
    "qstat -fx JOB > job.txt",
    FEEDS,
    _read_by("pbs"),
    marks=("resources_used.", "cput=", "Walltime Used:"),
    is_brief=True,
    cues=("PBS: job killed",),
)
LSF = Reader(
    "lsf-summary",
    "LSF job summary",
    "bsub -o job.txt ./app",
    FEEDS,
    _read_by("lsf"),
    marks=("Sender: LSF System", "Resource usage summary:"),
    is_brief=True,
)
FORMATS = (SEFF.format, PBS.format, LSF.format)
