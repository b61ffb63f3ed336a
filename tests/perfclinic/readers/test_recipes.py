"""Logs of an invented program, read by recipes."""

import random

import pytest

from perfclinic import assess
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.recipes import check_recipe, fault_of, offered_to
from perfclinic.readers.recipes.patterns import FIGURE, Pattern, pattern_for
from perfclinic.readers.recognising import read_file
from tests.own_logs import RECIPE, SECTION, TIMES, log


def read(text, name="run.log", **recipe):
    return read_file(EvidenceFile.in_memory(name, text.encode()), offered_to(name, {"heat": recipe}))


def elapsed(reading):
    assert not reading.error
    return next(fact.value for fact in reading.facts if fact.metric == "elapsed")


def test_a_folder_is_scored_and_each_number_leads_to_its_line(tmp_path):
    for number, (ranks, seconds) in enumerate(TIMES.items()):
        (tmp_path / f"job-{700 + number}.out").write_text(log(ranks, seconds))
    (tmp_path / "README").write_text("How to run it: ask.\n")
    (tmp_path / "assessment.toml").write_text(f"[machine]\ncores_per_node = 32\n{SECTION}")
    result = assess(tmp_path)
    points = result.rubrics["intra_node"].series[0].points
    assert ({p.count: p.time for p in points}, result.rubrics["intra_node"].score) == (TIMES, 0.5)
    time, count = (result.facts[term.fact].source for term in (points[1].time_term, points[1].count_term))
    assert (time.name, time.line, time.text, count.line) == ("job-701.out", 7, "21.00 s", 2)
    assert [file.name for file in result.files if file.error or file.warnings] == ["README"]


def test_counts_may_come_from_names(tmp_path):
    for threads, seconds in TIMES.items():
        (tmp_path / f"threads-{threads}.log").write_text(f"Solved in {seconds} s\n")
    (tmp_path / "assessment.toml").write_text('[logs.heat]\ntime = "Solved in {}"\n')
    assert {p.count: p.time for p in assess(tmp_path).rubrics["intra_node"].series[0].points} == TIMES


@pytest.mark.parametrize(
    ("line", "pattern", "seconds"),
    [
        ("Total time:   12.5", "Total time: {}", 12.5),
        ("took 12.5, or so", "took {}, or", 12.5),
        ("node-3. took 12.", "*. took {}", 12),
        ("took 1:40: done", "took {}", 100),
        ("took 250 ms", "took {} ms", 0.25),
        ("took 1m40.5s in all", "took {} in all", 100.5),
        ("took 1 h 2 min", "took {}", 3720),
        ("wall = 2:08:00", "wall={}", 7680),
        ("wall 1-00:00:10", "wall {}", 86410),
        ("Time (ms): 1500", "Time (ms): {}", 1.5),
        ("min time 3", "min time {}", 3),
        ("Time: 800.0 100.0 799.9", "Time: * {}", 100),
        ("wall.....1.5D+02", "wall.....{}", 150),
        ("Zeit 12,5 s", "Zeit {}", 12.5),
        ("time: 4\ncpu time: 9", "^time: {}", 4),
        ("time: 4\nruntime: 9\ncpu_time: 9", "time: {}", 4),
        ("(a+)+ 7 seconds", "(a+)+ {}", 7),
    ],
)
def test_times(line, pattern, seconds):
    assert elapsed(read(f"{line}\n", time=pattern)) == seconds


def test_a_rate_gives_the_time_for_its_piece_of_work():
    reading = read("Speed: 4.0 ns/day\n", rate="Speed: {}")
    assert (elapsed(reading), reading.runs[0].piece) == (21600, "ns")
    assert "is a rate" in read("Speed: 4.0 ns/day\n", time="Speed: {}").error
    assert "is a rate" in read("Speed: 4.0 MB/s\n", time="Speed: {}").error
    assert "grows" in read("Speed: 4 MLUPS\nsize 9\n", rate="Speed: {}", size="size {}").error


def test_the_last_match_counts_and_says_so():
    text = "clock 1 s\nclock 2 s\nclock 3 s\n"
    reading = read(text, "threads-2.log", time="clock {}")
    assert elapsed(reading) == 3
    assert reading.warnings[0].startswith("Line 3: several lines give a different time")
    assert not read(f"{text}The end\n", time="clock {}", finished="The end").warnings
    assert "did not finish" in read(text, time="clock {}", finished="The end").runs[0].failure


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Running on 8 ranks with 2 threads each\n", "no line has its time"),
        ("Running on 8 ranks\nTotal wall time: 3 s\n", "no line has its threads"),
        (log(8, 21) + "Segmentation fault (core dumped)\n", "Segmentation fault"),
        ("Running on 8 ranks with 2 threads each\nTotal wall time: 2", "cut short"),
        (log(8, 1) + log(8, 2) + "step 4", "still changing"),
    ],
)
def test_a_doubtful_run_is_left_out(text, why):
    assert why in read(text, **RECIPE).runs[0].failure


def test_a_reader_outranks_a_recipe_that_does_not_name_the_file():
    text = log(8, 21) + "real 25.00\nuser 160.00\nsys 0.10\n"
    assert elapsed(read(text, **RECIPE)) == 25
    reading = read(text, "all/runs/a.log", **RECIPE, files="runs/*.log")
    assert (elapsed(reading), [run.cores for run in reading.runs]) == (21, [8])


def test_a_schedulers_summary_gives_way_but_its_failure_stands():
    summary = (
        "Job ID: 7\nState: {}\nNodes: 1\nCores per node: 32\nCPU Utilized: 00:02:40\n"
        "CPU Efficiency: 16.67% of 00:16:00 core-walltime\nJob Wall-clock time: 00:00:30\n"
    )
    reading = read(log(8, 21) + summary.format("COMPLETED (exit code 0)"), **RECIPE)
    assert (elapsed(reading), [(run.cores, run.failure) for run in reading.runs]) == (21, [(8, "")])
    assert "TIMEOUT" in read(log(8, 21) + summary.format("TIMEOUT (exit code 0)"), **RECIPE).runs[0].failure


def test_two_recipes_that_fit_alike_are_refused():
    file = EvidenceFile.in_memory("a.log", log(8, 21).encode())
    recipes = {"one": {"time": "wall time: {}"}, "other": {"time": "CPU time: {}"}}
    assert "equally well" in read_file(file, offered_to("a.log", recipes)).error


@pytest.mark.parametrize(
    ("recipe", "cure"),
    [
        ({"time": r"took (\d+)"}, "no regular expression"),
        ({"time": "{}"}, "Include a word"),
        ({"time": "a {}", "rank": "b {}"}, "Did you mean ranks"),
        ({"ranks": "a {}"}, "either a time or a rate"),
        ({"time": "a {}", "unit": "ticks"}, "Use one of"),
        ({"time": "a " + "* " * 9 + "{}"}, "8 stars"),
        ({"time": 5}, "in quotes"),
    ],
)
def test_a_faulty_recipe_gets_its_cure(recipe, cure):
    with pytest.raises(InputError, match=cure):
        check_recipe("heat", recipe)


@pytest.mark.parametrize(
    ("key", "line", "figure", "pattern"),
    [
        ("time", "[12:00:01] cn12 Total time: 1m 3.5s", "1m", "Total time: {}"),
        ("time", "Total time: 1m 3.5s", "3.5", "Total time: {}"),
        ("time", " CP2K   1  0.6  244.1", "244.1", "^CP2K * * {}"),
        ("time", "time: 4.5", "4.5", "^time: {}"),
        ("time", "  4.5 s elapsed", "4.5", "{} elapsed"),
        ("time", "Time: 800.0 100.0", "100.0", "^Time: * {}"),
        ("ranks", "Running on 8 ranks with 2 threads", "8", "Running on {} ranks"),
        ("threads", "Running on 8 ranks with 2 threads", "2", "ranks with {} threads"),
        ("rate", "Speed: 4.0 ns/day, 9 steps/s", "4.0", "Speed: {} ns/day"),
        ("time", "1 2 3", "2", ""),
    ],
)
def test_marking_gives_a_pattern(key, line, figure, pattern):
    assert pattern_for(key, line, line.index(figure), [line, "cpu time: 9"]) == pattern


def test_any_pattern_and_any_mark_can_be_tried_on_any_line():
    chance = random.Random(15)
    pieces = [*"a*^{}()[]+?\\.|$ 1:é²", "{}", "time", " 2.5 ", "s", "a" * 30]
    for _ in range(150):
        text, line = ("".join(chance.choices(pieces, k=k)) for k in (6, 25))
        if not fault_of("time", f"{text}{{}}"):
            Pattern(f"{text}{{}}", is_time=True).span_in(line * 20)
        if (found := FIGURE.search(line)) and (made := pattern_for("ranks", line, found.start(), [line])):
            assert Pattern(made).span_in(line) == found.span()
