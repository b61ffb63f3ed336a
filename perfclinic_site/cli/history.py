"""`perfclinic history`: find the steps in a benchmark history."""

import os
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from perfclinic.files.folder import file_at
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import counted, number, plain, quantity
from perfclinic.model.history import History, Step
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.histories.gathering import is_elsewhere
from perfclinic.readers.histories.quantities import BANDWIDTH, BYTES, SECONDS
from perfclinic.studies.history.analysing import analyse
from perfclinic_site.cli.terminal import print_json, print_lines, wrapped

MOST_STEPS, MOST_THROUGHPUTS = 10, 20  # Steps for each range of commits.


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path",
        type=Path,
        metavar="PATH",
        help="results of asv, pytest-benchmark or Google Benchmark (folder, zip or tar), or a table",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument(
        "--higher-is-better",
        action="append",
        default=[],
        metavar="GLOB",
        help="benchmarks in which a fall is the regression, besides rates; may be repeated",
    )


def run(options: Namespace) -> int:
    history = analyse(_files(options.path), higher_is_better=options.higher_is_better)
    if options.json:
        print_json(msgspec.to_builtins(history))
    else:
        print_lines(_lines(history))
    return 0


def _files(path: Path) -> list[EvidenceFile]:
    if path.is_file():
        return [file_at(path, str(path))]
    if not path.is_dir():
        raise InputError(f"{path}: this is no file or folder. Give asv's results, or a table of them.")
    if not (files := list(_files_below(path))):
        raise InputError(f"{path}: this folder is empty. Give asv's results folder.")
    return files


def _files_below(top: Path) -> Iterator[EvidenceFile]:
    own = ".asv/" * (top.resolve().name == ".asv")
    for parent, folders, names in os.walk(top):
        within = f"{own}{Path(parent).relative_to(top).as_posix()}/".replace("/./", "/")
        folders[:] = sorted(name for name in folders if not is_elsewhere(f"{within}{name}/"))
        paths = (Path(parent, name) for name in sorted(names) if not is_elsewhere(name))
        yield from (file_at(path, path.as_posix()) for path in paths if path.is_file())


def _lines(history: History) -> Iterator[str]:
    names = {benchmark.name for benchmark in history.benchmarks}
    standing = sum(step.regression and not step.undone for step in history.steps)
    yield (
        f"{counted(len(names), 'benchmark')} over {counted(len(history.commits), 'commit')}: "
        f"{counted(len(history.steps), 'step')}, {counted(standing, 'standing regression')}."
    )
    several = len({(each.machine, each.environment) for each in history.benchmarks}) > 1
    ranges = defaultdict[tuple[str, str], list[Step]](list)
    for step in history.steps:
        ranges[step.previous_commit, step.commit].append(step)
    for (previous, commit), steps in ranges.items():
        yield f"\nBisect {_short(previous)}..{_short(commit)}  {(steps[0].date or '')[:10]}".rstrip()
        yield from (_step_line(step, several=several) for step in steps[:MOST_STEPS])
        yield from _more(steps, MOST_STEPS)
    if throughputs := list(_throughputs(history, several=several)):
        yield from [
            "\nLatest throughput",
            *throughputs[:MOST_THROUGHPUTS],
            *_more(throughputs, MOST_THROUGHPUTS),
        ]
    yield from [""] * bool(history.warnings)
    yield from (wrapped("warning: ", warning, indent=2) for warning in history.warnings)


def _more(items: Sequence[object], shown: int) -> list[str]:
    return [f"  and {len(items) - shown} more, which --json lists"] * (len(items) > shown)


def _short(commit: str) -> str:
    return commit[:10] if len(commit) in (40, 64) else commit


def _label(name: str, params: Sequence[str], *where: str) -> str:
    place = ", ".join(filter(None, where))
    return name + (f"({', '.join(params)})" if params else "") + (f" on {place}" if place else "")


def _step_line(step: Step, *, several: bool) -> str:
    verdict = "undone" if step.undone else "regression" if step.regression else "improvement"
    change = " to ".join(f"×{number(1 + size, 3)}" if size >= 1 else f"{size:+.1%}" for size in step.sizes)
    values = f"{_shown(step.before, step.unit)} → {_shown(step.after, step.unit)}"
    label = _label(step.benchmark, step.params, *(step.machine, step.environment) * several)
    return f"  {verdict:<11} {change:>14}  {values:<24}  {label}" + "  (one point only)" * (
        step.points_after == 1
    )


def _shown(value: float, unit: str) -> str:
    if value > 0 and unit in (SECONDS, BYTES, BANDWIDTH):
        return plain(value, "s" if unit == SECONDS else "B" if unit == BYTES else "B/s")
    if value > 0 and unit == "FLOP/s":
        return quantity(value, "FLOP/s", 4)
    return f"{number(value)} {unit}".rstrip()


def _throughputs(history: History, *, several: bool) -> Iterator[str]:
    for benchmark in history.benchmarks:
        for series in benchmark.series:
            if series.throughput:
                each = series.throughput_per_thread
                per_thread = f"{quantity(each, 'B/s', 4)} a thread" if each else ""
                where = (benchmark.machine, benchmark.environment) * several
                label = _label(benchmark.name, series.params, *where)
                yield f"  {quantity(series.throughput, 'B/s', 4):>11}  {per_thread:>20}  {label}"
