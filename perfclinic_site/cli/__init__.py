"""The `perfclinic` command. Only the chosen verb's module is imported, to start quickly."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from perfclinic.model.errors import InputError
from perfclinic.version import VERSION

# Each is a module here, with add_options(parser) and run(options).
VERBS = {
    "serve": "run the web application and its job worker",
    "diagnose": "run a command, and name what slows it and where",
    "example": "write a small program with one flaw, to try diagnose on",
    "assess": "score an assessment folder",
    "read": "say what each file is and what it holds",
    "port": "estimate what another machine or GPU would gain",
    "break-even": "estimate the size from which threads, compilation, processes or a GPU pay",
    "plan": "write job scripts that fill an assessment folder on a cluster",
    "measure": "run a command on this machine, into an assessment folder",
    "compare": "compare two sets of runs, or two assessment folders",
    "history": "find the steps in a benchmark history",
    "trace": "analyse an execution trace",
    "push": "send an assessment folder to a Perfclinic site",
    "worker": "run background jobs for a site, without the web application",
    "backup": "copy a site's database and files into one archive, while it runs",
    "restore": "fill an empty site from a backup",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def main(arguments: Sequence[str] | None = None) -> int:
    # Facts form no cycles, and at the default rate, looking for some is a third of a long listing's time.
    gc.set_threshold(50_000)
    words = list(sys.argv[1:] if arguments is None else arguments)
    options = _parser(words[0] if words else "").parse_args(words)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except InputError as error:
        print("perfclinic:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has left; Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    return status


def _parser(chosen: str) -> Parser:
    # Abbreviated flags would stop working when a later release adds a similar one.
    parser = Parser(
        "perfclinic", description="Performance assessments of scientific codes.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"perfclinic {VERSION}")
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")
    for verb, summary in VERBS.items():
        options = verbs.add_parser(verb, help=summary, description=summary, allow_abbrev=False)
        if verb == chosen:
            module = _load(verb)
            module.add_options(options)
            options.set_defaults(run=module.run)
    return parser


def _load(verb: str) -> ModuleType:
    # Importing makes no garbage, and searching for it would slow every start.
    gc.disable()
    try:
        return import_module(f"{__name__}.{verb.replace('-', '_')}")
    finally:
        gc.freeze()
        gc.enable()
