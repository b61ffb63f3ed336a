"""Years of a site's work, as rows written in bulk. Their files are not there, and reports hold no result."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from random import Random
from uuid import uuid4

from django.db import transaction
from django.db.models import Model
from django.utils import timezone

from assessments import models
from assessments.casework.indexing import refresh
from assessments.models import Assessment, Stage, User
from assessments.scoring.readings.keeping import as_row
from perfclinic.model.verdicts import RUBRICS
from perfclinic.readers.reading import Reading

# Of every 100 assessments, newest first.
STAGES = [
    *[Stage.SUBMITTED] * 3,
    *[Stage.RETURNED] * 2,
    *[Stage.ACCEPTED] * 10,
    *[Stage.DRAFT] * 5,
    *[Stage.REJECTED] * 5,
    *[Stage.ISSUED] * 75,
]
UNASSIGNED = 3  # The newest requests.
VERDICTS = [*["good"] * 5, *["potential_flaw"] * 2, "serious_flaw", "not_assessed", "not_applicable"]
PROSE = "Load the compiler and the MPI library, then follow the steps below to the letter. " * 3
FILES, DECISIONS, EVENTS, COMMENTS = 2, 2, 3, 1  # Of each accepted assessment.


def people(role: str, count: int, password_hash: str = "!") -> list[User]:
    return User.objects.bulk_create(
        User(email=f"{role}.{n}@example.org", name=f"{role.title()} {n}", role=role, password=password_hash)
        for n in range(count)
    )


@transaction.atomic
def populate(count: int, owners: list[User], assessors: list[User]) -> None:
    random, tables = Random(1), defaultdict[type[Model], list[Model]](list)
    for number in reversed(range(count)):
        assessment = _assessment(number, random)
        for row in _rows(assessment, owners[number % len(owners)], _assessor(number, assessment, assessors)):
            tables[type(row)].append(row)
    for model, rows in tables.items():
        model._default_manager.bulk_create(rows, batch_size=1000)
    refresh(Assessment.objects.filter(keywords=""))


def _assessor(number: int, assessment: Assessment, assessors: list[User]) -> User | None:
    """The first has the same unfinished work on a site of any size, so their home shows the same rows."""
    if number < len(STAGES):
        assessors = assessors[:3]
    elif assessment.stage not in (Stage.ISSUED, Stage.REJECTED):
        assessors = assessors[1:] or assessors
    return assessors[number % len(assessors)] if number >= UNASSIGNED else None


def _assessment(number: int, random: Random) -> Assessment:
    name, moment = f"Solver-{number:05}", timezone.now() - timedelta(hours=4 * number + 1)
    assessment = Assessment(
        code=models.Code(name=name),
        stage=STAGES[number % len(STAGES)],
        request={
            "name": name,
            "repository": f"https://git.example.org/group/{name.lower()}",
            "revision": random.randbytes(20).hex(),
            **dict.fromkeys(["benchmark", "build_instructions", "run_instructions"], PROSE),
        },
        machine={"name": f"Cluster {number % 7}", "cores_per_node": "128"},
        created_at=moment,
        submitted_at=moment,
        updated_at=moment,
    )
    if assessment.is_accepted:
        assessment.verdicts = {rubric: random.choice(VERDICTS) for rubric in RUBRICS}
    return assessment


def _rows(assessment: Assessment, owner: User, assessor: User | None) -> Iterator[Model]:
    yield from (assessment.code, assessment)
    yield models.Membership(assessment=assessment, user=owner, role="owner")
    if assessor and assessment.stage != Stage.DRAFT:
        yield models.Membership(assessment=assessment, user=assessor, role="assessor")
        if assessment.is_accepted:
            yield from _work(assessment, assessor)
        if assessment.stage == Stage.ISSUED:
            yield from _report(assessment, assessor)


def _work(assessment: Assessment, by: User) -> Iterator[Model]:
    for number in range(FILES):
        file = models.Evidence(assessment=assessment, name=f"{number}.csv", sha256=uuid4().hex * 2, size=100)
        yield file
        yield as_row(file, None, Reading(None))  # Or an idle worker would go to read it.
    for _ in range(DECISIONS):
        yield models.Decision(assessment=assessment, kind="note", subject="core", value="Noted.", author=by)
    for _ in range(EVENTS):
        yield models.Event(assessment=assessment, actor=by, actor_name=by.name, summary="typed figures")
    for _ in range(COMMENTS):
        yield models.Comment(assessment=assessment, author=by, author_name=by.name, text=PROSE)


def _report(assessment: Assessment, by: User) -> Iterator[Model]:
    file = {"key": "absent", "sha256": "0" * 64, "size": 100}
    files = dict.fromkeys(["pdf", "html", "md"], file)
    report = models.Report(assessment=assessment, kind="final", version=1, result={}, files=files, author=by)
    yield report
    yield models.Job(assessment=assessment, kind="report", target=report.pk, state=models.Job.State.DONE)
    yield models.Publication(report=report, name=str(assessment), verdicts=assessment.verdicts)
