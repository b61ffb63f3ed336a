"""decisions.toml: an assessor's choices in an assessment folder."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from datetime import date
from pathlib import Path
from typing import Any, get_args

from perfclinic.files.toml import read_toml, write_toml
from perfclinic.model.decisions import Decision, Kind, check_correction
from perfclinic.model.errors import InputError, nearest
from perfclinic.model.machines.decided import decided_machine
from perfclinic.model.recipes import check_recipe
from perfclinic.model.summary import LONGEST_WORDING, OWN, TOPICS
from perfclinic.model.verdicts import RUBRICS, Verdict

CHOOSE = "choose"
KEYS = [field.name for field in fields(Decision)]
VALUE_TYPES: dict[str, type] = dict.fromkeys(("method", "columns", "recipe", "run", "machine"), dict)
VALUE_TYPES |= dict.fromkeys(("exclusion", "dismissal", "dropping"), bool)
VALUE_TYPES |= dict.fromkeys(("choice", "override", "note", "wording", "graph"), str) | {"order": list}
TYPE_NAMES: dict[type, str] = {dict: "a table of settings", bool: "true", str: "text in quotes"}
TYPE_NAMES[list] = 'a list of keys, such as ["a", "b"]'
SUBJECTS = {"override": [*RUBRICS], "note": [*RUBRICS, "summary"]}


def read_decisions(path: Path) -> tuple[Decision, ...]:
    content = read_toml(path)
    entries, lines = content.pop("decision", []), content.pop(CHOOSE, {})
    if content or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"{path}: this file holds only decisions. Start each with [[decision]].")
    decisions = list(_chosen(lines, str(path)))
    for number, entry in enumerate(entries, start=1):
        lines = entry.pop(CHOOSE, {})  # TOML gives a line at the file's end to the last table.
        try:
            decisions += [_decision(entry), *_chosen(lines, CHOOSE)]
        except InputError as error:
            raise InputError(f"{path}: decision {number}: {error}") from error
    return tuple(decisions)


def choice_line(key: str, option: str) -> str:
    """One line that makes this choice, wherever in the file it stands."""
    parts = key.split(".", 1)
    written = (part if re.fullmatch(r"\w+", part, re.ASCII) else _quoted(part) for part in parts)
    return f"{CHOOSE}.{'.'.join(written)} = {_quoted(option)}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _chosen(lines: Any, place: str, key: tuple[str, ...] = ()) -> Iterator[Decision]:
    if isinstance(lines, dict):
        for part, value in lines.items():
            yield from _chosen(value, place, (*key, part))
    elif key and isinstance(lines, str | int) and not isinstance(lines, bool):
        yield Decision("choice", ".".join(key), str(lines))
    else:
        raise InputError(
            f'{place}: {".".join((CHOOSE, *key))} is no choice. Write it as {CHOOSE}.KEY = "OPTION".'
        )


def _decision(entry: dict[str, Any]) -> Decision:
    for key in entry:
        _expect("key", key, KEYS)
    texts = {
        key: v.isoformat() if isinstance(v, date) else str(v) for key, v in entry.items() if key != "value"
    }
    kind, value = texts.get("kind", ""), entry.get("value")
    _expect("kind", kind, get_args(Kind))
    if kind in SUBJECTS:
        _expect("subject", texts.get("subject", ""), SUBJECTS[kind])
    if kind in ("wording", "dropping"):
        _check_part(kind, texts.get("subject", ""))
    if value is False and kind != "answer":
        value = None
    if value is not None:
        _check_value(kind, value, texts.get("reason", ""))
    decision = Decision(**texts, value=value)  # type: ignore[arg-type]
    if kind == "machine" and value is not None:
        decided_machine(decision)
    if kind == "recipe" and value is not None:
        check_recipe(decision.subject, value)
    return decision


def _check_part(kind: str, subject: str) -> None:
    """Which recommendations there are depends on the evidence, so only the key's form can be checked."""
    if not ("/" in subject or subject.startswith(OWN) or (kind == "wording" and subject in TOPICS)):
        topics = f"{', '.join(TOPICS)}, " if kind == "wording" else ""
        raise InputError(
            f"“{subject}” is no part of the summary. Give {topics}a recommendation's key from the JSON, "
            f"or {OWN}1 for one of your own."
        )


def _check_value(kind: str, value: Any, reason: str) -> None:
    if kind in VALUE_TYPES and not isinstance(value, VALUE_TYPES[kind]):
        raise InputError(
            f"the value does not fit the kind “{kind}”. Make it {TYPE_NAMES[VALUE_TYPES[kind]]}."
        )
    if kind == "wording" and not 0 < len(value.strip()) <= LONGEST_WORDING:
        raise InputError(f"the wording has {len(value.strip()):,} characters. Give 1 to {LONGEST_WORDING}.")
    if kind == "run":
        check_correction(value)
    if kind == "difference":
        _expect("mark", str(value), ["changed", "results"])
    if kind == "override":
        _expect("verdict", value, list(Verdict))
    if kind in ("override", "dismissal") and not reason.strip():
        raise InputError('the report prints why this was decided. Add reason = "...".')


def _expect(what: str, word: str, known: Iterable[str]) -> None:
    if word not in known:
        raise InputError(f"“{word}” is not a known {what}. Did you mean {nearest(word, known)}?")


def write_decisions(decisions: Iterable[Decision]) -> bytes:
    entries = [{k: v for k, v in asdict(d).items() if v != "" or k == "value"} for d in decisions]
    return write_toml({"decision": _without_nulls(entries)})


def _without_nulls(value: Any) -> Any:
    """TOML has no null: a missing key stands for it."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
