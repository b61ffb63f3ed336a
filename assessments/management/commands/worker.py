import os
import signal
from argparse import SUPPRESS
from threading import Thread
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from assessments.operations.process import poll
from assessments.operations.runner import serve


class Command(BaseCommand):
    help = "Runs background jobs: through Celery if PERFCLINIC_REDIS_URL is set, else by polling."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--end-with-parent", action="store_true", help=SUPPRESS)
        parser.add_argument("--runner", metavar="SCRATCH", help=SUPPRESS)

    def handle(self, *args: Any, end_with_parent: bool, runner: str | None, **options: Any) -> None:
        if runner:
            serve(runner)
        if end_with_parent:
            Thread(target=_stop_when_input_closes, daemon=True).start()
        if settings.REDIS_URL:
            from assessments.operations.celery_worker import app

            app.worker_main(["--quiet", "worker"])
        else:
            poll()


def _stop_when_input_closes() -> None:
    """The parent holds the other end of the pipe, which closes even if it is killed."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
