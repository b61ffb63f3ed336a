import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perfclinic.readers.gpu.cells import number
from tests.cases import CASES, SAMPLES
from tests.folders import read
from tests.ncu_output import COUNTER, TIME, launch, profile


def facts(content, scope=""):
    return {fact.metric: fact for fact in read(content).facts if fact.scope == scope}


@settings(derandomize=True, max_examples=200)
@given(st.integers(0, 10**13), st.sampled_from([",.", ".,", "\u202f,", "'.", " ,"]), st.booleans())
def test_numbers_are_read_in_any_locale(hundredths, marks, whole):
    text = f"{hundredths:,}" if whole else f"{hundredths / 100:,.2f}"
    assert number(text.translate(str.maketrans(",.", marks)), whole) == hundredths / (1 if whole else 100)


@pytest.mark.parametrize(
    ("unit", "text"),
    [
        ("nsecond", "1.500.000"),
        ("us", "1,500.00"),
        ("msecond", "1,50"),
        ("ms", "1.500"),
        ("second", "0.0015"),
    ],
)
def test_durations_in_every_scale(unit, text):
    assert facts(profile(launch(more=[(TIME, unit, text)])))["kernel_time"].value == pytest.approx(0.0015)


def test_occupancy_is_weighted_by_duration_for_the_run_and_each_kernel():
    text = profile(launch(1, 90), launch(3, 50), launch(6, 10, "norm"))
    assert facts(text)["gpu_occupancy"].value == pytest.approx(0.3)
    step = {metric: fact.value for metric, fact in facts(text, "step").items()}
    assert step == pytest.approx({"gpu_occupancy": 0.6, "calls": 2, "self_time": 4, "time_share": 0.4})


def test_operations_are_weighted_by_precision():
    assert facts(profile(launch(dadd=1, dfma=10, fmul=100, hfma=1000)))["gpu_flops"].value == 42 + 100 + 2000


@pytest.mark.parametrize(
    ("capability", "packed", "expected"),
    [
        ("9.0", {}, (2, "exact")),
        ("10.0", {}, (2, "lower")),
        ("10.0", {"fadd2": 10, "fmul2": 100, "ffma2": 1000}, (4222, "exact")),
    ],
)
def test_packed_single_precision_counts_on_the_gpus_that_have_it(capability, packed, expected):
    text = profile(launch(ffma=1, more=[(COUNTER.format(name), "inst", n) for name, n in packed.items()]))
    text = text.replace('"Device"', '"CC"').replace('"step","0"', f'"step","{capability}"')
    operations = facts(text)["gpu_flops"]
    assert (operations.value, operations.bound) == expected


def test_a_rate_per_cycle_becomes_a_count_and_missing_counters_a_bound():
    rate = COUNTER.format("ffma").replace("sm__", "smsp__") + ".per_cycle_elapsed"
    more = [(rate, "inst/cycle", "2.50"), ("smsp__cycles_elapsed.avg", "cycle", "1,000.00")]
    operations = facts(profile(launch(more=more)))["gpu_flops"]
    assert (operations.value, operations.bound) == (5000, "lower")


def test_a_missing_value_is_not_zero():
    reading = read(profile(launch(1, 80), launch(1, "n/a")))
    assert reading.values["occupancy"] == pytest.approx(0.8)
    assert any("only 1 of 2" in warning for warning in reading.warnings)


@pytest.mark.parametrize("lost", [3, 30, 120])
def test_a_cut_launch_is_left_out(lost):
    time = facts(profile(launch(1, 80, ffma=5), launch(2, 40, ffma=5))[:-lost])["kernel_time"]
    assert (time.value, time.bound) == (1, "lower")


def test_a_stray_quote_in_the_programs_output_swallows_nothing():
    lines = profile(launch(1, 80), launch(1, 40)).splitlines(keepends=True)
    assert read("".join([*lines[:3], '"unclosed\n', *lines[3:]])).values["occupancy"] == pytest.approx(0.6)


def test_two_outputs_in_one_file_are_two_runs():
    text = (SAMPLES / "ncu" / "triad.details.txt").read_text()
    assert len(read(text + text + profile(launch(1, 80))).runs) == 3


def test_the_full_set_gives_the_device_and_what_diagnosis_asks():
    data = (CASES / "gpu-classify" / "ncu.csv").read_bytes()
    kernel = facts(data, "classify(float *, int)")
    assert facts(data)["gpu_peak"].value == pytest.approx(66.9e12, rel=1e-3)
    assert [(run.command, "H100" in run.device) for run in read(data).runs] == [("app", True)]
    assert kernel["gpu_active_threads"].value == pytest.approx(1.05 / 32)
    assert kernel["gpu_sectors"].value / kernel["gpu_ideal_sectors"].value == pytest.approx(1.2)
    assert {
        "gpu_waves",
        "gpu_memory_stalls",
        "gpu_load_conflicts",
        "gpu_local_loads",
        "gpu_dram_bytes",
    } <= set(kernel)


def test_one_label_in_two_sections_is_told_apart_by_its_unit():
    run = facts((SAMPLES / "ncu" / "triad.full.csv").read_bytes())
    assert run["gpu_memory_throughput"].value == pytest.approx(0.908, abs=0.002)
    assert run["gpu_dram_bytes"].value == pytest.approx(2 * 3 * 8 * 2**27, rel=0.01)
    assert run["gpu_memory_stalls"].value > 0.8


@pytest.mark.parametrize(
    ("content", "cure"),
    [
        (b"NVR\0\x02\0\0\0", "ncu --import"),
        (b"NVIDIA Tegra Profiler Report 2025@3\0\0", "nsys stats"),
        ("==PROF== Connected to process 7 (app)\n==PROF== Report: app.ncu-rep\n", "ncu --import"),
        ("==PROF== Connected to process 7 (app)\n==ERROR== ERR_NVGPUCTRPERM\n", "ERR_NVGPUCTRPERM"),
    ],
)
def test_output_without_figures_names_the_cure(content, cure):
    assert cure in read(content).error
