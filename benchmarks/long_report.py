"""The length and memory of `perfclinic assess --pdf` on 10,000 runs, in the shapes that so many come in.

Run it with: python -m benchmarks.long_report [--keep DIR]. It exits with 1 if a target is missed.
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from pypdf import PdfReader

from benchmarks.processes import PERFCLINIC, measure

RUNS, MOST_PAGES, MOST_MEGABYTES = 10_000, 15, 300
NOISE = random.Random(0)


def runtime(cores: int) -> float:
    return 900 * (0.02 + 0.98 / cores) * NOISE.lognormvariate(0, 0.05)


def repeats(folder: Path) -> None:
    rows = (f"{2 ** (run % 8)},{runtime(2 ** (run % 8)):.4f}\n" for run in range(RUNS))
    (folder / "runs.csv").write_text("cores,time\n" + "".join(rows))


def counts(folder: Path) -> None:
    rows = (f"{run % 1000 + 1},{runtime(run % 1000 + 1):.4f}\n" for run in range(RUNS))
    (folder / "runs.csv").write_text("cores,time\n" + "".join(rows))


def nodes(folder: Path) -> None:
    rows = (f"{run + 1},{runtime(run + 1):.4f}\n" for run in range(RUNS))
    (folder / "runs.csv").write_text("nodes,time\n" + "".join(rows))
    (folder / "assessment.toml").write_text('[inter_node]\nscaling = "strong"\n')


def inputs(folder: Path) -> None:
    rows = (f"case{run // 100},{2 ** (run % 5)},{runtime(2 ** (run % 5)):.4f}\n" for run in range(RUNS))
    (folder / "runs.csv").write_text("input,cores,time\n" + "".join(rows))


def files(folder: Path) -> None:
    for run in range(RUNS):
        cores = 2 ** (run % 8)
        seconds = runtime(cores)
        times = f"real {seconds:.2f}\nuser {seconds * cores:.2f}\nsys {run / 1e5:.5f}\n"
        (folder / f"threads-{cores}-run{run}.txt").write_text(times)


SHAPES: dict[str, Callable[[Path], None]] = {
    "8 counts, 1,250 repeats": repeats,
    "1,000 counts, 10 repeats": counts,
    "10,000 node counts": nodes,
    "100 inputs": inputs,
    "10,000 files": files,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the PDFs there")
    keep, missed = parser.parse_args().keep, False
    for name, write in SHAPES.items():
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(scratch, "runs")).mkdir()
            write(folder)
            pdf = (keep or Path(scratch)) / f"{write.__name__}.pdf"
            cost = measure([PERFCLINIC, "assess", str(folder), "--pdf", str(pdf)])
            pages = len(PdfReader(pdf).pages)
        print(f"{name:<26} {pages:3} pages  {cost.megabytes:4.0f} MB  {cost.cpu:5.1f} s CPU")
        missed |= pages > MOST_PAGES or cost.megabytes > MOST_MEGABYTES
    print(f"Targets: {MOST_PAGES} pages and {MOST_MEGABYTES} MB")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
