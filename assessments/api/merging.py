"""Comparing three versions of each value: the folder's, the site's, and the folder's at the last push."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from assessments.common.editing.basis import digest
from perfclinic.model.decisions import Decision
from perfclinic.model.description import parse_value
from perfclinic.model.fields import FIELDS

Digests = Mapping[str, str]  # Empty for what was removed, which is not the same as never having been there.


class Merge(NamedTuple):
    taken: list[str]  # Changed in the folder alone.
    kept: list[str]  # Changed on the site alone.
    clashing: list[str]


def merge(folder: Digests, site: Digests, last: Digests, *, overwrite: bool) -> Merge:
    merged = Merge([], [], [])
    for key in {**folder, **site}:
        offered = folder.get(key, "")
        if offered == site.get(key, ""):
            continue
        if overwrite and (offered or last.get(key)):
            merged.taken.append(key)
        elif offered == last.get(key, ""):
            merged.kept.append(key)
        else:
            is_untouched = key not in site or site[key] == last.get(key)
            (merged.taken if is_untouched else merged.clashing).append(key)
    return merged


def digest_of(key: str, value: Any) -> str:
    """The same however a figure is spelt, and whoever made a decision."""
    if isinstance(value, Decision):
        return "" if value.value is None else digest(_plain([value.value, value.reason, value.seen]))
    return "" if value in (None, "", []) else digest(_plain(parse_value(FIELDS[key], value)))


def _plain(value: Any) -> Any:
    """Without what a trip through TOML, a form or a database changes."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.strip() if isinstance(value, str) else float(value) if type(value) is int else value
