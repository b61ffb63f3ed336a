"""Keeps an export made by this release, as exports/VERSION.zip.

Run `python -m tests.releases.make_export` just before a release, and never again for that version.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from perfclinic.version import VERSION

KEPT = Path(__file__).parent / "exports"


def make(target):
    from assessments.models import User
    from assessments.operations import schema
    from assessments.scoring.changes import decide
    from tests.assessments.transfer.contents import exported, rich_assessment

    schema.migrate()
    owner = User.objects.create_user("owner@example.org", name="Owner")
    assessor = User.objects.create_user("assessor@example.org", name="Assessor", role="assessor")
    assessment = rich_assessment(owner, assessor)
    decide(assessment, assessor, "edited the summary", "wording", "search/gpu", "Profile the pair kernel.")
    if assessment.reports.filter(files={}).exists():
        raise SystemExit("A report could not be made. The log above says why.")
    target.parent.mkdir(exist_ok=True)
    target.write_bytes(exported(assessment))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith("PERFCLINIC_")]:
            del os.environ[name]
        os.environ |= {"DJANGO_SETTINGS_MODULE": "perfclinic_site.settings", "PERFCLINIC_DATA": folder}
        django.setup()
        make(KEPT / f"{VERSION}.zip")
    print(f"Wrote {KEPT / VERSION}.zip")
