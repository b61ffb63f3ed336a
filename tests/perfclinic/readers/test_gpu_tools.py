"""The traps of Nsight Systems, rocprof and nvidia-smi."""

from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cases import SAMPLES
from tests.folders import read

NSYS = (SAMPLES / "nsys-stats" / "reports.csv").read_text()
ROCPROF = (SAMPLES / "rocprof" / "v1-counters.csv").read_text()


def test_a_trace_alone_gives_kernels_and_counts_overlaps_once():
    values = read(NSYS[NSYS.index("Start (ns)") :]).values
    figures = [
        values[name] * 1e6
        for name in ("kernel_time", "gpu_busy_time", "gpu_exposed_copy_time", "gpu_copy_time")
    ]
    assert figures == pytest.approx([10, 9, 3.5, 4.5])


def test_a_cut_trace_gives_no_timeline():
    reading = read(NSYS[: NSYS.index("10000,4000,5")])
    assert "gpu_busy_time" not in reading.values
    assert reading.warnings


def test_aligned_summaries_are_read_and_ranges_are_no_kernels():
    values = read(
        " Time (%)  Total Time (ms)  Instances  Avg (ms)  Range\n    100.0  9,000.0  1  9,000.0  solve\n\n"
        " Time (%)  Total Time (ms)  Instances  Avg (ms)  Name\n --------  ------\n"
        "    100.0  1,500.0  1,000  1.5  step(double *, int)\n"
    ).values
    assert (values["kernel_time"], values["kernel_launches"], values["top_function"]) == (
        1.5,
        1000,
        "step(double *, int)",
    )


def table(kind, *rows):
    return f"Time (%),Total Time (ns),{kind},Name\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def by_run(reading, *metrics):
    found = {(fact.run, fact.metric): fact.value for fact in reading.facts if not fact.scope}
    return [tuple(found.get((run.id, metric)) for metric in metrics) for run in reading.runs]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_each_run_in_a_log_keeps_its_own_calls(order):
    def reports(launches):
        system, kernels = (
            table("Num Calls", (100.0, 9, 3, "poll")),
            table("Instances", (100.0, 50, launches, "k")),
        )
        tables = [system, table("Num Calls", (100.0, 70, launches, "cudaLaunchKernel")), kernels]
        return "".join(tables[index] for index in order)

    assert by_run(read(reports(7) + reports(40)), "kernel_launches", "gpu_launch_calls") == [(7, 7), (40, 40)]


def test_another_database_is_another_run():
    first = "Processing [a.sqlite] with [k.py]...\n" + table("Instances", (100.0, 50, 7, "k"))
    second = "Processing [b.sqlite] with [api.py]...\n" + table("Num Calls", (100.0, 70, 9, "cuLaunchKernel"))
    assert by_run(read(first + second), "kernel_launches", "gpu_launch_calls") == [(7, None), (None, 9)]


def test_the_layout_without_units_is_in_nanoseconds():
    values = read(
        "Time(%)  Total Time  Calls  Average  Name\n  100.0  900  3  300.0  cudaLaunchKernel\n\n"
        "Time(%)  Total Time  Instances  Average  Name\n  100.0  6000  3  2000.0  step\n\n"
        "Time(%)  Total Time  Operations  Average  Name\n  100.0  500  1  500.0  [CUDA memcpy HtoD]\n"
    ).values
    names = ("gpu_launch_calls", "kernel_time", "gpu_copy_time")
    assert [values[name] for name in names] == pytest.approx([3, 6e-6, 5e-7])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(10**4, 10**6), min_size=2, max_size=40), st.integers(1, 40), st.booleans())
def test_a_shortened_list_keeps_its_true_shares(times, kept, is_nsys):
    times, whole = sorted(times, reverse=True), sum(times)
    rows = [(f"k{index}", time, 100 * time / whole) for index, time in enumerate(times[:kept])]
    if is_nsys:
        text = table("Instances", *((f"{share:.1f}", time, 1, name) for name, time, share in rows))
    else:
        text = "Name,Calls,TotalDurationNs,Percentage\n" + "".join(f"{n},1,{t},{s:.2f}\n" for n, t, s in rows)
    reading = read(text)
    assert reading.values["top_function_fraction"] == pytest.approx(times[0] / whole, abs=0.011)
    assert not reading.warnings or kept < len(times)


def test_a_shortened_list_gives_lower_bounds():
    reading = read(table("Instances", (30.0, 600, 1, "a"), (10.0, 200, 1, "b")))
    assert [fact.bound for fact in reading.facts if fact.metric == "kernel_time"] == ["lower"]
    assert "40%" in reading.warnings[0]


def test_the_device_is_its_model():
    assert read(NSYS.replace("GPU (0)", "NVIDIA L4 (0)")).runs[0].device == "NVIDIA L4"
    header = "index, name, utilization.gpu [%]\n0, A30, 5\n"
    assert [read(f"{header}1, {name}, 5\n").runs[0].device for name in ("A30", "T4")] == ["A30", ""]


def test_disordered_timestamps_keep_the_counts_but_no_time():
    reading = read(ROCPROF.replace("9500,10000", "10500,10000"))
    assert reading.values["valu_flops"] == 12800
    assert not {"kernel_time", "self_time", "time_share"} & {fact.metric for fact in reading.facts}
    assert "flop_rate" not in reading.values
    assert "Line 3" in reading.warnings[0]


def test_statistics_of_calls_are_no_kernels():
    assert "no kernels" in read('"Name","Calls","TotalDurationNs","AverageNs"\nhipMemcpy,2,500,250\n').error


def test_idle_gpus_and_missing_samples_do_not_lower_the_utilisation():
    reading = read(
        "index, utilization.gpu [%], memory.used [MiB]\n0, 80, 2\n1, 0, 0\n0, [N/A], 3\n0, 40, 1\n"
    )
    assert reading.values == pytest.approx({"gpu_busy_fraction": 0.6, "gpu_peak_memory": 3 * 2**20})
    assert len(reading.warnings) == 2
