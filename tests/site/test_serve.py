import json
import os
import re
import signal
import socket
import subprocess

import pytest

from tests.site.serving import PERFCLINIC, environment, eventually, is_running, serving


def test_it_serves_replaces_a_dead_worker_and_stops_on_ctrl_c(tmp_path):
    with serving(tmp_path) as site:
        assert json.loads(site.fetch("/healthz"))["database"] == "ok"
        invitation = eventually(lambda: re.search(r"(?m)^ +http://[^/]+(/\S+)", site.log.read_text()))
        assert 'type="password"' in site.page(invitation[1])

        [first] = eventually(site.workers)
        os.kill(first, signal.SIGKILL)
        reports = site.new_assessment("Flow")
        site.page(reports + "draft/", {})
        assert site.finished_pdf(reports).startswith(b"%PDF")
        [second] = site.workers()
        assert second != first

        site.process.send_signal(signal.SIGINT)
        assert site.process.wait(30) == 0
        assert not is_running(second)
        assert "Traceback" not in site.log.read_text()
        assert [p.name for p in (site.data, *site.data.rglob("*")) if p.stat().st_mode & 0o077] == []


def test_the_worker_ends_when_the_server_is_killed(tmp_path):
    with serving(tmp_path) as site:
        [worker] = eventually(site.workers)
        site.process.kill()
        assert eventually(lambda: not is_running(worker))


def refusal(folder, *arguments, **settings):
    command = [PERFCLINIC, "serve", "--port", "0", "--data", "data", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=environment(**settings), capture_output=True, text=True, timeout=90
    )
    assert (done.returncode, done.stdout) == (2, "")
    [line] = done.stderr.splitlines()
    return line


def test_a_busy_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert f"Port {port} is in use" in refusal(tmp_path, "--port", str(port))
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("file", "reason"), [("data", "it is a file"), ("data/perfclinic.sqlite3", "file is not a database")]
)
def test_an_unusable_data_folder_is_left_as_it_was(tmp_path, file, reason):
    path = tmp_path / file
    path.parent.mkdir(exist_ok=True)
    path.write_text("something else\n" * 100)
    assert f"{tmp_path / 'data'}: {reason}" in refusal(tmp_path)
    assert path.read_text() == "something else\n" * 100


def test_an_unknown_method(tmp_path):
    assert "nonesuch" in refusal(tmp_path, PERFCLINIC_METHOD="nonesuch")


def test_a_faulty_redis_address_is_not_printed(tmp_path):
    line = refusal(tmp_path, PERFCLINIC_REDIS_URL="redis://:hunter2@127.0.0.1:port")
    assert "PERFCLINIC_REDIS_URL" in line
    assert "hunter2" not in line


def test_missing_pango_names_the_cure(tmp_path):
    (tmp_path / "weasyprint.py").write_text("raise OSError('cannot load library libpango')")
    line = refusal(tmp_path, PYTHONPATH=str(tmp_path))
    assert "cannot load library libpango" in line
    assert "apt-get install libpango-1.0-0" in line


@pytest.mark.parametrize(
    ("settings", "cure"),
    [
        ({"PERFCLINIC_URL": "https://perfclinic.example.org"}, "Set PERFCLINIC_TRUSTED_PROXY"),
        ({"PERFCLINIC_STORAGE": '{"BACKEND": "nonesuch.Storage"}'}, "Check PERFCLINIC_STORAGE"),
    ],
)
def test_settings_that_could_serve_no_page(tmp_path, settings, cure):
    assert cure in refusal(tmp_path, "--no-worker", **settings)
