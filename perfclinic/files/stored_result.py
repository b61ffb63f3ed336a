"""The form in which issued reports and exports keep a result.

stored_result.json states that form, and a test holds `Result` to it. To change what a result holds, raise
SCHEMA, add the step from the one before to UPGRADES, and write that file again.
See docs/develop/architecture.md.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import msgspec

from perfclinic.model.errors import InputError
from perfclinic.model.result import Result
from perfclinic.model.summary import Summary

SCHEMA = 2
Content = dict[str, Any]


def _with_kinds_of_scaling(result: Content) -> None:
    """In schema 1, only the opening of the first remark told the kind."""
    for rubric in result["rubrics"].values():
        opening = rubric["remarks"][0] if rubric["name"] == "inter_node" and rubric["remarks"] else "Strong"
        for series in rubric["series"]:
            series["kind"] = {"Strong": "strong", "Weak": "weak"}.get(opening.partition(" ")[0], "sized")


# By the schema that each starts from. A field that a step leaves out gets its default.
UPGRADES: dict[int, Callable[[Content], None]] = {1: _with_kinds_of_scaling}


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
    return content if schema == SCHEMA else dict(to_stored(msgspec.convert(content, Result))["result"])


def from_stored(stored: Content) -> Result:
    return msgspec.convert(upgraded(stored), Result)


def findings_of(stored: Content) -> Content:
    """What tells whether a result has changed.

    Not the version, nor descriptions that older ones lack, nor where in its file a figure stands. Nor what
    the site lends to every assessment: graphs count by what they conclude, and machines in `estimates_of`.
    Nor `since_last`, which follows another assessment, and which an imported one cannot work out.
    """
    left_out = ("version", "selected", "setup", "insights", "facts", "figures", "since_last", "folder")
    content = {key: value for key, value in upgraded(stored).items() if key not in left_out}
    content["checks"] = [check | {"counts": []} for check in content["checks"]]
    content["rubrics"] = {
        name: rubric
        | {
            "lone": None,
            "series": [each | {"failed": [], "traits": {}, "piece": ""} for each in rubric["series"]],
        }
        for name, rubric in content["rubrics"].items()
    }
    content["summary"] = msgspec.convert(content["summary"], Summary).edits
    content["porting"] = content["porting"]["points"] if content["porting"] else []
    content["diagnosis"] = _concluded(content["diagnosis"])
    return content


def _concluded(diagnosis: Content) -> Content:
    answers = [
        (walk["graph"]["id"], step["subject"], step["question"]["id"], step["answer"])
        for walk in diagnosis["walks"]
        for step in walk["steps"]
        if step["answer"] and step["answer"]["origin"] == "assessor"
    ]
    listed = {
        part: [each | {"question": each["question"]["id"]} for each in diagnosis[part]]
        for part in ("findings", "leads", "notes", "measurements")
    }
    return diagnosis | listed | {"walks": answers, "spellings": {}, "layouts": {}}


def estimates_of(stored: Content) -> Content:
    """The porting advice, by target."""
    porting = upgraded(stored)["porting"]
    targets = porting["targets"] if porting else []
    return {each["name"]: (each["verdict"], each["low"], each["high"], each["limit"]) for each in targets}
