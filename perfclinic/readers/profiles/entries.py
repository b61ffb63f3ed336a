"""The “label: figure” lines of which summaries are made."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from perfclinic.model.facts import Bound, Run
from perfclinic.readers.reader import Collector

NUMBER = r"-?\d{1,30}(?:[.,]\d{1,30}){0,8}(?:[eE][-+]?\d{1,3})?"
# The units that a figure may carry, each with its size in base units.
Units = Mapping[str, float]
PLAIN: Units = {"": 1}
PERCENT: Units = {"%": 0.01}
SECONDS: Units = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "second": 1, "seconds": 1}
HERTZ: Units = {"MHz": 1e6, "GHz": 1e9}
BYTES: Units = (
    {"bytes": 1, "B": 1, "kB": 1e3}
    | {f"{prefix}B": 1000**power for power, prefix in enumerate("KMGT", start=1)}
    | {f"{prefix}iB": 1024**power for power, prefix in enumerate("KMGT", start=1)}
)
RATES: Units = {f"{unit}/s": size for unit, size in BYTES.items()}
_FIGURE = re.compile(rf"(?<![\w.,])([<>]?) ?({NUMBER}) ?(%|[A-Za-z/]*)")
_BOUNDS: dict[str, Bound] = {"": "exact", "<": "upper", ">": "lower"}


class Entry(NamedTuple):
    line: int
    text: str  # What follows the label.

    def figure(self, units: Units) -> tuple[float | None, Bound]:
        """The first figure in one of these units. A bare number must come first, as in “1.0 out of 2”."""
        for sign, digits, unit in _FIGURE.findall(self.text[:200]):
            value = number_in(digits)
            if value is not None and unit in units:
                return value * units[unit], _BOUNDS[sign]
            if "" in units:
                break
        return None, "exact"

    @property
    def leading_count(self) -> int | None:
        match = re.match(r"\d{1,9}\b", self.text)
        return int(match[0]) or None if match else None


def number_in(text: str) -> float | None:
    """A lone comma is a decimal mark, as the job's locale may have it; other commas group thousands."""
    text = text.strip()
    if not re.fullmatch(NUMBER, text):
        return None
    if text.count(",") == 1 and text.rfind(",") > text.rfind("."):
        text = text.replace(".", "").replace(",", ".")
    try:
        return float(text.replace(",", ""))
    except ValueError:
        return None


def labelled(line: str) -> tuple[str, str]:
    """The label in lower case, and the rest."""
    label, _, text = line.partition(":")
    return " ".join(label.lower().split()), text.strip()


def add_entry(
    collector: Collector, run: Run, metric: str, entry: Entry | None, units: Units, scope: str = ""
) -> None:
    if entry:
        value, bound = entry.figure(units)
        text = " ".join(entry.text.partition("|")[0].split())
        collector.add(run, metric, value, entry.line, text=text, scope=scope, bound=bound)


def add_entries(
    collector: Collector, run: Run, entries: Mapping[str, Entry], wanted: Mapping[str, tuple[str, Units]]
) -> None:
    """`wanted` gives the metric and units for each label."""
    for label, (metric, units) in wanted.items():
        add_entry(collector, run, metric, entries.get(label), units)
