"""Reading a graph from its data file."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec

from decision_trees.bounded_toml import TooLargeError, parse_toml
from decision_trees.graph import Condition, Graph, GraphError, Outcome, Question, Recipe, Remedy, Source, Tool

FORMAT = 1
TABLES: dict[str, type[msgspec.Struct]] = {
    "": Graph,
    "questions": Question,
    "outcomes": Outcome,
    "tools": Tool,
    **dict.fromkeys(
        ("when", "both_when", "go_on_when", "matters_when", "further_when", "all", "any"), Condition
    ),
    "remedies": Remedy,
    "recipes": Recipe,
    "sources": Source,
}


@cache
def installed_texts() -> dict[str, str]:
    """The data files that come with the package, by graph id, which is also the file's name."""
    files = sorted(Path(__file__).with_name("graphs").glob("*.toml"))
    return {file.stem: file.read_text(encoding="utf-8") for file in files}


@cache
def installed_graph(name: str) -> Graph:
    """The tests check these, which spares every command the import of networkx."""
    return _convert(tomllib.loads(installed_texts()[name]))


@lru_cache(maxsize=32)
def load_graph(text: str, name: str = "graph", facts: frozenset[str] | None = None) -> Graph:
    """Read and check the text of a data file, which may compare only `facts`. Errors begin with the name."""
    from decision_trees.validation import validate  # Imports networkx, which takes 0.3 s.

    try:
        graph = _convert(parse_toml(text))
        validate(graph, facts)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise GraphError(f"{name}: not valid TOML: {error}") from None
    except (GraphError, TooLargeError) as error:
        raise GraphError(f"{name}: {error}") from None
    except ValueError:  # Python refuses to read an integer of thousands of digits.
        raise GraphError(f"{name}: a number has too many digits; shorten it") from None
    return graph


def _convert(data: dict[str, Any]) -> Graph:
    version = data.get("format")
    if type(version) is not int or version < 1:
        raise GraphError(f"the file must begin with format = {FORMAT}")
    if version > FORMAT:
        raise GraphError(
            f"format {version} is newer than format {FORMAT}, which this reads; upgrade Perfclinic"
        )
    try:
        return msgspec.convert(data, Graph)
    except msgspec.ValidationError as error:
        raise GraphError(_explain(str(error), data)) from None


def _explain(message: str, data: dict[str, Any]) -> str:
    """Turn msgspec's "... - at `$.questions[3]`" into the words and ids of the file."""
    from difflib import get_close_matches

    fault, _, path = message.partition(" - at `$")
    parts = re.findall(r"\.(\w+)(?:\[(\d+)\])?", path)
    places, table = [], data
    for key, index in parts:
        table = table[key][int(index)] if index else table[key]
        label = table.get("id") if isinstance(table, dict) else None
        places.append(f"{key.removesuffix('s')} {label or int(index) + 1}" if index else key)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", fault, re.DOTALL):
        known = TABLES[parts[-1][0] if parts else ""].__struct_fields__
        fault = (
            f'unknown key "{unknown[1]}"; the nearest is "{get_close_matches(unknown[1], known, 1, 0)[0]}"'
        )
    elif missing := re.fullmatch(r"Object missing required field `(.*)`", fault):
        fault = f'"{missing[1]}" is missing; add it'
    return f"{', '.join(places)}: {fault}" if places else fault
