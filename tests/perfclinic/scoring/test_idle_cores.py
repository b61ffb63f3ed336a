"""Idle cores from processor time, and the cases in which it would mislead."""

import pytest

from tests.folders import assess_files, raised

HEADER = "JobID|JobName|State|ExitCode|NNodes|NTasks|AllocCPUS|Elapsed|TotalCPU|AllocTRES\n"


def clock(seconds):
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def job(number, cores, elapsed, cpu, nodes=1, tasks=0, tres=""):
    rest = f"{cores}|{clock(elapsed)}|{clock(cpu)}|{tres}\n"
    step = f"{number}.0|app|COMPLETED|0:0|{nodes}|{tasks}|{rest}" if tasks else ""
    return f"{number}|fit|COMPLETED|0:0|{nodes}||{rest}{step}"


def assessed(*jobs, request=""):
    return assess_files({"sacct.txt": HEADER + "".join(jobs), "assessment.toml": f"[code]\n{request}\n"})


def findings(result):
    return [found.outcome.id for found in result.diagnosis.findings]


def test_jobs_that_use_one_core_of_ten_are_named_with_the_hours_lost():
    result = assessed(job(1, 10, 3600, 3600), job(2, 10, 3600, 3600))
    (check,) = raised(result, "idle-cores")
    assert "kept 1 of its 10 cores busy (10%)" in check.message
    assert "2 runs left most of their cores idle, for 18 core-hours" in check.message
    assert not findings(result)


@pytest.mark.parametrize(
    ("busy", "title"), [(1, "Ask for 1 core, not 16"), (3, "Try 3 cores in place of 16")]
)
def test_idle_cores_say_how_to_run_instead(busy, title):
    (insight,) = assessed(job(1, 16, 600, busy * 600)).insights
    (statement,) = insight.statements
    assert (statement.id, statement.title, statement.is_headline) == ("idle-cores", title, True)


def test_too_few_ranks_for_the_nodes_are_idle_cores():
    assert raised(assessed(job(1, 64, 600, 4 * 600, nodes=2, tasks=4)), "idle-cores")


@pytest.mark.parametrize(
    "listed",
    [
        pytest.param(job(1, 64, 600, 32 * 600), id="hardware threads"),
        pytest.param(job(1, 64, 600, 2), id="only a launcher"),
        pytest.param(job(1, 128, 600, 32 * 600, nodes=4), id="only the first node"),
        pytest.param(job(1, 32, 600, 600, tasks=32), id="only one rank"),
        pytest.param(job(1, 16, 600, 600, tres="cpu=16,gres/gpu=1"), id="a GPU"),
        pytest.param(job(1, 16, 3, 3), id="too short"),
        pytest.param(job(1, 1, 800, 800) + job(2, 8, 110, 110), id="faster than its time allows"),
    ],
)
def test_what_processor_time_cannot_show_is_not_called_idle(listed):
    assert not raised(assessed(listed), "idle-cores")


def test_a_gpu_code_may_leave_cores_idle():
    assert not raised(assessed(job(1, 16, 600, 600), request='parallel_models = ["CUDA"]'), "idle-cores")


def test_one_busy_core_on_every_count_is_serial_work():
    result = assessed(*(job(n, n, 400, 400) for n in (1, 2, 4, 8)))
    assert findings(result) == ["t-serial"]
    assert result.diagnosis.findings[0].gain == pytest.approx(8)


def test_idle_cores_with_some_speed_up_name_no_cause():
    result = assessed(job(1, 1, 400, 400), job(2, 4, 200, 400), job(3, 8, 160, 400))
    assert raised(result, "idle-cores")
    assert not findings(result)
