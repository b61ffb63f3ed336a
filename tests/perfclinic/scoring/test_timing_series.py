"""Series from raw timings."""

from perfclinic.files.decisions_file import write_decisions
from perfclinic.model.decisions import Decision
from tests.cases import SAMPLES
from tests.folders import assess_files, node, raised, read

LISTING = "JobID|JobName|State|ExitCode|NNodes|AllocCPUS|Elapsed\n"


def timing(seconds):
    return f"real {seconds:.2f}\nuser {seconds:.2f}\nsys 0.00\n"


def times(result):
    series = result.rubrics["intra_node"].series
    return [[(point.count, point.time) for point in each.points] for each in series]


def test_names_give_the_counts_and_say_so():
    result = assess_files(
        {"assessment.toml": node(4), "threads-1.txt": timing(80), "threads-4.txt": timing(25)}
    )
    assert times(result) == [[(1, 80), (4, 25)]]
    assert result.rubrics["intra_node"].verdict == "good"
    assert result.files[1].remarks == ("4 threads, from the file's name.",)


def test_numbered_folders_hold_repeats_and_named_ones_series():
    files = {
        f"{folder}/threads-{count}.txt": timing(seconds)
        for folder, count, seconds in [
            *[("gcc/run1", 1, 80), ("gcc/run2", 1, 82), ("gcc/run1", 2, 41)],
            *[("icx", 1, 90), ("icx", 2, 89)],
        ]
    }
    assert times(assess_files(files)) == [[(1, 81), (2, 41)], [(1, 90), (2, 89)]]


def test_without_counts_it_asks_and_takes_the_answer():
    files = {"a.txt": timing(80), "b.txt": timing(25)}
    result = assess_files(files)
    assert "how many cores" in result.rubrics["intra_node"].rule
    assert "threads-16.txt" in result.files[0].warnings[0]
    given = [
        Decision("run", read(files["a.txt"]).runs[0].id, {"cores": 1}),
        Decision("run", "b.txt", {"cores": 4}),
    ]
    assert times(assess_files(files | {"decisions.toml": write_decisions(given)})) == [[(1, 80), (4, 25)]]


def test_a_counter_runs_time_is_no_scaling_point():
    counters = (SAMPLES / "perf-stat" / "not-supported.txt").read_text()
    files = {"threads-1.txt": timing(80), "threads-2.txt": timing(41), "threads-4.txt": counters + timing(3)}
    result = assess_files(files)
    assert times(result) == [[(1, 80), (2, 41)]]
    assert "includes perf-stat" in " ".join(result.files[2].remarks)


def test_unrelated_jobs_in_a_listing_are_not_mixed():
    jobs = [("build", 8, "00:00:05"), ("heat-1", 1, "00:01:20"), ("heat-4", 4, "00:00:25")]
    rows = "".join(
        f"{n}|{name}|COMPLETED|0:0|1|{cores}|{t}\n" for n, (name, cores, t) in enumerate(jobs, start=1)
    )
    result = assess_files({"jobs": LISTING + rows})
    assert times(result) == [[(1, 80), (4, 25)]]
    assert len(result.rubrics["intra_node"].choices[0].options) == 2


def test_failed_jobs_are_listed_not_scored():
    result = assess_files({"jobs": SAMPLES / "sacct" / "parsable-failed-timeout.txt"})
    assert times(result) == [[(1, 7), (2, 6)]]
    assert "2 runs did not count" in raised(result, "failed-runs")[0].message


def test_a_killed_job_reaches_the_rubric():
    killed = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-01T10:00:00 DUE TO TIME LIMIT ***\n"
    result = assess_files({"threads-1.txt": timing(80), "threads-2.txt": timing(41) + killed})
    assert "threads-2.txt: Line 4: a run was killed" in result.rubrics["intra_node"].remarks[-1]
