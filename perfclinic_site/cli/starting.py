"""What the commands that open a site share: its settings, and one line for whatever is wrong with them."""

import logging
import os
import signal
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import Error as DatabaseError

from perfclinic.model.errors import InputError
from perfclinic_site import data_folder, environment

PANGO = (
    "Install Pango: `sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 "
    "fonts-noto-core` on Debian or Ubuntu, `sudo dnf install pango` on Fedora, `brew install pango` on macOS."
)
OTHER_STORAGE = (
    "The site's uploads are not in this process's storage. "
    "Every process needs the same data folder, or the same PERFCLINIC_STORAGE."
)

logger = logging.getLogger(__name__)


def add_data_option(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Other settings are environment variables, such as PERFCLINIC_DATABASE_URL: "
        "see docs/operate/deploying.md."
    )
    default = str(data_folder.location()).replace("%", "%%")
    parser.add_argument("--data", type=Path, metavar="DIR", help=f"the data folder (default: {default})")


def stop_on_signals() -> None:
    """SIGTERM tidies up as Ctrl-C does."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)


def check_weasyprint() -> None:
    """In a child process, because only a worker needs it in memory, and only for its first PDF."""
    probe = subprocess.run([sys.executable, "-P", "-c", "import weasyprint"], capture_output=True, text=True)
    if probe.returncode:
        reason = probe.stderr.strip().rpartition("\n")[2][:100]
        raise InputError(f"WeasyPrint, which makes the PDFs, cannot load ({reason}). {PANGO}")


def folder_of(data: Path | None) -> Path:
    return data.expanduser().absolute() if data else data_folder.location()


@contextmanager
def site(data: Path | None) -> Iterator[None]:
    """Sets Django up. A fault of the settings, the folder or the database becomes an InputError."""
    folder = folder_of(data)
    # In the environment, so that child processes have them too.
    os.environ |= {"PERFCLINIC_DATA": str(folder), "DJANGO_SETTINGS_MODULE": "perfclinic_site.settings"}
    for name, meant in environment.misspelt().items():
        print(f"perfclinic: {name} is not a setting. Did you mean {meant}?", file=sys.stderr)
    try:
        data_folder.check_writable(folder)
        django.setup()
        yield
    except ImproperlyConfigured as error:
        raise InputError(str(error)) from error
    except (OSError, DatabaseError) as error:
        if isinstance(error, DatabaseError) and environment.text("DATABASE_URL"):
            reason = str(error).partition("\n")[0].rstrip(".")
            raise InputError(f"Cannot use the database of PERFCLINIC_DATABASE_URL: {reason}.") from error
        fault = "it is a file" if folder.is_file() else getattr(error, "strerror", None) or error
        raise InputError(
            f"Cannot use the data folder {folder}: {fault}. Mend that, or choose another with --data."
        ) from error


def check_storage() -> None:
    """Only reads, so that a site whose disk is full still starts."""
    from django.core.files.storage import default_storage

    try:
        default_storage.exists("probe")
    except Exception as error:  # Each backend has errors of its own, whose text may hold its keys.
        backend = settings.STORAGES["default"]["BACKEND"]
        reason = error if isinstance(error, ImproperlyConfigured) else type(error).__name__
        raise InputError(f"Cannot use the storage {backend}: {reason}. Check PERFCLINIC_STORAGE.") from error


def claim_storage() -> None:
    from assessments.common.storage import is_full
    from assessments.operations import storage_claim

    try:
        storage_claim.claim()
    except InputError:
        raise
    except Exception as error:
        if not is_full(error):  # Then the next start claims it.
            reason = getattr(error, "strerror", None) or type(error).__name__
            cure = "The site must be allowed to list, read, write and delete its files."
            raise InputError(f"Cannot use the storage: {reason}. {cure}") from error
    _warn_of_other_storage()


def _warn_of_other_storage() -> None:
    """The usual mistake on a second machine: the site's database, but a data folder of its own."""
    from django.core.files.storage import default_storage

    from assessments.models import Evidence

    keys = Evidence.objects.values_list("storage_key", flat=True)[:5]
    if keys and not any(map(default_storage.exists, keys)):
        logger.error(OTHER_STORAGE)


def whereabouts() -> list[str]:
    lines = []
    if environment.text("DATABASE_URL"):
        lines.append(f"Database: {settings.DATABASES['default']['NAME']} on PostgreSQL")
    if environment.text("STORAGE"):
        lines.append(f"Files: {settings.STORAGES['default']['BACKEND']}")
    return lines if len(lines) == 2 else [f"Data folder: {settings.DATA_DIR}", *lines]
