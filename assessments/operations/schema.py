"""Whether a database's tables are those of this release, and bringing them up to date."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.management import call_command
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from perfclinic.model.errors import InputError
from perfclinic.version import VERSION

LOCK = int.from_bytes(b"perfclin")  # PostgreSQL names its advisory locks by number.


def applied(database: str = "default") -> list[tuple[str, str]]:
    """The migrations that the database has had. Refuses one that a later release has changed."""
    loader = MigrationLoader(connections[database])
    if any(app == "assessments" for app, _ in loader.applied_migrations.keys() - loader.disk_migrations):
        raise InputError(
            f"The database is from a later release than this one, {VERSION}. Upgrade Perfclinic."
        )
    return [migration for migration in loader.applied_migrations if migration in loader.graph.nodes]


def is_current() -> bool:
    return set(applied()).issuperset(MigrationLoader(None).graph.nodes)


def tables(database: str = "default") -> list[type[Model]]:
    """The models as this database has them, which may be as an earlier release left them."""
    state = MigrationLoader(None).graph.make_state(applied(database))
    return list(state.apps.get_models(include_auto_created=True))


def create_like_site(database: str) -> None:
    """Gives an empty database the tables of the site's own, and no rows."""
    executor = MigrationExecutor(connections[database])
    wanted = applied()
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(wanted, [step for step in plan if (step[0].app_label, step[0].name) in wanted])


def migrate(database: str = "default") -> None:
    """Processes that start together take turns, and all but the first find nothing to do."""
    with _locked(database):
        applied(database)
        call_command("migrate", database=database, interactive=False, verbosity=0)


@contextmanager
def _locked(database: str) -> Iterator[None]:
    """Either lock ends with its process, however that ends."""
    connection = connections[database]
    if connection.vendor == "sqlite":
        # On the folder: closing the database file would drop SQLite's own locks on it.
        folder = os.open(Path(connection.settings_dict["NAME"]).parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)
    else:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [LOCK])
        try:
            yield
        finally:
            connection.close()
