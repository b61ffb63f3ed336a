"""The worked examples that a new site offers."""

import tomllib
from pathlib import Path

from django.db import transaction

from assessments.common.editing.turns import one_at_a_time
from assessments.examples import program
from assessments.examples.importing import import_folder
from assessments.issuing.reports.services import fingerprint, issue_report
from assessments.models import Assessment, User
from assessments.results.services import write_note
from assessments.scoring.case import result_of

HERE = Path(__file__).parent


@transaction.atomic
def add_examples(by: User) -> list[Assessment]:
    """Add those that the site lacks, and return them."""
    one_at_a_time("examples")
    examples = tomllib.loads((HERE / "examples.toml").read_text(encoding="utf-8"))
    present = set(Assessment.objects.filter(is_example=True).values_list("code__name", flat=True))
    # The queue shows the newest first.
    missing = [folder for folder in reversed(examples) if examples[folder]["name"] not in present]
    added = []
    for folder in missing:
        if folder == program.FOLDER.name:
            added += _add_cure(by, **examples[folder])
        else:
            added.append(_add(HERE / "cases" / folder, by, **examples[folder]))
    return added[::-1]


def _add(folder: Path, by: User, name: str, summary: str, previous: Assessment | None = None) -> Assessment:
    assessment = import_folder(folder, by, name=name, is_example=True, previous=previous)
    write_note(assessment, by, "summary", summary.strip())
    return assessment


def _add_cure(by: User, name: str, summary: str, reassessment: str) -> list[Assessment]:
    """An issued assessment, and its reassessment, which is left for the newcomer to issue."""
    commands = "\n".join(["```sh", "perfclinic example", *program.commands(), "```"])
    before = _add(program.FOLDER / "before", by, name, summary)
    issue_report(before, by, version=1, confirmed=fingerprint(result_of(before)))
    return [before, _add(program.FOLDER / "after", by, name, f"{reassessment}\n{commands}", previous=before)]
