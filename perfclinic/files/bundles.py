"""Archives that mean something only as a whole, and so are read as one file rather than unpacked."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from perfclinic.files.archive_members import is_archive, members
from perfclinic.files.pallas_files import holds_one_pallas_trace
from perfclinic.files.trace_files import holds_one_trace
from perfclinic.files.trace_unpacking import is_hidden
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile

SAMPLED = 2000
ASV_RESULT = r"[0-9a-f]{8}-[^/]+\.json"
ASV_PARTS = r"(?:benchmarks|machine|asv\.conf)\.json|(?:html|benchmarks)/.*|README[^/]*|LICEN[CS]E[^/]*"


@dataclass(frozen=True)
class Bundle:
    format: str
    title: str
    holds: Callable[[EvidenceFile], bool]  # Whether an archive is of this kind, and holds nothing else.
    advice: tuple[str, ...] = ()


def _holds_asv_results(file: EvidenceFile) -> bool:
    found = False
    try:
        for member in islice(members(file), SAMPLED):
            path = member.path.replace("\\", "/")
            if _ends_in(ASV_RESULT, path):
                found = found or bool(member.chunks and b'"commit_hash"' in next(member.chunks, b""))
            elif not (_ends_in(ASV_PARTS, path) or is_hidden(path)):
                return False
    except InputError:
        pass  # Whoever reads the archive meets the same fault, and reports it.
    return found


def _ends_in(pattern: str, path: str) -> bool:
    return bool(re.search(rf"(?:^|/)(?:{pattern})$", path[-1000:]))


BUNDLES = (
    Bundle("otf2", "OTF2 trace", holds_one_trace),
    Bundle("pallas", "Pallas trace", holds_one_pallas_trace),
    Bundle(
        "asv",
        "asv results",
        _holds_asv_results,
        ("A benchmark history is not scored. To find its steps, use Histories or `perfclinic history`.",),
    ),
)


def bundle_of(file: EvidenceFile) -> Bundle | None:
    """None too for an archive that holds other evidence as well, which must not be lost."""
    return next((bundle for bundle in BUNDLES if bundle.holds(file)), None) if is_archive(file) else None
