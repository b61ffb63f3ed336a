"""Help for each question of the request. The examples describe one request, for LAMMPS."""

from assessments.common.forms import Hint

HINTS = {
    "name": Hint("As it should appear on the report.", "LAMMPS"),
    "contact": Hint(
        "Who can answer questions about building and running it. Reports print this, even public ones.",
        "md-group@example.org",
    ),
    "description": Hint(
        "A sentence or two for someone outside your field.",
        "Classical molecular dynamics: it integrates the motion of atoms under short- and long-range forces.",
    ),
    "repository": Hint(
        "An address, or a path on the cluster. If it is private, say how to ask for access, but give no "
        "password or token.",
        "https://github.com/lammps/lammps",
    ),
    "revision": Hint(
        "Not a branch such as main, which moves. `git rev-parse HEAD` prints the commit.",
        "stable_22Jul2025_update3",
    ),
    "benchmark": Hint(
        "Best is a case that runs for one to ten minutes and fills 20 to 80% of a node's memory.",
        "bench/in.lj, a Lennard-Jones melt, enlarged to 16 million atoms and 2,000 steps",
    ),
    "benchmark_input": Hint(
        "A path in the repository, or where to download it.", "bench/in.lj; it reads no other files"
    ),
    "expected_output": Hint(
        "How the assessor can tell that a run was correct.",
        "The log ends with “Total wall time”, and TotEng stays near −4.62",
    ),
    "science_routines": Hint(
        "This separates the real work from set-up and output in a profile.",
        "PairLJCut::compute and Neighbor::build",
    ),
    "dependencies": Hint(
        "Libraries and tools, with versions that are known to work.", "CMake 3.27, Open MPI 4.1.6"
    ),
    "compilers": Hint("With their versions.", "GCC 13.2"),
    "compiler_flags": Hint(
        "Those of your production runs, plus `-g` so that profilers can name routines.",
        "-O3 -g -march=native",
    ),
    "parallel_models": Hint(
        "Tick all that this build uses. They suggest which rubrics apply.",
        "MPI and OpenMP for a hybrid code; None for a serial one",
    ),
    "build_instructions": Hint(
        "Commands that work from a fresh copy of the code.",
        "cmake -S cmake -B build -D BUILD_MPI=on -D CMAKE_BUILD_TYPE=RelWithDebInfo\n"
        "cmake --build build -j 8",
    ),
    "run_instructions": Hint(
        "Include how to set the number of ranks and threads.",
        "cd bench\nmpirun -np 128 ../build/lmp -in in.lj -var x 8 -var y 8 -var z 8",
    ),
    "example_runs": Hint(
        "Runs that you have timed, so that the assessor notices if theirs differ. Empty a row to remove it.",
        "2 min 50 s on AMD EPYC 7702, with 1 node, 128 ranks, 1 thread per rank and 0 GPUs",
    ),
    "job_script": Hint(
        "Paste one if you have it, from any cluster.",
        "#!/bin/bash\n#SBATCH --nodes=1 --ntasks=128 --exclusive\nsrun ../build/lmp -in in.lj",
    ),
    "size_parameter": Hint(
        "Its name, and where it is set.", "-var x, y and z multiply the sides of the 32,000-atom box"
    ),
    "work_growth": Hint(
        "If the size doubles, how much more arithmetic is there?",
        "Linearly with the number of atoms: doubling x doubles the work",
    ),
    "peak_memory": Hint("For all the processes on one node together, with a unit.", "8 GB"),
    "storage": Hint("Input and output of one run, with a unit.", "1 MB"),
    "io_switch": Hint(
        "So that computing can be timed apart from writing files.", "Pass -log none, and add no dump command"
    ),
    "rubrics": Hint(
        "Core is arithmetic on one core; intra-node, scaling over a node's cores; inter-node, scaling over "
        "nodes; GPU, use of the device; I/O, time spent on files.",
        "All but GPU for an MPI code",
    ),
    "may_publish": Hint(
        "Your answer is printed in the report, and publishes nothing. Once you have read the report, you "
        "decide whether it goes into this site's public gallery.",
        "No, if the benchmark holds unpublished science",
    ),
}
