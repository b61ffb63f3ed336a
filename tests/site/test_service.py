"""Several processes of one site, on PostgreSQL."""

import json
import re
import subprocess
from contextlib import ExitStack
from urllib.request import ProxyHandler, build_opener

import psycopg

from assessments.operations.schema import LOCK
from tests.servers import eventually, new_database
from tests.site.serving import PERFCLINIC, environment

WAITING = """SELECT count(*) FROM pg_stat_activity
    WHERE wait_event = 'advisory' AND datname = current_database()"""


def test_processes_that_start_together_migrate_once(tmp_path):
    url = new_database()
    variables = environment(PERFCLINIC_DATABASE_URL=url, PERFCLINIC_DATA=str(tmp_path / "data"))
    web = ["serve", "--port", "0", "--no-worker"]
    processes = {}

    def said(name, pattern):
        log = (tmp_path / name).read_text()
        assert all(process.poll() is None for process in processes.values()), log
        return re.search(pattern, log)

    with ExitStack() as stack:
        database = stack.enter_context(psycopg.connect(url, autocommit=True))
        database.execute("SELECT pg_advisory_lock(%s)", [LOCK])  # So that they do all arrive at once.
        for name, words in {"first": web, "second": web, "worker": ["worker"]}.items():
            log = stack.enter_context((tmp_path / name).open("w"))
            process = subprocess.Popen([PERFCLINIC, *words], env=variables, stdout=log, stderr=log)
            processes[name] = stack.enter_context(process)
            stack.callback(process.kill)
        eventually(lambda: said("worker", "Waiting for") and database.execute(WAITING).fetchone() == (2,))
        database.execute("SELECT pg_advisory_unlock_all()")

        addresses = [
            eventually(lambda name=name: said(name, r"http://\S+"))[0] for name in ("first", "second")
        ]
        link = eventually(lambda: said("first", r"(?m)^ +http://[^/]+/(\S+)"))[1]
        fetch = build_opener(ProxyHandler({})).open
        assert b'type="password"' in fetch(addresses[1] + link).read()  # They share one key.
        eventually(lambda: json.load(fetch(f"{addresses[0]}healthz"))["worker"] == "ok")
        applied = database.execute("SELECT app, name FROM django_migrations").fetchall()
        assert len(applied) == len(set(applied))

        for process in processes.values():
            process.terminate()
        assert [process.wait(60) for process in processes.values()] == [0, 0, 0]
