"""`perfclinic backup`: the database and files in one archive."""

import sys
import traceback
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from django.db import Error as DatabaseError

from perfclinic.model.errors import InputError
from perfclinic_site import data_folder, environment
from perfclinic_site.cli import starting
from perfclinic_site.cli.terminal import print_lines

if TYPE_CHECKING:
    from assessments.operations.backups.archive import Manifest


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the archive to make, such as site.zip")
    starting.add_data_option(parser)


def run(options: Namespace) -> int:
    starting.stop_on_signals()
    folder = starting.folder_of(options.data)
    if not environment.text("DATABASE_URL") and not (folder / data_folder.DATABASE).exists():
        cure = "Name its data folder with --data, or set PERFCLINIC_DATABASE_URL if it is on PostgreSQL."
        raise InputError(f"There is no site in {folder}. {cure}")
    with starting.site(options.data):
        from assessments.operations import schema
        from assessments.operations.backups.saving import back_up

        if not schema.applied():
            raise InputError("The database holds no site, so there is nothing to back up.")
        starting.check_storage()
        with explained(f"Cannot write the backup {options.file}"):
            manifest = back_up(options.file)
    print_lines(
        [f"Backed up the database and {files_in(manifest)} to {options.file}.", *starting.whereabouts()]
    )
    if manifest.faults and not manifest.files:
        print(f"perfclinic: {starting.OTHER_STORAGE}", file=sys.stderr)
        return 1
    return report_faults(manifest)


@contextmanager
def explained(opening: str) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError, DatabaseError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(".")
        place = f" ({name})" if (name := getattr(error, "filename", None)) else ""
        raise InputError(f"{opening}: {reason}{place}.") from error
    except Exception as error:  # Each storage has errors of its own, whose text may hold its keys.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise InputError(
            f"{opening}: {type(error).__name__} in {frame.filename}, line {frame.lineno}."
        ) from error


def files_in(manifest: "Manifest") -> str:
    return "1 file" if len(manifest.files) == 1 else f"{len(manifest.files):,} files"


def report_faults(manifest: "Manifest") -> int:
    for key, fault in sorted(manifest.faults.items()):
        print(
            f"perfclinic: The stored file {key} was already {fault}. Look in an older backup.",
            file=sys.stderr,
        )
    return 1 if manifest.faults else 0
