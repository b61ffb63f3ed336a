"""Real OpenMP and MPI programs. Their times depend on the machine, so no threshold is asserted."""

import subprocess
from pathlib import Path

import pytest

from perfclinic.measuring import host
from tests.folders import as_if_idle

PROGRAMS = Path(__file__).parents[2] / "programs"
ONCE = "--repeats 1 --skip peak,flops,io,gpu"
MPIRUN = ["mpirun", "-n", "{cores}"]
WHERE = ["sh", "-c", "echo ${OMP_NUM_THREADS} $(grep Cpus_allowed_list /proc/self/status)"]


@pytest.mark.parametrize(("model", "launcher"), [("openmp", []), ("mpi", MPIRUN)])
def test_healthy_and_serial_programs_are_measured_and_scored(measure, open_mpi, two_cores, model, launcher):
    subprocess.run(["mpicc", "-O2", "-fopenmp", PROGRAMS / f"{model}.c", "-o", "app"], check=True)
    for serial in ("0", "0.8"):
        assert measure(rf"{ONCE} --cores 1,2 --time-pattern in\s(.*)", *launcher, "./app", "1e7", serial) == 0
        folder = Path("out").rename(f"serial-{serial}")
        assert "2 workers" in (folder / ".output" / "cores-2.log").read_text()
        rubric = as_if_idle(folder).rubrics["intra_node"]
        assert [point.count for point in rubric.series[0].points] == [1, 2]
        assert rubric.score is not None


def test_each_rank_has_one_thread_and_a_core_of_its_own(measure, open_mpi, two_cores):
    if len(host.usable_cores()) < host.node_cores():
        pytest.skip("Ranks are bound one by one only on a whole node.")
    measure(f"{ONCE} --cores 2", *MPIRUN, *WHERE)
    ranks = [line.split() for line in Path("out/.output/cores-2.log").read_text().splitlines()]
    assert [rank[0] for rank in ranks] == ["1", "1"]
    assert ranks[0][2] != ranks[1][2]


def test_ranks_stay_within_the_affinity_mask(measure, open_mpi, two_cores):
    with host.confined_to(two_cores[1:]):
        measure(ONCE, *MPIRUN, *WHERE)
    assert Path("out/.output/cores-1.log").read_text().split()[-1] == str(two_cores[1])


def test_a_hybrid_ranks_threads_have_a_core_each(measure, open_mpi, two_cores):
    if len(host.usable_cores()) < host.node_cores():
        pytest.skip("Ranks are bound one by one only on a whole node.")
    subprocess.run(["mpicc", "-O2", "-fopenmp", PROGRAMS / "hybrid.c", "-o", "app"], check=True)
    assert measure(f"{ONCE} --cores 2 --threads 2", "mpirun", "-n", "{ranks}", "./app", "1e6") == 0
    first, second = Path("out/.output/cores-2.log").read_text().splitlines()
    assert first.startswith("1 x 2")
    assert first != second
