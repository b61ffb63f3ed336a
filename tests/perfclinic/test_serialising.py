"""A report is made from its stored result, so whatever evidence gives must survive storage."""

import pytest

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
