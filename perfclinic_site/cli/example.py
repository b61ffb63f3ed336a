"""`perfclinic example`: write a small program with one flaw, to try `diagnose` on."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from assessments.examples.program import SOURCE, commands
from perfclinic.model.errors import InputError
from perfclinic_site.cli.terminal import print_lines


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, nargs="?", default=Path(), metavar="DIR", help="default: this one"
    )


def run(options: Namespace) -> int:
    target, source = options.folder / SOURCE.name, SOURCE.read_bytes()
    try:
        if target.exists() and target.read_bytes() != source:
            raise InputError(f"{target} is there already, and differs. Move it away, or name another folder.")
        options.folder.mkdir(parents=True, exist_ok=True)
        target.write_bytes(source)
    except OSError as error:
        raise InputError(f"{target}: {error.strerror}. Name a folder that you can write to.") from error
    steps = commands()
    if options.folder != Path():
        steps.insert(0, shlex.join(["cd", str(options.folder)]))
    print_lines(
        [f"Wrote {target}. Find its flaw, mend it, and see what that gained:\n", *(f"  {s}" for s in steps)]
    )
    return 0
