"""Real servers, and real faults. TEST_RENDERER=weasyprint makes real PDFs too, which takes minutes."""

import json
import os
import re
import resource
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from email import message_from_bytes
from pathlib import Path
from threading import Event, Thread
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.parse import urlsplit

import psycopg
import pytest
from aiosmtpd.controller import Controller

from assessments.operations.storage_claim import CLAIMS
from tests.servers import eventually, free_port, new_database, postgresql, redis_server
from tests.site.serving import PERFCLINIC, children_of, is_running, serving

PARTS = Path(__file__).with_name("faults")
IS_REAL = os.environ.get("TEST_RENDERER") == "weasyprint"
PYTHONPATH = os.pathsep.join(str(PARTS / name) for name in ["storage"] + ["renderer"] * (not IS_REAL))
PATIENCE = 900 if IS_REAL else 120
HEALTHY = {"status": "ok", "database": "ok", "broker": "ok", "worker": "ok"}


def seed(site, count):
    """The path of each new assessment's reports."""
    site.session, *ids = site.run_python((PARTS / "seed.py").read_text(), str(count)).split()
    return [f"/assessments/{each}/reports/" for each in ids]


def issue(site, reports):
    confirmed = re.search(r'name="confirmed" value="(\w+)"', site.page(reports + "issue/"))[1]
    return site.page(reports + "issue/", {"version": 1, "confirmed": confirmed})


def health(site):
    try:
        return json.loads(site.fetch("/healthz"))
    except HTTPError as refusal:
        with refusal:
            return json.load(refusal)


def refusal_of(site, path, form=None):
    with pytest.raises(HTTPError) as raised:
        site.fetch(path, form)
    with raised.value as refusal:
        return refusal.code, refusal.read().decode()


def files_of(site):
    folder = site.data / "files"
    return {str(path.relative_to(folder)) for path in folder.glob("*/*") if path.parent.name != CLAIMS}


def trapping(traps):
    traps.mkdir()
    storage = {"BACKEND": "trapping.TrappingStorage", "OPTIONS": {"traps": str(traps)}}
    return {"PERFCLINIC_STORAGE": json.dumps(storage), "PERFCLINIC_SECRET_KEY": "only for tests " * 4}


@contextmanager
def caught_and_killed(traps, trap):
    """The block queues jobs. It is given a function that waits until one of them has stalled."""

    def caught():
        return int(eventually(lambda: next(traps.glob(f"{trap}.*"), None), PATIENCE).suffix[1:])

    (traps / trap).touch()
    yield caught
    os.kill(caught(), signal.SIGKILL)


@contextmanager
def second_worker(site, **settings):
    with site.log.with_name("worker.log").open("w") as log:
        worker = subprocess.Popen([PERFCLINIC, "worker"], env=site.environment | settings, stderr=log)
    try:
        yield
    finally:
        worker.kill()
        worker.wait()


@pytest.fixture
def mail():
    received = []

    async def keep(server, session, envelope):
        received.append(message_from_bytes(envelope.content))
        return "250 OK"

    server = Controller(SimpleNamespace(handle_DATA=keep), "127.0.0.1", free_port(), ready_timeout=60)
    server.start()
    yield SimpleNamespace(url=f"smtp://127.0.0.1:{server.port}", received=received)
    server.stop()


def check_exactly_once(site, mail):
    def log():
        return "".join(path.read_text() for path in site.log.parent.glob("*.log"))

    eventually(lambda: log().count("Finished the report job") >= 60 or "Traceback" in log(), PATIENCE)
    assert "Traceback" not in log()
    # The dead left six files, the last of the first three in part, and each of the three a marker.
    assert len(files_of(site)) == 60 * 3 + 6 + 3
    found = json.loads(site.run_python((PARTS / "audit.py").read_text()))

    assert len(found) == 60
    for each in found:
        assert each["jobs"] == [["notice", "done"], ["report", "done"]]
        assert each["events"] == ["issued version 1 of the report"]
        assert each["pdfs"] == ["%PDF"]
    assert files_of(site) == {key for each in found for key in each["keys"]}
    assert sum(each["losses"]["report"] for each in found) == log().count("Took over the report job") == 3
    assert len(set(finished := re.findall(r"job=(\S+)\]: Finished the report", log()))) == len(finished) == 60

    # A worker that dies while the mail server takes a message sends it again, with the same id.
    letters = {message["Message-ID"]: message["To"] for message in mail.received}
    assert sorted(letters.values()) == sorted(f"owner-{number}@example.org" for number in range(60))
    assert len(mail.received) <= 60 + sum(each["losses"]["notice"] for each in found)


def test_60_reports_are_made_once_by_celery_through_three_kills_and_a_wipe(tmp_path, mail):
    port, traps, other_traps = free_port(), tmp_path / "traps", tmp_path / "other-traps"
    settings = trapping(traps) | {
        "PERFCLINIC_DATABASE_URL": new_database(),
        "PERFCLINIC_REDIS_URL": f"redis://127.0.0.1:{port}/0",
        "PERFCLINIC_EMAIL_URL": mail.url,
    }
    with (
        redis_server(port, tmp_path) as (_, redis),
        serving(tmp_path, PYTHONPATH=PYTHONPATH, **settings) as site,
        second_worker(site, **trapping(other_traps)),
    ):
        reports = seed(site, 60)
        eventually(lambda: redis.info("clients")["blocked_clients"] == 2)
        # Both traps at once: a free first worker could take every report, and leave the second the notices.
        with caught_and_killed(traps, "written") as caught:
            # Nobody watches over the second worker, so its job has to wait for the lease to lapse.
            with caught_and_killed(other_traps, "writing"):
                for each in reports[:20]:
                    issue(site, each)
            caught()
            for each in reports[20:40]:
                issue(site, each)
            eventually(lambda: redis.llen("perfclinic") >= 18)
            redis.flushall()
        with caught_and_killed(traps, "committed"):
            for each in reports[40:]:
                issue(site, each)
        check_exactly_once(site, mail)
        eventually(lambda: redis.llen("perfclinic") == 0)


def test_60_reports_are_made_once_by_the_embedded_worker_through_three_kills(tmp_path, mail):
    traps = tmp_path / "traps"
    with serving(tmp_path, PYTHONPATH=PYTHONPATH, PERFCLINIC_EMAIL_URL=mail.url, **trapping(traps)) as site:
        reports = seed(site, 60)
        for start, trap in ((0, "writing"), (20, "written"), (40, "committed")):
            with caught_and_killed(traps, trap):
                for each in reports[start : start + 20]:
                    issue(site, each)
        check_exactly_once(site, mail)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """PostgreSQL and Celery, with Redis not yet started and a mail server that a test must play."""
    folder, port, url = tmp_path_factory.mktemp("service"), free_port(), new_database()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = {
            "PERFCLINIC_DATABASE_URL": url,
            "PERFCLINIC_REDIS_URL": f"redis://127.0.0.1:{port}/0",
            "PERFCLINIC_EMAIL_URL": f"smtp://127.0.0.1:{silent.getsockname()[1]}",
        }
        with serving(folder, PYTHONPATH=PYTHONPATH, **settings) as site:
            site.reports, site.redis_port, site.database = seed(site, 7), port, urlsplit(url).path[1:]
            site.mail_server = silent
            eventually(lambda: health(site)["worker"] == "ok")
            yield site
            [worker] = site.workers()
            site.process.terminate()
            assert site.process.wait(30) == 0
            assert not is_running(worker)


def check_report_is_made(site):
    reports = site.reports.pop()
    site.page(reports + "draft/", {})
    assert site.finished_pdf(reports).startswith(b"%PDF")


def administer(statement, *values):
    with psycopg.connect(host=str(postgresql()), user="postgres", autocommit=True) as connection:
        cursor = connection.execute(statement, values)
        return [row[0] for row in cursor] if cursor.description else None


def test_pages_answer_and_reports_are_made_while_redis_is_down_or_frozen(service, tmp_path):
    without_redis = HEALTHY | {"status": "degraded", "broker": "down"}
    assert health(service) == without_redis
    check_report_is_made(service)
    with redis_server(service.redis_port, tmp_path) as (process, redis):
        eventually(lambda: health(service) == HEALTHY)
        eventually(lambda: redis.info("clients")["blocked_clients"])  # Celery has found it.
        process.send_signal(signal.SIGSTOP)
        check_report_is_made(service)
        assert health(service) == without_redis
    assert "Cannot reach Redis" in service.log.read_text()


def test_a_worker_outlives_an_outage_of_the_database(service):
    workers, name = service.workers(), service.database
    administer(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    try:
        administer("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", name)
        eventually(lambda: "Cannot run jobs, and will keep trying" in service.log.read_text())
        assert health(service) == {
            "status": "down",
            "database": "down",
            "broker": "down",
            "worker": "unknown",
        }
        status, page = refusal_of(service, service.reports[0])
        assert status == 503
        assert "It cannot reach its database" in page
    finally:
        administer(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    check_report_is_made(service)
    assert service.workers() == workers


def test_healthz_answers_while_every_page_hangs_on_a_frozen_database(service):
    postmaster = int((postgresql() / "data" / "postmaster.pid").read_text().split()[0])
    backends = administer("SELECT pid FROM pg_stat_activity WHERE datname = %s", service.database)
    request = f"GET / HTTP/1.1\r\nHost: localhost\r\nCookie: perfclinic_session={service.session}\r\n\r\n"
    with ExitStack() as frozen:
        for pid in (postmaster, *backends):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGSTOP)
                frozen.callback(os.kill, pid, signal.SIGCONT)
        visitors = [
            socket.create_connection(("127.0.0.1", urlsplit(service.address).port)) for _ in range(40)
        ]
        for visitor in visitors:
            frozen.enter_context(visitor).sendall(request.encode())
        assert health(service)["database"] == "down"
        with pytest.raises(BlockingIOError):  # It has overtaken them.
            visitors[20].recv(1, socket.MSG_DONTWAIT)
    eventually(lambda: health(service)["database"] == "ok")


def test_a_report_that_finds_no_room_stops_leaves_nothing_and_can_be_retried(service):
    check_report_is_made(service)
    [worker] = children_of(*service.workers())  # Its runner of reports.
    before, reports = files_of(service), service.reports.pop()
    limits = resource.prlimit(worker, resource.RLIMIT_FSIZE)
    resource.prlimit(worker, resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        service.page(reports + "draft/", {})
        eventually(lambda: "could not be made" in service.page(reports))
    finally:
        resource.prlimit(worker, resource.RLIMIT_FSIZE, limits)
    page = service.page(reports)
    assert "disk is full. Ask an administrator to make room" in page
    assert files_of(service) == before
    service.page(re.search(r'action="([^"]+/retry/)"', page)[1], {})
    assert service.finished_pdf(reports).startswith(b"%PDF")


def test_a_mail_server_that_never_ends_its_greeting_holds_up_no_report(service):
    def dawdle():
        while not ended.wait(1):
            line.sendall(b"220-One moment\r\n")

    issue(service, service.reports.pop())
    service.mail_server.settimeout(PATIENCE)
    (line, _), ended = service.mail_server.accept(), Event()
    with line, service.mail_server:
        (server := Thread(target=dawdle)).start()
        try:
            check_report_is_made(service)
            assert "Will try the notice job" not in service.log.read_text()
        finally:
            ended.set()
            server.join()
    eventually(lambda: "Will try the notice job again in 10 s" in service.log.read_text())
