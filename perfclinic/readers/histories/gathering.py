"""Hands each file, and each member of an archive, to the reader that knows it."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from io import BytesIO

from perfclinic.files.archive_members import Allowance, LimitError, is_archive, members
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.histories.asv_results import AsvResults
from perfclinic.readers.histories.results import Findings
from perfclinic.readers.histories.suites import read_suites
from perfclinic.readers.histories.tables import read_history_table
from perfclinic.readers.reading import Reading
from perfclinic.readers.tables.budget import Budget

LARGEST_FILE, DEEPEST = 50 * 10**6, 3
# asv keeps results in the hidden .asv, beside whole Python environments and its published site.
# pytest-benchmark keeps its own in .benchmarks.
_ELSEWHERE = re.compile(r"(?:^|/)(?:\.asv/(?:env|html)/|\.(?!asv/|benchmarks/|\.?/)|~\$|__MACOSX)")


def is_elsewhere(path: str) -> bool:
    return bool(_ELSEWHERE.search(path))


def gather(files: Iterable[EvidenceFile], asv: AsvResults, findings: Findings) -> list[str]:
    """Gives the names of the files that hold no history. A damaged file does not cost the others."""
    return [name for file in files for name in _gather(file, asv, findings, Allowance(file), 1)]


def _gather(
    file: EvidenceFile, asv: AsvResults, findings: Findings, allowance: Allowance, depth: int
) -> Iterator[str]:
    try:
        if is_archive(file) and depth <= DEEPEST:
            for member in _members(file, allowance):
                yield from _gather(member, asv, findings, allowance, depth + 1)
        elif not _read(file, asv, findings):
            yield file.name
    except LimitError:
        raise
    except InputError as error:
        findings.errors.append(str(error))
    except OSError as error:
        findings.errors.append(f"{file.name}: {error.strerror}. Check that it exists and may be read.")


def _members(archive: EvidenceFile, allowance: Allowance) -> Iterator[EvidenceFile]:
    for member in members(archive, allowance):
        path = member.path.replace("\\", "/").removeprefix("./")
        if member.chunks is not None and not is_elsewhere(path):
            data = bytearray()
            while len(data) <= LARGEST_FILE and (chunk := next(member.chunks, b"")):
                data += chunk
            yield EvidenceFile(f"{archive.name}/{path}", "", len(data), partial(BytesIO, bytes(data)))


def _read(file: EvidenceFile, asv: AsvResults, findings: Findings) -> bool:
    if file.size > LARGEST_FILE:
        raise InputError(f"{file.name}: it is over {LARGEST_FILE // 10**6} MB. Split it into several files.")
    with file.open() as stream:
        data = stream.read()
    if read_suites(file.name, data, asv.budget, findings) or asv.add(file.name, data):
        return True
    asv.budget.admit_table(file.name, data)
    return read_history_table(file, findings)


def summarise(file: EvidenceFile) -> Reading:
    """An archive of asv results as one file of an assessment."""
    asv, findings = AsvResults(Budget([file])), Findings()
    gather([file], asv, findings)
    if not asv.files:
        raise InputError(findings.errors[0] if findings.errors else f"{file.name}: it holds no asv results.")
    values = {
        "commits": len({each.commit for each in asv.files}),
        "benchmarks": len({name for each in asv.files for name in each.entries}),
    }
    return Reading("asv", values=values, warnings=tuple(findings.errors[:20]))
