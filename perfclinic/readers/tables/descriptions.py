"""What the columns without a role say of each row's workload."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise

from perfclinic.model.errors import InputError
from perfclinic.model.facts import Part, Run, Trait
from perfclinic.model.setup import Aspect, Detail
from perfclinic.model.units.durations import TIME_UNITS
from perfclinic.model.units.numbers import split_figure
from perfclinic.readers.tables.cells import Row
from perfclinic.readers.tables.headers import SIZE_WORDS
from perfclinic.readers.tables.outcomes import EMPTY
from perfclinic.readers.tables.roles import Column
from perfclinic.readers.tables.sizes import extent_of
from perfclinic.readers.tables.time_headers import TIME_WORDS, names_rate
from perfclinic.readers.tables.words import word_set, words_of

PARTS: dict[Part, str] = {
    "machine": "host hostname hosts node nodelist machine system cluster cpu processor arch gpu gpus",
    "build": "version variant compiler flags build commit revision branch implementation",
    "program": "program code app application executable exe binary",
    "input": "case input config configuration problem dataset benchmark solver method algo algorithm kernel",
    "job": "name jobname label job",
}
# The last word of a header decides, as in "compiler flags". Hosts are no help in repeating a run.
_SETUP: dict[Aspect, str] = {
    "program": "program code app application executable exe binary",
    "version": "version commit revision",
    "compilers": "compiler",
    "compiler_flags": "flags cflags fflags cxxflags",
    "machine": "machine system cluster",
    "processor": "cpu processor",
    "gpu": "gpu",
    "modules": "module modules",
    "pinning": "pinning binding affinity",
}
_WORK = re.compile(
    r"n[xyz]|res|resolution|grid|mesh|refinements?|n?(?:time)?steps|n?bodies|rows|dim(?:ension)?s?|samples|events"
)
# What is measured or derived, and what merely numbers the runs.
_RESULTS = word_set(
    "speedup speed up scaling ideal linear expected predicted amdahl karp efficiency eff e ratio factor "
    "gain percent pct fraction share per memory mem rss maxrss averss hwm vm ram energy power joules "
    "watts kwh cost cpu cpus cputime user sys io mpi comm comms communication overhead imbalance balance "
    "idle wait ipc cpi min max mean avg average median best worst std stdev stddev sd dev deviation sigma "
    "var variance ci spread error err residual checksum id jobid job run rep repeat trial seed index date "
    "start end node nodes host ranks tasks threads cores sockets numa timeout limit timelimit"
).union(TIME_WORDS, TIME_UNITS)
_OF_THE_JOB = word_set("id job jobid run seed index limit timelimit timeout")
_ASIDES = word_set("note notes comment comments remark remarks date timestamp")
_NUMBERING = word_set("rep repeat repetition trial")
_SWITCHES = word_set("yes no true false on off y n")
_SCALING = re.compile(r"(?:weak|strong)[-_ ]?scal", re.IGNORECASE)
_MEASURED = re.compile(r"[-+<~]?[\d.,:/ -]+(?:e[-+]?\d+)? ?[^\s\d]{0,5}", re.IGNORECASE)

Pairs = Sequence[tuple[Row, Run]]


def traits_of(columns: Sequence[Column], pairs: Pairs, titles: Sequence[str]) -> list[tuple[Trait, ...]]:
    """For each run, with the row that gave it."""
    sized = any(column.role == "size" for column in columns)
    timed = [(row, run) for row, run in pairs if not (run.failure or run.serial)]
    parts = {
        column: part
        for column in columns
        if column.role == "ignored" and column.header
        if (part := _part(column, timed, sized=sized))
    }
    title = " ".join(text for text in titles if _SCALING.search(text))[:200]
    trait = cache(Trait)  # A long table repeats a few.

    def of(row: Row, run: Run) -> Iterator[Trait]:
        for column, part in parts.items():
            if (cell := row.cell(column.index)[:200]) not in EMPTY:
                each = not sized and part == "input" and "local" in words_of(column.header)
                share = _figure(cell) if each else None
                yield trait(
                    part, column.header[:80], f"{share * _count(run)[1]:.2g} in all" if share else cell
                )
        if title:
            yield trait("setting", "title", title)

    return [tuple(of(row, run)) for row, run in pairs]


def setup_from(traits: Sequence[Trait]) -> tuple[Detail, ...]:
    """Of a row with these traits."""
    inputs = ", ".join(f"{trait.name}: {trait.value}" for trait in traits if trait.part == "input")
    details = [Detail(aspect, trait.value) for trait in traits if (aspect := _aspect(trait))]
    return (*details, Detail("input", inputs)) if inputs else tuple(details)


def _aspect(trait: Trait) -> Aspect | None:
    *before, last = [word for word in words_of(trait.name) if word not in ("name", "model")] or [""]
    aspect = next((aspect for aspect, names in _SETUP.items() if last in names.split()), None)
    if aspect == "compiler_flags":
        return aspect
    # "MPI version" and "file system" are something else, and a bare number or a yes names nothing.
    is_own = set(before) <= {"git", *_SETUP["program"].split()}
    is_name = not (_MEASURED.fullmatch(trait.value) or trait.value.lower() in _SWITCHES)
    return aspect if is_own and (is_name or aspect == "version") else None


def _part(column: Column, pairs: Pairs, *, sized: bool) -> Part | None:
    words = words_of(re.sub(r"(?i)time[ _-]?step", "step", column.header))
    cells = {row.cell(column.index) for row, _ in pairs} - set(EMPTY)
    if _NUMBERING.intersection(words) or names_rate(words):
        return None
    if _ASIDES.intersection(words):  # Only if they sort all the rows into a few kinds.
        is_full = all(row.cell(column.index) not in EMPTY for row, _ in pairs)
        return "setting" if is_full and 1 < len(cells) <= len(pairs) / 2 else None
    named = next((part for part, names in PARTS.items() if set(names.split()).intersection(words)), None)
    if not all(map(_MEASURED.fullmatch, cells)):
        return named or ("input" if _is_work(words) else "setting")
    if len(cells) == 1 < len({_count(run) for _, run in pairs}) and not _OF_THE_JOB.intersection(words):
        return "input" if _is_work(words) else named or "setting"  # No result is the same at every count.
    if cells == {"0", "1"} and {"run", "id", "index", "seed"}.isdisjoint(words):
        return named or "setting"  # A switch, whatever it is called.
    if not words or _RESULTS.intersection(words):
        return None
    if _is_work(words):
        # Beside a size, only a column that varies while the size does not has more to say.
        states = {(run.size, row.cell(column.index)) for row, run in pairs}
        return None if sized and len(cells) > 1 and len(states) == len({s for s, _ in states}) else "input"
    return (named or "setting") if len(cells) <= max(1, len(pairs) / 2) or _grows(column, pairs) else None


def _is_work(words: Sequence[str]) -> bool:
    return any(map(_WORK.fullmatch, words)) or not {*SIZE_WORDS, "local"}.isdisjoint(words)


def _grows(column: Column, pairs: Pairs) -> bool:
    """Steadily with the count."""
    figures = [(_count(run), value) for row, run in pairs if (value := _figure(row.cell(column.index)))]
    values = [value for _, value in sorted(set(figures))]
    changes = {after > before for before, after in pairwise(values) if after != before}
    return len(figures) == len(pairs) and changes == {True} and max(values) >= 1.5 * min(values)


def _count(run: Run) -> tuple[int, int]:
    return run.nodes or 1, run.workers or run.nodes or 1


def _figure(cell: str) -> float | None:
    with suppress(InputError):
        if extent := extent_of(cell):
            return extent
        value, suffix = split_figure(cell, ".")
        return value * {"": 1, "k": 1e3, "K": 1e3, "M": 1e6}.get(suffix, 0)
    return None
