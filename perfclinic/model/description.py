"""Checks what people typed, in forms or assessment.toml, and turns its figures into facts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from perfclinic.model import recipes, units
from perfclinic.model.errors import InputError, nearest
from perfclinic.model.facts import Fact, Source
from perfclinic.model.fields import EXAMPLE_RUN, FIELDS, SECTIONS, Field
from perfclinic.model.inputs import Description
from perfclinic.model.verdicts import RUBRICS, exceeds

PARSERS: dict[str, Callable[[str], float]] = {
    "count": units.parse_count,
    "number": units.parse_number,
    "ratio": units.parse_ratio,
    "duration": units.parse_duration,
    "size": units.parse_size,
    "rate": units.parse_rate,
    "operations": units.parse_operations,
}


def parse_value(field: Field, typed: Any) -> Any:
    """A value in base units. The error says what is wrong; the caller adds where."""
    if field.kind in PARSERS:
        return _quantity(field, typed)
    if field.kind == "flag":
        if not isinstance(typed, bool):
            raise InputError(f"{typed!r} is not true or false. Write one of them, without quotes.")
        return typed
    if field.kind == "choice":
        return _option(field, typed)
    if field.kind == "choices":
        return [_option(field, item) for item in (typed if isinstance(typed, list) else [typed])]
    if field.kind == "runs":
        if not isinstance(typed, list) or not all(isinstance(run, dict) for run in typed):
            raise InputError("This must be a list of runs. Start each with [[code.example_runs]].")
        return [_parse_section(f"run {n} ", EXAMPLE_RUN, run) for n, run in enumerate(typed, start=1)]
    if isinstance(typed, list) and all(isinstance(item, str) for item in typed):
        return "\n".join(typed)
    if not isinstance(typed, str):
        raise InputError(f"{typed!r} is not text. Put it in quotes.")
    return typed


def _quantity(field: Field, typed: Any) -> float:
    if isinstance(typed, bool) or not isinstance(typed, str | int | float):
        raise InputError(f'{typed} is not a figure. Write it in quotes with its unit, such as "90 s".')
    value = PARSERS[field.kind](str(typed))
    if value < 0 or (value == 0 and not field.may_be_zero):
        least = "zero or more" if field.may_be_zero else "more than zero"
        raise InputError(f"“{typed}” must be {least}. Leave it empty if it was not measured.")
    if field.kind == "ratio" and value > 1:
        raise InputError(f"“{typed}” is more than the whole. Write a share as 0.3 or as 30 %.")
    return value


def _option(field: Field, typed: Any) -> str:
    by_spelling = {option.lower(): option for option in field.options}
    if (option := by_spelling.get(str(typed).strip().lower().replace("-", "_"))) is None:
        raise InputError(f"“{typed}” is not one of {', '.join(field.options)}. Use one of those.")
    return option


def _parse_section(prefix: str, fields: Iterable[Field], typed: Mapping[str, Any]) -> dict[str, Any]:
    known = {field.key: field for field in fields}
    values = {}
    for key, value in typed.items():
        if key not in known:
            raise InputError(f"{prefix}{key}: unknown key. Did you mean {_meant(key, known)}?")
        try:
            if value not in ("", None, []):
                values[key] = parse_value(known[key], value)
        except InputError as error:
            raise InputError(f"{prefix}{key}: {error}") from error
    return values


def _meant(key: str, known: Iterable[str]) -> str:
    elsewhere = [f"[{section}]" for section in SECTIONS if f"{section}.{key}" in FIELDS]
    return nearest(key, known) + (f", or to put it under {' or '.join(elsewhere)}" if elsewhere else "")


def parse_description(description: Description) -> dict[str, Any]:
    """Values by their full key, such as "core.peak"."""
    values: dict[str, Any] = {}
    for section, typed in description.items():
        if not isinstance(typed, Mapping):
            raise InputError(
                f"{section}: this key is outside a section. Did you mean {_meant(section, SECTIONS)}?"
            )
        if section not in SECTIONS:
            meant = nearest(section, [*SECTIONS, recipes.SECTION])
            raise InputError(f"[{section}]: unknown section. Did you mean [{meant}]?")
        parsed = _parse_section(f"[{section}] ", SECTIONS[section], typed)
        values |= {f"{section}.{key}": value for key, value in parsed.items()}
    for key, message in contradictions(values):
        raise InputError("[{}] {}: ".format(*key.split(".")) + message)
    return values


def contradictions(values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Figures that are each fine but cannot all be true, with the key to show the message at."""
    spent = values.get("io.read_time", 0) + values.get("io.write_time", 0)
    if "io.runtime" in values and exceeds(spent, values["io.runtime"]):
        cure = "Give one rank's times, not sums over ranks, from the same run as the runtime."
        yield "io.runtime", f"Reading and writing take longer than the run. {cure}"
    if exceeds(values.get("io.read_fraction", 0) + values.get("io.write_fraction", 0), 1):
        yield (
            "io.write_fraction",
            "Reading and writing add up to more than the run. Give shares of the runtime.",
        )


def typed_facts(description: Description, values: Mapping[str, Any]) -> Iterator[Fact]:
    for name, field in FIELDS.items():
        if field.metric and name in values:
            section, key = name.split(".")
            yield Fact(field.metric, values[name], Source("entry", name, text=str(description[section][key])))


def suggested_rubrics(parallel_models: Iterable[str]) -> list[str]:
    """Core and I/O always apply. With no models stated, or an unlisted one, nothing is ruled out."""
    models = set(parallel_models)
    if not models or "other" in models:
        return list(RUBRICS)
    needs = {"intra_node": {"MPI", "OpenMP"}, "inter_node": {"MPI"}, "gpu": {"CUDA", "HIP", "SYCL"}}
    return [rubric for rubric in RUBRICS if rubric not in needs or models & needs[rubric]]


def as_text(field: Field, typed: Any) -> str:
    """A typed value for a page or report; empty where none was given."""
    if typed is None:
        return ""
    if isinstance(typed, bool):
        return "Yes" if typed else "No"
    if field.kind == "runs":
        rows = (
            [f"{part.label}: {run[part.key]}" for part in EXAMPLE_RUN if part.key in run] for run in typed
        )
        return "\n".join("; ".join(row) for row in rows)
    if isinstance(typed, list):
        return (", " if field.options else "\n").join(str(RUBRICS.get(item, item)) for item in typed)
    return str(typed)
