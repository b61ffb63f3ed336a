"""An archive of asv results as one file of an assessment."""

from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.histories.asv_results import AsvResults
from perfclinic.readers.histories.gathering import gather
from perfclinic.readers.histories.results import Findings
from perfclinic.readers.reading import Reading


def summarise(file: EvidenceFile) -> Reading:
    asv, findings = AsvResults(), Findings()
    gather([file], asv, findings)
    if not asv.files:
        raise InputError(findings.errors[0] if findings.errors else f"{file.name}: it holds no asv results.")
    values = {
        "commits": len({each.commit for each in asv.files}),
        "benchmarks": len({name for each in asv.files for name in each.entries}),
    }
    return Reading("asv", values=values, warnings=tuple(findings.errors[:20]))
