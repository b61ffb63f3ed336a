"""`perfclinic assess`: score a folder, without a database or a server."""

import gc
from argparse import ArgumentParser, Namespace
from pathlib import Path

from perfclinic import InputError, Result, assess
from perfclinic_site.cli.sections import TerminalWriter
from perfclinic_site.cli.terminal import print_json, print_lines
from reports.document_json import as_json
from reports.sections import sections


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="evidence, and optionally assessment.toml")
    parser.add_argument("--method", metavar="NAME_OR_FILE", help="standard, workbook or a method file")
    add_outputs(parser)


def add_outputs(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--pdf", type=Path, metavar="FILE", help="also write the report")


def run(options: Namespace) -> int:
    gc.set_threshold(50_000, 100)  # The facts live until the command ends, so a second look frees nothing.
    result, pdf = assess(options.folder, options.method), options.pdf
    if pdf:
        write_pdf(result, pdf)
    if options.json:
        print_json(as_json(result))
    else:
        ending = (
            f"The report is in {pdf}." if pdf else "For the charts, workings and sources, add --pdf FILE."
        )
        lines = TerminalWriter().sections(sections(result))
        print_lines([f"{result.name} ({result.method.title})", *lines, "", ending])
    return 0


def write_pdf(result: Result, path: Path) -> None:
    from reports.document import Edition
    from reports.pdf import render_pdf

    content = render_pdf(result, Edition())
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"{path}: {error.strerror}. Name a file in a folder that you can write to."
        ) from error
