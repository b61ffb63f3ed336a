"""Profiles that users recorded themselves."""

import json
import marshal

import pytest

from perfclinic.readers.samples import folded
from tests.cases import SAMPLES
from tests.folders import assess_files, read

MAIN, LEFT, RIGHT, STEP, LEAF = (
    ("/home/me/a.py", line, name) for line, name in enumerate(["main", "left", "right", "step", "leaf"], 1)
)
# By function: primitive calls, calls, own time, time with callees, and the same by caller.
STATS = {
    MAIN: (1, 1, 1.0, 10.0, {}),
    LEFT: (1, 1, 0.0, 5.0, {MAIN: (1, 1, 0.0, 5.0)}),
    RIGHT: (1, 1, 0.0, 4.0, {MAIN: (1, 1, 0.0, 4.0)}),
    STEP: (2, 4, 7.0, 9.0, {LEFT: (2, 1, 4.0, 5.0), RIGHT: (2, 1, 3.0, 4.0)}),
    LEAF: (3, 3, 2.0, 2.0, {STEP: (3, 3, 2.0, 2.0)}),
}
STACKS = ["folded-stacks/threads.txt", "perf-script/call-chains.txt", "speedscope/evented.json"]


def paths(reading):
    tree = reading.tree
    return {";".join(tree.frames[n].function for n in path.frames): path.total for path in tree.paths}


def test_cprofiles_paths_go_up_only_as_far_as_they_are_certain():
    reading = read(marshal.dumps(STATS))
    assert reading.values == {
        "elapsed": 10,
        "calls": 10,
        "top_function": "step",
        "top_function_fraction": 0.7,
    }
    assert paths(reading) == pytest.approx(
        {"main": 0.1, "main;left;step": 0.4, "main;right;step": 0.3, "[several callers];step;leaf": 0.2}
    )


@pytest.mark.parametrize(
    "data",
    [
        marshal.dumps(STATS)[:-9],
        marshal.dumps({MAIN: "no figures"}),
        marshal.dumps({MAIN: (1, 1, float("nan"), 1.0, {})}),
        b"{)\x03[\0\0\0\x7f",  # A list that calls for 16 GB.
    ],
)
def test_a_damaged_cprofile_file_is_refused(data):
    assert "cProfile" in read(data).error


def test_a_shortened_table_names_no_leader_that_a_missing_row_could_beat():
    reading = read("".join((SAMPLES / "pstats/table.txt").read_text().splitlines(True)[:7]))
    assert "top_function" not in reading.values
    assert reading.warnings


@pytest.mark.parametrize("name", STACKS)
def test_stacks_give_a_flame_graph_but_no_budget_or_finding_even_with_a_count_in_the_name(name):
    result = assess_files({"threads-8.txt": SAMPLES / name})
    assert result.profiles[0].names[0] == "advance"
    assert result.time_spent.call_paths[0].flame.children
    assert result.time_spent.budgets == result.diagnosis.findings == result.diagnosis.leads == ()


def test_a_flames_box_has_its_busiest_line_and_a_library_is_told_from_the_code():
    flame = assess_files({"a": SAMPLES / STACKS[0]}).time_spent.call_paths[0].flame
    solve, savetxt = flame.children[0].children
    assert (solve.children[0].position, solve.kind, savetxt.kind) == ("/home/me/wave.py:6", "own", "io")


def test_names_alone_are_not_claimed_for_the_code():
    flame = assess_files({"a": "app;main;write;vfs_write_[k] 300\n"}).time_spent.call_paths[0].flame
    write = flame.children[0].children[0].children[0]
    assert (write.kind, write.children[0].name, write.children[0].kind) == ("unknown", "vfs_write", "system")


def test_a_tree_of_very_many_paths_is_bounded_and_keeps_its_weight():
    reading = read("".join(f"main;f{n % 7};g{n} 1\n" for n in range(4000)))
    assert len(reading.tree.paths) <= 1500
    assert reading.tree.samples == pytest.approx(1)


@pytest.mark.parametrize(
    "text", ["cores;time\n1; 20\n2; 11\n", "step 1; iterations 12\nstep 2; iterations 9\n"]
)
def test_other_text_with_semicolons_is_not_taken_for_stacks(text):
    assert read(text).format != "folded-stacks"


def test_a_long_line_that_is_cut_after_a_number_is_not_taken_for_a_stack():
    assert not folded.resembles('{"flags": "a;b", "rounds": 12')


def test_a_difference_of_two_profiles_is_refused():
    assert "two counts" in read("main;a 10 20\nmain;b 5 3\n").error


def test_perf_weighs_by_period_keeps_events_apart_and_needs_no_call_chains():
    reading = read(
        "         my wave    71  5.10:          1 cycles:P:      11a0 start+0x3 (/home/me/wave)\n"
        "         my wave    71  5.11:          1 cycles:P:      11a0 start+0x3 (/home/me/wave)\n"
        "         my wave    71  5.12:         98 cycles:P:      12a0 f(int, int)+0x3 (/home/me/wave)\n"
        "         swapper     0  5.12:        500 cycles:P:  ffffffff81000000 idle+0x3 ([kernel.kallsyms])\n"
        "         my wave    71  5.13:        900 cache-misses:  11a0 start+0x3 (/home/me/wave)\n"
    )
    assert reading.values == {"samples": 3, "top_function": "f(int, int)", "top_function_fraction": 0.98}


def test_an_inlined_function_is_the_codes_own_only_where_its_host_is():
    frames = ["392c4 __pow (inlined)", "11e6 helper (inlined)", "11e6 work (/home/me/wave)"]
    tree = read("wave 71 5.10: 1 cycles: \n" + "".join(f"\t {frame}\n" for frame in frames)).tree
    assert {f.function: f.is_own for f in tree.frames} == {"work": True, "helper": True, "__pow": False}


def test_speedscope_does_not_add_bytes_to_seconds():
    file = {
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "shared": {"frames": [{"name": "a"}, {"name": "b"}]},
        "profiles": [
            {"unit": "seconds", "samples": [[0], [0, 1], []], "weights": [3, 0.5, 0.5]},
            {"unit": "bytes", "samples": [[1]], "weights": [4096]},
        ],
    }
    assert read(json.dumps(file)).values == {"samples": 3, "top_function": "a", "top_function_fraction": 0.75}


def test_scalenes_python_share_is_only_an_upper_bound():
    sample = (SAMPLES / "scalene/mostly-native.json").read_text()
    facts = assess_files({"a.json": sample}).facts.values()
    (share,) = (fact for fact in facts if fact.metric == "interpreter_share")
    assert (share.value, share.bound) == (pytest.approx(1 - 66 / 80), "upper")
    mostly_python = sample.replace('4.0, "n_cpu_percent_c": 66.0', '66.0, "n_cpu_percent_c": 4.0')
    diagnosis = assess_files({"a.json": mostly_python}).diagnosis
    assert diagnosis.findings == diagnosis.leads == ()


def test_scalenes_stacks_in_another_layout_cost_only_the_flame_graph():
    file = json.loads((SAMPLES / "scalene/mostly-native.json").read_text())
    reading = read(json.dumps(file | {"stacks": [[[["wave.py", "advance", 6]], 700]]}))
    assert (reading.values["top_function"], reading.tree) == ("advance", None)


def test_straces_counts_stand_beside_the_questions():
    support = assess_files({"a": SAMPLES / "strace-summary/old-total.txt"}).diagnosis.support
    sentences = ["".join(term.text for term in terms) for terms in support.values()]
    assert "The traced processes opened files 900 times, libraries included." in sentences


def test_straces_columns_may_be_chosen():
    rows = [
        "syscall             calls    errors % time",
        "read 7 40.00",
        "openat 3 1 60.00",
        "total 10 1 100.00",
    ]
    values = read("\n".join(rows) + "\n").values
    assert values == {"calls": 10, "top_function": "openat", "top_function_fraction": 0.6}
