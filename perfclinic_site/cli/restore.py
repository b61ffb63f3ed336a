"""`perfclinic restore`: an empty site filled from a backup."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from perfclinic.model.errors import InputError
from perfclinic_site.cli import starting
from perfclinic_site.cli.backup import explained, files_in, report_faults
from perfclinic_site.cli.terminal import print_lines


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an archive from `perfclinic backup`")
    parser.add_argument(
        "--take-over-storage",
        action="store_true",
        help="keep the files of the site that this one replaces, which must never run again",
    )
    starting.add_data_option(parser)


def run(options: Namespace) -> int:
    starting.stop_on_signals()
    if not options.file.is_file():
        raise InputError(f"There is no file {options.file}.")
    with starting.site(options.data):
        from assessments.operations.backups.restoring import restore

        starting.check_storage()
        with explained(f"Cannot restore {options.file}"):
            manifest = restore(options.file, take_over_storage=options.take_over_storage)
    restored = f"Restored the database and {files_in(manifest)}, as they were at {manifest.made_at}."
    print_lines([restored, *starting.whereabouts()])
    return report_faults(manifest)
