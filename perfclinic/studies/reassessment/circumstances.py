"""Everything but the code that differed between two assessments: the reasons to distrust a change."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from perfclinic.model.description import as_text, parse_value
from perfclinic.model.errors import InputError, nearest
from perfclinic.model.fields import FIELDS
from perfclinic.model.result import Result

BUILD = ("compilers", "compiler_flags", "dependencies", "parallel_models", "build_instructions")
BENCHMARK = ("benchmark", "benchmark_input", "run_instructions", "job_script")
# What can change a runtime,
SETTING = (
    *(key for key in FIELDS if key.startswith("machine.")),
    *(f"code.{key}" for key in BUILD),
    "pre_assessment.modules",
    *(f"code.{key}" for key in BENCHMARK),
)
# and what changes only how it is scored.
YARDSTICKS = ("core.peak", "gpu.peak", "inter_node.scaling", "inter_node.complexity")
# Silence on these is worth a warning.
ESSENTIAL = ("machine.name", "code.compilers", "code.compiler_flags", "code.benchmark")
NODE = "machine.node"  # What tool output says of it.


@dataclass(frozen=True)
class Difference:
    key: str
    label: str
    before: str  # Empty where it is not stated.
    after: str
    confounds: bool = False  # It is known to differ, can change a runtime, and was not changed on purpose.
    on_purpose: bool = False


@dataclass(frozen=True)
class Circumstances:
    revisions: tuple[str, str]
    differences: tuple[Difference, ...]
    unstated: tuple[str, ...]  # Labels of essentials that neither assessment states.

    @property
    def confounders(self) -> list[Difference]:
        return [difference for difference in self.differences if difference.confounds]


def circumstances(before: Result, after: Result, changed: Sequence[str] = ()) -> Circumstances:
    meant = {_full_key(name) for name in changed}
    differences = []
    for key, label, old, new in (*_typed(before, after), *_nodes(before, after), *_methods(before, after)):
        confounds = key in (*SETTING, NODE) and bool(old and new) and key not in meant
        differences.append(Difference(key, label, old, new, confounds, key in meant))
    return Circumstances(
        (_text(before, "code.revision"), _text(after, "code.revision")),
        tuple(sorted(differences, key=lambda difference: not difference.confounds)),
        tuple(FIELDS[key].label for key in ESSENTIAL if not (_text(before, key) or _text(after, key))),
    )


def _full_key(name: str) -> str:
    known = (*SETTING, NODE)
    if key := next((key for key in known if name in (key, key.partition(".")[2])), None):
        return key
    raise InputError(f"--changed {name}: assessments have no such key. Did you mean {nearest(name, known)}?")


def _entry(result: Result, key: str) -> Any:
    section, name = key.split(".")
    return result.description.get(section, {}).get(name)


def _text(result: Result, key: str) -> str:
    return as_text(FIELDS[key], _entry(result, key)).strip()


def _meaning(result: Result, key: str) -> object:
    """So that "2 GB" equals "2000 MB", and neither spacing nor the order of ticks counts."""
    if not _text(result, key):
        return None
    value = parse_value(FIELDS[key], _entry(result, key))
    return value.split() if isinstance(value, str) else set(value) if isinstance(value, list) else value


def _typed(before: Result, after: Result) -> Iterator[tuple[str, str, str, str]]:
    for key in ("code.name", *SETTING, *YARDSTICKS):
        if _meaning(before, key) != _meaning(after, key):
            yield key, FIELDS[key].label, _text(before, key), _text(after, key)


def _nodes(before: Result, after: Result) -> Iterator[tuple[str, str, str, str]]:
    old, new = ({working.label: working.result.text for working in r.node} for r in (before, after))
    for label in old | new:
        if old.get(label) != new.get(label):
            yield NODE, f"{label}, from tool output", old.get(label, ""), new.get(label, "")


def _methods(before: Result, after: Result) -> Iterator[tuple[str, str, str, str]]:
    old, new = (dict(_settings(result.method.content)) for result in (before, after))
    differing = sorted(key for key in old.keys() & new.keys() if old[key] != new[key])
    if differing:
        first, second = (
            "\n".join([result.method.title, *(f"{key} = {values[key]}" for key in differing)])
            for result, values in ((before, old), (after, new))
        )
        yield "method", "Method", first, second
    versions = {walk.id: walk.version for walk in before.diagnosis.walks}
    for name, walk in {walk.id: walk for walk in after.diagnosis.walks}.items():
        if versions.get(name, walk.version) != walk.version:
            yield (
                f"graph.{name}",
                f"Graph “{walk.title}”",
                f"Version {versions[name]}",
                f"Version {walk.version}",
            )
    if before.version != after.version:
        yield "perfclinic", "Version of Perfclinic", before.version, after.version


def _settings(content: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for section, values in content.items():
        if isinstance(values, Mapping):
            yield from ((f"{section}.{key}", value) for key, value in values.items())
