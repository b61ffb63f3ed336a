"""`perfclinic worker`: background jobs, beside any number of `perfclinic serve --no-worker`."""

import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from django.conf import settings
from django.core.management import call_command

from perfclinic.files.method_file import site_methods
from perfclinic_site.cli import starting


def add_options(parser: ArgumentParser) -> None:
    starting.add_data_option(parser)


def run(options: Namespace) -> int:
    starting.stop_on_signals()
    with suppress(KeyboardInterrupt):
        site_methods()
        starting.check_weasyprint()
        with starting.site(options.data):
            starting.check_storage()
            print(*starting.whereabouts(), sep="\n", flush=True)
            _wait_for_tables()
            starting.claim_storage()
        source = "Celery over Redis" if settings.REDIS_URL else "the database"
        print(f"The worker is taking jobs from {source} (Ctrl-C stops it).", flush=True)
        call_command("worker")
    return 0


def _wait_for_tables() -> None:
    """A worker never migrates: one that was upgraded early would break the web processes."""
    from assessments.operations import schema

    if not schema.is_current():
        print("Waiting for `perfclinic serve` to bring the database up to date.", flush=True)
        while not schema.is_current():
            time.sleep(1)
