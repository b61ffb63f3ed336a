"""What the site benchmarks do inside their site, through `Site.call`."""

from contextlib import suppress
from itertools import cycle

from django.db import connection
from django.test import Client
from django.urls import reverse

from assessments.casework.queue import PAGE_SIZE
from assessments.common.storage import Stored, read_intact
from assessments.examples.importing import import_folder
from assessments.models import Assessment, Comment, Evidence, Job, Report, User
from benchmarks.population import people, populate
from benchmarks.processes import LAMMPS
from benchmarks.servers import eventually


def fill(count: int) -> dict[str, tuple[str, str]]:
    """Returns the pages to time, by title: each one's path, and the session of somebody who may see it."""
    owners, assessors = people("owner", count // 3), people("assessor", 2 + count // 100)
    populate(count - 1, owners, assessors)
    lammps = import_folder(LAMMPS, assessors[0])
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")  # As autovacuum would have, long ago.
    owner, assessor, administrator = map(_session, (owners[10], assessors[0], *people("administrator", 1)))
    queue, last = reverse("casework:queue"), Assessment.objects.open_to(assessors[0]).count() // PAGE_SIZE
    return {
        "Queue": (queue, assessor),
        "Queue, last full page": (f"{queue}?page={last}", assessor),
        "Queue by stage": (f"{queue}?stage=issued", assessor),
        "Queue by assessor": (f"{queue}?assessor={assessors[0].pk}", assessor),
        "Queue without assessor": (f"{queue}?assessor=nobody", assessor),
        "Queue by verdict": (f"{queue}?verdict=serious_flaw", assessor),
        "Queue by verdict and rubric": (f"{queue}?verdict=good&rubric=io", assessor),
        "Queue, search matching all": (f"{queue}?q=solver", assessor),
        "Queue, search matching one": (f"{queue}?q=solver-00042", assessor),
        "Queue, search matching none": (f"{queue}?q=quantum+chemistry", assessor),
        "Results": (reverse("results:page", args=[lammps.pk]), assessor),
        "Home of an owner": (reverse("home"), owner),
        "Home of an assessor": (reverse("home"), assessor),
        "Overview, with assessors": (lammps.get_absolute_url(), assessor),
        "Machine picker": (reverse("casework:machine", args=[lammps.pk]), assessor),
        "New comparison": (reverse("comparisons:add"), assessor),
        "People": (reverse("accounts:people"), administrator),
    }


def seat(count: int) -> list[tuple[str, str]]:
    """A site with 1,000 assessments. Returns each assessor's session, and the path of their own."""
    assessors = people("assessor", count)
    populate(1000, people("owner", 300), assessors)
    cases = cycle(LAMMPS.with_name(name) for name in ("lammps", "x3d2", "gpu-classify", "hemelb"))
    return [(_session(user), import_folder(next(cases), user).get_absolute_url()) for user in assessors]


def outcome() -> dict[str, object]:
    """Waits for the jobs. Returns what went wrong, and how much of the visitors' work the site holds."""
    unfinished = Job.objects.exclude(state=Job.State.DONE)
    with suppress(AssertionError):
        eventually(lambda: not unfinished.exclude(state=Job.State.FAILED).exists(), seconds=600)
    errors = [f"The {job} is {job.state}. {job.error}" for job in unfinished]
    reports = Report.objects.exclude(result={}).defer("result")
    errors += [f"{report} has no whole PDF" for report in reports if not _has_pdf(report)]
    kept = {
        "comments": Comment.objects.filter(text__startswith="See run").count(),
        "files": Evidence.objects.filter(name__startswith="runs").count(),
        "issued reports": reports.released().count(),
    }
    return {"errors": errors, "kept": kept}


def _has_pdf(report: Report) -> bool:
    content = read_intact(Stored(**report.files["pdf"])) if report.files else None
    return content is not None and content.startswith(b"%PDF")


def _session(user: User) -> str:
    client = Client()
    client.force_login(user)
    return str(client.session.session_key)
