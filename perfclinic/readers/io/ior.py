"""IOR, which measures the file system and never the assessed code."""

import re
from dataclasses import dataclass, field
from statistics import fmean

from perfclinic.model.metrics.io import CACHED
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

BANNER = "MPI Coordinated Test of Parallel I/O"
MIB = 2**20
NUMBER = re.compile(r"[0-9]{1,15}(\.[0-9]+)?")
OPTION = re.compile(r"\s*(Command line(?: used)?|tasks|clients|nodes|api|TestID)\s*[:=]\s*(\S.*)")
SHORTFALL = re.compile(r"\s*(ior )?(WARNING|ERROR)\b")


@dataclass
class Trial:
    """One of IOR's tests: one set of options, repeated."""

    line: int
    options: dict[str, tuple[str, int]] = field(default_factory=dict)
    repeats: dict[str, list[Cell]] = field(default_factory=dict)
    means: dict[str, Cell] = field(default_factory=dict)

    def count(self, *names: str) -> int | None:
        words = (self.options[name][0].split()[0] for name in names if name in self.options)
        return next((int(word) for word in words if re.fullmatch(r"[1-9][0-9]{0,8}", word)), None)


def read(document: Document, out: Collector) -> None:
    trials: list[Trial] = []
    by_id: dict[str, Trial] = {}  # Those of the present invocation.
    columns: list[str] = []
    command, current, running = "", "0", False

    def trial(key: str, line: int) -> Trial:
        if key not in by_id:
            by_id[key] = Trial(line, {"command": (command, line)})
            trials.append(by_id[key])
        return by_id[key]

    for number, line in document.lines():
        cells = line.replace(" (", "(").replace("Std Dev", "StdDev").split()
        if BANNER in line:
            by_id, columns, command, current, running = {}, [], "", "0", True
        elif cells[:2] in (["Operation", "Max(MiB)"], ["access", "bw(MiB/s)"]):
            if not running:  # Pasted without its banner.
                by_id, running = {}, True
            columns = cells
        elif not running:
            continue
        elif line.startswith(("Finished", "Run finished")):
            running = False
        elif option := OPTION.match(line):
            if option[1].startswith("Command"):
                command = option[2].strip()[:500]
            elif option[1] == "TestID":
                current = option[2].strip()
            else:
                trial(current, number).options[option[1]] = option[2].strip(), number
        elif SHORTFALL.match(line):
            out.warn(f"IOR says: “{line.strip()[:200]}”", number)
        elif cells[:1] in (["write"], ["read"]):
            # The last cell may have been cut, and is never needed.
            row = dict(zip(columns, cells[:-1], strict=False))
            _take(trial(row.get("Test#", current), number), cells[0], row, number)
    for each in trials:
        _report(each, out)
    if running and not any(each.means or each.repeats for each in by_id.values()):
        if out.values:
            out.warn("IOR's last run has no results.")
        else:
            raise out.fault("IOR's output ends before any result. Add all of it, from a run that finished.")


def _take(trial: Trial, operation: str, row: dict[str, str], line: int) -> None:
    if NUMBER.fullmatch(mean := row.get("Mean(MiB)", "")):
        trial.means[operation] = Cell(line, "Mean(MiB)", mean)
        if "#Tasks" in row:
            trial.options.setdefault("tasks", (row["#Tasks"], line))
    elif NUMBER.fullmatch(rate := row.get("bw(MiB/s)", "")):
        trial.repeats.setdefault(operation, []).append(Cell(line, "bw(MiB/s)", rate))


def _report(trial: Trial, out: Collector) -> None:
    cited = trial.repeats | {way: [cell] for way, cell in trial.means.items()}
    rates = {way: fmean(float(cell.text) for cell in cells) for way, cells in cited.items()}
    if rates.keys() - trial.means.keys():
        out.warn("IOR's summary is missing, so the rates are means of the repetitions shown.", trial.line)
    if not rates:
        return
    ranks, command = trial.count("tasks", "clients"), trial.options["command"][0]
    label = " ".join(["IOR", *trial.options.get("api", ())[:1]])
    run = out.run(
        "calibration", trial.line, ranks=ranks, nodes=trial.count("nodes"), command=command, label=label
    )
    _, line = trial.options.get("tasks") or trial.options.get("clients") or ("", trial.line)
    out.add(run, "ranks", ranks, line)
    values: dict[str, float] = {"ranks": ranks} if ranks else {}
    for way, rate in rates.items():
        metric = f"{way}_bandwidth"
        if rate:
            values[metric] = rate * MIB
        if way == "read" and "write" in rates and rate > CACHED * rates["write"]:
            metric = "cached_read_bandwidth"
            out.warn(
                "Reads this much faster than writes came from the page cache, so their rate is not "
                "used. Run IOR with -C on several nodes, or with more data than fits in memory.",
                cited[way][0].line,
            )
        out.add(run, metric, rate * MIB, place=f"mean {way} rate", cells=cited[way])
    out.values = out.values or values


READER = Reader(
    "ior",
    "IOR",
    "mpirun -np P ior -w -r -C -e -F -t 4m -b 1g -o DIR/test",
    "The file system's rates, to compare with the code's",
    read,
    marks=(BANNER, "Mean(MiB)"),
)
