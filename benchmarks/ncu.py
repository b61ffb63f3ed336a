"""`perfclinic read` on generated Nsight Compute CSV files of 20 and 200 MB, against a bare csv.reader pass.

Run it with: python -m benchmarks.ncu. It exits with 1 if a target is missed.
"""

import csv
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from benchmarks.processes import PERFCLINIC, measure, medians

ROUNDS, SMALL, LARGE = 3, 20, 200
MOST_RATIO, MOST_MEGABYTES, MOST_GROWTH = 3, 200, 1.2 * LARGE / SMALL
BARE = "import csv, sys\nfor row in csv.reader(open(sys.argv[1], newline='')): pass"
LAUNCH = [
    "ID",
    "Process ID",
    "Process Name",
    "Host Name",
    "Kernel Name",
    "Context",
    "Stream",
    "Block Size",
    "Grid Size",
    "Device",
    "CC",
]
# The hardest case for the reader: every row is one that it keeps.
METRICS = {
    "gpu__time_duration.sum": "ns",
    "sm__warps_active.avg.pct_of_peak_sustained_active": "%",
    **{
        f"sm__sass_thread_inst_executed_op_{p}{op}_pred_on.sum": "inst"
        for p in "dfh"
        for op in ("add", "fma", "mul")
    },
}
# The raw page always lists the device's attributes and the launch's settings too.
ATTRIBUTES = {f"device__attribute_{index}": "" for index in range(280)}
Rows = Iterator[list[str]]


def launches() -> Iterator[tuple[list[str], list[str]]]:
    chance = random.Random(1)
    for index in count():
        kernel = f"void stage_{chance.randrange(50)}<double>(T1 *, const T1 *, int)"
        launch = [
            str(index),
            "4242",
            "app",
            "127.0.0.1",
            kernel,
            "1",
            "7",
            "(256, 1, 1)",
            "(4096, 1, 1)",
            "0",
            "9.0",
        ]
        values = [
            f"{chance.uniform(5, 95):.2f}" if unit == "%" else f"{chance.randrange(10**9):,}"
            for unit in METRICS.values()
        ]
        yield launch, values


def row_per_metric() -> Rows:
    yield [*LAUNCH, "Section Name", "Metric Name", "Metric Unit", "Metric Value"]
    for launch, values in launches():
        for (name, unit), value in zip(METRICS.items(), values, strict=True):
            yield [*launch, "Command line profiler metrics", name, unit, value]


def row_per_launch() -> Rows:
    yield [*LAUNCH, *ATTRIBUTES, *METRICS]
    yield [*[""] * len(LAUNCH), *ATTRIBUTES.values(), *METRICS.values()]
    attributes = [f"{7 ** (index % 6):,}" for index in range(len(ATTRIBUTES))]
    for launch, values in launches():
        yield [*launch, *attributes, *values]


def write(path: Path, rows: Rows, megabytes: int) -> None:
    with path.open("w", newline="") as stream:
        writer, size = csv.writer(stream, quoting=csv.QUOTE_ALL, lineterminator="\n"), 0
        while size < megabytes * 10**6:
            size += writer.writerow(next(rows))


def holds(shape: Callable[[], Rows], folder: Path) -> bool:
    small, large = folder / "small.csv", folder / "large.csv"
    write(small, shape(), SMALL)
    write(large, shape(), LARGE)
    commands = [
        [PERFCLINIC, "read", str(small)],
        [PERFCLINIC, "read", str(large)],
        [sys.executable, "-c", BARE, str(large)],
    ]
    rounds = [[measure(command) for command in commands] for _ in range(ROUNDS)]
    few, ours, bare = medians(rounds)
    ratio, growth = ours.cpu / bare.cpu, ours.cpu / few.cpu
    print(f"{shape.__name__.replace('_', ' ').capitalize()}, medians of {ROUNDS} interleaved rounds:")
    print(f"  CPU time {ours.cpu:.2f} s against {bare.cpu:.2f} s, ratio {ratio:.2f} (target {MOST_RATIO})")
    print(f"  Wall time {ours.wall:.2f} s against {bare.wall:.2f} s, ratio {ours.wall / bare.wall:.2f}")
    print(f"  Memory {ours.megabytes:.0f} MB (target {MOST_MEGABYTES})")
    print(f"  {LARGE} MB takes {growth:.1f} times as long as {SMALL} MB (target {MOST_GROWTH:g})")
    return ratio <= MOST_RATIO and ours.megabytes < MOST_MEGABYTES and growth <= MOST_GROWTH


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        results = [holds(shape, Path(folder)) for shape in (row_per_metric, row_per_launch)]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
