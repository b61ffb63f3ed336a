from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest

import perfclinic
from perfclinic.assessing import assess_inputs
from perfclinic.files.folder import load_folder
from perfclinic.model.decisions import Decision
from tests.cases import CASES

NAME = "Ροή Поток تدفق 流体解析 " + "with a name that goes on " * 12
COMMAND = "mpirun -np 128 ./flow --input=" + "/a-long-path" * 30 + " --end-of-command"


@pytest.fixture(scope="session")
def lammps():
    return perfclinic.assess(CASES / "lammps", "standard")


@pytest.fixture(scope="session")
def bait(tmp_path_factory):
    """A file and a server that a report must not read, and text that refers to both."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    file = tmp_path_factory.mktemp("bait") / "private.txt"
    file.write_text("private-content")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        web, local = f"http://127.0.0.1:{server.server_port}/a", file.as_uri()
        text = (
            f'</style></title>"><img src="{web}"><link rel="attachment" href="{local}">'
            f"<script>go()</script> ![picture]({web}) [file]({local}) <style>@import '{web}';</style>"
        )
        yield SimpleNamespace(requests=requests, text=text, web=web, local=local)
        server.shutdown()


@pytest.fixture(scope="session")
def awkward(bait, tmp_path_factory):
    return awkward_result(bait.text, tmp_path_factory.mktemp("awkward"))


def awkward_result(text, folder):
    """An assessment with every kind of decision, and `text` wherever a person can type."""
    cell = text.replace('"', "").replace(";", "")
    runs = "1,100,\n1,104,\n1,111,\n2,52,\n4,30,\n8,20,\n8,23,\n16,19,\n"
    (folder / "<i>runs & more.csv").write_text(f"cores,time,remark\n{runs}32,18,{cell}\n")
    (folder / "pinned.csv").write_text("cores,time\n1,105\n2,60\n4,40\n8,33\n")
    (folder / "faulty.csv").write_text("cores,time\n1,10\n2,<img src=x>\n4,3\n")
    (folder / "old.csv").write_text("cores,time\n1,500\n2,400\n")
    description = {
        "code": {
            "name": f"{NAME} {text}",
            "description": f"First line\n# second line\n{text}",
            "revision": "main",
            "benchmark": text * 3,
            "run_instructions": f"{COMMAND}\n```\n{text}",
            "job_script": "\n".join(f"echo step {step}" for step in range(70)),
        },
        "machine": {"name": text, "cores_per_node": 64, "exclusive": False},
        "pre_assessment": {"outcome": "returned", "reasons": f"The input is missing.\n{text}"},
        "core": {"peak": "10 GFLOP/s", "observed": "25 GFLOP/s"},
        "gpu": {"occupancy": 0.3},
        "io": {"read_fraction": 0.2, "write_fraction": 0.1},
    }
    inputs = replace(load_folder(folder), description=description)
    decisions = [Decision("exclusion", "old.csv", True, "Run before the rebuild.", "Assessor")]
    plain = assess_inputs(replace(inputs, decisions=tuple(decisions)))
    shared = next(check for check in plain.checks if check.id == "not-exclusive")
    note = f"# Heading\n\nSome **bold** text.\n\n| Kernel | Share |\n|---|--:|\n| `a<b>` | 40% |\n\n{text}"
    signed = {"author": "Assessor <b>", "time": "2026-03-04T10:00:00+00:00"}
    decisions += [
        Decision(
            "dismissal", shared.key, True, f"The node was idle. {text}", seen=shared.fingerprint, **signed
        ),
        Decision("override", "gpu", "good", f"Tensor cores. {text * 4}", seen="0.3", **signed),
        Decision("note", "intra_node", note, **signed),
        Decision("note", "summary", f"{note}\n\n1. One\n2. Two\n\n```\n{COMMAND}\n```", **signed),
        Decision("answer", "intra_node/T1", "yes", "Serial share is 4%.", **signed),
        Decision("answer", "intra_node/T2", {"answer": "yes", "explore": ["no"]}, text, **signed),
        Decision("answer", "intra_node/T3", "yes", **signed),
        Decision("answer", "intra_node/T4", "unknown", **signed),
    ]
    return assess_inputs(replace(inputs, decisions=tuple(decisions)))
