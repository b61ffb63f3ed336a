import json
from dataclasses import replace
from pathlib import Path

import pytest

from perfclinic import assess
from perfclinic.model.diagnosis import Layout
from perfclinic.model.setup import Setup, Stated
from perfclinic.studies.reassessment import side_by_side
from perfclinic.studies.reassessment.progress import since_last
from perfclinic_site.cli import main
from tests import folders

RECORDED = Path(__file__).parents[1] / "recorded"


@pytest.fixture(scope="module")
def uneven():
    """Its one finding, of imbalance, was seen on 2 cores."""
    return assess(RECORDED / "cells")


@pytest.fixture(scope="module")
def even():
    return assess(RECORDED / "cells-fixed")


def timed(result, *points, noise=(0.99, 1, 1.01)):
    """With these times instead of its own."""
    runs = folders.cores(*((count, time * factor) for count, time in points for factor in noise))
    return replace(result, rubrics=folders.assess(runs=runs).rubrics)


def with_diagnosis(result, **parts):
    return replace(result, diagnosis=replace(result.diagnosis, **parts))


def lines(before, after, **marks):
    return since_last(side_by_side(before, after, **marks))


def test_the_gain_that_came_is_that_on_the_layout_of_the_prediction(uneven, even):
    before, after = timed(uneven, (1, 100), (2, 90), (4, 80)), timed(even, (1, 100), (2, 64), (4, 20))
    gone, gain = lines(before, after)
    assert gone == "Gone since the last assessment: “Workers have unequal work” in react."
    assert gain.startswith(
        f"On 2 cores, the gain predicted was at best {uneven.diagnosis.findings[0].gain_term.text}"
    )
    assert "now 1.4× as fast (" in gain  # 90 ÷ 64


def test_another_count_is_no_test_of_a_prediction(uneven, even):
    _, predicted, other = lines(timed(uneven, (1, 100), (4, 80)), timed(even, (1, 100), (4, 20)))
    assert predicted.endswith("time that layout in both assessments.")
    assert other.startswith("On 4 cores, the run is now 4× as fast")


def test_a_report_that_does_not_record_the_layout_is_not_given_one(uneven, even):
    assert "not recorded for how many cores" in lines(with_diagnosis(uneven, layouts={}), even)[1]


def test_a_gain_above_the_ceiling_is_not_put_down_to_the_cure(uneven, even):
    gain = lines(timed(uneven, (1, 100), (2, 90)), timed(even, (1, 100), (2, 30)))[1]
    assert gain.endswith("above the best case, so more has changed than this cause.")


def test_two_cures_share_one_gain(uneven, even):
    relax = assess(RECORDED / "relax")
    (serial,) = relax.diagnosis.findings
    both = with_diagnosis(
        replace(uneven, facts=uneven.facts | relax.facts),
        findings=(*uneven.diagnosis.findings, serial),
        layouts=uneven.diagnosis.layouts | relax.diagnosis.layouts,
    )
    _, gain, credit = lines(timed(both, (1, 100), (2, 90)), timed(even, (1, 100), (2, 30)))
    assert f"for “Workers have unequal work” and at best {serial.gain_term.text} for “Too much serial" in gain
    assert "now 3× as fast" in gain
    assert "above the best case" not in gain
    assert credit.startswith("That is the effect of all changes together.")


def test_a_slowdown_is_said_wherever_it_is_and_a_new_finding_is_named(uneven, even):
    assert lines(timed(uneven, (1, 100), (2, 90)), timed(even, (1, 120), (2, 70)))[2].startswith(
        "On 1 core, the run is now slower: it takes 20% longer"
    )
    once = (timed(uneven, (1, 100), (2, 90), noise=[1]), timed(even, (1, 140), (2, 70), noise=[1]))
    assert lines(*once)[2] == "On 1 core, the runtime rose from 100 s to 140 s."
    slower, new = lines(timed(even, (1, 100), (2, 50)), timed(uneven, (1, 100), (2, 75)))
    assert slower.startswith("On 2 cores, the run is now slower: it takes 50% longer")
    assert new == "New: “Workers have unequal work” in react."


def test_noise_and_single_runs_prove_no_gain(uneven, even):
    def gain(noise):
        sides = timed(uneven, (1, 100), (2, 90), noise=noise), timed(even, (1, 100), (2, 80), noise=noise)
        return " ".join(lines(*sides))

    assert "no change is proven" in gain((0.7, 1, 1.3))
    assert "fell from 90 s to 80 s" in gain((1,))
    assert "each version needs three" in gain((1,))


def test_another_machine_takes_the_credit_away(uneven, even):
    before, after = (
        replace(r, description={"machine": {"name": name}}) for r, name in ((uneven, "A"), (even, "B"))
    )
    assert (
        lines(before, after)[2]
        == "The change cannot be credited to the code, because the two also differ in machine."
    )
    assert len(lines(before, after, changed=["machine.name"])) == 2


def test_so_does_another_input_that_only_the_files_state(uneven, even):
    before, after = (
        replace(r, setup=Setup((Stated("input", name, ""),))) for r, name in ((uneven, "a"), (even, "b"))
    )
    assert lines(before, after)[2].endswith("the two also differ in input.")


def test_a_finding_sought_on_fewer_cores_has_not_gone(uneven, even):
    on_many = with_diagnosis(uneven, layouts=dict.fromkeys(uneven.diagnosis.layouts, Layout(64)))
    (change,) = side_by_side(on_many, even).findings
    assert (change.fate, change.why) == (
        "not_measured_again",
        "It shows on 64 cores, and is looked for only on 2 cores now.",
    )


def test_a_cause_goes_with_the_loss_that_it_explained():
    gone, gain, _ = lines(assess(RECORDED / "halo"), assess(RECORDED / "halo-fixed"))
    assert "“Messages are too small” in swap" in gone
    assert "perhaps more" in gain
    assert "at best" not in gain


@pytest.mark.parametrize("name", ["listing", "rows", "scalar"])
def test_a_finding_has_gone_if_the_run_leaves_no_room_for_it(name):
    pair = side_by_side(assess(RECORDED / name), assess(RECORDED / f"{name}-fixed"))
    gone, gain, *_ = since_last(pair)
    assert gone.startswith("Gone since")
    assert "the gain predicted was" in gain
    assert "the whole run now takes" in pair.findings[0].why


def test_a_shorter_run_alone_does_not_show_that_a_finding_has_gone():
    before, after = assess(RECORDED / "listing"), assess(RECORDED / "listing-fixed")
    # It cost 12/13 of 1.3 s. Half of that could still be there.
    gain, unknown = lines(timed(before, (1, 1.3)), timed(after, (1, 0.65)))
    assert "at best 13× for “Bulk data goes through text or stdio”, and the run is now 2× as fast" in gain
    assert unknown.startswith("Neither confirmed nor ruled out")
    elsewhere = (replace(r, description={"machine": {"name": n}}) for r, n in ((before, "A"), (after, "B")))
    still_flawed = replace(after, rubrics=after.rubrics | {"io": before.rubrics["io"]})
    for sides in (elsewhere, (before, still_flawed)):
        gain, *_, reason = lines(*sides)
        assert gain.startswith("On 1 core, the gain predicted was at best 13×")
        assert reason.startswith("The run is now too short to sample")


def test_a_great_slowdown_is_a_factor(even):
    assert "it takes 36× as long" in lines(timed(even, (1, 2), (2, 1)), timed(even, (1, 2), (2, 36)))[0]


def test_the_command_opens_with_them(uneven, even, capsys):
    folders = [str(RECORDED / name) for name in ("cells", "cells-fixed")]
    assert main(["compare", *folders]) == 0
    assert capsys.readouterr().out.splitlines()[2].startswith("Gone since the last assessment")
    assert main(["compare", *folders, "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["since_last"] == list(lines(uneven, even))
    predicted = document["findings"][0]["predicted"]
    runtime = document["runtimes"][predicted["runtime"]]
    assert (predicted["cores"], predicted["is_ceiling"], runtime["count"]) == (2, True, 2)
    low, high = runtime["speed_up_interval"]
    assert low < 1.6597 / 1.1124 < high  # The medians in measure.jsonl.
