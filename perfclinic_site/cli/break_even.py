"""`perfclinic break-even`: the size from which threads, compilation, processes or a GPU pay."""

from argparse import ArgumentParser, Namespace

from perfclinic.model.errors import InputError
from perfclinic.porting.break_even import KINDS, break_even, parse
from perfclinic.porting.result_json import break_even_document
from perfclinic_site.cli.terminal import print_json, print_lines, wrapped


def add_options(parser: ArgumentParser) -> None:
    kinds = parser.add_subparsers(required=True, dest="kind", metavar="KIND")
    for name, kind in KINDS.items():
        summary = f"{kind.title}: {kind.formula}"
        options = kinds.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for each in kind.parameters:
            hint = f"{each.label}, such as {each.example.replace(' ', '')}".replace("%", "%%")
            options.add_argument(
                f"--{each.key}", required=each.required, metavar=each.kind.upper(), help=hint
            )
        hint = f"what work is counted in, in the plural (default: {kind.unit})"
        options.add_argument("--unit", default="", help=hint)
        options.add_argument("--json", action="store_true", help="print one JSON document")


def run(options: Namespace) -> int:
    kind, values = KINDS[options.kind], {}
    for parameter in kind.parameters:
        try:
            if (text := getattr(options, parameter.key)) is not None:
                values[parameter.key] = parse(parameter, text)
        except InputError as error:
            raise InputError(f"--{parameter.key}: {error}") from error
    found = break_even(options.kind, values, options.unit)
    if options.json:
        print_json(break_even_document(found))
    else:
        details = (wrapped("  ", text, indent=4) for text in (found.working, *found.assumptions))
        print_lines([wrapped(f"{kind.title}: ", found.sentence, indent=2), *details])
    return 0
