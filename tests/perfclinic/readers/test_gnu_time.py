from pathlib import Path

import pytest

from tests.folders import assess_files, node, read

SAMPLES = Path(__file__).parents[2] / "samples" / "gnu-time"


def timed(seconds=10):
    return f"\nreal\t0m{seconds}.000s\nuser\t0m1.000s\nsys\t0m0.500s\n"


def log(*preambles):
    return "".join(preamble + timed() for preamble in preambles)


@pytest.mark.parametrize(
    "text",
    [
        "real\t62m3,500s\nuser\t1m1,250s\nsys\t0m0,500s",
        "réel\t62m3,500s\nutilisateur\t1m1,250s\nsys\t0m0,500s",
        "real\t1h02m03.50s\nuser\t1m01.25s\nsys\t0m00.50s",
        "real 3723.50\nuser 61.25\nsys 0.50",
        "./app 100  61.25s user 0.50s system 1% cpu 1:02:03.50 total",
        "     3723.50 real        61.25 user         0.50 sys",
        "   62m03.50s real     1m01.25s user     0m00.50s system",
        "61.250u 0.500s 1:02:03.50 1.6%\t0+0k 0+0io 0pf+0w",
        " 0: 61.25user 0.50system 62:03.50elapsed 1%CPU (0avgtext+0avgdata 10maxresident)k",
    ],
)
def test_every_layout(text):
    values = read(f"step 1\n{text}\n").values
    assert [values[name] for name in ("elapsed", "user_time", "cpu_time")] == [3723.5, 61.25, 61.75]


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ("Command exited with non-zero status 3\nreal 1.00\nuser 0.50\nsys 0.00\n", "non-zero status 3"),
        ("job.sh: line 4:  812 Segmentation fault      (core dumped) ./app" + timed(), "Segmentation"),
        ("srun: error: n01: task 0: Exited with exit code 1" + timed(), "exit code 1"),
        ("bash: ./app: No such file or directory" + timed(), "No such file"),
        (timed(0), "too short to time"),
    ],
)
def test_a_failed_run_does_not_count_and_spares_the_next(text, failure):
    reading = read(text + timed())
    assert failure in reading.runs[0].failure
    assert failure in reading.warnings[0]
    assert not reading.runs[1].failure


@pytest.mark.parametrize(
    ("text", "cores"),
    [
        (log("threads: 1", "threads: 2"), [1, 2]),
        (log("== Running with 2 MPI ranks x 4 threads ==", "ranks=4 threads=4"), [8, 16]),
        (log("+ export OMP_NUM_THREADS=4\n+ mpirun -np 1 ./app", "+ mpirun -np 2 ./app"), [4, 8]),
        (log("+ OMP_NUM_THREADS=2\n+ ./app\n+ tee out", "+ OMP_NUM_THREADS=4\n+ ./app"), [2, 4]),
        (log("threads: 2\nranks: 1", "ranks: 2"), [2, 4]),
        (log("cores: 128\nthreads: 1", "threads: 2"), [1, 2]),
        (log("Running on 128 cores", ""), [None, None]),
        (log("threads: 1\nthreads: 2"), [None]),
        (log("Thread(s) per core: 2\nCPU(s): 128\nstep 4 took 3 threads"), [None]),
        (log("Starting thread 3\ncores per rank: 4"), [None]),
        (log("", "threads: 1") + "threads: 2\n", [None, None]),
    ],
)
def test_counts_come_from_the_lines_before_only_when_unambiguous(text, cores):
    assert [run.cores for run in read(text).runs] == cores


def test_a_count_cites_its_line_and_each_timing_has_its_command():
    reading = read(log("+ make -j 8", "+ mpirun -np 4 ./bin/app in.dat"))
    assert [(run.command.split()[0], run.cores) for run in reading.runs] == [("make", None), ("mpirun", 4)]
    assert [fact.source.line for fact in reading.facts if fact.metric == "cores"] == [5]


def test_a_log_of_a_sweep_is_scored():
    text = "".join(f"threads: {n}{timed(seconds)}" for n, seconds in [(1, 40), (2, 20), (4, 20)])
    assert assess_files({"assessment.toml": node(4), "log": text}).rubrics["intra_node"].score == 0.5


@pytest.mark.parametrize("name", ["verbose-minutes.txt", "posix.txt", "bash-builtin.txt"])
def test_no_cut_gives_another_figure(name):
    text = (SAMPLES / name).read_text()
    whole = read(text).values
    for length in range(len(text)):
        cut = read(text[:length])
        assert cut.format != "gnu-time" or cut.values.items() <= whole.items()
