"""The files of a kit. The owner's words go only into the two files that the assessor must read."""

import re
import shlex
import textwrap
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from perfclinic.measuring.kit.jobs import Job
from perfclinic.measuring.kit.options import Options
from perfclinic.readers.recognising import MARK

BUILD, RUN = "owner/build-commands.txt", "owner/run-commands.txt"
UNREAD = "# UNREAD: nothing runs this file until you have read it all and deleted this line."
OWNERS = "# ======== The owner's own commands follow. They will run as you, in the code's folder. ========"
LEGEND = "# The numbers are nodes, ranks, threads per rank and problem size."
RUN_HELP = """\
# Put the word launch before the program, in place of any mpirun or srun:
#     cd bench
#     launch ../build/app --cells "$SIZE"
# Only that command is measured. The kit sets OMP_NUM_THREADS, $NODES, $RANKS, $THREADS, $CORES and $SIZE."""


def fixed_scripts() -> dict[str, str]:
    folder = files("perfclinic.measuring.kit") / "scripts"
    names: tuple[str, ...] = ("submit.sh", "build.sh", "steps.sh", "launch.sh", "ranks.sh", "rank.sh")
    names += ("setup.sh", "profile.sh", "sample.sh", "stacks.awk", "gperftools.awk")
    return {name: (folder / name).read_text(encoding="utf-8") for name in names}


def job_script(job: Job, options: Options, code_name: str, node: int) -> str:
    is_gpu = job.name in ("gpu", "timeline")
    directives = {
        "job-name": "-".join(["perfclinic", *re.findall(r"[A-Za-z0-9]+", code_name)])[:40],
        "account": options.account,
        "partition": (is_gpu and options.gpu_partition) or options.partition,
        "qos": options.qos,
        "nodes": job.nodes,
        "ntasks-per-node": 1 if is_gpu else node or 1,
        "gres": "gpu:1" if is_gpu else "",
        "mem": "0",
        "time": f"{job.minutes // 60}:{job.minutes % 60:02}:00",
        "dependency": "singleton",
        "output": f".logs/{job.name}-%j.log",
    }
    lines = [
        "#!/bin/bash -l",
        MARK,
        *(f"# {line}" for line in textwrap.wrap(job.purpose, 100)),
        "# Start it with submit.sh. The jobs run one at a time, because they share the code's folder.",
        *(f"#SBATCH --{key}={value}" for key, value in directives.items() if value),
        "#SBATCH --exclusive",
        "",
        "# shellcheck source=/dev/null",
        "source ./steps.sh || exit 1",
        'begin_job "$@"',
        "",
        *([LEGEND] if "node" in job.name else []),
        *job.lines,
    ]
    return "\n".join(lines) + "\n"


def environment(options: Options, *, needs_size: bool, uses_mpi: bool) -> str:
    lines = [
        "#!/bin/bash",
        MARK,
        "# What the build and every job start with.",
        *(f"module {shlex.join(command)} || exit 1" for command in options.modules),
        f"export KIT_MPI={shlex.quote(options.mpi)} # A plug-in of srun, or mpirun. Empty tries them all.",
        f"export KIT_USES_MPI={'yes' if uses_mpi else 'no'}",
        f"export KIT_THREADS={options.threads}",
        f"export KIT_NEEDS_SIZE={'yes' if needs_size else 'no'}",
    ]
    return "\n".join(lines) + "\n"


def build_commands(typed: Mapping[str, Any]) -> str:
    return _owners_file([], typed.get("code.build_instructions", ""))


def run_commands(typed: Mapping[str, Any]) -> str:
    told = {"The size is set by": "code.size_parameter", "The owner's job script": "code.job_script"}
    quoted = (f"{label}:\n{typed[key]}" for label, key in told.items() if key in typed)
    comments = [f"# | {line}" for text in quoted for line in visible(text).split("\n")]
    return _owners_file([RUN_HELP, *comments], typed.get("code.run_instructions", ""))


def _owners_file(comments: list[str], commands: str) -> str:
    body = visible(commands) or "# The request gives none. Write them here."
    return "\n".join([MARK, UNREAD, *comments, "", OWNERS, body]) + "\n"


def carried_over(text: str) -> str:
    """An earlier kit's file may have come from anywhere, and the new sizes may not suit it."""
    kept = [line for line in visible(text).split("\n") if line not in (MARK, UNREAD)]
    return "\n".join([MARK, UNREAD, *kept])


def visible(text: str) -> str:
    """Control characters could hide a command from its reader."""
    return "".join(c if c.isprintable() or c in "\n\t" else "\ufffd" for c in text.replace("\r\n", "\n"))


def readme(jobs: list[Job], cost: str, notes: list[str]) -> str:
    steps = [
        f"1. Read {BUILD} and {RUN}. They are the owner's words, and will run as you. "
        "Edit them as they say, and delete their UNREAD lines.",
        "2. bash build.sh CODE_FOLDER, unless the code is built. Keep that folder outside the assessment's.",
        "3. bash submit.sh CODE_FOLDER",
        "4. When the jobs have ended, read notes.txt for what was skipped or failed. The logs are in .logs/.",
        "5. Upload this whole folder under its present name, or run perfclinic assess on the one above it.",
    ]
    parts = [steps, [f"{job.name}: {job.purpose}" for job in jobs], [cost], [*map(visible, notes)]]
    blocks = ("\n".join(textwrap.fill(line, 100, subsequent_indent="   ") for line in part) for part in parts)
    return "\n\n".join([MARK, *filter(None, blocks)]) + "\n"
