"""A report is made from its stored result, so whatever evidence gives must survive storage."""

import json
from pathlib import Path

import msgspec
import pytest

from perfclinic import InputError, Result
from perfclinic.files import stored_result
from perfclinic.files.stored_result import from_stored, to_stored
from reports.document import Edition
from reports.html import render_html
from tests.cases import SAMPLES
from tests.folders import assess_files

TRACES = ("mpi-imbalance", "threads-contention")


@pytest.mark.parametrize("pattern", ["[!op]*/*", "perf*/*", *(f"otf2/{name}*" for name in TRACES)])
def test_a_result_from_tool_output_comes_back_whole(pattern):
    paths = [path for path in SAMPLES.glob(pattern) if path.name != "expected.json"]
    result = assess_files({str(path.relative_to(SAMPLES)): path for path in paths})
    stored = from_stored(to_stored(result))
    assert (stored.facts, stored.diagnosis) == (result.facts, result.diagnosis)
    assert "Sources" in render_html(stored, Edition())


def stated_form():
    """Each part of a result with its fields' names and types."""
    parts = json.loads(msgspec.json.encode(msgspec.json.schema(Result)))["$defs"]
    return {name: part.get("properties") or part.get("enum") for name, part in sorted(parts.items())}


FORM = Path(stored_result.__file__).with_suffix(".json")


def test_a_result_has_the_form_that_its_schema_states():
    assert json.loads(FORM.read_text()) == {"schema": stored_result.SCHEMA, "parts": stated_form()}
    assert list(stored_result.UPGRADES) == list(range(1, stored_result.SCHEMA))


def test_a_newer_schema_is_refused():
    with pytest.raises(InputError, match="Upgrade Perfclinic"):
        from_stored({"schema": stored_result.SCHEMA + 1, "result": {}})


if __name__ == "__main__":
    lines = (f"{json.dumps(name)}: {json.dumps(part)}" for name, part in stated_form().items())
    FORM.write_text(f'{{"schema": {stored_result.SCHEMA}, "parts": {{\n' + ",\n".join(lines) + "\n}}\n")
