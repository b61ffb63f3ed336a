import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from perfclinic.readers.plugins import fingerprint, load_plugins
from perfclinic.readers.registry import READERS
from tests.folders import read

MANUAL = (Path(__file__).parents[3] / "docs/develop/extending.md").read_text()
OCEAN = re.findall(r"```python\n(import re.*?)```", MANUAL, re.DOTALL)[0]


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(name, code):
        (tmp_path / f"{name}.py").write_text(code)
        (info := tmp_path / f"{name}-1.0.dist-info").mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[perfclinic.readers]\nlog = {name}:READER\n")
        monkeypatch.syspath_prepend(tmp_path)

    yield install
    for path in tmp_path.glob("*.py"):
        sys.modules.pop(path.stem, None)


def test_the_manuals_plugin_reads_beside_a_broken_one(install, tmp_path):
    install("ocean_reader", OCEAN)
    install("broken_reader", "print('hello')\nraise SystemExit('no licence')")
    (log := tmp_path / "run.log").write_text("OCEAN finished: 8 ranks 41.5 s\n")
    command = [Path(sys.executable).with_name("perfclinic"), "read", log, "--json"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)[0]["values"] == {"elapsed": 41.5, "cores": 8}
    assert "of broken_reader 1.0 is not used (SystemExit: no licence)" in done.stderr


@pytest.mark.parametrize(
    "code",
    ["READER = 3", "", OCEAN.replace("ocean-log", "sacct"), OCEAN.replace('finished:",)', 'finished:")')],
)
def test_a_faulty_declaration_is_named_and_left_out(install, caplog, code):
    install("faulty_reader", code)
    assert load_plugins(READERS) == []
    assert "faulty_reader 1.0" in caplog.text


def test_failing_on_a_file_does_not_cost_that_file(install, monkeypatch):
    install("ocean_reader", OCEAN + "READER = READER._replace(read=lambda document, out: 1 / 0)")
    monkeypatch.setitem(READERS, "ocean-log", load_plugins(READERS)[0].reader)
    reading = read("OCEAN finished: early\nreal\t0m4.000s\nuser\t0m3.000s\nsys\t0m0.100s\n")
    assert reading.values["elapsed"] == 4
    assert "ocean_reader 1.0 failed on this file" in reading.warnings[0]
    assert "ocean_reader 1.0 failed on this file" in read("OCEAN finished: early\n").error


def test_stored_readings_notice_a_new_or_changed_plugin(install):
    seen = {fingerprint(load_plugins(READERS))}
    for code in (OCEAN, OCEAN, OCEAN + "# Mended.\n"):
        install("ocean_reader", code)
        seen.add(fingerprint(load_plugins(READERS)))
    assert len(seen) == 3


def test_failing_to_judge_a_file_does_not_cost_it(install, monkeypatch, caplog):
    install(
        "ocean_reader",
        OCEAN + "READER = READER._replace(claims=lambda _: 1 / 0, resembles=lambda _: 1 / 0)\n",
    )
    monkeypatch.setitem(READERS, "ocean-log", load_plugins(READERS)[0].reader)
    assert read("cores,time\n1,8\n2,4\n").format == "table"
    assert "ocean_reader 1.0 failed to judge" in caplog.text
