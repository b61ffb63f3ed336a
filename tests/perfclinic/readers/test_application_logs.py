"""The logs of well-known programs: what they state, and how they count."""

import pytest

from perfclinic.readers.applications.collecting import TIMED_ELSEWHERE
from perfclinic.readers.document import CHUNK
from tests.cases import SAMPLES
from tests.folders import assess_files, node, read

GROMACS = (SAMPLES / "gromacs-log" / "pme-ranks.log").read_text()
CASTEP = (SAMPLES / "castep-log" / "quartz.castep").read_text()
LAMMPS = (SAMPLES / "lammps-log" / "two-loops.log").read_text()
VASP = (SAMPLES / "vasp-outcar" / "OUTCAR").read_text()
CP2K = (SAMPLES / "cp2k-log" / "water.out").read_text()
ESPRESSO = (SAMPLES / "qe-log" / "scf.out").read_text()
FOAM = (SAMPLES / "openfoam-log" / "log.icoFoam").read_text()
NAMD = (SAMPLES / "namd-log" / "smp.log").read_text()
TIME = "\nreal\t0m42.000s\nuser\t2m40.000s\nsys\t0m1.000s\n"
SACCT = "JobID|JobName|State|Elapsed|NNodes|NCPUS\n7|melt|COMPLETED|00:00:50|2|4\n"


def timings(text):
    reading = read(text)
    elapsed = {fact.run: fact.value for fact in reading.facts if fact.metric == "elapsed"}
    counted = (run for run in reading.runs if run.purpose == "scaling" and not run.failure)
    return [(run.nodes, run.workers, elapsed[run.id]) for run in counted]


def gromacs(nodes, seconds, atoms=81000):
    text = GROMACS.replace("on 2 nodes", f"on {nodes} nodes").replace("Using 8 MPI", f"Using {4 * nodes} MPI")
    return text.replace("1600.000      100.000", f"1600.000 {seconds:.3f}").replace("81000", str(atoms))


@pytest.mark.parametrize(
    ("text", "metric", "scope", "value", "bound"),
    [
        (GROMACS, "dedicated_ranks", "PME ranks with too little work", 2 / 8, "exact"),
        (GROMACS, "stated_loss", "load imbalance", 0.12, "exact"),
        (GROMACS, "stated_loss", "PME ranks with too little work", 0.04, "exact"),
        (GROMACS.replace("0.800", "1.300"), "stated_loss", "PME ranks with too much work", 0.04, "exact"),
        (GROMACS, "communication_timer", "Wait + Comm. F", 0.09, "exact"),
        (GROMACS, "mpi_fraction", "", 0.06 + 0.09 + 0.03 + 0.05, "lower"),
        (GROMACS, "load_balance", "", 0.88, "upper"),
        (CASTEP, "stated_rating", "G-vector distribution", 0.76, "exact"),
        (CASTEP, "work_count", "SCF cycles", 3, "exact"),
        (CASTEP, "phase_time", "finalisation", 1.25, "exact"),
        (LAMMPS, "mpi_fraction", "", 8 / 40, "exact"),
        (LAMMPS.replace("Neigh ", "Kspace"), "mpi_fraction", "", 8 / 40, "lower"),
        (LAMMPS, "load_balance", "", 1 - 4 / 40, "upper"),
        (LAMMPS, "work_count", "steps", 4000, "exact"),
        (VASP, "work_count", "bands", 160, "exact"),
        (VASP, "work_count", "SCF cycles", 2, "exact"),
        (CP2K, "mpi_fraction", "", 16 / 80, "lower"),
        (CP2K, "work_count", "SCF cycles", 14, "exact"),
        (ESPRESSO, "communication_timer", "fft_scatter", 25 / 125, "exact"),
        (FOAM, "work_count", "steps", 2, "exact"),
        (NAMD, "work_count", "steps", 2100, "exact"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_a_log_states(text, metric, scope, value, bound):
    (fact,) = (fact for fact in read(text).facts if (fact.metric, fact.scope) == (metric, scope))
    assert (fact.value, fact.bound) == (pytest.approx(value), bound)


@pytest.mark.parametrize("text", [GROMACS, LAMMPS, VASP, CP2K, ESPRESSO], ids=range(5))
def test_no_time_is_in_two_timers(text):
    assert 0.7 < sum(fact.value for fact in read(text).facts if fact.metric == "time_share") < 1.001


@pytest.mark.parametrize(
    "text",
    [
        GROMACS.partition("Dynamic load")[0],
        GROMACS.replace("Dynamic load", "Step 900: Run time exceeded 0.099 hours, will terminate\nDynamic"),
        CASTEP.replace("Total time", ""),
        LAMMPS.partition("Loop time of 30")[0],
        LAMMPS.partition("Total wall")[0],
        LAMMPS.replace("Total wall time: 0:00:41", "ERROR on proc 2: Out of range atoms"),
        VASP.partition("General timing")[0] + "\n",
        CP2K.partition("mp_sum_d")[0] + "\n",
        ESPRESSO.replace("init_run", "Maximum CPU time exceeded\n init_run"),
        FOAM.partition("End")[0],
        FOAM.replace("= 40 s", "= 4 s"),
        NAMD.partition("WallClock")[0],
        GROMACS.partition("Using")[0] + "Fatal error:\nThere is no domain decomposition for 8 ranks\n",
        LAMMPS.partition("  using")[0] + "ERROR: Cannot open input script in.lj\n",
    ],
    ids=range(14),
)
def test_a_run_that_did_not_finish_is_no_timing(text):
    assert timings(text) == []
    assert "does not count" in read(text).warnings[0]


@pytest.mark.parametrize("text", [GROMACS, CASTEP, LAMMPS, VASP, CP2K, ESPRESSO, FOAM, NAMD], ids=range(8))
def test_appended_runs_are_not_summed(text):
    assert timings(text + text) == timings(text) * 2 != []


def test_lines_keep_their_numbers_across_blocks():
    noise = (CHUNK - 40) // 2
    shifted = [fact.source.line - noise for fact in read("x\n" * noise + LAMMPS).facts]
    assert shifted == [fact.source.line for fact in read(LAMMPS).facts]


def test_time_round_a_run_counts_once_and_takes_the_logs_layout():
    assert timings(LAMMPS + TIME) == timings(TIME + LAMMPS) == [(None, 4, 42)]
    assert timings(GROMACS + TIME.replace("0m42", "1m42")) == [(2, 16, 102)]
    assert timings((LAMMPS + TIME) * 2) == [(None, 4, 42)] * 2
    assert timings(LAMMPS.partition("Loop time of 30")[0] + TIME) == []


def test_the_log_counts_and_not_the_whole_job():
    assert timings(LAMMPS + SACCT) == [(2, 4, 40)]
    assert timings(LAMMPS + TIME + SACCT) == [(2, 4, 42)]
    assert timings(lammps(64, 30) + (SAMPLES / "seff" / "two-nodes.txt").read_text()) == [(2, 64, 40)]


def test_a_run_under_counters_is_no_timing():
    counts = (
        "\n Performance counter stats for 'lmp':\n\n 9.00 msec task-clock\n\n 41.0 seconds time elapsed\n"
    )
    assert timings(LAMMPS + counts) == []


def test_a_copy_of_timed_output_is_no_timing():
    assert timings(f"{TIMED_ELSEWHERE}\n{LAMMPS}") == []


def inter_node(files):
    return assess_files(files).rubrics["inter_node"]


def test_one_problem_is_strong_scaling_though_the_times_are_flat():
    rubric = inter_node(
        {f"{name}.log": gromacs(n, 100 - n) for name, n in zip("abc", (1, 2, 4), strict=True)}
    )
    assert rubric.verdict == "serious_flaw"


def test_a_growing_problem_is_not_taken_for_strong_scaling():
    rubric = inter_node({f"{n}.log": gromacs(n, 100 + n, 1000 * n) for n in (1, 2, 4)})
    assert rubric.verdict != "serious_flaw"


def test_unrelated_problems_are_no_series_though_each_was_run_once():
    runs = ((1, 1000), (2, 7000), (2, 500), (4, 3000))
    rubric = inter_node({f"{atoms}.log": gromacs(nodes, 100, atoms) for nodes, atoms in runs})
    assert (rubric.verdict, rubric.score) == ("not_assessed", None)


def test_logs_of_two_versions_are_no_series():
    version = read(GROMACS).outputs[0].version
    rubric = inter_node({"a.log": gromacs(1, 100), "b.log": gromacs(8, 90).replace(version, "2016.1")})
    assert rubric.verdict == "not_assessed"


def test_logs_from_two_processors_are_no_series():
    def on(processor, nodes):
        return gromacs(nodes, 100).replace("Running on", f"    Brand:  {processor}\nRunning on")

    assert inter_node({"a.log": on("Xeon", 1), "b.log": on("Xeon", 8)}).verdict == "serious_flaw"
    assert inter_node({"a.log": on("Xeon", 1), "b.log": on("EPYC", 8)}).verdict == "not_assessed"


def test_the_screen_output_and_timings_beside_a_log_are_no_repeats():
    files = {}
    for nodes in (1, 2, 4):
        log = gromacs(nodes, 100.123 / nodes)
        files[f"{nodes}nodes/md.log"] = log
        files[f"{nodes}nodes/job.out"] = log.replace("There are", "")
        files[f"{nodes}nodes/time.txt"] = TIME.replace("0m42.000s", f"0m{104 / nodes:.3f}s")
    result = assess_files(files)
    assert not [
        fact for fact in result.facts.values() if "repeats" in fact.source.name and fact.metric == "elapsed"
    ]
    assert inter_node(files).verdict == "good"


def lammps(ranks, seconds):
    return LAMMPS.replace("on 4 procs", f"on {ranks} procs").replace("time of 30 ", f"time of {seconds} ")


def test_logs_on_many_ranks_are_not_taken_for_one_node():
    files = {f"log.{ranks}": lammps(ranks, 12800 // ranks - 10) for ranks in (128, 256, 512)}
    assert assess_files(files).rubrics["intra_node"].verdict == "not_assessed"
    assert inter_node({**files, "assessment.toml": node(128)}).verdict == "good"


def test_logs_within_timings_still_show_which_loss_grows():
    files = {
        f"{nodes}.out": gromacs(nodes, 40 / nodes).replace("12.0%", f"{5 * nodes}.0%")
        + f"\nreal\t0m{44 // nodes}.000s\nuser\t0m1.000s\nsys\t0m1.000s\n"
        for nodes in (1, 2, 4)
    }
    said = (each.id for insight in assess_files(files).insights for each in insight.statements)
    assert "loss-grows" in said
