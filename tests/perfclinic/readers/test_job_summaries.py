import pytest

from tests.cases import SAMPLES
from tests.folders import assess_files, node, read

SEFF = (SAMPLES / "seff" / "two-nodes.txt").read_text()
QSTAT = (SAMPLES / "pbs-summary" / "pro-qstat.txt").read_text()
EPILOGUE = (SAMPLES / "pbs-summary" / "torque-epilogue.txt").read_text()
LSF = (SAMPLES / "lsf-summary" / "two-hosts.txt").read_text()
TIME = "real\t4m50.000s\nuser\t70m0.000s\nsys\t0m1.000s\n"


@pytest.mark.parametrize("text", [SEFF, QSTAT, EPILOGUE, LSF])
def test_counts_are_allocated_and_each_job_is_a_run(text):
    runs = read(text + "\n" + text).runs
    assert [(run.allocated, run.purpose, run.failure) for run in runs] == [(True, "scaling", "")] * 2


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (SEFF.replace("COMPLETED", "OUT_OF_MEMORY"), "OUT_OF_MEMORY"),
        (QSTAT.replace("state = F", "state = R"), "had not ended"),
        (QSTAT.replace("status = 0", "status = -29"), "-29"),
        (QSTAT.replace("    Exit_status = 0\n", ""), "no exit status"),
        (EPILOGUE.replace("02:00:00", "00:19:00"), "limit"),
        (
            LSF.replace("Successfully completed.", "TERM_RUNLIMIT: job killed.\nExited with exit code 140."),
            "RUNLIMIT",
        ),
        (LSF.replace("Successfully completed.", "Exited with signal termination: 9."), "signal"),
        (LSF.replace("Run time", "Other"), "no run time"),
    ],
)
def test_a_job_that_did_not_end_well_is_no_timing(text, why):
    reading = read(text)
    assert why in reading.runs[0].failure
    assert why in reading.warnings[0]


def test_uneven_nodes_are_counted_by_the_core_walltime():
    # 65 cores for 40 minutes are 43 h 20 min.
    assert read(SEFF.replace("1-18:40:00", "1-19:20:00")).values["cores"] == 65


def test_torque_lists_ranges_of_cores():
    text = (
        "Job Id: 1.s\n  resources_used.walltime = 00:01:00\n  exec_host = a/0-3,6+b/0-1\n  exit_status = 0\n"
    )
    assert (read(text).values["cores"], read(text).values["nodes"]) == (7, 2)


def test_a_launch_node_is_not_counted():
    values = read(LSF.replace("<8*cn01>", "<1*batch3>")).values
    assert (values["cores"], values["nodes"]) == (8, 1)


def test_processor_time_that_may_be_the_first_nodes_is_withheld():
    values = read(LSF.replace("4500.50", "2390.00")).values  # 8 cores for 300 s are 2,400 s.
    assert not values.keys() & {"cpu_time", "peak_memory"}


def test_a_timing_within_the_job_counts_instead_and_takes_its_counts():
    timing, job = read(TIME + LSF).runs
    assert (timing.purpose, timing.cores, timing.allocated, job.purpose) == ("scaling", 16, True, "profile")
    assert read("+ mpirun -np 4 ./wave\n" + TIME + LSF).runs[0].cores == 4


def test_summaries_make_a_series():
    def job(cores, minutes):
        text = EPILOGUE.replace("ppn=8", f"ppn={cores}").replace("00:20:00", f"00:{minutes:02}:00")
        return text.replace("02:30:00", "00:39:00")

    files = {f"wave.o{cores}": job(cores, 40 // cores) for cores in (1, 2, 4, 8)}
    assert assess_files({**files, "assessment.toml": node(8)}).rubrics["intra_node"].verdict.value == "good"


# Twice the nodes in half the time.
LARGER = SEFF.replace("Nodes: 2", "Nodes: 4").replace("00:40:00", "00:20:00")
TOGETHER = 'choose.inter_node.jobs = "together"\n'
STRONG = '[inter_node]\nscaling = "strong"\n'


@pytest.mark.parametrize(("second", "is_scored"), [("alpha", True), ("beta", False)])
def test_jobs_of_two_clusters_are_no_series(second, is_scored):
    files = {"a.txt": SEFF, "b.txt": LARGER.replace("alpha", second), "decisions.toml": TOGETHER}
    assert (assess_files(files).rubrics["inter_node"].verdict != "not_assessed") == is_scored


@pytest.mark.parametrize("description", ["", STRONG])
@pytest.mark.parametrize("folder", ["", "strong-scaling/"])
@pytest.mark.parametrize("smaller", [SEFF, "JobID|JobName|AllocCPUS|NNodes|ElapsedRaw\n7|wave|64|2|2400\n"])
def test_nameless_jobs_on_nodes_have_no_verdict_until_they_are_said_to_belong(smaller, folder, description):
    files = {f"{folder}a.txt": smaller, f"{folder}b.txt": LARGER, "assessment.toml": description}
    result = assess_files(files)
    asked = result.rubrics["inter_node"]
    assert (asked.verdict, asked.score, asked.question.key) == ("not_assessed", None, "inter_node.jobs")
    assert not result.diagnosis.findings
    assert assess_files({**files, "decisions.toml": TOGETHER}).rubrics["inter_node"].score == 1
    apart = assess_files({**files, "decisions.toml": TOGETHER.replace("together", "apart")})
    assert (apart.rubrics["inter_node"].verdict, apart.rubrics["inter_node"].question) == (
        "not_assessed",
        None,
    )


@pytest.mark.parametrize(
    ("answer", "verdict"), [("", "not_assessed"), ('choose.intra_node.scaling = "strong"\n', "good")]
)
def test_nameless_jobs_are_scored_once_the_problem_is_said_to_be_the_same(answer, verdict):
    def job(cores):
        text = SEFF.replace("Nodes: 2", "Nodes: 1").replace("node: 32", f"node: {cores}")
        text = text.replace("00:40:00", f"00:{40 // cores:02}:00")
        return text.replace("1-18:40:00", "00:40:00").replace("1-08:00:00", "00:39:00")

    files = {f"{cores}.txt": job(cores) for cores in (1, 2, 4, 8)}
    result = assess_files({**files, "assessment.toml": node(8), "decisions.toml": answer})
    assert result.rubrics["intra_node"].verdict.value == verdict
