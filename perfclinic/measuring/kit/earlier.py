"""What the kits that came back with the evidence hand on to the next one."""

import re
import tomllib
from collections.abc import Iterable

from perfclinic.model.inputs import EvidenceFile

IN_KIT = re.compile(r"(?:^|/)kit-([0-9]{1,6})/")
CHOICES = "choices.toml"
MOST_BYTES = 200_000


def kit_number(name: str) -> int:
    """0 for a file outside any kit."""
    return max(map(int, IN_KIT.findall(name.replace("/", "//"))), default=0)


def latest_text(files: Iterable[EvidenceFile], name: str) -> str:
    found = [f for f in files if re.search(IN_KIT.pattern + re.escape(name) + "$", f.name)]
    if not (found := [file for file in found if 0 < file.size <= MOST_BYTES]):
        return ""
    with max(found, key=lambda file: kit_number(file.name)).open() as stream:
        return stream.read().decode(errors="replace")


def earlier_choices(files: Iterable[EvidenceFile]) -> dict[str, str]:
    try:
        stored = tomllib.loads(latest_text(files, CHOICES))
    except tomllib.TOMLDecodeError:
        return {}  # They are only defaults.
    return {key: value for key, value in stored.items() if isinstance(value, str)}
