"""Points this process at another site's database and files, without starting a server."""

import os
from contextlib import contextmanager
from unittest.mock import patch

from django.db import connections
from django.test import override_settings

from perfclinic_site import environment


@contextmanager
def other_site(folder, database_url=""):
    """A test that uses it needs `django_db_blocker.unblock()`, or one of the database fixtures."""
    with patch.dict(os.environ, PERFCLINIC_DATA=str(folder), PERFCLINIC_DATABASE_URL=database_url):
        database = connections.configure_settings({"default": environment.database(folder)})
        usual = connections["default"]
        with patch.dict(connections.settings, database), override_settings(MEDIA_ROOT=folder / "files"):
            connections["default"] = connections.create_connection("default")
            try:
                yield folder
            finally:
                connections["default"].close()
                connections["default"] = usual
