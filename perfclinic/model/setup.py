"""What was run and how, as the benchmark's evidence states it, so that the runs can be repeated."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

Aspect = Literal[
    "program", "version", "input", "command", "parallel_models", "pinning", "environment", "modules",
    "compilers", "compiler_flags", "libraries", "machine", "processor", "gpu", "system", "tools", "date",
]  # fmt: skip
ASPECTS: dict[Aspect, str] = {
    "program": "Program",
    "version": "Version",
    "input": "Input",
    "command": "Command",
    "parallel_models": "Parallel models",
    "pinning": "Pinning",
    "environment": "Environment",
    "modules": "Modules",
    "compilers": "Compilers",
    "compiler_flags": "Compiler flags",
    "libraries": "Libraries",
    "machine": "Machine",
    "processor": "Processor",
    "gpu": "GPU",
    "system": "Operating system",
    "tools": "Measured with",
    "date": "Measured on",
}
VERBATIM: tuple[Aspect, ...] = ("command", "environment", "modules", "compiler_flags")
LONGEST_DETAIL = 2000


class Detail(NamedTuple):
    """What one file says of a run. It is only shown, so unlike a trait it never tells workloads apart."""

    aspect: Aspect
    value: str  # One item of a list, such as one module. A date is written 2024-05-31.
    line: int | None = None  # If not the run's own.


@lru_cache(maxsize=1024)  # Thousands of timing files may say the same.
def detail_of(aspect: str, value: str, line: int | None = None) -> Detail | None:
    """None for an empty value, and for an aspect that only a later version knows."""
    known = next((each for each in ASPECTS if each == aspect), None)
    return Detail(known, value.strip()[:LONGEST_DETAIL], line) if known and value.strip() else None


@dataclass(frozen=True)
class Stated:
    aspect: Aspect
    value: str
    source: str  # The file, and the line where it is known.

    @property
    def label(self) -> str:
        return ASPECTS[self.aspect]


@dataclass(frozen=True)
class Setup:
    stated: tuple[Stated, ...] = ()  # In the order of ASPECTS, each at most once.

    def of(self, aspect: Aspect) -> str:
        """Empty where no file states it."""
        return next((each.value for each in self.stated if each.aspect == aspect), "")
