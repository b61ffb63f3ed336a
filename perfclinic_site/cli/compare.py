"""`perfclinic compare`: did it really get faster?"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from perfclinic.files.folder import file_at, files_below
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.units import parse_ratio
from perfclinic.studies.comparison import TOLERANCE, compare
from perfclinic.studies.comparison.result_json import json_document
from perfclinic_site.cli import compare_folders
from perfclinic_site.cli.compare_table import comparison_lines, warn_of_gaps
from perfclinic_site.cli.terminal import print_json, print_lines


def add_options(parser: ArgumentParser) -> None:
    what = "a table, sacct's output or a benchmark tool's JSON; a folder of those; or an assessment folder"
    parser.add_argument("before", type=Path, metavar="BEFORE", help=what)
    parser.add_argument("after", type=Path, metavar="AFTER", help="the same, after the change")
    parser.add_argument(
        "--changed",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a column, or an assessment's key, that differs on purpose, such as commit; may be repeated",
    )
    parser.add_argument(
        "--result",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a column that the runs gave or recorded, such as checksum, and so no setting; may be repeated",
    )
    parser.add_argument(
        "--tolerance",
        type=_tolerance,
        default=TOLERANCE,
        metavar="SHARE",
        help="changes within this do not count (default 2%%)",
    )
    parser.add_argument("--fail-on", choices=["slower"], help="exit with 1 if a task or the total is slower")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--pdf", type=Path, metavar="FILE", help="for two assessments, write the report")


def run(options: Namespace) -> int:
    assessments = [path for path in (options.before, options.after) if compare_folders.is_assessment(path)]
    if len(assessments) == 2:
        return compare_folders.run(options)
    if assessments:
        raise InputError(f"{assessments[0]}: only this side is an assessment. Give two, or two sets of runs.")
    if options.pdf:
        raise InputError("--pdf is for two assessment folders. Leave it out to compare runs.")
    sides = _files(options.before), _files(options.after)
    found = compare(*sides, changed=options.changed, results=options.result, tolerance=options.tolerance)
    if options.json:
        print_json(json_document(found))
    else:
        print_lines(comparison_lines(found))
    if options.fail_on and any(
        time.fails_a_gate for time in (found.total.time, *(task.time for task in found.tasks))
    ):
        return 1
    if options.fail_on:
        lost = [task.name for task in found.unmatched if task.side == "before"]
        warn_of_gaps([(task.name, task.time) for task in found.tasks], options.tolerance, lost)
    return 0


def _tolerance(text: str) -> float:
    try:
        share = parse_ratio(text)
    except InputError as error:
        raise ArgumentTypeError(str(error).rstrip(".")) from error
    if not 0 <= share < 1:
        raise ArgumentTypeError("give a share under 100%, such as 5% or 0.05")
    return share


def _files(path: Path) -> list[EvidenceFile]:
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{path}: this is a pipe or a device. Save the output to a file first.")
    if not path.is_dir():
        return [file_at(path, str(path))]
    if files := [file_at(path / file.name, str(path / file.name)) for file in files_below(path)]:
        return files
    raise InputError(f"{path}: this folder holds no runs. Name the file to compare.")
