"""`perfclinic read` on generated job logs of 20 and 200 MB, against a bare pass over their lines.

Run it with: python -m benchmarks.job_log. It exits with 1 if a target is missed.
"""

import json
import random
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from benchmarks.processes import PERFCLINIC, measure, medians

ROUNDS, SMALL, LARGE = 3, 20, 200
MOST_RATIO, MOST_GROWTH = 5, 1.2
BARE = r"""
import re, sys
search = re.compile(r"Elapsed \(wall clock\) time.*: (\S+)").search
for line in open(sys.argv[1], encoding="utf-8", errors="replace"):
    search(line)
"""
START = "Loading modules: gcc/13 openmpi/5\n+ /usr/bin/time -v mpirun -np 16 ./solver big.in\n"
END = """\
\tCommand being timed: "mpirun -np 16 ./solver big.in"
\tUser time (seconds): 57012.40
\tSystem time (seconds): 88.10
\tElapsed (wall clock) time (h:mm:ss or m:ss): 1:00:05
\tMaximum resident set size (kbytes): 812344
\tExit status: 0
"""
# Words that solvers print, and that also stand in the output of tools.
STEPS = (
    "step {step:8d}  time {a:.6e}  dt {b:.3e}  residual {c:.6e}  elapsed {d:.2f} s\n",
    "rank {rank}: linear system solved in {rank} iterations, real part {a:.8f}, error {c:.2e}\n",
    "  energy = {d:.10f}  pressure = {a:.6f}  max velocity = {b:.6f}  on node {rank}\n",
)


def write(path: Path, megabytes: int) -> None:
    chance = random.Random(1)
    with path.open("w") as stream:
        size, steps = stream.write(START), count()
        while size < megabytes * 10**6:
            figures = {name: chance.uniform(0, 1000) for name in "abcd"}
            size += stream.write(
                "".join(STEPS).format(step=next(steps), rank=chance.randrange(16), **figures)
            )
        stream.write(END)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.log"), Path(folder, "large.log")
        write(small, SMALL)
        write(large, LARGE)
        commands = [
            [PERFCLINIC, "read", str(small)],
            [PERFCLINIC, "read", str(large)],
            [sys.executable, "-c", BARE, str(large)],
        ]
        values = json.loads(subprocess.check_output([*commands[1], "--json"]))[0]["values"]
        if (values.get("elapsed"), values.get("cores")) != (3605, 16):
            raise SystemExit(f"The log was misread: {values}")
        rounds = [[measure(command) for command in commands] for _ in range(ROUNDS)]
    few, ours, bare = medians(rounds)
    ratio, growth = ours.cpu / bare.cpu, ours.megabytes / few.megabytes
    print(f"Medians of {ROUNDS} interleaved rounds on {LARGE} MB:")
    print(f"  CPU time {ours.cpu:.2f} s against {bare.cpu:.2f} s, ratio {ratio:.2f} (target {MOST_RATIO})")
    print(f"  Wall time {ours.wall:.2f} s against {bare.wall:.2f} s, ratio {ours.wall / bare.wall:.2f}")
    print(f"  Memory {ours.megabytes:.0f} MB, {growth:.2f} times that for {SMALL} MB (target {MOST_GROWTH})")
    return int(ratio > MOST_RATIO or growth > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
