"""Working out a history, and changing its files and directions."""

import glob
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.files import File
from django.db.models import Case, Value, When

from assessments.common.storage import Stored, discard
from assessments.models import Study, StudyInput
from assessments.studies import services as studies
from assessments.studies.results import Analysis, Sides
from perfclinic.model.errors import InputError
from perfclinic.model.history import History
from perfclinic.studies.history.analysing import analyse

# The upload before the current one is kept, because an archive's faults only show after it is stored.
CURRENT, EARLIER, ARRIVING = "", "earlier", "arriving"


def _work_out(sides: Sides, options: Mapping[str, Any]) -> History:
    globs = [glob.escape(name) for name in options.get("higher_is_better", [])]
    history = analyse(sides.get(CURRENT, []), higher_is_better=globs)
    if name := next((each.name for each in history.benchmarks if "\0" in each.name), None):
        raise InputError(f"The name of the benchmark {name!r} holds a NUL character. Remove it.")
    return history


HISTORY = Analysis(History, _work_out)


def marked_higher(study: Study) -> list[str]:
    """The benchmarks for which the person said that higher is better."""
    return list(study.options.get("higher_is_better", []))


def set_direction(study: Study, name: str, *, higher_is_better: bool) -> None:
    others = set(marked_higher(study)) - {name}
    studies.set_options(study, higher_is_better=sorted(others | {name} if higher_is_better else others))


def replace_files(study: Study, files: Sequence["File[bytes]"]) -> None:
    """Files that gave no result never push out the earlier ones."""
    usable = HISTORY.outcome(study).result is not None
    with studies.adding(study, {ARRIVING: files}) as inputs:
        study.lock()
        StudyInput.objects.bulk_create(inputs)
        has_earlier = study.inputs.filter(side=EARLIER).exists()
        dropped = study.inputs.filter(side=CURRENT if has_earlier and not usable else EARLIER)
        stored = [Stored(each.storage_key, each.sha256, each.size) for each in dropped]
        dropped.delete()
        study.inputs.filter(side=CURRENT).update(side=EARLIER)
        study.inputs.filter(side=ARRIVING).update(side=CURRENT)
    discard(stored)
    studies.try_again(study)


def earlier_files(study: Study) -> list[str]:
    return list(study.inputs.filter(side=EARLIER).values_list("sha256", flat=True))


def restore_files(study: Study) -> None:
    """The current and the earlier upload change places."""
    if earlier_files(study):
        study.inputs.update(side=Case(When(side=EARLIER, then=Value(CURRENT)), default=Value(EARLIER)))
        studies.try_again(study)


run_job = HISTORY.run_job
