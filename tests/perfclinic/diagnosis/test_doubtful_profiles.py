"""Profiles that show too little, or whose run was held up, give no confident result."""

import msgspec
import pytest

from perfclinic.model.verdicts import Verdict
from perfclinic.readers.samples import py_spy
from perfclinic.readers.samples.summarising import sleeps_in
from perfclinic.readers.timing.measure_records import Setup, Timing
from tests.folders import assess_files, raised
from tests.sampled_runs import path, profile


def assessed(profiles, timings=(), command="./app", processor=""):
    records = (Setup(1, command.split(), False, "", ".", processor, 2, ""), *timings)
    files = {
        f"profile-{'ab'[n]}.jsonl": each.replace(b"./app", command.encode())
        for n, each in enumerate(profiles)
    }
    if timings:
        files["measure.jsonl"] = b"".join(msgspec.json.encode(each) + b"\n" for each in records)
    return assess_files(files)


def timed(*wall_times):
    return [Timing(cores, time, cpu_time=cores * time) for cores, time in enumerate(wall_times, 1)]


def found(result):
    return {each.outcome.id: each for each in result.diagnosis.findings}


@pytest.mark.parametrize(("command", "why"), [("python3 a.py", "py-spy failed"), ("./app", "no place")])
def test_a_profile_that_explains_next_to_nothing_decides_nothing(command, why):
    one = profile(path("@eval", 960, activity="start"), path("main", 10), path("@open", 30, activity="read"))
    two = profile(path("@eval", 960, 0, activity="start"), path("main", 20, 20), threads=2)
    result = assessed([one, two], timed(1, 1), command)
    assert (found(result), result.time_spent.budgets) == ({}, ())
    assert result.rubrics["io"].verdict == Verdict.NOT_ASSESSED
    [remark], [check] = result.time_spent.remarks, raised(result, "unusable-profile")
    assert why in remark
    assert "profile-b.jsonl" in check.message


def test_a_python_user_is_not_told_to_build_with_line_numbers():
    [remark] = assessed([profile(path("gemm", 1000))], command="python3 a.py").time_spent.remarks
    assert remark == "py-spy failed or was not used, and perf cannot name Python's functions."


def test_work_that_doubles_but_takes_none_of_the_time_is_no_finding():
    one = profile(
        path("fill:3", 10, region="fill"), path("put:5 @write", 490, activity="write"), wall_time=0.5
    )
    two = profile(
        path("fill:3", 10, 10, region="fill"),
        path("put:5 @write", 490, 490, activity="write", region="fill"),
        threads=2,
        wall_time=0.5,
    )
    result = assessed([one, two])
    assert "t-inflation" not in found(result)
    assert "t-inflation" in [note.outcome.id for note in result.diagnosis.notes]


@pytest.mark.parametrize(("plain", "is_compared"), [((1, 1), True), ((1, 0.5), False), ((0.5, 1), False)])
def test_a_run_that_was_held_up_is_not_compared_with_other_counts(plain, is_compared):
    one = profile(path("pairs:14", 1000, region="pairs"))
    two = profile(path("pairs:14", 1000, 1000, region="pairs"), threads=2)
    result = assessed([one, two], timed(*plain))
    assert len(result.time_spent.budgets) == 2
    assert bool(result.time_spent.growth) == ("t-inflation" in found(result)) == is_compared
    assert any(each.id == "efficiencies" for each in result.insights) == is_compared
    assert bool(raised(result, "slowed-profile")) != is_compared
    assert any("against 0.5 s" in remark for remark in result.time_spent.remarks) != is_compared


@pytest.mark.parametrize(("writing", "verdict"), [(48, Verdict.NOT_ASSESSED), (30, Verdict.GOOD)])
def test_the_io_verdict_must_hold_over_the_sampling_error(writing, verdict):
    # Of 300 samples, 16% ± 4.2% reaches over the threshold of 20%, and 10% ± 3.4% does not.
    run = profile(
        path("main:3", 300 - writing), path("put:5 @write", writing, activity="write"), wall_time=0.3
    )
    assert assessed([run]).rubrics["io"].verdict == verdict


def test_a_run_too_short_to_sample_asks_for_a_longer_one():
    one = profile(path("main:3", 35), path("put:5 @write", 5, activity="write"), wall_time=0.04)
    two = profile(path("main:3", 36, 20), threads=2, wall_time=0.036)
    result = assessed([one, two], timed(0.04, 0.036))
    [wanted] = (each for each in result.diagnosis.measurements if each.graph == "intra_node")
    assert wanted.means.startswith("a longer run")
    assert result.rubrics["io"].verdict == Verdict.NOT_ASSESSED


@pytest.mark.parametrize(("processor", "is_offered"), [("AMD EPYC 7742", False), ("Intel Xeon 6248", True)])
def test_vtune_is_not_offered_for_another_makers_processor(processor, is_offered):
    result = assessed([profile(path("main:3", 1000))], timed(1, 1), processor=processor)
    assert any("VTune" in each.tool for each in result.diagnosis.measurements) == is_offered


def test_serial_file_access_is_placed_at_its_caller_and_is_called_the_same_loss():
    run = profile(
        path("main:17 step:15 @fprintf", 900, 0, activity="text"),
        path("main:17 step:11", 100, 100, region="step"),
        threads=2,
    )
    serial = found(assessed([run]))["t-serial"]
    assert (serial.where[0].function, serial.where[0].line) == ("step", 15)
    assert "same loss" in serial.remark
    assert serial.remedy.startswith("Make the reading and writing shorter")


def test_a_lead_does_not_repeat_the_finding_that_it_refines():
    result = assessed([profile(path("pairs:14", 300, 1000, region="pairs"), threads=2)])
    assert (list(found(result)), result.diagnosis.leads) == (["t-imbalance"], ())


def test_pythons_sleep_is_named_and_its_remedy_leads_with_waiting():
    lines = [
        "thread (7): MainThread;<module> (a.py:9);fetch (a.py:3);clock_nanosleep (libc.so.6) 60",
        "thread (7): MainThread;<module> (a.py:9);dedupe (a.py:7) 40",
        "thread (8): Timer;tick (a.py:1);clock_nanosleep (libc.so.6) 100",
    ]
    traits = {"is_python": True, "sees_interpreter": True, "sleeps": sleeps_in(py_spy.parse(lines))}
    one = profile(path("dedupe:7", 400), **traits)
    two = profile(path("dedupe:7", 400, 0), threads=2, **traits)
    result = assessed([one, two], [Timing(cores, 1, cpu_time=0.4, user_time=0.4) for cores in (1, 2)])
    outside = found(result)["c-system"]
    assert [(spot.function, spot.line, spot.share) for spot in outside.where] == [("fetch", 3, 0.6)]
    assert outside.remedy.startswith("Find what the program waits for")
    shares = [{p.name: round(p.share, 2) for p in budget.parts} for budget in result.time_spent.budgets]
    assert shares == [{"useful": 0.4, "system": 0.6}, {"useful": 0.2, "system": 0.3, "serial": 0.5}]
