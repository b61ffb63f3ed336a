"""`perfclinic push` over real sockets."""

import json
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from assessments.models import Evidence
from perfclinic_site.cli import main, push
from tests.assessments.api.calling import RUNS
from tests.cases import CASES
from tests.site.serving import PERFCLINIC, environment


def test_the_command_needs_no_data_folder_and_ignores_netrc(live_server, as_assessor, tmp_path):
    def run(*words):
        settings = {"PERFCLINIC_URL": live_server.url, "PERFCLINIC_TOKEN": as_assessor.token}
        variables = environment(**settings, HOME=str(home), PERFCLINIC_DATA=str(home / "data"))
        return subprocess.check_output([PERFCLINIC, *words, folder], env=variables, cwd=home, text=True)

    folder = shutil.copytree(CASES / "hemelb", tmp_path / "hemelb")
    (home := tmp_path / "home").mkdir()
    (home / ".netrc").write_text("default login someone password other\n")
    said = run("push")
    assert said.startswith("Sent 1 file: times.md.\n")
    result = as_assessor.get(f"assessments/{said.split('/')[-2]}/result").json()
    assert result == json.loads(run("assess", "--json"))
    assert [each.name for each in home.iterdir()] == [".netrc"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PERFCLINIC_TOKEN", "perfclinic_secret")
    (folder := tmp_path / "flow").mkdir()
    (folder / "runs.csv").write_bytes(RUNS)
    return folder


def test_a_file_that_changes_on_the_way_is_not_kept(folder, as_assessor, monkeypatch, capsys, live_server):
    def batches(files):
        (folder / "runs.csv").write_bytes(RUNS.replace(b"100", b"999"))
        return [files]

    monkeypatch.setenv("PERFCLINIC_TOKEN", as_assessor.token)
    monkeypatch.setattr(push, "_batches", batches)
    assert main(["push", str(folder), "--url", live_server.url]) == 2
    assert "runs.csv changed while it was sent" in capsys.readouterr().err
    assert not Evidence.objects.exists()


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (307, b"", "redirects to /elsewhere"),
        (200, b"<html>", "address of a Perfclinic"),
        (200, b"{}", "Check"),
    ],
)
def test_another_kind_of_server_gets_one_call(folder, capsys, status, body, words):
    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.path)
            self.send_response_only(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body)

    seen = []
    with HTTPServer(("127.0.0.1", 0), Other) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            assert main(["push", str(folder), "--url", f"http://127.0.0.1:{server.server_port}"]) == 2
        finally:
            server.shutdown()
    assert seen == ["/api/v1/me"]
    assert words in capsys.readouterr().err


def test_a_site_that_is_down_is_one_line(folder, capsys):
    with socket.socket() as held:  # Bound, so that nobody else has the port, but not listening.
        held.bind(("127.0.0.1", 0))
        assert main(["push", str(folder), "--url", f"http://127.0.0.1:{held.getsockname()[1]}"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "no answer" in line
    assert "secret" not in line
