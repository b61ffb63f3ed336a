"""asv's result files, in formats 1 and 2, and the benchmarks.json that describes them."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import product
from typing import Any, NamedTuple

from perfclinic.files.text import decode
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import counted, listed
from perfclinic.model.history import Status
from perfclinic.model.units.numbers import LARGEST
from perfclinic.readers.histories.quantities import BYTES, SECONDS, standard_unit
from perfclinic.readers.histories.results import Findings, Result, Subject
from perfclinic.readers.tables.budget import Budget

SUITE = "benchmarks.json"
RESULT_NAME = re.compile(r"(?:.*[/\\])?[0-9a-f]{8}-[^/\\]+\.json")
MOST_CASES, MOST_PARAMETERS = 20_000, 30
_UNIT_BY_PREFIX = {"time": SECONDS, "timeraw": SECONDS, "mem": BYTES, "peakmem": BYTES}
_SURPRISES = (ArithmeticError, AttributeError, LookupError, OSError, RecursionError, TypeError, ValueError)


class Entry(NamedTuple):
    """One benchmark in one result file."""

    version: str | None
    cases: list[tuple[tuple[str, ...], float | None, Status]]


class ResultFile(NamedTuple):
    commit: str
    date: datetime
    machine: str
    environment: str
    entries: dict[str, Entry]


class Described(NamedTuple):
    version: str | None = None
    unit: str | None = None
    param_names: tuple[str, ...] = ()


@dataclass
class AsvResults:
    """Gathers files in any order: an archive may hold benchmarks.json last."""

    budget: Budget  # Shared with any tables among the files.
    files: list[ResultFile] = field(default_factory=list)
    suite: dict[str, Described] = field(default_factory=dict)

    def add(self, name: str, data: bytes) -> bool:
        """Whether the file is asv's. Raises InputError for one that is, but is damaged."""
        is_suite = name.rpartition("/")[2] == SUITE
        if not (is_suite or RESULT_NAME.fullmatch(name) or b'"commit_hash"' in data):
            return name.rpartition("/")[2] in ("machine.json", "asv.conf.json")
        self.budget.admit(name, data)
        try:
            document = json.loads(decode(data) or "")
            if is_suite:
                self.suite |= _suite(document)
            else:
                self.files.append(_result_file(name, document, self.budget))
        except InputError:
            raise
        except _SURPRISES as error:
            place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(f"{name}: this asv file is damaged{place}. Copy it again.") from error
        return True

    def report(self, findings: Findings) -> None:
        files = sorted(self.files, key=lambda file: (file.date, file.commit))
        current, outdated = self._current_versions(files), set[str]()
        for file in files:
            for name, entry in file.entries.items():
                if entry.version in (None, current.get(name)):
                    findings.results += self._results(file, name, entry)
                else:
                    outdated.add(name)
        if outdated:
            findings.warnings.append(
                f"The code of {counted(len(outdated), 'benchmark')} changed ({listed(sorted(outdated), 4)}), "
                "so results of other versions are left out. Run asv on those commits again to compare them."
            )
        if files and not self.suite:
            findings.warnings.append(f"Without {SUITE}, parameters have no names and some units are unknown.")

    def _current_versions(self, files: list[ResultFile]) -> dict[str, str]:
        """The suite's version where that was ever run, and otherwise that of the latest commit."""
        run = [(name, e.version) for file in files for name, e in file.entries.items() if e.version]
        return dict(run) | {name: v for name, v in run if v == self.suite.get(name, Described()).version}

    def _results(self, file: ResultFile, name: str, entry: Entry) -> Iterator[Result]:
        described = self.suite.get(name, Described())
        prefix = re.split(r"_|(?<=[a-z])(?=[A-Z])", name.rpartition(".")[2])[0].lower()
        unit, factor = standard_unit(described.unit or _UNIT_BY_PREFIX.get(prefix, ""))
        names, width = described.param_names, len(entry.cases[0][0]) if entry.cases else 0
        if len(names) != width:
            names = tuple(f"param{number + 1}" for number in range(width))
        subject = Subject(name, file.machine, file.environment, "" if unit == "unit" else unit, names)
        for params, value, status in entry.cases:
            yield Result(subject, params, file.commit, file.date, value and value * factor, status)


def _suite(document: Mapping[str, Any]) -> dict[str, Described]:
    return {
        name: Described(
            entry.get("version"),
            str(entry.get("unit") or ""),
            tuple(map(str, entry.get("param_names") or ())),
        )
        for name, entry in document.items()
        if isinstance(entry, dict)
    }


def _result_file(name: str, document: Mapping[str, Any], budget: Budget) -> ResultFile:
    if document.get("version", 1) not in (1, 2):
        raise InputError(f"{name}: only formats 1 and 2 of asv are read. Export the results as a table.")
    entries = {}
    for benchmark, stored in document["results"].items():
        if document.get("version") == 2:
            stored = dict(zip(document["result_columns"], stored, strict=False))  # Empty ends are cut off.
        else:
            stored = stored if isinstance(stored, dict) else {"result": stored}
            stored["version"] = (document.get("benchmark_version") or {}).get(benchmark)
        # Each case repeats the benchmark's name, and a choice of each parameter.
        longest = [max(map(len, map(str, choices)), default=0) for choices in stored.get("params") or []]
        count = max(1, _count_cases(stored))
        budget.spend(name, count, count * (len(benchmark) + sum(longest)))
        entries[benchmark] = Entry(str(stored.get("version") or "") or None, _cases(stored))
    folder = name.rpartition("/")[0].rpartition("/")[2]
    requirements = sorted(
        f"{key}{value or ''}" for key, value in (document.get("requirements") or {}).items()
    )
    return ResultFile(
        document["commit_hash"].strip(),
        datetime.fromtimestamp(document["date"] / 1000, UTC),
        str((document.get("params") or {}).get("machine") or folder),
        str(document.get("env_name") or "-".join([f"py{document.get('python', '')}", *requirements])),
        entries,
    )


def _count_cases(stored: Mapping[str, Any]) -> int:
    params = stored.get("params") or []
    if len(params) > MOST_PARAMETERS or (count := math.prod(map(len, params))) > MOST_CASES:
        raise ValueError("too many cases")
    return count


def _cases(stored: Mapping[str, Any]) -> list[tuple[tuple[str, ...], float | None, Status]]:
    """The file's own parameters label its values: the suite describes only the latest ones."""
    params, values = stored.get("params") or [], stored.get("result")
    if not isinstance(values, list):
        values = [None] * _count_cases(stored) if values is None else [values]
    cases = product(*([str(value) for value in choices] for choices in params))
    return [(case, *_outcome(value)) for case, value in zip(cases, values, strict=True)]


def _outcome(value: object) -> tuple[float | None, Status]:
    if not isinstance(value, int | float) or abs(value) > LARGEST:
        return None, "failed"
    return (None, "skipped") if math.isnan(value) else (float(value), "ok")
