import pytest

from tests.cases import SAMPLES
from tests.folders import assess_files, raised
from tests.ncu_output import COUNTER, launch, profile

TYPED = '[gpu]\npeak = "1000 FLOP/s"\nruntime = "10 s"\n'


def assess(*launches, toml=TYPED, **files):
    return assess_files({"assessment.toml": toml, "ncu.csv": profile(*launches), **files}, "workbook")


def by_occupancy(*launches, toml="", **files):
    return assess_files({"assessment.toml": toml, "ncu.csv": profile(*launches), **files})


def summary(**kernels):
    """From Nsight Systems. Each kernel has its seconds and its launches."""
    whole = sum(seconds for seconds, _ in kernels.values())
    rows = (f"{100 * s / whole:.1f},{s * 10**9},{n},1000,{name}\n" for name, (s, n) in kernels.items())
    return "Time (%),Total Time (ns),Instances,Med (ns),Name\n" + "".join(rows)


def tensors(count):
    return [("sm__inst_executed_pipe_tensor.sum", "inst", count)]


@pytest.mark.parametrize(
    ("seconds", "ffma", "score", "partial"),
    [(8, 1000, 0.2, False), (7.9, 1000, None, True), (7.9, 4000, 0.8, True)],
)
def test_a_partial_capture_leaves_only_a_good_flop_ratio_standing(seconds, ffma, score, partial):
    result = assess(launch(seconds, 50, ffma=ffma))
    assert result.rubrics["gpu"].score == pytest.approx(score)
    assert bool(raised(result, "partial-capture")) == partial
    assert ("at least" in result.rubrics["gpu"].summary) == partial


@pytest.mark.parametrize(("launches", "score"), [(1, 0.2), (2, None)])
def test_a_timeline_shows_whether_the_gpu_idled_or_launches_are_missing(launches, score):
    result = assess(launch(3, 50, ffma=1000), nsys=summary(step=(3 * launches, launches)))
    assert result.rubrics["gpu"].score == pytest.approx(score)


def test_a_rate_above_the_peak_gives_no_verdict():
    result = assess(launch(9, 50, ffma=6000))
    assert result.rubrics["gpu"].verdict == "not_assessed"
    assert result.rubrics["gpu"].next_step == raised(result, "implausible-rate")[0].advice


def test_uncounted_operations_leave_a_flaw_open():
    result = assess(launch(9, 50, more=[(COUNTER.format("ffma"), "inst", 1000)]))
    assert result.rubrics["gpu"].rule.endswith("at least 0.200.")
    assert raised(result, "unsettled-verdict")


@pytest.mark.parametrize(
    ("bits", "fma", "verdict"),
    [((16, 32, 64), 10, "serious_flaw"), ((16, 32, 64), 70, "not_assessed"), ((32,), 10, "not_assessed")],
)
def test_operations_of_whole_wavefronts_can_show_only_a_serious_flaw(bits, fma, verdict):
    counts = {f"SQ_INSTS_VALU_{kind}_F{size}": 0 for size in bits for kind in ("ADD", "MUL", "FMA")}
    counts["SQ_INSTS_VALU_FMA_F32"] = fma  # 128 operations each, against 10,000.
    text = f"Index,KernelName,{','.join(counts)}\n0,step,{','.join(map(str, counts.values()))}\n"
    assert assess_files({"assessment.toml": TYPED, "amd": text}, "workbook").rubrics["gpu"].verdict == verdict


def test_processes_that_all_name_device_0_may_each_have_a_gpu():
    text = profile(launch(9, 50, ffma=2250), launch(9, 50, ffma=2250)).replace('"1","7"', '"1","8"')
    rubric = assess_files({"assessment.toml": TYPED, "ncu": text}, "workbook").rubrics["gpu"]
    assert rubric.rule.endswith("at most 0.900.")


@pytest.mark.parametrize(
    ("launches", "verdict", "flagged"),
    [
        ([launch(9, 15, more=tensors(0))], "serious_flaw", False),
        ([launch(9, 15, more=tensors(5))], "not_assessed", True),
        (
            [launch(None, 15, "a", more=tensors(5)), launch(None, 15, "b", more=tensors(0))],
            "not_assessed",
            True,
        ),
        ([launch(9, 90, more=tensors(5))], "good", True),
        ([launch(9, 15, more=tensors(0)), launch(1, 15, "gemm", more=tensors(5))], "serious_flaw", False),
        ([launch(9, 59, more=tensors(0)), launch(1, 15, "gemm", more=tensors(5))], "not_assessed", True),
        ([launch(9, 15, "ampere_fp16_s16816gemm_fp16_128x128")], "not_assessed", True),
        ([launch(9, 15, "ampere_fp16_s16816gemm_fp16_128x128", more=tensors(0))], "serious_flaw", False),
        ([launch(9, 15, "ampere_sgemm_128x128_nn")], "serious_flaw", False),
    ],
)
def test_no_flaw_is_claimed_where_tensor_cores_could_explain_it(launches, verdict, flagged):
    result = by_occupancy(*launches)
    assert (result.rubrics["gpu"].verdict, bool(raised(result, "tensor-cores"))) == (verdict, flagged)
    assert result.rubrics["gpu"].workings


def test_tensor_instructions_may_be_known_from_another_profile():
    result = by_occupancy(launch(4, 15), launch(4, 15), sample=profile(launch(4, more=tensors(5))))
    assert result.rubrics["gpu"].verdict == "not_assessed"


@pytest.mark.parametrize(
    ("seconds", "occupancies", "score"), [(9, (90, 30), 0.6), (None, (90, 30), None), (None, (50, 30), 0.4)]
)
def test_without_durations_all_launches_must_give_one_verdict(seconds, occupancies, score):
    result = by_occupancy(*(launch(seconds, each) for each in occupancies))
    assert result.rubrics["gpu"].score == pytest.approx(score)
    assert bool(raised(result, "occupancy-unweighted")) == (seconds is None)


@pytest.mark.parametrize(("seconds", "score"), [(0.5, 0.9), (5, None)])
def test_launches_without_an_occupancy_could_have_any(seconds, score):
    result = by_occupancy(launch(9, 90), launch(seconds, "n/a"))
    assert result.rubrics["gpu"].score == pytest.approx(score)


@pytest.mark.parametrize(("others", "score"), [(1, 0.9), (9, None)])
def test_a_kernel_filter_shows_beside_a_timeline(others, score):
    result = by_occupancy(launch(1, 90), nsys=summary(step=(9, 9), norm=(others, 9)))
    assert result.rubrics["gpu"].score == pytest.approx(score)


@pytest.mark.parametrize("seconds", [0.9, 5])
def test_a_few_launches_do_not_speak_for_the_run(seconds):
    result = by_occupancy(launch(seconds, 90), toml=TYPED)
    assert result.rubrics["gpu"].score is None
    assert raised(result, "partial-capture")


def test_two_gpus_have_twice_the_peak():
    result = assess(launch(9, 50, ffma=1000), launch(9, 50, device=1, ffma=1000))
    assert result.rubrics["gpu"].score == pytest.approx(0.2)


def test_profiles_are_alternatives_and_the_longest_is_scored():
    result = assess(launch(1, 50), other=profile(launch(9, 30)))
    assert result.rubrics["gpu"].score == pytest.approx(0.3)
    assert [len(choice.options) for choice in result.rubrics["gpu"].choices] == [2]
    assert not raised(result, "sources-disagree")


def test_measures_from_two_files_say_so():
    rubric = assess(launch(9, 90), ops=profile(launch(kernel="norm", fadd=5000))).rubrics["gpu"]
    assert rubric.score == pytest.approx(0.5)
    assert "two profiles. They have no kernel in common" in rubric.remarks[0]


def test_a_typed_occupancy_outranks_the_profile():
    result = assess(launch(9, 90), toml="[gpu]\noccupancy = 0.5")
    assert result.rubrics["gpu"].score == 0.5
    assert raised(result, "sources-disagree")


@pytest.mark.parametrize(("command", "score"), [("./app", 0.2), ("./other", 0.5), ("ncu ./app", 0.5)])
def test_only_a_plain_timing_of_the_same_program_gives_the_runtime(command, score):
    timing = (
        f'\tCommand being timed: "{command}"\n\tUser time (seconds): 9.00\n\tSystem time (seconds): 0.10\n'
        "\tElapsed (wall clock) time (h:mm:ss or m:ss): 0:10.00\n\tExit status: 0\n"
    )
    result = assess(launch(9, 50, ffma=1000), toml='[gpu]\npeak = "1000 FLOP/s"', time=timing)
    assert result.rubrics["gpu"].score == pytest.approx(score)


def test_utilisation_is_shown_and_brings_the_rubric_into_scope_but_is_never_scored():
    files = {
        "assessment.toml": '[code]\nparallel_models = ["MPI"]',
        "smi": SAMPLES / "nvidia-smi" / "busy.smi.csv",
    }
    rubric = assess_files(files).rubrics["gpu"]
    assert (rubric.verdict, rubric.score) == ("not_assessed", None)
    assert [working.label for working in rubric.workings] == ["GPU utilisation"]


# Launches of 7 s in 10 at an occupancy of 0.95 leave 0.665 to 0.965; at 0.1, they leave 0.07 to 0.37.
@pytest.mark.parametrize(
    ("occupancy", "timeline", "verdict"),
    [(95, False, "not_assessed"), (95, True, "good"), (10, False, "serious_flaw")],
)
def test_an_occupancy_of_part_of_the_run_must_hold_whatever_the_rest_is(occupancy, timeline, verdict):
    files = {"nsys": summary(step=(7, 1))} if timeline else {}
    assert by_occupancy(launch(7, occupancy), toml=TYPED, **files).rubrics["gpu"].verdict == verdict
