from random import Random

import pytest

from perfclinic.model.facts import Trait
from perfclinic.readers.document import Document
from perfclinic.readers.reader import MOST_FACTS
from perfclinic.readers.timing.sacct_listing import parse_listing
from tests.folders import assess_files, node, read
from tests.perfclinic.tables import evidence

HEADER = "JobID|JobName|State|NTasks|NCPUS|Elapsed\n"


def figures(reading, metric):
    return [fact.value for fact in reading.facts if fact.metric == metric]


def test_fixed_width_within_a_log():
    reading = read(
        "Done.\n"
        "   Elapsed JobID            MaxRSS   NNodes      State \n"
        "---------- ------------ ---------- -------- ---------- \n"
        "1-02:00:00 12345678_100                  1K  COMPLETED \n"
        "1-02:00:00 12345678_10+      1.50G        1  COMPLETED \n"
        "  00:00:09 12345679                       2 CANCELLED+ \n"
        "100 files were copied to the store before the job came to its end\n"
    )
    assert [(run.nodes, run.failure) for run in reading.runs] == [(1024, ""), (2, "marked CANCELLED+")]
    assert figures(reading, "elapsed") == [93600, 9]
    assert figures(reading, "peak_memory") == [1.5 * 2**30]


def test_unrelated_and_failed_jobs_stay_out_of_the_series():
    text = HEADER + (
        "1|app-1|COMPLETED||1|00:01:40\n2|app-2|COMPLETED||2|00:00:50\n3|plot|COMPLETED||2|09:00:00\n"
        "4|app-2|CANCELLED by 1000||2|09:00:00\n5|app-2|COMPLETED||2|09:00:00\n5.0|app|FAILED|2|2|09:00:00\n"
    )
    assert [run.traits[0].value for run in read(text).runs if not run.failure] == ["app-1", "app-2", "plot"]
    assert assess_files({"assessment.toml": node(2), "jobs": text}).rubrics["intra_node"].score == 1


def test_a_sweep_of_steps_gives_the_runs():
    reading = read(
        HEADER + "7|sweep|TIMEOUT||4|01:00:00\n7.batch|batch|CANCELLED|1|4|01:00:00\n"
        "7.0|app|COMPLETED|1|1|00:40:00\n7.1|app|COMPLETED|2|2|00:19:00\n7.2|app|CANCELLED|4|4|00:01:00\n"
    )
    assert [(run.cores, run.ranks, bool(run.failure)) for run in reading.runs] == [
        (1, 1, False),
        (2, 2, False),
        (4, 4, True),
    ]
    assert (reading.values["runs"], figures(reading, "elapsed")) == (1, [2400, 1140, 60])


def test_different_programs_and_mpi_daemons_are_no_sweep():
    steps = "7.0|mesh|COMPLETED|1|1|00:01:00\n7.1|app|COMPLETED|8|8|00:09:00\n"
    assert figures(read(HEADER + "7|job|COMPLETED||8|00:10:00\n" + steps), "elapsed") == [600]
    (run,) = read(HEADER + "7|job|COMPLETED||8|00:10:00\n7.0|orted|COMPLETED|2|8|00:10:00\n").runs
    assert (run.cores, run.ranks) == (8, None)


def test_a_cut_time_is_not_read():
    reading = read(HEADER + "1|app|COMPLETED||1|01:40:00\n2|app|COMPLETED||2|01:10")
    assert figures(reading, "elapsed") == [6000]
    assert reading.warnings


def test_a_table_with_a_job_id_is_left_to_the_table_reader():
    assert read("JobID,Threads,Elapsed\n1,1,100\n2,2,50\n").format == "table"


def test_every_column_stays_reachable():
    text = "JobID|NNodes|ElapsedRaw|State|NodeList|\n1|2|90|COMPLETED|n[01-02]|\n"
    assert parse_listing(Document(evidence(text))).jobs[0].row.cells["NodeList"] == "n[01-02]"
    assert read(text).values == {"runs": 1, "elapsed": 90, "nodes": 2}


@pytest.mark.parametrize("seed", range(30))
def test_free_text_may_hold_delimiters_and_line_breaks(seed):
    random = Random(seed)
    columns = ["JobName", "State", "NCPUS", "Elapsed", "Constraints", "NNodes", "SubmitLine"]
    columns = ["JobID", *random.sample(columns, len(columns))]
    texts = ["app", "app | tee log", "milan|rome", "cd run &&\n./app", "a|b\nc|d\n\ne"]
    rows = []
    for job in range(1, 6):
        cells = {"JobID": str(job), "State": "COMPLETED", "NCPUS": str(2 * job), "NNodes": "1"}
        cells["Elapsed"] = f"00:0{job}:00"
        rows.append("|".join(cells.get(column) or random.choice(texts) for column in columns))
    reading = read("\n".join(["|".join(columns), *rows, ""]))
    assert [(run.cores, run.failure) for run in reading.runs] == [(2 * job, "") for job in range(1, 6)]
    assert figures(reading, "elapsed") == [60, 120, 180, 240, 300]
    assert not reading.warnings


def test_a_list_of_hosts_may_hold_the_comma_that_delimits():
    (run,) = read("JobID,NodeList,NNodes,Elapsed,State\n1,n[1,4],2,00:01:00,COMPLETED\n").runs
    assert (run.nodes, run.traits) == (2, (Trait("machine", "hosts", "n[1,4]"),))


def test_the_steps_of_a_broken_row_do_not_pass_for_jobs():
    steps = "1.batch|batch|COMPLETED|1|8|00:02:00\n1.0|app|COMPLETED|8|8|00:02:00\n"
    reading = read(HEADER + "1|app|TIME\n" + steps + "2|app|COMPLETED||1|00:09:00\n")
    assert figures(reading, "elapsed") == [540]
    assert reading.warnings == ("Line 2: this row does not have the header's columns, so it is left out.",)


def test_a_run_says_what_the_listing_states_of_it():
    (run,) = read(
        "JobID|JobName|Partition|Cluster|State|NTasks|NCPUS|Elapsed|NodeList\n"
        "7|wave|8|short|iris|COMPLETED||8|00:10:00|n3\n"
        "7.0|hostname||iris|COMPLETED|1|1|00:00:01|n3\n7.1|wave.x||iris|COMPLETED|8|8|00:09:58|n3\n"
    ).runs
    assert run.command == "wave.x"
    assert {trait.name: trait.value for trait in run.traits} == {
        "job name": "wave|8",
        "partition": "short",
        "cluster": "iris",
        "hosts": "n3",
    }


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("", (128, None, True)),
        ("7.0|app|COMPLETED|128|128|00:10:00\n", (128, 128, False)),
        ("7.0|app|COMPLETED|16|16|00:10:00\n", (16, 16, False)),  # On an exclusive node.
        ("7.0|app|COMPLETED|16|128|00:10:00\n", (128, 16, True)),  # With threads, or idle cores.
        ("7.0|cp|COMPLETED|1|1|00:00:10\n", (128, None, True)),  # Then mpirun, in the batch step.
        ("7.0|app|COMPLETED|1|1|00:10:00\n7.1|app|COMPLETED|1|1|00:10:00\n", (128, None, True)),
    ],
)
def test_only_tasks_confirm_the_cores(steps, expected):
    (run,) = read(HEADER + "7|job|COMPLETED||128|00:10:00\n" + steps).runs
    assert (run.cores, run.ranks, run.allocated) == expected


@pytest.mark.parametrize(
    "steps",
    [
        "7.batch|batch|1|1|16|00:10:00|8G\n",
        "7.batch|batch|1|1|16|00:10:00|9M\n7.0|hydra_bstrap_proxy|1|1|16|00:10:00|8G\n",
        "7.batch|batch|1|1|16|00:10:00|600M\n7.0|app|1|16|16|00:10:00|512M\n",
    ],
)
def test_the_ranks_of_a_node_count_once_towards_its_memory(steps):
    listing = "JobID|JobName|NNodes|NTasks|NCPUS|Elapsed|MaxRSS\n7|job|1||16|00:10:00|\n" + steps
    request = '[code]\nparallel_models = ["MPI"]\n[machine]\nmemory_per_node = "8 GiB"\n'
    result = assess_files({"assessment.toml": request, "jobs": listing})
    (check,) = (check for check in result.checks if check.id == "memory-footprint")
    assert "100% of the node's" in check.message


def test_a_run_has_few_enough_figures_for_thirty_thousand_jobs():
    header = "JobID|NNodes|NTasks|NCPUS|Elapsed|TotalCPU|UserCPU|SystemCPU|MaxRSS\n"
    row = "|1|2|2|00:10:00|19:00.000|18:00.000|01:00.000|1G\n"
    assert len(read(f"{header}7{row}7.batch{row}7.0{row}").facts) * 30_000 <= MOST_FACTS
