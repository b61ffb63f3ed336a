"""Prints what a site holds once its jobs have ended, and after the next day's tidying."""

import json
import time
from datetime import timedelta

import django

django.setup()

from assessments.common.storage import Stored, read_intact  # noqa: E402
from assessments.models import Assessment, Job  # noqa: E402
from assessments.operations.tidying import remove_strays  # noqa: E402

for _ in range(300):
    if Job.objects.filter(state__in=["waiting", "running"]).exists():
        time.sleep(0.1)
remove_strays(older_than=timedelta())

found = [
    {
        "jobs": list(assessment.jobs.order_by("kind").values_list("kind", "state")),
        "losses": dict(assessment.jobs.values_list("kind", "losses")),
        "events": list(assessment.events.values_list("summary", flat=True)),
        "pdfs": [read_intact(Stored(**each.files["pdf"]))[:4].decode() for each in assessment.reports.all()],
        "keys": [file["key"] for each in assessment.reports.all() for file in each.files.values()],
    }
    for assessment in Assessment.objects.all()
]
print(json.dumps(found))
