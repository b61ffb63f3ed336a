"""`perfclinic compare` on 10,000 and on 100,000 jobs a side: the time should grow linearly.

Run it with: python -m benchmarks.compare. It exits with 1 if the target is missed.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from perfclinic.files.folder import file_at
from perfclinic.studies.comparison import compare

ROUNDS, FEW, MANY, MOST_RATIO, TASKS = 1, 10_000, 100_000, 13, 20


def table(jobs: int, chance: random.Random) -> str:
    rows = (
        f"task-{job % TASKS},patch-{job // TASKS},{chance.lognormvariate(5, 0.1):.2f},"
        f"{chance.lognormvariate(1, 0.1):.2f},node{chance.randrange(200)}\n"
        for job in range(jobs)
    )
    return "task,input,time (s),MaxRSS (GB),host\n" + "".join(rows)


def listing(jobs: int, chance: random.Random) -> str:
    rows = []
    for job in range(jobs):
        end = f"COMPLETED|00:{chance.randrange(20, 24)}:{chance.randrange(60):02}|node{chance.randrange(200)}"
        rows.append(f"{job}|task-{job % TASKS}|{end}|\n")
        rows.append(f"{job}.batch|batch|{end}|{chance.randrange(900_000, 990_000)}K\n")
    return "JobID|JobName|State|Elapsed|NodeList|MaxRSS\n" + "".join(rows)


def seconds(write: Callable[[int, random.Random], str], jobs: int) -> float:
    """Within one process, because the time to start would flatter the ratio."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, side) for side in ("before", "after")]
        for path in paths:
            path.write_text(write(jobs, random.Random(path.name)))
        before, after = ([file_at(path, path.name)] for path in paths)
        start = time.process_time()
        compare(before, after)
        return time.process_time() - start


def main() -> int:
    seconds(table, 100)  # Imports numpy and scipy.
    ratios = []
    for name, write in (("Paired table", table), ("sacct", listing)):
        pairs = [(seconds(write, FEW), seconds(write, MANY)) for _ in range(ROUNDS)]
        few, many = map(median, zip(*pairs, strict=True))
        ratios.append(median(many / few for few, many in pairs))
        print(f"{name}: {FEW:,} jobs a side {few:.2f} s, {MANY:,} {many:.2f} s of CPU time")
        print(f"Ratio {ratios[-1]:.1f} (linear is {MANY // FEW}, target {MOST_RATIO})")
    return int(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
