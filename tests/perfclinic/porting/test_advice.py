"""Expected ranges are worked by hand in the comments."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace as changed

import perfclinic
from perfclinic.assessing import assess_inputs
from perfclinic.files.stored_result import from_stored, to_stored
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import Inputs
from perfclinic.model.machines.machine import Accelerator, Machine
from tests import ncu_output
from tests.cases import SAMPLES

H100 = Accelerator("H100", 1, 66.9e12, 33.5e12, 80e9, 3.35e12, 64e9)
GPU = Accelerator("G", 4, 20e12, 10e12, 40e9, 1e12, 10e9)
HOME = Machine("Home", cores_per_node=10, vector_peak=10e9, memory_bandwidth=100e9)
# Bound by bandwidth: 30 s on the roofs of HOME, and 3 s on those of GPU.
CODE = {
    "runtime": "100 s", "cores": 10, "operations": "1 TFLOP", "bytes_moved": "3 TB", "precision": "double",
    "offload_share": "90 %", "transferred": "6 GB", "memory": "10 GB",
}  # fmt: skip
LIKWID = (SAMPLES / "likwid-perfctr" / "two-regions.csv").read_text()


def typed(*machines, gpu=GPU, method=None, **changes):
    description = {"machine": {"name": "Home"}, "porting": CODE | changes}
    machines = [Machine("There", accelerators=(gpu,)), *machines]
    return assess_inputs(Inputs(description), method, machines=machines)


def on_gpu(*machines, **changes):
    return typed(*machines, **changes).porting.targets[0]


def measured(toml="", gpu=H100, **files):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {"assessment.toml": toml, **files}.items():
            Path(folder, name).write_text(text)
        return perfclinic.assess(folder, machines=[Machine("There", accelerators=(gpu,))]).porting


def kernel(seconds, traffic, name="step", **counts):
    return ncu_output.launch(seconds, kernel=name, more=[("dram__bytes.sum", "byte", traffic)], **counts)


@pytest.mark.parametrize(
    ("seconds", "traffic", "fused", "limit", "error"),
    [
        (0.001029536, 3206957056, 134217728, "bandwidth", -0.070),
        (0.018420512, 12244992, 283480817664, "compute", -0.081),
    ],
    ids=["triad", "fp64"],
)
def test_the_data_sheet_predicts_launches_measured_on_an_h100(seconds, traffic, fused, limit, error):
    (target,) = measured(ncu=ncu_output.profile(kernel(seconds, traffic, dfma=fused))).targets
    assert target.best_time == pytest.approx(seconds, rel=0.15)
    assert target.best_time / seconds - 1 == pytest.approx(error, abs=0.001)
    assert (target.limit, target.verdict) == (limit, "not_worth_it")


def test_a_real_profile_without_traffic_gives_only_a_ceiling():
    (target,) = measured(ncu=(SAMPLES / "ncu" / "fp64.metrics.csv").read_text()).targets
    assert target.best_time == pytest.approx(0.036892672, rel=0.15)
    assert (target.low, target.limit) == (None, None)


def test_each_kernel_meets_its_own_roof():
    # Six take 1 ms on the bandwidth and one 2 ms on the peak; as one lump they would take 6 ms.
    streams = [kernel(0.01, 10**9, f"stream{n}", dadd=1000) for n in range(6)]
    porting = measured(gpu=GPU, ncu=ncu_output.profile(kernel(0.02, 1000, "dense", dfma=10**10), *streams))
    assert [point.name for point in porting.points][::5] == ["dense", "Other kernels"]
    assert porting.targets[0].high == pytest.approx(0.08 / 0.008)


def test_the_range_is_amdahls_law_around_the_roofs():
    target = on_gpu()
    # 100 / (10 + 0.9 × 3 / 0.3 + 0.6 / 0.3), and 100 / (10 + max(0.9 × 3, 0.6)).
    assert (target.low, target.high) == pytest.approx((100 / 21, 100 / 12.7))
    assert (target.verdict, target.limit, target.fits) == ("worth_porting", "remainder", True)
    assert target.range_text == "4.8× to 7.9×"


@pytest.mark.parametrize(
    ("changes", "verdict", "limit", "high"),
    [
        ({"transferred": "900 GB"}, "not_worth_it", "transfer", 1),
        ({"offload_share": "40 %"}, "marginal", "remainder", 100 / 61.2),
        ({"offload_share": "0"}, "not_worth_it", "remainder", 100 / 100.6),
        ({"offload_share": 1, "operations": "50 TFLOP"}, "worth_porting", "compute", 20),
        (
            {"offload_share": 1, "operations": "80 TFLOP", "precision": "single"},
            "worth_porting",
            "compute",
            25,
        ),
        ({"bytes_moved": "", "intensity": 0.05}, "marginal", "bandwidth", 100 / 28),
        ({"memory": "100 GB"}, "marginal", "memory", 100 / 12.7),
        ({"memory": "161 GB"}, "not_worth_it", "memory", 100 / 12.7),
    ],
)
def test_verdicts_and_limits(changes, verdict, limit, high):
    target = on_gpu(**changes)
    assert (target.verdict, target.limit, target.high) == (verdict, limit, pytest.approx(high))


@pytest.mark.parametrize("unknown", ["offload_share", "transferred", "bytes_moved", "operations"])
def test_an_unknown_widens_the_range_and_withholds_the_verdict(unknown):
    porting, known = typed(**{unknown: ""}).porting, on_gpu()
    target = porting.targets[0]
    assert target.verdict == "not_enough_evidence"
    assert (target.low or 0) < known.low
    assert target.high >= known.high
    assert unknown in " ".join(target.to_measure + porting.to_measure)


@pytest.mark.parametrize("figure", ["double_peak", "bandwidth", "host_link"])
def test_a_missing_roof_withholds_the_verdict(figure):
    target = on_gpu(gpu=changed(GPU, **{figure: None}))
    assert (target.verdict, target.low) == ("not_enough_evidence", None)
    assert "the entry of There" in target.to_measure[0]


def test_code_far_below_its_roofs_stays_so_at_the_lower_end():
    # 30 s of 1000 s is 3%: 1000 / (100 + 2.7 / 0.03 + 2).
    assert on_gpu(HOME, runtime="1000 s").low == pytest.approx(1000 / 192)


def test_another_node_takes_the_whole_run():
    newer = changed(HOME, name="Newer", memory_bandwidth=250e9)
    target = typed(newer, HOME, offload_share="10 %").porting.targets[1]
    assert (target.low, target.high) == pytest.approx((2.5, 100 / 12))
    assert typed(newer).porting.targets[1].verdict == "not_enough_evidence"


def test_part_of_a_node_against_a_gpu_says_so_in_the_verdict():
    assert "not like with like" in on_gpu(HOME, cores=2).rule
    assert "not like with like" not in on_gpu(HOME).compares


def test_counters_give_the_longest_regions_point_and_typed_figures_mix_openly():
    (point,) = measured(likwid=LIKWID).points
    assert (point.intensity, point.rate) == pytest.approx((3, 1.5e9))
    mixed = measured('[porting]\nbytes_moved = "24 GB"', likwid=LIKWID)
    assert mixed.points[0].intensity == pytest.approx(0.5)
    assert "porting.bytes_moved is of the same run" in mixed.assumptions[0]


def test_operations_and_traffic_of_two_runs_are_not_mixed():
    lines = LIKWID.splitlines(keepends=True)
    flops, memory = ("".join(line for line in lines if word not in line) for word in ("Memory", "MFLOP"))
    porting = measured(flops=flops, memory=memory)
    assert (porting.points, porting.targets[0].verdict) == ((), "not_enough_evidence")


def test_hotspots_suggest_the_share_of_the_lower_end_only():
    profile = (
        "# Samples: 10K of event 'cycles'\n# Overhead  Command  Shared Object  Symbol\n"
        "    60.00%  app  app  [.] solve\n    30.00%  app  libmpi.so  [.] PMPI_Wait\n"
        "    10.00%  app  app  [.] update\n"
    )
    porting = measured('[porting]\ntransferred = "0"', gpu=GPU, likwid=LIKWID, perf=profile)
    assert "solve and update can be offloaded" in porting.assumptions[0]
    target = porting.targets[0]
    assert (target.low, target.high) == pytest.approx((8 / (2.4 + 0.7 * 0.004 / 0.3), 8 / 0.004))


def test_a_sampled_wait_is_never_offloaded():
    profile = (SAMPLES / "perfclinic-profile" / "profile-cores-2.jsonl").read_text()
    porting = measured('[porting]\ntransferred = "0"', gpu=GPU, likwid=LIKWID, profile=profile)
    assert "assumes that fill and smooth can be offloaded" in porting.assumptions[0]


def test_thresholds_are_the_methods():
    method = perfclinic.load_method(settings={"porting.worthwhile": 5})
    assert on_gpu(method=method).verdict == "marginal"
    with pytest.raises(InputError, match="worthwhile and marginal"):
        perfclinic.load_method(settings={"porting.marginal": 3})


def test_every_number_is_cited_and_survives_storage():
    result = typed(HOME)
    workings = [*result.porting.workings, *(w for target in result.porting.targets for w in target.workings)]
    numbers = [term for w in workings for term in (*w.terms, w.result) if term.text[0].isdigit()]
    assert len(numbers) > 30
    assert all(result.figures[term.fact] == term.text for term in numbers)
    assert from_stored(to_stored(result)).porting == result.porting


def test_without_counts_or_machines_there_is_nothing_to_say():
    inputs = Inputs({"code": {"name": "app"}})
    assert assess_inputs(inputs).porting is None
    assert assess_inputs(inputs, machines=[HOME]).porting.targets[0].verdict == "not_enough_evidence"


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 99), st.integers(1, 10**6), st.integers(0, 10**4), st.sets(st.sampled_from(list(CODE))))
def test_the_range_is_ordered_and_knowing_less_never_lowers_a_ceiling_above_one(share, work, moved, unknown):
    figures = {"offload_share": f"{share} %", "operations": f"{work} GFLOP", "transferred": f"{moved} GB"}
    full, part = on_gpu(HOME, **figures), on_gpu(HOME, **figures | dict.fromkeys(unknown, ""))
    assert full.low <= full.high <= 100 / (100 - share) * (1 + 1e-12)
    assert part.high is None or max(part.high, 1) >= full.high * (1 - 1e-12)


@pytest.mark.parametrize(("cores", "share"), [(10, ""), (5, "90 %")])
def test_the_measured_hardware_is_never_slower_than_itself(cores, share):
    # The run is at 96% of the bandwidth: 30 s of 31.25 s.
    home = typed(HOME, runtime="31.25 s", cores=cores, offload_share=share).porting.targets[1]
    assert (home.low, home.high) == pytest.approx((1, 31.25 / 30))


def test_one_gpu_is_not_condemned_for_losing_to_several_nodes():
    # 8 nodes take 3 s, as one GPU would.
    figures = {"runtime": "3 s", "offload_share": 1, "cores": 80}
    target = on_gpu(changed(HOME, memory_bandwidth=None), **figures)
    assert (target.verdict, target.high) == ("not_enough_evidence", pytest.approx(1))
    assert "80 cores, more than one node" in target.rule


def test_a_run_far_above_its_own_roofs_gets_no_verdict():
    # 3 TB cannot pass through 100 GB/s in 3 s.
    target = on_gpu(HOME, runtime="3 s")
    assert (target.verdict, "10× as fast" in target.rule) == ("not_enough_evidence", True)
    assert on_gpu(HOME, runtime="25 s", offload_share="10 %").verdict == "not_worth_it"


def test_what_to_type_is_named_as_the_form_and_the_file_have_it():
    assert "“Memory needed” (porting.memory)" in " ".join(on_gpu(memory="").to_measure)
