"""CrayPat, Score-P, Caliper, MAQAO and the GPU databases, beyond what the contract asks of every reader."""

import gzip
import io
import json
import random
import zipfile

import pytest

from perfclinic.readers import child
from tests.cases import SAMPLES
from tests.folders import assess_files, read
from tests.perfclinic.readers.binary_profiles import NSYS, ROCPROF, TWO_RANKS, cube, database

# One rank of two threads: 2 s alone, then a loop that takes the first thread 8 s and the second 4 s.
OPENMP = [
    ("main", "compiler", "function", (10, 8), [
        ("!$omp parallel @heat.c:11", "openmp", "parallel", (8, 8), [
            ("!$omp for @heat.c:21", "openmp", "loop", (8, 4), []),
            ("!$omp implicit barrier @heat.c:31", "openmp", "implicit barrier", (0, 4), []),
        ]),
    ]),
]  # fmt: skip


def sample(name):
    return (SAMPLES / name).read_text()


def figures(content):
    return {fact.metric: fact.value for fact in read(content).facts if not fact.scope}


def budget_of(files):
    (budget,) = assess_files(files).time_spent.budgets
    return budget, {part.name: round(part.seconds) for part in budget.parts if part.seconds > 0.2}


def test_craypat_counts_mpi_sync_as_waiting_and_names_the_program_as_it_was_built():
    reading = read(text := sample("craypat/traced-8ranks.txt"))
    assert figures(text)["collective_wait_share"] == pytest.approx(30 / 40)
    assert [run.command for run in reading.runs] == ["/home/ada/heat grid.in"]
    assert {f.scope: f.value for f in reading.facts if f.metric == "self_time"}["MPI_Allreduce(sync)"] == 600


def test_craypat_gives_no_mpi_share_from_half_a_table():
    text = sample("craypat/traced-8ranks.txt")
    reading = read(text[: text.index("|  10.0% |   200.000000 |         --")])
    assert "mpi_fraction" not in reading.values
    assert "cut short" in reading.warnings[0]


def test_craypat_gives_no_node_count_from_the_first_of_several_kinds_of_node():
    text = sample("craypat/traced-8ranks.txt").replace("4  PEs on each", "3  PEs on each")
    assert read(text).runs[0].nodes is None


def test_an_mpi_share_that_threads_dilute_answers_nothing():
    assert "mpi_fraction" not in figures(sample("scorep-score/filtered.txt").replace("USR", "OMP"))
    assert "mpi_fraction" not in figures(sample("maqao-csv/lprof_functions.csv").replace("1.2;4", "1.2;16"))


def test_scorep_score_names_no_hotspot_if_the_list_may_lack_the_largest():
    lines = sample("scorep-score/filtered.txt").splitlines(keepends=True)
    assert "top_function" not in read("".join(line for line in lines if "relax" not in line)).values


def test_caliper_ranks_nothing_if_the_times_may_be_of_either_kind():
    lines = sample("caliper-report/exclusive.txt").splitlines(keepends=True)
    reading = read("".join([lines[0], *lines[2:]]))  # 50% over 30%.
    assert not reading.facts
    assert "calc.inclusive" in reading.warnings[0]


def test_a_cube_is_the_same_in_either_byte_order_compressed_or_with_a_wrong_checksum():
    plain = cube()
    for data in (cube(order=">"), cube(packed=True), plain[:148] + b"000001\0 " + plain[156:]):
        assert read(data).values == read(plain).values


def test_a_cubes_tree_of_tasks_is_not_counted_again():
    tasks = ("TASKS", "measurement", "artificial", (3, 3), [("!$omp task", "openmp", "task", (3, 3), [])])
    assert read(cube([*TWO_RANKS, tasks])).values == read(cube()).values


def test_a_region_round_the_whole_run_is_no_mpi_call():
    assert read(cube([("PARALLEL", "mpi", "artificial", (10, 10), TWO_RANKS)])).values == read(cube()).values


def test_a_cube_whose_time_was_split_afterwards_gives_no_figure():
    reading = read(cube(split_time='<metric id="2"><uniq_name>execution</uniq_name></metric>'))
    assert not reading.facts
    assert "profile.cubex" in reading.warnings[0]


def test_a_cube_gives_a_budget_with_places_however_it_is_packed():
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("scorep-1/profile.cubex", cube())
    for files in ({"p.cubex": cube()}, {"p.cubex.gz": gzip.compress(cube())}, {"p.zip": zipped.getvalue()}):
        budget, parts = budget_of(files)
        # The ranks work for 9 s and 5 s, and each has 1 s in MPI besides the second's wait.
        assert parts == {"useful": 14, "imbalance": 4, "mpi": 2}
        assert not budget.samples


def test_a_cube_of_threads_tells_serial_work_from_imbalance():
    data = cube(OPENMP, ranks=1, threads=2)
    assert budget_of({"p.cubex": data})[1] == {"useful": 14, "serial": 2, "imbalance": 4}
    assert figures(data)["omp_efficiency"] == pytest.approx(14 / 20)


def test_a_cube_says_nothing_of_the_libraries_that_its_regions_hide():
    metrics = {fact.metric for fact in assess_files({"p.cubex": cube()}).facts.values()}
    assert not metrics & {"science_share", "core_io_share", "user_share", "io_fraction"}


def test_damaged_bytes_in_a_cube_are_named():
    chance = random.Random(15)
    for whole in (cube(), cube(packed=True)):
        for _ in range(150):
            data = bytearray(whole)
            data[chance.randrange(len(data) - 1024)] = chance.randrange(256)
            assert "Error" not in (read(bytes(data)).error or "")


def test_nsys_tells_apart_gpus_that_each_process_calls_0():
    script = """
        UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET globalPid = 8 << 24 WHERE shortName = 2;
        CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
        INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (0, 0, 7), (1, 0, 8);
    """
    assert figures(database(NSYS + script))["gpu_count"] == 2
    assert read(database(NSYS)).runs[0].device == "NVIDIA A100-SXM4-40GB"


def test_only_a_rocprof_run_without_counters_is_a_timeline():
    assert "gpu_span" not in figures(database(ROCPROF))
    assert figures(database(f"{ROCPROF} DROP VIEW counters_collection"))["gpu_span"] == pytest.approx(0.005)


def test_a_database_with_text_for_a_time_is_refused():
    script = "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = 'soon'"
    assert "damaged" in read(database(NSYS + script)).error


def test_a_view_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(child, "MOST_SECONDS", 0.3)
    endless = """
        DROP VIEW counters_collection;
        CREATE VIEW counters_collection AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n)
        SELECT '' AS guid, i AS dispatch_id, '' AS counter_name, 0 AS value FROM n WHERE i < 0;
    """
    assert "took over 0.3 s" in read(database(ROCPROF + endless)).error


def test_a_cubes_work_is_not_compared_with_sampled_work():
    tree = {"tool": "perf", "period": 0.01, "workers": [{}], "frames": [], "paths": []}
    records = [
        {"profile": {"format": 1, "command": "", "ranks": 1, "threads": 1, "wall_time": 5, "tree": tree}},
        {"frame": {"function": "relax", "file": "heat.c", "line": 21, "is_own": True}},
        {"path": {"frames": [0], "activity": "work", "samples": [500]}},
        {"paths": 1},
    ]
    sampled = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    spent = assess_files({"p.cubex": cube(), "profile.jsonl": sampled}).time_spent
    assert [budget.workers for budget in spent.budgets] == [1, 2]
    assert not spent.growth
