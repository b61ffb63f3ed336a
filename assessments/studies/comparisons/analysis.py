"""How a stored comparison is worked out, and the example."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile

from assessments.models import Study, User
from assessments.studies import services
from assessments.studies.results import Analysis, Sides
from perfclinic.studies.comparison import TOLERANCE, Comparison, compare

SIDES = ("before", "after")
EXAMPLE = Path(__file__).with_name("example")
EXAMPLE_NOTE = (
    "Real timings, 15 interleaved repeats; the labels are made up. "
    "The work of solve was cut by 20% and that of output raised by 20%."
)


def _work_out(sides: Sides, options: Mapping[str, Any]) -> Comparison:
    return compare(sides["before"], sides["after"], **options)


COMPARISON = Analysis(Comparison, _work_out)


def add_example(owner: User) -> Study:
    study = Study(kind=Study.Kind.COMPARISON, owner=owner, title="Example: three tasks", note=EXAMPLE_NOTE)
    study.options = {"changed": ["commit"], "tolerance": TOLERANCE}
    files = {side: [ContentFile((EXAMPLE / f"{side}.csv").read_bytes(), f"{side}.csv")] for side in SIDES}
    return services.create(study, files)


run_job = COMPARISON.run_job
