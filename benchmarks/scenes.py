"""What the site benchmarks do inside their site, through `Site.call`."""

from django.db import connection
from django.test import Client
from django.urls import reverse

from assessments.casework.queue import PAGE_SIZE
from assessments.examples.importing import import_folder
from assessments.models import Assessment, User
from benchmarks.population import people, populate
from benchmarks.processes import LAMMPS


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
        "Results": (reverse("results:page", args=[lammps.pk]), assessor),
        "Home of an owner": (reverse("home"), owner),
        "Home of an assessor": (reverse("home"), assessor),
        "Overview, with assessors": (lammps.get_absolute_url(), assessor),
        "Machine picker": (reverse("casework:machine", args=[lammps.pk]), assessor),
        "New comparison": (reverse("comparisons:add"), assessor),
        "People": (reverse("accounts:people"), administrator),
    }


def _session(user: User) -> str:
    client = Client()
    client.force_login(user)
    return str(client.session.session_key)
