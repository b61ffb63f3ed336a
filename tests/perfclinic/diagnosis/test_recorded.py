"""Folders that `diagnose` left for the planted programs. The planted flaw gives what is expected."""

import json
from pathlib import Path

import pytest

import perfclinic

TESTS = Path(__file__).parents[2]
CASES = json.loads((TESTS / "programs" / "planted" / "expected.json").read_text())
FOLDERS = sorted(path for path in (TESTS / "recorded").iterdir() if path.is_dir())


def findings_in(folder):
    case = CASES[folder.name.partition("-")[0]]
    found = perfclinic.assess(folder).diagnosis.findings
    return case, [each for each in found if each.graph.endswith("_node") == (case["cores"] != "1")]


@pytest.mark.parametrize("folder", [f for f in FOLDERS if "-fixed" not in f.name], ids=lambda f: f.name)
def test_the_planted_flaw_comes_first_with_its_function_and_line(folder):
    case, (first, *_) = findings_in(folder)
    source = (TESTS / "programs" / "planted" / case["source"]).read_text().splitlines()
    marked = [number for number, line in enumerate(source, 1) if line.endswith((" here", " here */"))]
    spot = first.where[0]
    assert first.outcome.id in case["findings"]
    assert spot.function in case["functions"]
    assert min(abs(spot.line - number) for number in marked) <= 3
    quoted = {line.number: line.text for line in spot.source}
    assert source[spot.line - 1].startswith(quoted[spot.line])


@pytest.mark.parametrize("folder", [f for f in FOLDERS if "-fixed" in f.name], ids=lambda f: f.name)
def test_the_mended_twin_has_no_finding_of_that_kind(folder):
    assert findings_in(folder)[1] == []


def test_an_mpi_cause_on_one_node_explains_the_intra_node_score():
    result = perfclinic.assess(TESTS / "recorded" / "halo")
    [finding] = result.diagnosis.findings
    assert (finding.outcome.title, result.diagnosis.rubric_of(finding)) == (
        "Messages are too small",
        "intra_node",
    )
    assert [each.key for each in result.summary.recommendations] == [f"inter_node/{finding.outcome.id}"]
