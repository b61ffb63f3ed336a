"""`perfclinic plan`: write job scripts that fill an assessment folder on a cluster."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from perfclinic.assessing import assess_inputs
from perfclinic.files.folder import load_folder
from perfclinic.measuring.kit.kit import Kit, kit_number, plan_kit
from perfclinic.measuring.kit.options import OPTIONS
from perfclinic.measuring.kit.texts import BUILD, RUN
from perfclinic.model.errors import InputError
from perfclinic_site.cli.terminal import print_lines, wrapped


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="an assessment folder, which may be empty")
    parser.add_argument("--scheduler", choices=["slurm"], default="slurm", help="the cluster's scheduler")
    for key, option in OPTIONS.items():
        parser.add_argument(f"--{key.replace('_', '-')}", help=option.help)


def run(options: Namespace) -> int:
    folder = options.folder
    if not folder.is_dir():
        raise InputError(f"{folder}: this is not a folder. Make it, or give an assessment folder.")
    inputs = load_folder(folder)
    given = {key: text for key in OPTIONS if (text := getattr(options, key)) is not None}
    last = max((kit_number(f"{path.name}/") for path in folder.glob("kit-*")), default=0)
    kit = plan_kit(inputs, assess_inputs(inputs), given, after=last)
    if kit.jobs:
        print_lines(_overview(kit, kit.write(folder)))
    else:
        print_lines([wrapped("", note) for note in kit.notes] or ["Nothing is missing or unsettled."])
    return 0


def _overview(kit: Kit, folder: Path) -> Iterator[str]:
    yield from (wrapped(f"{job.name:<15}", job.purpose) for job in kit.jobs)
    yield f"\n{wrapped('', kit.cost)}\n"
    yield from (wrapped("- ", note) for note in kit.notes)
    yield f"\nThe kit is in {folder}. On the cluster, read {RUN} and {BUILD},"
    yield "then run: bash submit.sh CODE_FOLDER. README.txt has the steps."
