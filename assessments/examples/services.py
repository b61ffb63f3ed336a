"""The worked examples that a new site offers."""

import tomllib
from pathlib import Path

from django.db import transaction

from assessments.common.editing.turns import one_at_a_time
from assessments.examples.importing import import_folder
from assessments.models import Assessment, User
from assessments.results.services import write_note

HERE = Path(__file__).parent


@transaction.atomic
def add_examples(by: User) -> list[Assessment]:
    """Add those that the site lacks, and return them."""
    one_at_a_time("examples")
    examples = tomllib.loads((HERE / "examples.toml").read_text(encoding="utf-8"))
    present = set(Assessment.objects.filter(is_example=True).values_list("code__name", flat=True))
    # The queue shows the newest first.
    missing = [folder for folder in reversed(examples) if examples[folder]["name"] not in present]
    return [_add(folder, by, **examples[folder]) for folder in missing][::-1]


def _add(folder: str, by: User, name: str, summary: str) -> Assessment:
    assessment = import_folder(HERE / "cases" / folder, by, name=name, is_example=True)
    write_note(assessment, by, "summary", summary.strip())
    return assessment
