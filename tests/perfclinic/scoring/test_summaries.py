"""The sentence that tells a code's owner what each score means. The figures are worked by hand."""

import re
from pathlib import Path

import pytest

import perfclinic
from tests.cases import CASES
from tests.folders import assess, cores, node, table

RECORDED = Path(__file__).parents[2] / "recorded"
SYMBOL = re.compile(r"[₀^]|\b(?:[Cp][68]0|[CTNGD]\d\d?|E|(?<![-\w])[ptn])\b")


@pytest.mark.parametrize(
    ("times", "summary"),
    [
        (((1, 10), (2, 37)), "The run is 3.7 times slower on 2 cores than on 1 (37 s against 10 s)."),
        (((1, 100), (2, 108)), "The run is 8% slower on 2 cores than on 1 (108 s against 100 s)."),
        (
            ((1, 300), (2, 301), (4, 304)),
            "The run takes about as long on 4 cores as on 1 (304 s against 300 s).",
        ),
        (
            ((2, 90), (8, 25)),
            "The run is 3.6 times as fast on 8 cores as on 2 (25 s against 90 s), which is 90% of the ideal.",
        ),
        (
            ((1, 800), (2, 400), (4, 250), (8, 200), (16, 400)),
            "The run is 2 times as fast on 16 cores as on 1 (400 s against 800 s), which is 13% of the "
            "ideal. It is fastest on 8 cores (200 s). On every count timed above 4 cores, the speed-up is "
            "under 60% of the ideal.",
        ),
        (
            ((1, 8), (1, 10), (1, 14), (2, 8), (2, 11), (2, 14)),
            "The run is 10% slower on 2 cores than on 1 (11 s against 10 s). The repeats vary by about as "
            "much as that.",
        ),
    ],
)
def test_a_fixed_problem(times, summary):
    assert assess(runs=cores(*times)).rubrics["intra_node"].summary == summary


def test_a_serial_build_is_the_baseline_and_the_nodes_size_is_given():
    result = assess(node(4) + '[intra_node]\nserial_time = "50 s"', runs=cores((1, 100), (2, 100)))
    assert result.rubrics["intra_node"].summary == (
        "The run is 100% slower on 2 cores than in the serial build (100 s against 50 s). On every count "
        "timed, the speed-up is under 60% of the ideal. The node has 4 cores."
    )


def test_weak_scaling_is_not_spoken_of_as_a_slow_down():
    runs = table("nodes,time", (1, 100), (2, 110), (4, 200))
    assert assess('[inter_node]\nscaling = "weak"', runs=runs).rubrics["inter_node"].summary == (
        "With the same work on every node, the run takes 100 s on 1 node and 200 s on 4. Ideally it would "
        "take no longer, so the efficiency is 50%. On every count timed above 2 nodes, efficiency is under "
        "60%."
    )


def test_a_problem_that_grows():
    runs = table("nodes,problem size,time", (1, 10, 100), (4, 20, 62.5))
    assert assess(runs=runs).rubrics["inter_node"].summary == (
        "As the problem grows with the nodes, the run takes 100 s on 1 node and 62.5 s on 4. For the work "
        "done, the largest run is 80% as efficient as the smallest."
    )


def test_time_in_files_that_samples_may_have_missed_is_not_passed_off_as_none():
    rubric = perfclinic.assess(RECORDED / "halo").rubrics["io"]
    assert "at least 0.838" in rubric.remarks[0]
    assert rubric.summary == "Reading and writing take at most 15% of the runtime."


@pytest.mark.parametrize("folder", [*CASES.iterdir(), RECORDED / "relax"], ids=lambda folder: folder.name)
def test_symbols_stay_in_the_workings(folder):
    result = perfclinic.assess(folder)
    words = [text for r in result.rubrics.values() for text in (r.summary, r.next_step, *r.remarks)]
    words += [text for check in result.checks for text in (check.message, check.advice)]
    words += [statement.text for insight in result.insights for statement in insight.statements]
    words += [text for found in result.diagnosis.findings for text in (found.remedy, found.remark)]
    assert [text for text in words if SYMBOL.search(text)] == []
