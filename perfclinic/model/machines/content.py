"""A machine as it is written, with units: in a machine file, a decision or the register."""

from collections.abc import Mapping
from typing import Any

from perfclinic.model import units
from perfclinic.model.errors import InputError, nearest
from perfclinic.model.formatting import quantity
from perfclinic.model.machines.machine import ACCELERATOR, NODE, Accelerator, Figure, Machine

Content = Mapping[str, Any]
LONGEST_NAME = 200
UNSTATED = "no source was stated"


def machine_from(content: Content) -> Machine:
    """The error names the key; the caller adds the file."""
    node = dict(content)
    rows = node.pop("accelerator", [])
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError("accelerator: this must be a list. Start each with [[accelerator]].")
    accelerators: dict[str, Accelerator] = {}
    for number, row in enumerate(rows, start=1):
        each = Accelerator(**_parsed(row, ACCELERATOR, f"accelerator {number}: "))
        if accelerators.setdefault(each.name, each) is not each:
            raise InputError(
                f"accelerator {number}: “{each.name}” is listed twice. Give it once, with a count."
            )
    return Machine(**_parsed(node, NODE, ""), accelerators=tuple(accelerators.values()))


def parse_figure(figure: Figure, typed: Any) -> Any:
    if figure.unit == "text":
        return _text(typed)
    if isinstance(typed, bool) or not isinstance(typed, str | int | float):
        raise InputError(f'{typed} is not a figure. Write it in quotes with its unit, such as "80 GB".')
    if (value := units.PARSERS[figure.unit](str(typed))) <= 0:
        raise InputError(f"“{typed}” must be more than zero. Leave it empty if it is not known.")
    return value


def written(figure: Figure, value: float) -> str:
    """Caches and devices' memories come in whole MiB, which read better as such."""
    if figure.unit == "B" and value % 2**20 == 0 and value % 1e9:
        return f"{value / 2**30:.0f} GiB" if value % 2**30 == 0 else f"{value / 2**20:.0f} MiB"
    return str(value) if figure.unit == "text" else quantity(value, figure.unit, 6)


def source_of(part: Content, key: str) -> str:
    return str(part.get("sources", {}).get(key) or part.get("source") or UNSTATED)


def _text(typed: Any) -> str:
    if not isinstance(typed, str):
        raise InputError(f"{typed!r} is not text. Put it in quotes.")
    if "\0" in typed:
        raise InputError("this holds a NUL character. Remove it.")
    return typed.strip()


def _parsed(part: Content, figures: Mapping[str, Figure], place: str) -> dict[str, Any]:
    values = {}
    for key, typed in part.items():
        try:
            if key == "sources":
                _check_sources(typed, figures)
            elif key in ("name", "source"):
                _text(typed)
            elif key not in figures:
                known = [*figures, "name", "source", "sources", *(["accelerator"] if figures is NODE else [])]
                raise InputError(f"unknown key. Did you mean {nearest(key, known)}?")
            elif typed != "":
                values[key] = parse_figure(figures[key], typed)
        except InputError as error:
            raise InputError(f"{place}{key}: {error}") from error
    if not 0 < len(name := part.get("name", "").strip()) <= LONGEST_NAME:
        raise InputError(f'{place}name: give one of up to {LONGEST_NAME} characters, as in name = "...".')
    return {"name": name, **values, "sources": {key: source_of(part, key) for key in values}}


def _check_sources(sources: Any, figures: Mapping[str, Figure]) -> None:
    if not isinstance(sources, dict):
        raise InputError('this must be a table. For one source of all figures, write source = "...".')
    for key, statement in sources.items():
        if key not in figures:
            raise InputError(f"“{key}” is not a figure. Did you mean {nearest(key, figures)}?")
        _text(statement)


def in_order(content: Content, figures: Mapping[str, Figure] = NODE) -> dict[str, Any]:
    """For a file that people read: a database does not keep the order of keys."""
    known = [key for key in figures if content.get(key, "") != ""]
    ordered = {"name": content["name"], **{key: content[key] for key in known}}
    ordered["sources"] = {key: source_of(content, key) for key in known}
    if rows := content.get("accelerator"):
        ordered["accelerator"] = [in_order(row, ACCELERATOR) for row in rows]
    return ordered
