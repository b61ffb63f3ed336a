"""The form in which a report keeps its result."""

from typing import Any

import msgspec

from perfclinic.model.result import Result

SCHEMA = 1


def to_stored(result: Result) -> dict[str, Any]:
    return {"schema": SCHEMA, "result": msgspec.json.decode(msgspec.json.encode(result))}


def from_stored(stored: dict[str, Any]) -> Result:
    return msgspec.convert(stored["result"], Result)
