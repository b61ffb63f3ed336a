import json

from tests.folders import assess_files, node, read


def result(command, times=(1.5,), codes=None, **parameters):
    named = {name: str(value) for name, value in parameters.items()}
    means = {"command": command, "mean": sum(times) / len(times), "user": 0.5, "system": 0.25}
    return means | {"times": times, "exit_codes": codes or [0] * len(times), "parameters": named}


def export(*results):
    return json.dumps({"results": results}, indent=2)


def workloads(text):
    return [each.members[0].holds for each in assess_files({"scan": text}).selected.workloads]


def test_a_scan_is_scored_on_the_timings_that_succeeded():
    text = export(
        result("./app 1", [9, 10, 30], threads=1), result("./app 2", [5, 99, 99], [0, 1, None], threads=2)
    )
    assert assess_files({"assessment.toml": node(2), "scan": text}).rubrics["intra_node"].score == 1
    assert "2 of 3 timings" in read(text).warnings[0]


def test_each_timing_cites_its_own_line():
    text = "Job 7 starts\n" + export(result("a", [1.25, 2.5]), result("b", [3.75]))
    lines = [fact.source.line for fact in read(text).facts if fact.metric == "elapsed"]
    assert [text.splitlines()[line - 1].strip(" ,") for line in lines] == ["1.25", "2.5", "3.75"]


def test_other_parameters_and_commands_are_other_workloads():
    scan = [result(f"./{app} {size} {n}", size=size, np=n) for app in "ab" for size in (2, 4) for n in (2, 4)]
    assert workloads(export(*scan)) == ["2 timings on 2 to 4 cores"] * 4


def test_a_parameter_is_a_count_only_by_its_name_or_its_place():
    assert [run.cores for run in read(export(*(result(f"./app {n}", n=n) for n in (1, 2)))).runs] == [
        None,
        None,
    ]
    assert workloads(export(*(result(f"mpirun -np {n} ./app 1", n=n) for n in (1, 2)))) == [
        "2 timings on 1 to 2 cores"
    ]


def test_schema_2():
    timing = {"time_wall_clock": {"value": 2.5, "unit": "second"}, "exit_code": 0}
    text = json.dumps({"schema_version": 2, "results": [{"command": "./app", "measurements": [timing] * 2}]})
    assert read(text).values == {"runs": 2, "elapsed": 2.5, "exit_status": 0}


def test_a_cut_export_says_so():
    assert "cut short" in read(export(result("./app"))[:-20]).error
