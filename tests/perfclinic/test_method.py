import pytest

from perfclinic import InputError, Verdict, load_method
from perfclinic.files.decisions_file import write_decisions
from perfclinic.model.decisions import Decision
from tests.folders import assess, cores, node

SEVEN_TENTHS = '[core]\npeak = "10 GFLOP/s"\nobserved = "7 GFLOP/s"\n[gpu]\noccupancy = 0.7'


def verdicts(result):
    return result.rubrics["core"].verdict, result.rubrics["gpu"].verdict


def test_a_file_changes_only_what_it_states(tmp_path):
    (tmp_path / "ours.toml").write_text("[core]\ngood = 0.7")
    result = assess(SEVEN_TENTHS, tmp_path / "ours.toml")
    assert verdicts(result) == ("good", "potential_flaw")
    assert result.method.name == "ours"
    assert "0.7 or more" in result.rubrics["core"].rule


def test_the_environment_changes_single_values_and_the_title_says_so(monkeypatch):
    monkeypatch.setenv("PERFCLINIC_METHOD_VERDICTS_POTENTIAL_FLAW", "0.75")
    result = assess(SEVEN_TENTHS)
    assert verdicts(result) == ("serious_flaw", "serious_flaw")
    assert "verdicts.potential_flaw = 0.75" in result.method.title


def test_settings_outrank_the_environment(monkeypatch):
    monkeypatch.setenv("PERFCLINIC_METHOD_GPU_GOOD", "0.9")
    assert verdicts(assess(SEVEN_TENTHS, load_method(settings={"gpu.good": 0.65}))) == (
        "potential_flaw",
        "good",
    )


def test_a_recorded_method_outlasts_the_sites(monkeypatch):
    recorded = write_decisions([Decision("method", value=load_method(settings={"core.good": 0.7}).content)])
    monkeypatch.setenv("PERFCLINIC_METHOD_CORE_GOOD", "0.9")
    assert verdicts(assess(SEVEN_TENTHS, decisions=recorded.decode()))[0] == "good"
    assert verdicts(assess(SEVEN_TENTHS, "standard", decisions=recorded.decode()))[0] == "potential_flaw"


def test_a_sites_efficiencies_rename_the_measure():
    method = load_method(settings={"efficiency.low": 0.5})
    rubric = assess(node(2), method, runs=cores((1, 100), (2, 100))).rubrics["intra_node"]
    assert (rubric.workings[-1].label, rubric.score) == ("C50", 1)


def test_a_custom_verdict_function_is_named_in_the_rule():
    def lenient(rubric, score):
        return Verdict.GOOD if rubric == "gpu" and score > 0.5 else None

    result = assess(SEVEN_TENTHS, verdict=lenient)
    assert verdicts(result) == ("potential_flaw", "good")
    assert "lenient" in result.rubrics["gpu"].rule
    with pytest.raises(InputError, match="amber"):
        assess(SEVEN_TENTHS, verdict=lambda rubric, score: "amber")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[core]\ngod = 0.7", "Did you mean core.good"),
        ("[verdicts]\ngood = 80", "from 0 to 1"),
        ("[verdicts]\ngood = nan", "from 0 to 1"),
        ("[io]\ngood = 0.5", "io: good and potential_flaw are 0.5 and 0.6"),
        ('[gpu]\nmeasure = "utilisation"', "occupancy or flop_ratio"),
        ("format = 2", "Upgrade"),
    ],
)
def test_a_faulty_method_file_is_refused(tmp_path, text, words):
    (tmp_path / "ours.toml").write_text(text)
    with pytest.raises(InputError, match=f"ours.toml.*{words}"):
        load_method(tmp_path / "ours.toml")


def test_a_mistyped_variable_is_not_ignored(monkeypatch):
    monkeypatch.setenv("PERFCLINIC_METHOD_COER_GOOD", "0.7")
    with pytest.raises(InputError, match="Did you mean PERFCLINIC_METHOD_CORE_GOOD"):
        load_method()
