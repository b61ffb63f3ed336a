"""`perfclinic read`: say what each file is and what it holds."""

import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from perfclinic.files.archives import is_archive, unpack
from perfclinic.files.folder import evidence_at, files_below
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import number, quantity
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.metrics import METRICS
from perfclinic.readers.reading import Reading
from perfclinic.readers.recognising import read_file
from perfclinic.readers.registry import title_of
from perfclinic_site.cli.terminal import print_json, print_lines, wrapped


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="tool output, tables or archives")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(options: Namespace) -> int:
    readings = [named for path in options.files for file in _files(path) for named in _read(file)]
    if options.json:
        print_json([_entry(name, reading) for name, reading in readings])
    else:
        print_lines(line for name, reading in readings for line in _lines(name, reading))
    if errors := [reading.error for _, reading in readings if reading.error]:
        sys.stdout.flush()
        raise InputError(errors[0] + (f" ({len(errors)} files cannot be used.)" if errors[1:] else ""))
    return 0


def _files(path: Path) -> list[EvidenceFile]:
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{path}: this is a pipe or a device. Save the output to a file first.")
    files = list(files_below(path)) if path.is_dir() else [evidence_at(path, str(path))]
    if not files:
        raise InputError(f"{path}: this folder holds no evidence. Name the files to read.")
    return files


def _read(file: EvidenceFile) -> list[tuple[str, Reading]]:
    if not (file.size and is_archive(file)):
        return [(file.name, read_file(file))]
    with tempfile.TemporaryDirectory() as scratch:
        try:
            unpacked = unpack(file, Path(scratch))
        except InputError as error:
            return [(file.name, Reading("archive", error=str(error)))]
        itself = [(file.name, Reading("archive", warnings=tuple(unpacked.warnings)))]
        members = [(member.name, read_file(member)) for member in unpacked.files]
        return itself * bool(unpacked.warnings or not members) + members


def _entry(name: str, reading: Reading) -> dict[str, Any]:
    return {
        "name": name,
        "format": reading.format,
        "values": reading.values,
        "warnings": list(reading.warnings),
        "error": reading.error,
        "outputs": [asdict(output) for output in reading.outputs],
        "runs": [{"id": run.id, "line": run.source.line, "label": run.label} for run in reading.runs],
    }


def _lines(name: str, reading: Reading) -> Iterator[str]:
    parts = [(title_of(o.format) + f" {o.version}", o.values) for o in reading.outputs]
    for title, values in parts or [(title_of(reading.format), reading.values)]:
        yield f"{name}: {title}".rstrip()
        yield from (
            wrapped(f"  {key:<26}", _shown(key, value)) for key, value in values.items() if value is not None
        )
    yield from (wrapped("  warning: ", warning, indent=4) for warning in reading.warnings)
    if reading.error and not reading.is_unknown:  # The command's own error gives the cure, once.
        yield wrapped("  error: ", reading.error, indent=4)


def _shown(key: str, value: Any) -> str:
    if not isinstance(value, int | float):
        return str(value)
    metric = METRICS.get({"l3_cache": "last_level_cache"}.get(key, key))
    return quantity(value, metric.unit, 7) if metric else number(value, 6)
