"""Everything but the code that differed between two assessments: the reasons to distrust a change."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from perfclinic.model.decisions import Decision, standing
from perfclinic.model.description import as_text, parse_value
from perfclinic.model.errors import InputError, nearest
from perfclinic.model.facts import short_id
from perfclinic.model.fields import FIELDS
from perfclinic.model.formatting import listed
from perfclinic.model.result import Result
from perfclinic.model.setup import ASPECTS, Aspect
from perfclinic.readers.comparisons.runs import key_of
from perfclinic.studies.reassessment.scores import paired_points, paired_series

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
# Silence on these is worth a warning, unless the files state one of the aspects beside them.
ESSENTIAL: dict[str, tuple[Aspect, ...]] = {
    "machine.name": ("machine", "processor"),
    "code.compilers": ("compilers",),
    "code.compiler_flags": ("compiler_flags",),
    "code.benchmark": ("input", "command"),
}
# What the files state that can change a runtime.
SETUP: tuple[Aspect, ...] = (
    "input", "machine", "processor", "gpu", "compilers", "compiler_flags", "modules", "pinning",
)  # fmt: skip
NODE = "machine.node"  # What tool output says of it.
RUNS = "runs."  # Starts the key of what the timings' own files state, such as a column.


@dataclass(frozen=True)
class Difference:
    key: str
    label: str
    before: str  # Empty where it is not stated.
    after: str
    confounds: bool = False  # It is known to differ, can change a runtime, and was not changed on purpose.
    on_purpose: bool = False
    is_result: bool = False  # The assessor says that the runs gave it.
    rubric: str = ""  # Of the runs that state it; empty where it concerns all.

    @property
    def is_of_the_build(self) -> bool:
        """As the files state it. A revision changes its own build as readily as its source."""
        return self.key in ("setup.compilers", "setup.compiler_flags", "setup.modules")

    @property
    def in_a_sentence(self) -> str:
        return self.label[:1].lower() + self.label[1:] if self.label[1:2].islower() else self.label


@dataclass(frozen=True)
class Circumstances:
    revisions: tuple[str, str]
    differences: tuple[Difference, ...]
    unstated: tuple[str, ...]  # Labels of essentials that neither assessment states.

    @property
    def confounders(self) -> list[Difference]:
        return [difference for difference in self.differences if difference.confounds]


def circumstances(
    before: Result, after: Result, changed: Sequence[str] = (), results: Sequence[str] = ()
) -> Circumstances:
    stated = (*_typed(before, after), *_nodes(before, after), *_methods(before, after))
    found = [*(Difference(*each) for each in stated), *_of_runs(before, after)]
    found += [each for each in _of_setup(before, after) if not any(_repeats(each, d) for d in found)]
    columns = {
        RUNS + key_of(name) for _, *sides in paired_series(before, after) for s in sides for name in s.traits
    }
    known = [*SETTING, *(f"setup.{aspect}" for aspect in SETUP), NODE, f"{RUNS}layout", *sorted(columns)]
    meant, measured = _full_keys(changed, known), _full_keys(results, known)
    differences = []
    for each in found:
        confounds = (
            each.key in known and bool(each.before and each.after) and each.key not in meant | measured
        )
        differences.append(
            replace(each, confounds=confounds, on_purpose=each.key in meant, is_result=each.key in measured)
        )
    return Circumstances(
        (_text(before, "code.revision"), _text(after, "code.revision")),
        tuple(sorted(differences, key=lambda difference: not difference.confounds)),
        tuple(
            FIELDS[key].label
            for key, aspects in ESSENTIAL.items()
            if not any(_text(side, key) or any(map(side.setup.of, aspects)) for side in (before, after))
        ),
    )


def subjects(confounders: Sequence[Difference]) -> dict[str, str]:
    """By key, what a decision on it is about. That names the values, so it holds for no other change."""
    values: dict[str, list[list[str]]] = {}
    for each in confounders:
        values.setdefault(each.key, []).append(sorted([each.before, each.after]))
    return {key: f"{key}@{short_id(*pairs)}" for key, pairs in values.items()}


def decided(confounders: Sequence[Difference], decisions: Iterable[Decision]) -> dict[str, list[str]]:
    """The keys that the assessor has marked, as `changed` and `results`."""
    made = {subject: decision.value for subject, decision in standing(decisions, "difference").items()}
    marks = {key: made.get(subject) for key, subject in subjects(confounders).items()}
    return {mark: [key for key in marks if marks[key] == mark] for mark in ("changed", "results")}


def _full_keys(names: Sequence[str], known: Sequence[str]) -> set[str]:
    keys = set[str]()
    for name in names:
        if not (found := [key for key in known if key_of(name) in map(key_of, (key, key.partition(".")[2]))]):
            raise InputError(
                f"{name}: the two have no such key or column. Did you mean {nearest(name, known)}?"
            )
        keys.update(found)
    return keys


def _of_runs(before: Result, after: Result) -> Iterator[Difference]:
    revisions = [{_text(result, "code.revision")} for result in (before, after)]
    for rubric, old, new in paired_series(before, after):
        points, where = paired_points(old, new), f"of the {after.rubrics[rubric].title.lower()} runs"
        if moved := [
            (a.layout, b.layout) for a, b in points if a.layout and b.layout and a.layout != b.layout
        ]:
            was, now = (listed(side) for side in zip(*moved, strict=True))
            yield Difference(f"{RUNS}layout", f"Layout {where}", was, now, rubric=rubric)
        earlier, later = ({key_of(name): set(cells) for name, cells in s.traits.items()} for s in (old, new))
        for key, name in {key_of(name): name for name in old.traits | new.traits}.items():
            first, second = values = [earlier.get(key, set()), later.get(key, set())]
            # Further counts bring further hosts and sizes.
            few, many = sorted(values, key=len)
            extends = len(few) > 1 and few < many and len(points) < max(len(old.points), len(new.points))
            if first != second and values != revisions and not extends:
                was, now = (listed(sorted(side), 8) for side in values)
                yield Difference(RUNS + key, f"“{name}” {where}", was, now, rubric=rubric)


def _of_setup(before: Result, after: Result) -> Iterator[Difference]:
    for aspect in SETUP:
        was, now = before.setup.of(aspect), after.setup.of(aspect)
        old, new = (
            set(text.split() if aspect == "modules" else re.split("\n|; ", text)) for text in (was, now)
        )
        # Further runs and profiles bring further values.
        if was and now and not (old <= new or new <= old):
            yield Difference(f"setup.{aspect}", ASPECTS[aspect], was, now)


def _repeats(one: Difference, other: Difference) -> bool:
    """As "in.a" against "in.b" does the arguments that name those files."""
    sides = ((one.before, other.before), (one.after, other.after))
    words = ([set(re.split(r"[\s,;=/]+", text)) for text in side] for side in sides)
    return all(mine <= theirs or theirs <= mine for mine, theirs in words)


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
