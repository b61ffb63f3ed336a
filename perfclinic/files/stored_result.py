"""The form in which issued reports and exports keep a result.

stored_result.json states that form, and a test holds `Result` to it. To change what a result holds, raise
SCHEMA, add the step from the one before to UPGRADES, and write that file again (docs/developing.md).
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import msgspec

from perfclinic.model.errors import InputError
from perfclinic.model.result import Result

SCHEMA = 2
Content = dict[str, Any]


def _with_workloads(result: Content) -> None:
    """Schema 1 recorded neither what was run nor questions."""
    result["selected"] = {"workloads": [], "unlisted": 0, "left_out": [], "choice": None}
    for check in result["checks"]:
        check["counts"] = []
    for rubric in result["rubrics"].values():
        rubric |= {"question": None, "score_range": None}
        # Only the opening of the first remark told the kind of scaling.
        opening = rubric["remarks"][0] if rubric["name"] == "inter_node" and rubric["remarks"] else "Strong"
        kind = {"Strong": "strong", "Weak": "weak"}.get(opening.partition(" ")[0], "sized")
        for series in rubric["series"]:
            series |= {"failed": [], "traits": {}, "kind": kind, "is_aside": False}


UPGRADES: dict[int, Callable[[Content], None]] = {1: _with_workloads}  # By the schema that each starts from.


def to_stored(result: Result) -> Content:
    return {"schema": SCHEMA, "result": msgspec.json.decode(msgspec.json.encode(result))}


def upgraded(stored: Content) -> Content:
    """The result in today's form. What is stored never changes."""
    if (schema := stored["schema"]) != SCHEMA and schema not in UPGRADES:
        raise InputError(
            f"it has schema {schema}, but this version reads up to {SCHEMA}. Upgrade Perfclinic."
        )
    content: Content = stored["result"] if schema == SCHEMA else deepcopy(stored["result"])
    for step in range(schema, SCHEMA):
        UPGRADES[step](content)
    return content


def from_stored(stored: Content) -> Result:
    return msgspec.convert(upgraded(stored), Result)


def findings_of(stored: Content) -> Content:
    """What tells whether a result has changed: not the version, nor descriptions that older ones lack."""
    content = {key: value for key, value in upgraded(stored).items() if key not in ("version", "selected")}
    content["checks"] = [check | {"counts": []} for check in content["checks"]]
    content["rubrics"] = {
        name: rubric | {"series": [each | {"failed": [], "traits": {}} for each in rubric["series"]]}
        for name, rubric in content["rubrics"].items()
    }
    return content
