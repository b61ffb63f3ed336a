"""What is said beside the scores. The expected figures are worked by hand."""

import json
import re
from pathlib import Path

import pytest

import perfclinic
from perfclinic.files.result_json import as_document
from perfclinic.files.stored_result import from_stored, to_stored
from perfclinic.rubrics.insights.showing import insights
from perfclinic.rubrics.registry import SCORERS
from reports.document import Edition
from reports.html import render_html
from reports.markdown import render_markdown_report
from tests.folders import assess, assess_files, cores, node, table
from tests.pools import run, selection
from tests.sampled_runs import path, profile

STRONG = '[inter_node]\nscaling = "strong"\n'


def said(result):
    return {each.id: f"{each.title}. {each.text}" for one in result.insights for each in one.statements}


def rows(result, name):
    tables = (each for one in as_document(result)["insights"] for each in one["tables"])
    return next(each["rows"] for each in tables if each["id"] == name)


def test_the_count_to_run_on_is_set_against_the_fastest():
    result = assess(toml=node(8), runs=cores((1, 3600), (2, 1800), (4, 1125), (8, 900)))
    assert said(result) == {
        "count-to-run-on": "Within a node, run on 4 cores. It is the fastest count that holds 80% "
        "efficiency. It takes 1125 s, at a cost of 1.25 core-hours. If time matters more than cost, or the "
        "node is allocated whole, use 8 cores: that is 1.3× as fast (900 s) for 1.6× the core-hours."
    }
    assert rows(result, "cost")["8"] == [900, 4, 0.5, 2]


@pytest.mark.parametrize(("machine", "cost", "noun"), [("", 2, "node-hours"), (node(64), 128, "core-hours")])
def test_nodes_are_paid_for_whole(machine, cost, noun):
    result = assess(toml=machine + "\n" + STRONG, runs=table("nodes,time", (1, 7200), (2, 3600)))
    assert f"3600 s, at a cost of {cost} {noun}. No larger" in said(result)["count-to-run-on"]


@pytest.mark.parametrize(
    ("times", "advice"),
    [
        (((1, 100), (2, 64)), "run on 2 cores. That is 1.6× as fast as 1 core"),  # For 1.28 times the cost.
        (((1, 100), (2, 80)), "run on 1 core. It takes 100 s. If time matters more"),
        (((1, 100), (2, 95)), "run on 1 core. It takes 100 s. More cores cost more, and gain next to"),
        (((1, 100), (2, 370)), "run on 1 core. It takes 100 s. More cores make it slower."),
        (((1, 640), (2, 640), (64, 40)), "run on 64 cores. That is 16× as fast as 1 core"),  # For 4 times.
    ],
)
def test_an_inefficient_count_is_advised_only_where_it_is_the_better_buy(times, advice):
    assert said(assess(runs=cores(*times)))["count-to-run-on"].startswith(f"Within a node, {advice}")


def test_a_code_that_runs_on_several_nodes_is_told_to_use_the_node_that_it_pays_for():
    within = table("nodes,ranks,threads per rank,time", (1, 1, 1, 800), (1, 1, 4, 600), (1, 2, 4, 400))
    across = table("nodes,cores,time", (1, 8, 400), (2, 16, 200))
    (first, *_), _ = (
        each.statements for each in assess(node(8) + STRONG, within=within, across=across).insights
    )
    assert first.title.startswith("Within a node, run on 8 cores")
    assert "allocated whole" in first.text


def test_a_serial_build_that_no_count_beats_is_the_one_to_run():
    result = assess('[intra_node]\nserial_time = "50 s"', runs=cores((1, 100), (2, 60)))
    assert said(result)["count-to-run-on"] == (
        "Within a node, run the serial build. It takes 50 s, and the parallel build at best 60 s, on 2 cores."
    )


def test_a_short_run_costs_core_seconds():
    result = assess(runs=cores((1, 3), (2, 1.5)))
    assert "1.5 s, at a cost of 3 core-seconds" in said(result)["count-to-run-on"]


def test_a_level_that_rises_is_said_to_get_slower():
    found = said(assess(runs=cores((1, 100), (2, 108))))
    assert found["plateau"].startswith("It gets slower from 1 to 2 cores. The runtime goes from 100 s to 108")


def test_serial_work_is_not_made_a_second_fault_by_pops_name_for_it():
    result = perfclinic.assess(Path(__file__).parents[2] / "recorded" / "relax")
    assert "That is the finding “Too much serial work” seen another way" in said(result)["weakest-factor"]


def test_a_growing_problem_has_costs_and_no_plateau():
    result = assess(toml='[inter_node]\nscaling = "weak"', runs=table("nodes,time", (1, 3600), (4, 3600)))
    assert not said(result)
    assert rows(result, "cost")["4"] == [3600, 1, 4]


def test_nothing_is_said_while_the_kind_of_scaling_is_open():
    assert not assess(runs=table("nodes,time", (1, 100), (2, 100), (4, 100))).insights


def test_a_plateau_and_a_slow_down_are_named():
    times = ((1, 900), (2, 460), (4, 268), (8, 264), (16, 266), (32, 265), (64, 400))
    found = said(assess(toml=node(64), runs=cores(*times)))
    assert found["plateau"].startswith("A plateau from 4 to 32 cores. The runtime goes from 268 s to 265 s")
    assert "400 s on 64 cores, against 264 s on 8" in found["slow-down"]


def test_repeats_that_overlap_are_no_slow_down():
    times = ((1, 400), (2, 190), (2, 200), (2, 260), (4, 240))
    assert "slow-down" not in said(assess(toml=node(4), runs=cores(*times)))


LSCPU = """Architecture:        x86_64
CPU(s):              16
Thread(s) per core:  1
Core(s) per socket:  8
Socket(s):           2
NUMA node(s):        2
Model name:          Made-up processor
"""


@pytest.mark.parametrize(
    ("times", "title"),
    [
        ((800, 400, 300, 300, 150), "It gains again beyond one socket"),
        ((800, 400, 200, 100, 95), "Efficiency drops beyond one socket"),
        ((800, 440, 260, 170, 125), ""),  # Amdahl's law with a tenth serial.
    ],
)
def test_a_step_at_the_socket(times, title):
    runs = cores(*zip((1, 2, 4, 8, 16), times, strict=True))
    result = assess_files({"lscpu.txt": LSCPU, "runs.csv": runs})
    assert said(result).get("boundary-step", "").partition(".")[0] == title


@pytest.mark.parametrize(
    ("layouts", "title"),
    [
        (((1, 1, 800), (1, 4, 400), (4, 4, 100)), "The trouble lies within a rank"),
        (((1, 1, 800), (4, 1, 400), (4, 4, 100)), "The trouble lies between the ranks"),
        (((1, 1, 800), (1, 4, 200), (4, 4, 100)), "The loss comes as ranks are added"),  # Or cores.
    ],
)
def test_threads_against_ranks(layouts, title):
    result = assess(toml=node(16), runs=table("ranks,threads per rank,time", *layouts))
    assert said(result)["threads-against-ranks"].startswith(f"{title}. Going from 1 to 4 threads")


def of_logs(*logs):
    """Each log is (nodes, runtime, its own figures)."""
    runs = [run({"elapsed": t} | own, "scaling", "runs.csv", nodes=n, cores=8 * n) for n, t, own in logs]
    pool = selection(runs, {"inter_node.scaling": "strong"})
    rubrics = {name: scorer(pool).rubric for name, scorer in SCORERS.items()}
    return {each.id: each.text for one in insights(pool, rubrics, (), (), ()) for each in one.statements}


def test_a_loss_that_shrinks_does_not_explain_the_fall():
    apart = {"dedicated_ranks@idle ranks": 0.25}
    found = of_logs(
        (1, 100, {"stated_loss@imbalance": 0.02, "stated_loss@idle ranks": 0.1} | apart),
        (4, 40, {"stated_loss@imbalance": 0.06, "stated_loss@idle ranks": 0.04} | apart),
    )
    assert found["loss-grows"].endswith("imbalance grows from 2% on 1 node to 6% on 4.")
    assert found["loss-shrinks"].endswith(
        "to 4% on 4. Those ranks are 25% of all. As the loss shrinks, it does not explain the fall in "
        "efficiency."
    )


def test_timers_that_grow_are_named_and_communication_is_added_up():
    def timers(halo, sums):
        own = {"time_share@Halo": halo, "time_share@Sums": sums, "time_share@Force": 1 - halo - sums}
        return own | {"communication_timer@Halo": halo, "communication_timer@Sums": sums}

    found = of_logs((1, 100, timers(0.02, 0.01)), (4, 40, timers(0.2, 0.02)))
    assert (
        found["communication-grows"] == "The share of “Halo” and “Sums” goes from 3% on 1 node to 22% on 4."
    )
    assert found["timers-grow"].endswith("grows most for “Halo” from 2% on 1 node to 20% on 4.")


def test_ratings_work_and_a_rise_in_efficiency():
    def own(grid, cycles):
        return {"stated_rating@grid": grid, "stated_rating@bands": 0.9, "work_count@cycles": cycles}

    found = of_logs((1, 400, own(0.8, 7)), (2, 400, own(0.7, 6)), (4, 125, own(0.5, 8)), (8, 99, own(0.3, 8)))
    assert "“grid” at 80% on 1 node but 30% on 8. Its rating of “bands” stays at 90%" in found["rating-falls"]
    assert "cycles is 7 on 1 node, 6 on 2 nodes and 8 on 4 to 8 nodes" in found["work-differs"]
    assert "higher on 4 nodes (0.800) than on 2 (0.500)" in found["efficiency-rises"]


def test_half_the_work_on_more_nodes_recommends_no_count():
    found = of_logs((1, 400, {"work_count@steps": 100}), (4, 100, {"work_count@steps": 50}))
    assert list(found) == ["work-differs"]


def test_one_runs_phase_is_odd_but_not_one_that_follows_the_count():
    def phases(work, end):
        return work + end, {"phase_time@work": work, "phase_time@output": end}

    found = of_logs((1, *phases(400, 3)), (4, *phases(100, 4)), (4, *phases(100, 60)), (16, *phases(30, 5)))
    assert "60 s in output, against 3–5 s in every other run. It raises the median" in found["odd-phase"]
    assert "odd-phase" not in of_logs((1, *phases(400, 3)), (4, *phases(100, 4)), (16, *phases(30, 40)))


def test_a_rise_in_efficiency_is_put_down_to_the_odd_run_before_it():
    runs = ((1, 400, 3), (2, 200, 4), (2, 200, 200), (4, 100, 5))
    found = of_logs(*((nodes, work + end, {"phase_time@output": end}) for nodes, work, end in runs))
    assert found["efficiency-rises"].endswith("The odd run on 2 nodes explains some or all of that.")


def test_the_speed_up_is_over_the_baseline_of_the_score():
    lammps = Path(__file__).parents[3] / "assessments/examples/cases/lammps"
    table = perfclinic.assess(lammps).insights[0].tables[0]
    assert table.rows[-1].cells[1].text == "12.6×"  # 170 s ÷ 13.5 s
    assert "over the serial build" in table.note


def talp(nodes, seconds, balance, communication):
    def region(share):
        figures = {"numCpus": 4 * nodes, "numMpiRanks": 4 * nodes, "numNodes": nodes, "numMpiCalls": 9}
        parallel, time = balance * communication, share * seconds * 1e9
        figures |= {"elapsedTime": time, "usefulTime": parallel * 4 * nodes * time}
        figures |= {"parallelEfficiency": parallel, "mpiParallelEfficiency": parallel, "mpiLoadBalanceOut": 1}
        return figures | {"mpiLoadBalance": balance, "mpiCommunicationEfficiency": communication}

    regions = {"Global": region(1), "<b>solver": region(0.5)}
    return json.dumps({"dlbVersion": "3.7", "Application": regions}, indent=1)


PROFILES = {"one.json": talp(1, 100, 1, 0.9), "four.json": talp(4, 50, 0.625, 0.9)}


def test_pops_table_has_a_column_for_each_scale():
    result = assess_files(PROFILES | {"assessment.toml": STRONG})
    # Useful time is 360 s and 450 s.
    assert rows(result, "efficiencies") == {
        "Global efficiency": pytest.approx([0.9, 0.45]),
        "Parallel efficiency": pytest.approx([0.9, 0.5625]),
        "Load balance": [1, 0.625],
        "Communication efficiency": [0.9, 0.9],
        "Computation scaling": pytest.approx([1, 0.8]),
    }
    assert said(result)["weakest-factor"] == "Load balance is the weakest factor. It is 62.5% on 4 nodes."


def test_computation_scaling_needs_the_kind_of_scaling():
    assert "Computation scaling" not in rows(assess_files(PROFILES), "efficiencies")
    weak = assess_files(PROFILES | {"assessment.toml": '[inter_node]\nscaling = "weak"'})
    assert rows(weak, "efficiencies")["Computation scaling"] == pytest.approx([1, 3.2])


def test_pops_table_from_the_time_budget():
    alone = profile(path("main:3 solve:9", 1500), wall_time=1.5)
    uneven = profile(path("main:3 solve:9", 1000, 500), threads=2)
    found = rows(assess_files({"profile-a.jsonl": alone, "profile-b.jsonl": uneven}), "efficiencies")
    assert found["Load balance"] == pytest.approx([1, 0.75], abs=0.02)
    assert found["Computation scaling"] == pytest.approx([1, 1])


def test_a_chosen_region_reaches_every_output_with_its_sources():
    chosen = {"decisions.toml": 'choose.efficiencies.region = "region:<b>solver"', "assessment.toml": STRONG}
    result = assess_files(PROFILES | chosen | {"runs.csv": table("nodes,time", (1, 100), (4, 50))})
    assert from_stored(to_stored(result)).insights == result.insights
    html = render_html(result, Edition())
    assert "Region “&lt;b&gt;solver”" in html
    assert set(re.findall(r'href="#(figure-\w+)"', html)) <= set(re.findall(r'id="(figure-\w+)"', html))
    assert "| Load balance | " in render_markdown_report(result, Edition())
