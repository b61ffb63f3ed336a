import pytest

from perfclinic.selection.kernel_names import same_kernels
from tests.darshan_logs import as_text, record
from tests.folders import assess_files, raised
from tests.ncu_output import launch, profile

SHARED = "l1tex__data_{}_mem_shared_op_{}.sum"
STALLED = "smsp__average_warps_issue_stalled_{}_per_issue_active.ratio"
# Each counter's name, its unit, and its value in a kernel that has nothing to mend.
COUNTERS = {
    "waves": ("launch__waves_per_multiprocessor", "", 8),
    "compute": ("sm__throughput.avg.pct_of_peak_sustained_elapsed", "%", 20),
    "memory": ("gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", "%", 25),
    "dram": ("gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", "%", 20),
    "sectors": ("memory_l2_theoretical_sectors_global", "sectors", 100),
    "ideal": ("memory_l2_theoretical_sectors_global_ideal", "sectors", 100),
    "load_conflicts": (SHARED.format("bank_conflicts_pipe_lsu", "ld"), "", 0),
    "store_conflicts": (SHARED.format("bank_conflicts_pipe_lsu", "st"), "", 0),
    "loads": (SHARED.format("pipe_lsu_wavefronts", "ld"), "", 0),
    "stores": (SHARED.format("pipe_lsu_wavefronts", "st"), "", 0),
    "threads": ("smsp__thread_inst_executed_pred_on_per_inst_executed.ratio", "", 32),
    "theoretical": ("sm__maximum_warps_per_active_cycle_pct", "%", 100),
    "local_loads": ("smsp__sass_inst_executed_op_local_ld.sum", "inst", 0),
    "local_stores": ("smsp__sass_inst_executed_op_local_st.sum", "inst", 0),
    "instructions": ("inst_executed", "inst", 1000),
    "latency": ("smsp__average_warp_latency_per_inst_issued.ratio", "cycle", 10),
    "scoreboard": (STALLED.format("long_scoreboard"), "inst", 1),
    "throttle": (STALLED.format("lg_throttle"), "inst", 0),
}


def full(seconds=9, occupancy=95, kernel="step", device=0, **values):
    more = [(name, unit, values.get(key, usual)) for key, (name, unit, usual) in COUNTERS.items()]
    return launch(seconds, occupancy, kernel, device, more)


def trace(*events):
    """Each event is a name, a start and a duration, in seconds."""
    rows = [f'{round(start * 1e9)},{round(time * 1e9)},1,1,"{name}"\n' for name, start, time in events]
    return "Start (ns),Duration (ns),CorrId,GrdX,Name\n" + "".join(rows)


def calls(launches, waits):
    return (
        "Time (%),Total Time (ns),Num Calls,Name\n"
        f"50.0,1000,{launches},cudaLaunchKernel\n50.0,1000,{waits},cudaDeviceSynchronize\n"
    )


def diagnose(runtime=10, **files):
    toml = f'[gpu]\nruntime = "{runtime} s"' if runtime else '[code]\nname = "app"'
    return assess_files({"assessment.toml": toml, **files}).diagnosis


def typed(**figures):
    decisions = "".join(
        f'[[decision]]\nkind = "figure"\nsubject = "{metric}"\nvalue = "{value}"\n'
        for metric, value in figures.items()
    )
    return diagnose(**{"decisions.toml": decisions})


def suggestion(diagnosis, question, kernel=None):
    walk = next(walk for walk in diagnosis.walks if walk.id == "gpu" and kernel in (None, walk.subject))
    return walk.suggestions[question]


def gains(conclusions):
    return {found.outcome.id: found.gain for found in conclusions if found.graph == "gpu"}


@pytest.mark.parametrize(
    ("question", "metric", "yes", "no", "others"),
    [
        ("G1", "gpu_running_share", 0.8, 0.799, {}),
        ("G2", "gpu_exposed_copy_share", 0.101, 0.1, {}),
        ("G3", "gpu_migration_share", 0.501, 0.5, {}),
        ("G4", "median_kernel_time", "0.0000199 s", "0.00002 s", {"gpu_waits_per_launch": 0}),
        ("G4", "gpu_waits_per_launch", 0.501, 0.5, {"median_kernel_time": "1 s", "gpu_launch_calls": 100}),
        ("G4", "gpu_launch_calls", 100, 99, {"median_kernel_time": "1 s", "gpu_waits_per_launch": 1}),
        ("G5", "gpu_host_io_share", 0.201, 0.2, {}),
        ("G6", "gpu_waves", 1, 0.99, {"gpu_compute_throughput": 0.1, "gpu_memory_throughput": 0.1}),
        ("G6", "gpu_compute_throughput", 0.6, 0.599, {"gpu_waves": 0.5, "gpu_memory_throughput": 0.1}),
        ("G6", "gpu_memory_throughput", 0.6, 0.599, {"gpu_waves": 0.5, "gpu_compute_throughput": 0.1}),
        ("G7", "gpu_compute_throughput", 0.6, 0.599, {"gpu_memory_throughput": 0.1}),
        ("G7", "gpu_memory_throughput", 0.6, 0.599, {"gpu_compute_throughput": 0.1}),
        ("G8", "gpu_memory_lead", 0.001, 0, {}),
        ("G8", "gpu_memory_lead", "58 %", "-58 %", {}),
        ("G9", "gpu_sector_factor", 1.251, 1.25, {}),
        ("G10", "gpu_conflict_share", 0.1, 0.099, {}),
        ("G11", "gpu_active_threads", 0.749, 0.75, {}),
        ("G12", "gpu_theoretical_occupancy", 0.799, 0.8, {"gpu_occupancy_gap": 0}),
        ("G12", "gpu_occupancy_gap", 0.101, 0.1, {"gpu_theoretical_occupancy": 1}),
        ("G13", "gpu_local_share", 0.101, 0.1, {}),
        ("G14", "gpu_memory_stalls", 0.301, 0.3, {}),
    ],
)
def test_both_sides_of_every_threshold(question, metric, yes, no, others):
    sides = [suggestion(typed(**{metric: value}, **others), question).side for value in (yes, no)]
    assert sides == ["yes", "no"]


# The kernel takes 9 s of 10. Each gain is 10 s over the new runtime.
@pytest.mark.parametrize(
    ("counters", "outcome", "seconds"),
    [
        ({"waves": 0.25}, "g-grid", 1 + 9 / 4),
        ({"waves": 0.1, "memory": 50}, "g-grid", 1 + 9 / 2),
        ({"waves": 0.5, "memory": 90}, "g-memory", 1 + 9 * 0.9),
        ({"memory": 88, "compute": 30, "sectors": 300}, "g-coalesce", 1 + 9 / 3),
        ({"memory": 90, "loads": 100, "load_conflicts": 96, "dram": 50}, "g-banks", 1 + 9 / 2),
        ({"memory": 90, "loads": 900, "stores": 100, "store_conflicts": 25}, "g-banks", 1 + 9 * 0.75),
        ({"memory": 90}, "g-memory", 1 + 9 * 0.9),
        ({"memory": 90, "sectors": 0, "ideal": 0}, "g-memory", 1 + 9 * 0.9),
        ({"compute": 85, "threads": 8}, "g-diverge", 1 + 9 / 4),
        ({"compute": 85, "threads": 31.7}, "g-pipe", 1 + 9 * 0.85),
        ({"occupancy": 50}, "g-occupancy", 1 + 9 / 2),
        ({"occupancy": 10, "theoretical": 12.5}, "g-occupancy", 1 + 9 / 4),
        ({"local_loads": 80, "local_stores": 40, "throttle": 3}, "g-spill", 1 + 9 * 0.6),
        ({"scoreboard": 5}, "g-latency", 1 + 9 / 2),
    ],
)
def test_a_kernel_reaches_its_finding_and_gain(counters, outcome, seconds):
    assert gains(diagnose(ncu=profile(full(**counters))).findings) == {outcome: pytest.approx(10 / seconds)}


@pytest.mark.parametrize("counters", [{"occupancy": 12, "theoretical": 12.5}, {"compute": 90, "threads": 8}])
def test_few_warps_or_threads_are_no_flaw_of_a_tensor_kernel(counters):
    rows = full(**counters) + launch(more=[("sm__inst_executed_pipe_tensor.sum", "inst", 50)])
    diagnosis = diagnose(ncu=profile(rows))
    assert not gains(diagnosis.findings) | gains(diagnosis.leads)


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize(("traced", "side"), [(1, None), (301, "no")])
def test_a_timeline_without_the_kernels_of_its_graphs_decides_nothing(traced, side, apart):
    api = calls(1, 300) + "50.0,1000,300,cudaGraphLaunch_v10000\n"
    timeline = trace(*(("step", index / 100, 0.001) for index in range(traced)))
    files = {"nsys": timeline, "api": api} if apart else {"nsys": timeline + api}
    result = assess_files({"assessment.toml": '[gpu]\nruntime = "10 s"', **files})
    assert [suggestion(result.diagnosis, question).side for question in ("G1", "G2")] == [side, side]
    assert bool(raised(result, "partial-capture")) == (side is None)
    assert side or not gains(result.diagnosis.leads)


def test_a_kernel_with_no_known_fault_is_left_open():
    assert gains(diagnose(ncu=profile(full())).findings) == {"g-open": None}


@pytest.mark.parametrize(
    ("memory", "found"),
    [(59, {"g-pipe"}), (60, {"g-pipe", "g-memory"}), (80, {"g-pipe", "g-memory"}), (81, {"g-memory"})],
)
def test_throughputs_within_ten_points_open_both_branches(memory, found):
    assert gains(diagnose(ncu=profile(full(compute=70, memory=memory))).findings).keys() == found


def test_a_flaw_that_costs_under_two_per_cent_is_a_note():
    diagnosis = diagnose(ncu=profile(full(waves=0.99)))
    assert (gains(diagnosis.findings), gains(diagnosis.notes)) == ({}, {"g-grid": pytest.approx(10 / 9.91)})


@pytest.mark.parametrize(
    ("seconds", "runtime", "side"), [(8, 10, "yes"), (12, 10, "yes"), (7.9, 10, None), (9, None, None)]
)
def test_counters_never_show_that_the_gpu_idles(seconds, runtime, side):
    assert suggestion(diagnose(runtime, ncu=profile(full(seconds))), "G1").side == side


def test_kernel_time_on_two_gpus_is_shared_between_them():
    diagnosis = diagnose(ncu=profile(full(5), full(5, device=1)))
    assert suggestion(diagnosis, "G1").saw == {"gpu_running_share": 0.5}


@pytest.mark.parametrize("runtime", [10, None])
def test_a_lone_kernel_gives_a_lead_without_a_share_or_gain(runtime):
    toml = f'[gpu]\nruntime = "{runtime} s"' if runtime else ""
    result = assess_files({"assessment.toml": toml, "ncu": profile(full(0.01, waves=0.25))})
    assert (gains(result.diagnosis.findings), gains(result.diagnosis.leads)) == ({}, {"g-grid": None})
    assert (result.diagnosis.kernels, result.profiles) == ({}, ())


def test_a_timeline_gives_a_lone_kernel_its_share_and_is_the_only_list_of_hotspots():
    files = {"ncu": profile(full(2, waves=0.5)), "nsys": trace(("step", 0, 2), ("other", 2, 6))}
    result = assess_files({"assessment.toml": '[gpu]\nruntime = "10 s"', **files})
    assert gains(result.diagnosis.findings) == {"g-grid": pytest.approx(10 / 9)}
    assert [each.file for each in result.profiles] == ["nsys"]


@pytest.mark.parametrize(
    ("said", "is_filtered"),
    [
        ('==PROF== Profiling "a" - 0 (1/2): 0%....50%....100% - 9 passes', True),
        ("+ /opt/cuda/bin/ncu --set full -k regex:^[ab]$ --csv ./app", True),
        ("srun ncu --launch-skip=100 --csv app", True),
        ('==PROF== Profiling "a" - 0: 0%....50%....100% - 9 passes', False),
        ("+ ncu --csv ./app -k 4", False),
        ("+ ncu --kernel-name-base demangled app -c 4", False),
    ],
)
def test_a_profile_that_states_a_filter_gives_no_shares_and_no_verdict(said, is_filtered):
    result = assess_files({"ncu": f"{said}\n" + profile(full(1, kernel="a"), full(1, kernel="b"))})
    assert list(result.diagnosis.kernels) == ([] if is_filtered else ["a", "b"])
    assert result.rubrics["gpu"].verdict == ("not_assessed" if is_filtered else "good")
    assert suggestion(result.diagnosis, "G6", "b").side == "yes"


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize(("stream", "share", "side"), [(7, 0.9, "yes"), (8, 0.5, None)])
def test_kernels_of_two_streams_may_have_overlapped(stream, share, side, apart):
    a, b = launch(5, 50, "a"), launch(4, 50, "b", stream=stream)
    files = {"a": profile(a), "b": profile(b)} if apart else {"ncu": profile(a, b)}
    answer = suggestion(diagnose(**files), "G1")
    assert (answer.side, answer.saw) == (side, {"gpu_running_share": pytest.approx(share)})


def test_a_summary_of_kernels_does_not_show_that_the_gpu_is_busy():
    nsys = "Time (%),Total Time (ns),Instances,Med (ns),Name\n100.0,9000000000,4,2250000000,step\n"
    assert suggestion(diagnose(nsys=nsys), "G1").side is None


@pytest.mark.parametrize(
    ("times", "walked"),
    [([80, 20], 1), ([79, 21], 2), ([70, 5, *[2.5] * 10], 2), ([10] * 10, 5), ([1] * 30, 1)],
)
def test_only_the_leading_kernels_are_walked(times, walked):
    launches = [launch(time, 50, f"k{index}") for index, time in enumerate(times)]
    assert list(diagnose(ncu=profile(*launches)).kernels) == [f"k{index}" for index in range(walked)]


@pytest.mark.parametrize(("kernels", "side"), [("a", "no"), ("ab", None)])
def test_without_durations_only_a_lone_kernel_is_known_to_lead(kernels, side):
    diagnosis = diagnose(ncu=profile(*(full(None, kernel=name, waves=0.5) for name in kernels)))
    assert suggestion(diagnosis, "G6").side == side


def test_a_sample_adds_detail_to_a_light_profile_and_only_for_its_own_kernel():
    light = profile(launch(3, 95, "a"), launch(3, 95, "a"), launch(3, 95, "b"))
    diagnosis = diagnose(light=light, sample=profile(full(3, kernel="b", waves=0.5)))
    assert gains(diagnosis.findings) == {"g-grid": pytest.approx(10 / 8.5)}
    assert suggestion(diagnosis, "G6", "a").side is None


def test_conflicts_in_loads_alone_cannot_clear_a_kernel():
    ncu = profile(full(loads=100, stores=None, store_conflicts=None))
    assert suggestion(diagnose(ncu=ncu), "G10").side is None


def test_a_timeline_and_counters_spell_one_kernel_differently():
    nsys = trace(("void app::step<double>(double *)", 0, 4), ("void app::step<double>(double *)", 5, 4))
    diagnosis = diagnose(nsys=nsys, ncu=profile(full(4, waves=0.5)))
    assert gains(diagnosis.findings) == {"g-grid": pytest.approx(10 / 6)}


def test_an_ambiguous_name_is_not_matched():
    ours = ["void f<float>(float *)", "void f<double>(double *)"]
    assert same_kernels(ours, ["f"]) == {}
    assert same_kernels(ours, ["f<double>(double*)"]) == {ours[1]: "f<double>(double*)"}


COPY, MIGRATION = "[CUDA memcpy Host-to-Device]", "[CUDA Unified Memory memcpy HtoD]"


@pytest.mark.parametrize(
    ("nsys", "outcome", "seconds"),
    [
        (trace((COPY, 0, 4), ("step", 3, 5)), "g-copy", 7),
        (trace((MIGRATION, 0, 2), (COPY, 2, 1), ("step", 3, 5)), "g-migrate", 8),
        (trace(*(("step", start, 1e-5) for start in range(3)), ("step", 3, 4)), "g-launch", 4.00003),
        (trace((COPY, 0, 1), ("step", 3, 4)) + calls(200, 150), "g-launch", 5),
    ],
)
def test_a_timeline_says_what_fills_the_gaps(nsys, outcome, seconds):
    assert gains(diagnose(nsys=nsys).findings) == {outcome: pytest.approx(10 / seconds)}


def test_overlapping_kernels_count_once():
    answer = suggestion(diagnose(nsys=trace(("a", 0, 5), ("b", 1, 5))), "G1")
    assert (answer.side, answer.saw) == ("no", {"gpu_running_share": pytest.approx(0.6)})


def test_without_a_runtime_the_timeline_s_span_is_the_wall_time():
    answer = suggestion(diagnose(None, nsys=trace(("a", 50, 1), ("a", 53, 1))), "G1")
    assert answer.saw == {"gpu_running_share": pytest.approx(0.5)}


@pytest.mark.parametrize(("seconds", "side"), [(1, "no"), (2, None)])
def test_a_summary_of_copies_can_only_clear_them(seconds, side):
    nsys = f"Time (%),Total Time (ns),Count,Operation\n100.0,{seconds * 10**9},4,{COPY}\n"
    assert suggestion(diagnose(nsys=nsys), "G2").side == side


def test_an_idle_gpu_without_file_access_waits_for_the_host():
    decisions = '[[decision]]\nkind = "figure"\nsubject = "gpu_host_io_share"\nvalue = "0"\n'
    diagnosis = diagnose(nsys=trace(("step", 0, 4)) + calls(1, 1), **{"decisions.toml": decisions})
    assert gains(diagnosis.findings) == {"g-host": pytest.approx(2.5)}


def test_rocprof_s_counters_answer_what_they_can():
    rocprof = (
        "Index,KernelName,VALUBusy,MemUnitBusy,VALUUtilization,SQ_LDS_BANK_CONFLICT,SQ_LDS_IDX_ACTIVE,"
        "BeginNs,EndNs\n0,step,80,20,50,30,200,1000000000,10000000000\n"
    )
    diagnosis = diagnose(rocprof=rocprof)
    assert suggestion(diagnosis, "G10").saw == {"gpu_conflict_share": pytest.approx(0.15)}
    assert gains(diagnosis.findings) == {"g-diverge": pytest.approx(10 / 5.5)}


# NVIDIA's samples addConstDouble3, transposeCoalesced and sobelDouble, from their reported figures.
@pytest.mark.parametrize(
    ("counters", "path"),
    [
        ({"memory": 88, "compute": 30, "sectors": 300}, "G6 yes, G7 yes, G8 yes, G9 yes"),
        ({"memory": 90, "loads": 100, "load_conflicts": 96}, "G6 yes, G7 yes, G8 yes, G9 no, G10 yes"),
        ({"compute": 85, "threads": 31.7}, "G6 yes, G7 yes, G8 no, G11 no"),
    ],
)
def test_known_kernels_take_their_expected_paths(counters, path):
    walk = next(walk for walk in diagnose(ncu=profile(full(**counters))).walks if walk.id == "gpu")
    assert ", ".join(f"{step.question.id} {step.answer.reply}" for step in walk.steps) == f"G1 yes, {path}"


@pytest.mark.parametrize(("seconds", "side"), [(2, "no"), (3, "yes")])
def test_an_io_log_beside_the_timeline_decides_file_access(seconds, side):
    written = record("POSIX", 0, "/out", BYTES_WRITTEN=1000, F_WRITE_TIME=float(seconds))
    darshan = as_text([written], ranks=1, seconds=10)
    assert suggestion(diagnose(nsys=trace(("step", 0, 4)), darshan=darshan), "G5").side == side
    among_many = as_text([written], ranks=64, seconds=10)
    assert suggestion(diagnose(nsys=trace(("step", 0, 4)), darshan=among_many), "G5").side == side
    assert suggestion(diagnose(darshan=darshan), "G5").side is None
