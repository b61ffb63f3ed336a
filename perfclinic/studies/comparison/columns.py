"""What the headers of a table of runs say about its columns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from perfclinic.readers.tables.headers import meaning_of
from perfclinic.readers.tables.outcomes import names_status
from perfclinic.readers.tables.words import word_set, words_of
from perfclinic.studies.comparison.runs import key_of

# The earlier name wins where a table has several.
_TASK = (
    "task", "taskname", "tasklabel", "benchmark", "benchmarkname", "jobname", "stage", "phase", "kernel",
    "test", "testname", "function", "routine", "region", "command", "name", "program", "step", "job",
)  # fmt: skip
_INPUT = (
    "input", "inputs", "inputfile", "inputname", "inputid", "dataid", "dataset", "case", "testcase",
    "problem", "workload",
)  # fmt: skip
_MEMORY = word_set("memory mem rss maxrss hwm vmhwm ram")
_NOT_USED = word_set("requested req request limit available free bandwidth bw virtual node alloc allocated")
_SIZE_UNIT = re.compile(r"(?<![a-z])(?:[kmgt]i?b|[kmgt]?bytes)(?![a-z])|(?<=[(\[])[bkmgt](?=[)\]])", re.I)


class Columns(NamedTuple):
    """Indices, from 0."""

    times: list[int]  # Several, if repeats lie side by side as "Run 1" and "Run 2".
    other_times: list[int]  # Those that could as well have been the runtime.
    task: int | None
    input: int | None
    memory: int | None
    unit: int | None
    statuses: list[int]


def columns_of(headers: Sequence[str]) -> Columns:
    meanings = {
        at: meaning for at, cell in enumerate(headers) if (meaning := meaning_of(cell)).role == "time"
    }
    whole = [at for at, meaning in meanings.items() if not meaning.qualified] or list(meanings)
    repeats = [at for at in whole if meanings[at].repeat]
    times = repeats if len(repeats) > 1 else [at for at in whole if not meanings[at].average][:1] or whole[:1]
    keys = [key_of(header) for header in headers]
    memories = [at for at, header in enumerate(headers) if _names_memory(set(words_of(header)))]
    return Columns(
        times,
        [at for at in whole if at not in times and len(times) == 1],
        _first(keys, _TASK),
        _first(keys, _INPUT),
        max(memories, key=lambda at: meaning_of(headers[at]).role == "memory", default=None),
        _first(keys, ("unit", "units", "timeunit")),
        [at for at, header in enumerate(headers) if names_status(set(words_of(header)))],
    )


def size_unit(header: str) -> str:
    found = _SIZE_UNIT.search(header)
    # Nobody gives memory in bits, so the "Gb" of a header in title case is gigabytes.
    return re.sub("b$", "B", found[0]) if found else ""


def _names_memory(words: set[str]) -> bool:
    return bool(words & _MEMORY) and not words & _NOT_USED


def _first(keys: Sequence[str], names: Sequence[str]) -> int | None:
    return next((keys.index(name) for name in names if name in keys), None)
