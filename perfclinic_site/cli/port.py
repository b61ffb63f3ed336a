"""`perfclinic port`: estimate what moving a code to another machine or GPU would gain."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from perfclinic import InputError, assess
from perfclinic.model.facts import Working
from perfclinic.model.porting import ESTIMATE, Porting, Target
from perfclinic.porting.result_json import porting_document
from perfclinic.porting.workload import COUNT
from perfclinic.readers.machines.loading import load_machine
from perfclinic_site.cli.terminal import print_json, print_lines, wrapped


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="an assessment folder")
    parser.add_argument(
        "--machine",
        type=Path,
        action="append",
        default=[],
        metavar="FILE_OR_DIR",
        help="a machine file or tool output to compare with, besides the folder's machines; may be repeated",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(options: Namespace) -> int:
    machines = [load_machine(path) for path in options.machine]
    names = [machine.name for machine in machines]
    for path, name in zip(options.machine, names, strict=True):
        if names.count(name) > 1:
            raise InputError(f"{path}: two machines are called “{name}”. Give each a name of its own.")
    result = assess(options.folder, machines=machines)
    if not (porting := result.porting):
        raise InputError(
            f"{options.folder}: there is no machine to compare with. Add --machine FILE. {COUNT}"
        )
    unused = [file.error for file in result.files if file.error and not file.exclusion]
    if options.json:
        print_json(porting_document(porting) | {"file_errors": unused})
    else:
        print_lines([f"{result.name}: would it pay?", *_advice(porting), *_section("Files not used", unused)])
    return 0


def _advice(porting: Porting) -> Iterator[str]:
    yield wrapped("", f"{ESTIMATE} {porting.baseline}")
    yield from _section("The code", map(_working, porting.workings))
    for target in porting.targets:
        yield from _target(target)
    yield from _section("Assumptions", porting.assumptions)
    yield from _section("Next", porting.to_measure)


def _target(target: Target) -> Iterator[str]:
    verdict = f"{target.verdict.shape} {target.verdict.label}"
    yield f"\n{target.name}  {verdict}  {target.range_text}".rstrip()
    rows = [
        ("Why", target.rule),
        ("Compares", target.compares),
        ("Limit", target.limit_label),
        *(("Working", _working(working)) for working in target.workings),
        *(("Assumes", assumption) for assumption in target.assumptions),
        *(("Next", step) for step in target.to_measure),
    ]
    above = ""
    for label, text in rows:
        if text:
            yield wrapped(f"  {label * (label != above):<9}", text)
            above = label


def _working(working: Working) -> str:
    steps = ("".join(term.text for term in working.terms), working.result.text)
    return f"{working.label}: {' = '.join(filter(None, steps))}"


def _section(heading: str, texts: Iterable[str]) -> list[str]:
    lines = [wrapped("  ", text, indent=4) for text in texts]
    return [f"\n{heading}", *lines] if lines else []
