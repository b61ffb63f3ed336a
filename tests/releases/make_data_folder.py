"""Keeps a data folder and a backup of this release, in data_folders/VERSION/.

Run `python -m tests.releases.make_data_folder` just before a release, and never again for that version.
"""

import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from perfclinic.version import VERSION

KEPT = Path(__file__).parent / "data_folders"


def make(data, target):
    from django.db import connection

    from assessments.models import Job
    from assessments.operations import schema
    from assessments.operations.backups.saving import back_up
    from tests.releases.data_folder_contents import fill

    schema.migrate()
    expected = fill()
    Job.objects.update(worker="")  # It names this machine.
    connection.cursor().execute("VACUUM")
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    back_up(target / "backup.zip")
    connection.close()
    shutil.make_archive(target / "folder", "zip", data)
    (target / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith("PERFCLINIC_")]:
            del os.environ[name]
        os.environ |= {
            "DJANGO_SETTINGS_MODULE": "perfclinic_site.settings",
            "PERFCLINIC_DATA": folder,
            "PERFCLINIC_SECRET_KEY": "only for tests",
        }
        django.setup()
        make(folder, KEPT / VERSION)
    print(f"Wrote {KEPT / VERSION}")
