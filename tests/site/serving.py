"""A real `perfclinic serve` on a free loopback port, and an assessor who uses it over HTTP."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from tests.servers import ON_POSTGRESQL, eventually, new_database

PERFCLINIC = Path(sys.executable).with_name("perfclinic")
CSRF = "a" * 32
SEED = """
import sys, django
django.setup()
from django.test import Client
from assessments.models import Assessment, Code, User

name = sys.argv[1]
user = User.objects.create_user(f"{name}@example.org", name="Assessor", role="assessor")
assessment = Assessment.objects.create(
    code=Code.objects.create(name=name), stage="accepted", request={"name": name}
)
assessment.memberships.create(user=user, role="assessor")
client = Client()
client.force_login(user)
print(assessment.pk, client.session.session_key)
"""


def environment(**extra):
    ours = ("PERFCLINIC_", "DJANGO_", "PYTHONPATH")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | extra


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def children_of(pid):
    found = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True)
    return [int(child) for child in found.stdout.split()]


class Site:
    def __init__(self, process, log, python, data, settings):
        self.process, self.log, self.python, self.data = process, log, python, data
        # For other processes of the same site.
        self.environment = environment(
            **settings, PERFCLINIC_DATA=str(data), DJANGO_SETTINGS_MODULE="perfclinic_site.settings"
        )
        self.session = ""
        self.address = eventually(self._announced)[0]

    def _announced(self):
        assert self.process.poll() is None, self.log.read_text()
        return re.search(r"http://127\.0\.0\.1:\d+", self.log.read_text())

    def fetch(self, path, form=None):
        cookies = f"perfclinic_session={self.session}; csrftoken={CSRF}"
        body = None if form is None else urlencode(form | {"csrfmiddlewaretoken": CSRF}).encode()
        request = Request(self.address + path, body, {"Cookie": cookies})
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return response.read()

    def page(self, path, form=None):
        return self.fetch(path, form).decode()

    def run_python(self, script, *arguments):
        command = [self.python, "-P", "-c", script, *arguments]
        return subprocess.check_output(command, env=self.environment, text=True)

    def new_assessment(self, name):
        """Signs in as its assessor, and returns the path of its reports."""
        assessment_id, self.session = self.run_python(SEED, name).split()
        return f"/assessments/{assessment_id}/reports/"

    def finished_pdf(self, reports):
        def link():
            page = self.page(reports)
            assert "could not be made" not in page, self.log.read_text()
            return re.search(r'href="([^"]+\.pdf)"', page)

        return self.fetch(eventually(link)[1])

    def workers(self):
        return children_of(self.process.pid)


@cache
def _database_of(folder):
    """A site that starts again in the same folder finds its data."""
    return new_database()


@contextmanager
def serving(folder, command=PERFCLINIC, **settings):
    log = folder / "serve.log"
    if ON_POSTGRESQL and "PERFCLINIC_DATABASE_URL" not in settings:
        settings["PERFCLINIC_DATABASE_URL"] = _database_of(folder)
    with log.open("w") as output:
        process = subprocess.Popen(
            [command, "serve", "--port", "0", "--data", "data"],
            cwd=folder,
            env=environment(**settings),
            stdout=output,
            stderr=output,
        )
    try:
        yield Site(process, log, command.with_name("python"), folder / "data", settings)
    finally:
        process.kill()
        process.wait()
