import pytest

from tests.folders import read

FP = "fp_arith_inst_retired."


def report(*rows, elapsed="2.000000000"):
    return "\n".join([" Performance counter stats for './app':", *rows, f" {elapsed} seconds time elapsed\n"])


@pytest.mark.parametrize(
    ("count", "elapsed"),
    [
        ("1,234,567", "2.5"),
        ("1.234.567", "2,5"),
        ("1 234 567", "2,5"),
        ("1\u202f234\u202f567", "2,5"),
        ("1’234’567", "2.5"),
        ("12,34,567", "2.5"),
    ],
)
def test_it_reads_any_locale(count, elapsed):
    values = read(report(f"  {count}   cycles:u", elapsed=elapsed)).values
    assert values == {"cycles": 1234567, "elapsed": 2.5}


@pytest.mark.parametrize(
    "text",
    [
        report("1,500.00 msec task-clock"),
        report("1500.000000  task-clock (msec)"),
        report("1,500,000,000  task-clock"),
        "1500,00,msec,task-clock,1500000000,100,00,0,CPUs utilized\n",
        "1500.00;msec;task-clock;7.45%;1500000000;100.00;0.702;CPUs utilized\n",
        '{"counter-value": "1500.000000", "unit": "msec", "event": "task-clock", "pcnt-running": 100.00}\n',
    ],
)
def test_task_clock_in_every_layout(text):
    assert read(text).values["cpu_time"] == 1.5


def test_hybrid_counts_are_not_counted_twice():
    reading = read(report("1,000  cpu_core/cycles/  (75.00%)", "600  cpu_atom/cycles/u  (25.00%)"))
    assert (reading.values["cycles"], reading.warnings) == (900, ())


def test_multiplexing_is_passed_on():
    reading = read(report("4,000  fp_ret_sse_avx_ops.all  (40.00%)"))
    assert reading.values["flop_rate"] == 2000
    assert "40%" in reading.warnings[0]


def test_an_uncounted_width_makes_a_lower_bound():
    reading = read(report(f"4,000  {FP}scalar_double", f"<not counted>  {FP}256b_packed_double"))
    assert [(fact.value, fact.bound) for fact in reading.facts if fact.metric == "flop_rate"] == [
        (2000, "lower")
    ]
    assert "vector_ratio" not in reading.values


def test_a_combined_event_is_not_added_to_its_parts():
    rows = [f"10  {FP}scalar", f"6  {FP}scalar_double", f"5  {FP}4_flops"]
    assert read(report(*rows)).values["flop_rate"] == (10 + 5 * 4) / 2


def test_top_down_shares_old_and_new():
    rows = ["9  topdown-fe-bound  #  20.5% frontend bound", "9  slots  #  30.0 %  tma_backend_bound"]
    reading = read(report(*rows, "   #  12.0 %  tma_memory_bound"))
    shares = {fact.metric: fact.value for fact in reading.facts if fact.unit == "ratio"}
    assert shares == pytest.approx({"frontend_bound": 0.205, "backend_bound": 0.3, "memory_bound": 0.12})


@pytest.mark.parametrize(
    "text",
    [
        " Performance counter stats for './app':\n 1.192  cycles\n",
        "  0.100228003,1.66,msec,task-clock,1660935,100.00,0.017,CPUs utilized\n",
        report("CPU0   1,000   cycles"),
    ],
)
def test_output_without_totals_gives_a_warning_and_no_figure(text):
    reading = read(text)
    assert (reading.format, reading.facts, len(reading.warnings)) == ("perf-stat", (), 1)


def hybrid(big, small):
    return read(
        report(
            f"900  cpu_atom/cycles/  ({small}%)",
            f"900  cpu_core/cycles/  ({big}%)",
            "  TopdownL1 (cpu_atom)  #  10.0 %  tma_retiring",
            "                        #  50.0 %  tma_backend_bound",
            "  TopdownL1 (cpu_core)  #  70.0 %  tma_backend_bound",
            "                        #  30.0 %  tma_retiring",
        )
    ).values


@pytest.mark.parametrize(
    ("big", "small", "back_end", "retiring"),
    [("99.00", "1.00", 0.7, 0.3), ("1.00", "99.00", 0.5, 0.1), ("75.00", "25.00", 0.65, 0.25)],
)
def test_each_kind_of_core_counts_by_its_time(big, small, back_end, retiring):
    values = hybrid(big, small)
    assert (values["backend_bound"], values["retiring"]) == pytest.approx((back_end, retiring))


def test_the_shares_of_a_kind_of_core_that_hardly_ran_are_left_out():
    rows = ["9  cpu_atom/cycles/  (99.00%)", "9  cpu_core/slots/  #  40.0 %  tma_retiring  (1.00%)"]
    assert "retiring" not in read(report(*rows)).values


@pytest.mark.parametrize(
    "text",
    [
        report("9  cycles", "   TopdownL1   #  40.0 %  tma_retiring"),
        "9,,cycles,1000,100.00,,\n,,,1000,100.00,TopdownL1,40.0,%  tma_retiring\n",
        "9\t\tcycles\t1000\t100.00\t\t\n\t\t\t\t40.0\t%  tma_retiring\n",
        '{"counter-value" : "9", "unit" : "", "event" : "cycles", "pcnt-running" : 100.00}\n'
        '{"metric-value" : "40.000000", "metric-unit" : "%  tma_retiring"}\n',
    ],
)
def test_a_share_needs_no_count_beside_it(text):
    assert read(text).values["retiring"] == 0.4
