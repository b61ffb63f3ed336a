"""`perfclinic trace`: analyse an execution trace."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.trace import Summary
from perfclinic.readers.traces import analyses
from perfclinic.readers.traces.facts.summarising import reading_of
from perfclinic.readers.traces.opening import summary_of
from perfclinic_site.cli.terminal import print_json, print_lines
from perfclinic_site.cli.trace_overview import function_lines, overview_lines

SCHEMA = 1
MOST_THREADS, LONGEST_SIDE = 64, 64  # For each contention score; of the matrix.


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="the trace's folder, anchor file, zip or tar")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--function", metavar="NAME", help="show how this function's durations are spread")


def run(options: Namespace) -> int:
    with _progress() as progress:
        summary = summary_of(options.path, progress)
    try:
        if options.json:
            print_json(_document(summary, options.path, options.function))
        elif options.function is None:
            print_lines(overview_lines(summary))
        else:
            print_lines(function_lines(summary, options.function))
    except InputError as error:
        raise InputError(f"{options.path}: {error}") from error
    return 0


@contextmanager
def _progress() -> Iterator[Callable[[float], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    try:
        yield lambda share: print(f"\rReading {share:4.0%}", end="", file=sys.stderr, flush=True)
    finally:
        print("\r" + " " * len("Reading 100%"), end="\r", file=sys.stderr, flush=True)


def _document(summary: Summary, path: Path, function: str | None) -> Any:
    reading = reading_of(summary, EvidenceFile(str(path), "", 0, lambda: path.open("rb")))
    profile = analyses.profile(summary)
    if function is None and profile:
        function = profile[0].name
    histogram = None if function is None else msgspec.to_builtins(analyses.histogram(summary, function))
    return msgspec.to_builtins(
        {
            "schema": SCHEMA,
            "format": summary.format,
            "creator": summary.creator,
            "values": reading.values,
            "warnings": reading.warnings,
            "efficiencies": analyses.efficiencies(summary),
            "breakdown": analyses.breakdown(summary),
            "loop": analyses.loop(summary),
            "profile": profile,
            "histogram": histogram and {"function": function, **histogram},
            "contention": analyses.contention(summary, threads=MOST_THREADS),
            "matrix": analyses.matrix(summary, side=LONGEST_SIDE),
            "sizes": analyses.sizes(summary),
        }
    )
