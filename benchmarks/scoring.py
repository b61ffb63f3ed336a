"""Scoring a listing of 3,000 and of 30,000 Slurm jobs: the time should grow linearly.

Run it with: python -m benchmarks.scoring. It exits with 1 if the target is missed.
"""

import gc
import io
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from statistics import fmean, median

from perfclinic_site.cli import main as perfclinic

ROUNDS, FEW, MANY, MOST_RATIO = 3, 3_000, 30_000, 12


def spelt(number: int) -> str:
    """Without digits, which do not tell jobs' names apart."""
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


NAMINGS: dict[str, Callable[[int], str]] = {
    "One benchmark": lambda job: "heat",
    "Numbered jobs": lambda job: f"heat-{job}",
    "Twenty programs": lambda job: f"app-{spelt(job % 20)}",
    "A name for every ten jobs": lambda job: f"app-{spelt(job // 10)}",
}


def listing(jobs: int, name: Callable[[int], str]) -> bytes:
    chance, rows = random.Random(jobs), ["JobID|JobName|State|NNodes|AllocCPUS|ElapsedRaw|MaxRSS|NodeList"]
    for job in range(1, jobs + 1):
        cores = 2 ** chance.randrange(8)
        end = f"COMPLETED|1|{cores}|{round(9000 / cores**0.8 * chance.uniform(1, 1.04))}"
        host = f"cn{chance.randrange(200)}"
        rows += [f"{job}|{name(job)}|{end}||{host}", f"{job}.batch|batch|{end}|900000K|{host}"]
    return "\n".join([*rows, ""]).encode()


def seconds(content: bytes) -> float:
    """The whole command, but within this process, because the time to start would flatter the ratio."""
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as printed:
        Path(folder, "jobs.txt").write_bytes(content)
        gc.collect()
        start = time.process_time()
        perfclinic(["assess", folder, "--json"])
        spent = time.process_time() - start
    if not json.loads(printed.getvalue())["rubrics"]["intra_node"]["series"]:
        sys.exit("Nothing was scored.")
    return spent


def main() -> int:
    seconds(listing(100, NAMINGS["One benchmark"]))  # Loads the graphs.
    ratios = []
    for title, name in NAMINGS.items():
        small, large = listing(FEW, name), listing(MANY, name)
        # The short one is repeated for as long, so that a machine's changing pace hits both alike.
        pairs = [(fmean(seconds(small) for _ in range(MANY // FEW)), seconds(large)) for _ in range(ROUNDS)]
        few, many = map(median, zip(*pairs, strict=True))
        ratios.append(median(many / few for few, many in pairs))
        print(
            f"{title}: {few:.2f} s and {many:.2f} s of CPU time, ratio {ratios[-1]:.1f} (target {MOST_RATIO})"
        )
    return int(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
