"""The core verdict is given only if it holds however the evidence is read."""

import pytest

from tests.folders import assess_files, node, raised

FP = "fp_arith_inst_retired."
WIDTHS = ("scalar", "128b_packed", "256b_packed", "512b_packed")


def bench(test="peakflops", flops=8000, mbytes=0, size=16000):
    return (
        f"LIKWID MICRO BENCHMARK\nTest: {test}\nUsing 1 threads\nCPU Clock: 2000000000\nTime: 1 sec\n"
        f"Size (Byte): {size}\nMFlops/s: {flops}\nMByte/s: {mbytes}\n"
    )


def likwid(*rates, seconds=10, region="", row="DP [MFLOP/s]", clock="2.00", more=""):
    threads = ",".join(f"HWThread {number}" for number in range(len(rates)))
    heading = f"Region {region}, " if region else ""
    return (
        f"CPU name: Example\nCPU clock: {clock} GHz\n{heading}Group 1: CUSTOM\nMetric,{threads}\n"
        f"Runtime (RDTSC) [s]{f',{seconds}' * len(rates)}\n{row},{','.join(map(str, rates))}\n{more}"
    )


def perf(scalar, widths=WIDTHS, user=10):
    rows = "".join(f" {scalar if width == 'scalar' else 0}  {FP}{width}_double\n" for width in widths)
    times = f" 10.0 seconds time elapsed\n {user}.0 seconds user\n 0.0 seconds sys\n"
    return f" Performance counter stats for './app':\n{rows}{times}"


def assessed(counts, **more):
    files = {"counts.txt": counts, "peak.txt": bench()}
    return assess_files(files | {name.replace("_", "."): text for name, text in more.items()})


def verdict(counts, **more):
    rubric = assessed(counts, **more).rubrics["core"]
    assert (rubric.score is None) == (rubric.verdict == "not_assessed")
    return rubric.verdict


def outcomes(result):
    return {each.outcome.id for each in (*result.diagnosis.findings, *result.diagnosis.leads)}


SCALAR = "Packed [MUOPS/s],0\nScalar [MUOPS/s],800\n"


@pytest.mark.parametrize(("seconds", "expected"), [(0.099, "not_assessed"), (0.1, "serious_flaw")])
def test_a_brief_region_is_not_the_codes(seconds, expected):
    counts = likwid(800, seconds=seconds, region="step", more=SCALAR)
    assert verdict(counts) == expected
    assert ("c-scalar" in outcomes(assessed(counts))) == (expected == "serious_flaw")


@pytest.mark.parametrize(("count", "expected"), [(79 * 10**7, "not_assessed"), (80 * 10**7, "serious_flaw")])
def test_next_to_nothing_in_one_precision_asks_for_the_other(count, expected):
    result = assessed(perf(count))
    assert result.rubrics["core"].verdict == expected
    assert ("FLOPS_SP" in result.rubrics["core"].next_step) == (expected == "not_assessed")
    assert ("c-scalar" in outcomes(result)) == (expected == "serious_flaw")


def test_the_precision_is_known_without_a_runtime():
    rows = [f"{1000 if width == 'scalar' else 0},,{FP}{width}_double,9,100.00" for width in WIDTHS]
    assert verdict("\n".join(["10000.00,msec,task-clock,9,100.00", *rows, ""])) == "not_assessed"


def test_next_to_nothing_in_both_precisions_is_a_flaw():
    assert verdict(likwid(40), single_txt=likwid(1, row="SP [MFLOP/s]")) == "serious_flaw"


def test_stray_operations_of_the_other_precision_do_not_make_a_code_scalar():
    result = assessed(likwid(800, more=SCALAR), single_txt=likwid(20000, row="SP [MFLOP/s]"))
    assert result.rubrics["core"].score == pytest.approx(20800 / 8000)
    assert "c-scalar" not in outcomes(result)


def test_the_benchmarks_region_counts_only_if_chosen():
    counts = likwid(7900, region="bench")
    (choice,) = (rubric := assessed(counts).rubrics["core"]).choices
    assert rubric.score is None
    chosen = f'[[decision]]\nkind = "choice"\nsubject = "core.run"\nvalue = "{choice.options[1].id}"\n'
    assert verdict(counts, decisions_toml=chosen) == "good"


@pytest.mark.parametrize(("count", "expected"), [(7 * 10**10, "good"), (4 * 10**10, "not_assessed")])
def test_a_lower_bound_is_a_verdict_only_if_it_is_good(count, expected):
    rubric = assessed(perf(count, ["scalar"])).rubrics["core"]
    assert rubric.verdict == expected
    assert ("at least 0.5" in rubric.rule) == (expected == "not_assessed")
    assert rubric.workings


@pytest.mark.parametrize(
    ("flags", "expected"),
    [("sse2", "not_assessed"), ("avx avx2", "serious_flaw"), ("avx\n    avx512f", "not_assessed")],
)
def test_an_uncounted_width_matters_unless_the_processor_lacks_it(flags, expected):
    lscpu = f"Architecture: x86_64\nCore(s) per socket: 4\nSocket(s): 1\nFlags: fpu {flags}\n"
    assert verdict(perf(10**10, WIDTHS[:3]), lscpu_txt=lscpu) == expected


@pytest.mark.parametrize(
    ("counts", "check", "expected"),
    [
        (likwid(0, row="FP rate [MFLOP/s]"), "silent-counters", "not_assessed"),
        (likwid(7000, 0.01, 0, 0), "silent-counters", "not_assessed"),
        (likwid(1000, 0, 0, 0), "silent-counters", "serious_flaw"),  # Even the busy core is slow.
        (likwid(400000), "implausible-rate", "not_assessed"),
        (likwid(7000, clock="3.00"), "different-processors", "not_assessed"),
        (likwid(1000, clock="3.00"), "different-processors", "serious_flaw"),
    ],
)
def test_a_check_withholds_the_verdict_that_it_could_change(counts, check, expected):
    assert verdict(counts) == expected
    assert raised(assessed(counts), check)


@pytest.mark.parametrize(("rate", "expected"), [(3600, "not_assessed"), (1000, "serious_flaw")])
def test_a_rate_per_hardware_thread(rate, expected):
    assert verdict(likwid(*[rate] * 4), assessment_toml=node(2)) == expected


def test_cores_that_the_cpu_time_contradicts():
    def on_eight(user):
        return assess_files({"threads-8.txt": perf(7 * 10**10, user=user), "peak.txt": bench()})

    assert on_eight(10).rubrics["core"].score is None
    assert on_eight(80).rubrics["core"].score == pytest.approx(7 / 8 / 8)


def test_a_peak_from_memory_cannot_make_a_code_good():
    assert verdict(likwid(7000), peak_txt=bench(size=10**9)) == "not_assessed"


def on_the_roof(kernel, *counts, **more):
    files = {f"counts-{'abc'[position]}.txt": text for position, text in enumerate(counts)}
    result = assess_files({"stream.txt": bench(kernel, mbytes=9000, size=10**9), **files, **more})
    return next(walk for walk in result.diagnosis.walks if walk.id == "core").suggestions["C6"].side


@pytest.mark.parametrize(
    ("kernel", "reached", "side"),
    [
        ("stream_mem_avx", 7500, "yes"),
        ("load_avx", 7000, "no"),
        ("stream_avx", 7000, "no"),  # The roof is 9 to 12 GB/s.
        ("stream_avx", 7500, None),
        ("stream_avx", 9700, "yes"),
    ],
)
def test_a_roof_without_write_allocate_is_a_range(kernel, reached, side):
    assert on_the_roof(kernel, likwid(reached, row="Memory bandwidth [MBytes/s]")) == side


def test_a_stream_from_a_large_cache_is_no_roof():
    lscpu = "Architecture: x86_64\nCore(s) per socket: 4\nSocket(s): 1\nL3 cache: 480 MiB\n"
    assert on_the_roof("load", likwid(1000, row="Memory bandwidth [MBytes/s]"), lscpu=lscpu) is None


@pytest.mark.parametrize(
    "rows",
    [
        ("Memory bandwidth (channels 0-3) [MBytes/s]", "Memory bandwidth (channels 4-7) [MBytes/s]"),
        ("Memory read bandwidth [MBytes/s]", "Memory write bandwidth [MBytes/s]"),
    ],
)
def test_two_groups_make_up_zens_traffic(rows):
    first, second = (likwid(4000, row=row) for row in rows)
    assert on_the_roof("load", first) is None
    assert on_the_roof("load", first, second) == on_the_roof("load", first + second) == "yes"


def test_vtune_scores_a_run_of_one_thread():
    summary = (
        "Elapsed Time: 9.0s\n SP GFLOPS: 0.0\n DP GFLOPS: 4.0\n x87 GFLOPS: 0.0\n Total Thread Count: 1\n"
    )
    assert assessed(summary).rubrics["core"].score == 0.5


@pytest.mark.parametrize(("subject", "score"), [("./app", 0.5), ("system wide", None), ("CPU(s) 0", None)])
def test_counts_of_whole_cpus_are_not_the_codes(subject, score):
    text = (
        f" Performance counter stats for '{subject}':\n\n"
        "          2,000.00 msec task-clock\n     8,000,000,000      fp_ret_sse_avx_ops.all\n\n"
        "       2.000000000 seconds time elapsed\n"
    )
    core = assess_files({"assessment.toml": '[core]\npeak = "8 GFLOP/s"', "cores-1.txt": text}).rubrics[
        "core"
    ]
    assert core.score == score
    assert score or "other programs" in core.rule
