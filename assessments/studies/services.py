"""Making, changing and deleting a study."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.core.files import File
from django.db import transaction

from assessments.common.jobs import queue
from assessments.common.storage import Stored, discard, storing
from assessments.evidence.names import distinct_names, safe_name
from assessments.models import Job, Study, StudyInput, StudyResult


def create(study: Study, sides: Mapping[str, Sequence["File[bytes]"]]) -> Study:
    """Save a new study with its files. Where there are no sides, the one key is ""."""
    with adding(study, sides) as inputs:
        study.save()
        StudyInput.objects.bulk_create(inputs)
        queue.ensure(None, study.kind, [study.pk])
    return study


@contextmanager
def adding(study: Study, sides: Mapping[str, Sequence["File[bytes]"]]) -> Iterator[list[StudyInput]]:
    """Stores the files, then gives a transaction in which to save their rows. All are kept, or none."""
    inputs = []
    with storing(study.pk) as store:
        for side, files in sides.items():
            names = distinct_names((safe_name(file.name or "") for file in files), [])
            for name, file in zip(names, files, strict=True):
                key, checksum, size = store(file)
                inputs.append(
                    StudyInput(study=study, side=side, name=name, sha256=checksum, size=size, storage_key=key)
                )
        with transaction.atomic():
            yield inputs


def set_options(study: Study, **options: Any) -> None:
    study.options |= options
    study.save(update_fields=["options"])
    try_again(study)


def try_again(study: Study) -> None:
    """After a failure, and after any change to its files or options."""
    StudyResult.objects.filter(study=study).delete()
    queue.retry(queue.ensure(None, study.kind, [study.pk])[study.pk])


def delete(study: Study) -> None:
    with transaction.atomic():
        study.lock()
        files = [Stored(each.storage_key, each.sha256, each.size) for each in study.inputs.all()]
        Job.objects.filter(kind=study.kind, target=study.pk).delete()
        study.delete()
    discard(files)
