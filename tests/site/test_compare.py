import json

import pytest

from perfclinic_site.cli import main
from tests.perfclinic.comparison import NOISE, table


@pytest.fixture
def command(tmp_path):
    (tmp_path / "before.csv").write_text(table({"solve": 100, "output": 10}, commit="a"))
    (tmp_path / "after.csv").write_text(table({"solve": 80, "output": 11}, commit="b"))
    return ["compare", str(tmp_path / "before.csv"), str(tmp_path / "after.csv")]


def test_json_follows_the_contract(command, capsys):
    assert main([*command, "--changed", "commit", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    low, high = found["tasks"]["solve"]["interval"]
    assert low < -0.2 < high
    assert found["total"]["time_change"] == pytest.approx(91 / 110 - 1)
    assert (found["total"]["verdict"], found["confounders"]) == ("faster", [])


def test_the_gate_fails_on_any_slower_task(command, capsys):
    gate = [*command, "--changed", "commit", "--fail-on", "slower"]
    assert main(gate) == 1
    assert "+10.0%" in capsys.readouterr().out
    assert main([*gate, "--tolerance", "15%"]) == 0


def test_a_missing_file_is_one_line(command, capsys):
    assert main([*command[:2], "nowhere.csv"]) == 2
    assert capsys.readouterr().err.startswith("perfclinic: nowhere.csv: No such file")


def test_a_gate_that_could_not_judge_says_so(command, capsys, tmp_path):
    (tmp_path / "after.csv").write_text(table({"solve": 200}, commit="b"))
    assert main([*command, "--fail-on", "slower"]) == 0
    assert "'output' (no usable run after) and 'solve' (+100.0%, inconclusive)" in capsys.readouterr().err


def test_two_assessments_take_changed_and_tolerance(tmp_path):
    for side, time in (("O3", 100), ("O2", 110)):
        (tmp_path / side).mkdir()
        (tmp_path / side / "assessment.toml").write_text(f'[code]\ncompiler_flags = "-{side}"')
        rows = (f"{cores},{time / cores * noise:.4f}" for cores in (1, 2, 4) for noise in NOISE)
        (tmp_path / side / "times.csv").write_text("cores,time\n" + "\n".join(rows))
    gate = ["compare", str(tmp_path / "O3"), str(tmp_path / "O2"), "--fail-on", "slower"]
    assert main(gate) == 0
    assert main([*gate, "--changed", "compiler_flags"]) == 1
    assert main([*gate, "--changed", "compiler_flags", "--tolerance", "15%"]) == 0


@pytest.mark.parametrize("description", [None, '[code]\nname = "Flow"'], ids=["runs", "assessments"])
@pytest.mark.parametrize(
    ("column", "values", "status"), [("date", ("2026-03-01", "2026-03-02"), 1), ("host", ("a", "b"), 0)]
)
def test_another_day_excuses_no_slow_down_but_another_host_does(
    tmp_path, description, column, values, status
):
    for side, time, value in zip(("before", "after"), (100, 200), values, strict=True):
        (tmp_path / side).mkdir()
        if description:
            (tmp_path / side / "assessment.toml").write_text(description)
        counts = (1, 2) if description else (1,)
        rows = (f"{cores},{time / cores * noise:.4f},{value}" for cores in counts for noise in NOISE)
        (tmp_path / side / "times.csv").write_text(f"cores,time,{column}\n" + "\n".join(rows))
    before, after = str(tmp_path / "before"), str(tmp_path / "after")
    assert main(["compare", before, after, "--fail-on", "slower"]) == status
    assert main(["compare", after, before, "--fail-on", "slower"]) == 0
