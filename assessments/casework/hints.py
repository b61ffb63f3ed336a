"""How an assessor finds each figure of the pre-assessment."""

from assessments.common.forms import Hint

CHECKLIST = {
    "modules": Hint(
        "What `module list` prints inside the job, which may differ from what the request names.",
        "gcc/13.2 openmpi/4.1.6 fftw/3.3.10",
    ),
    "built_as_instructed": Hint("Answer no if you had to change anything, and say what in the outcome."),
    "ran_unattended": Hint("It ran as a batch job without input, and gave the expected output."),
    "runtime": Hint(
        "“Elapsed” from `/usr/bin/time -v`, or `sacct -j JOB -o Elapsed`. Aim for one to ten minutes.",
        "2 min 50 s",
    ),
    "peak_memory": Hint(
        "The whole node's. “Maximum resident set size” from `/usr/bin/time -v` (in KiB) and MaxRSS from "
        "`sacct` are for one process: multiply by the ranks on a node.",
        "96 GiB",
    ),
    "file_output": Hint("`du -sh` on the output folder, where G means GiB.", "1.2 GiB"),
    "terminal_output": Hint("`wc -lc` on the job's log. Much printing slows a run.", "140 lines, 9 kB"),
    "tools": Hint(
        "What you will measure each rubric with.",
        "LIKWID for the core, timed runs for scaling, Darshan for I/O",
    ),
}
