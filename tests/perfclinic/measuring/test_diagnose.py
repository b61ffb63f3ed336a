"""The whole loop on real programs. Other tests share the cores, so no time or share is asserted."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from perfclinic.measuring import host
from perfclinic.measuring.sampling import profiling, samplers
from perfclinic.measuring.tools import ObstacleError
from perfclinic.readers.samples.profile_file import Heading
from perfclinic_site.cli import main

PROGRAMS = Path(__file__).parents[2] / "programs"
OPTIONS = ["--out", "out", "--repeats", "1", "--skip", "peak,flops,io,gpu"]
PYTHON = """\
def count(n):
    total = 0
    for i in range(n):
        total += i * i % 7
    return total

count(20_000_000)
"""


@pytest.fixture
def diagnose(measure, monkeypatch, capsys):
    """Runs as if nothing else did, and gives what was printed."""
    monkeypatch.setattr(host, "busy_seconds", lambda: 0)
    monkeypatch.setattr(profiling, "MOST_ATTEMPTS", 1)

    def without_the_time_lost_to_others(format, command, ranks, threads, wall_time, tree, cpu_time):
        busiest = max(sum(path.samples[n] for path in tree.paths) for n in range(len(tree.workers)))
        return Heading(format, command, ranks, threads, busiest * tree.period, tree, cpu_time)

    monkeypatch.setattr(profiling, "Heading", without_the_time_lost_to_others)

    def run(options, *command):
        assert main(["diagnose", *OPTIONS, *options.split(), "--", *command]) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def without_perf(monkeypatch):
    def refuse(with_kernel):
        raise ObstacleError("perf may not sample here")

    monkeypatch.setattr(samplers, "perf", refuse)


def need(*programs):
    if missing := [name for name in programs if not shutil.which(name)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{missing} is not installed.")


@pytest.mark.parametrize("forbids_perf", [False, True])
def test_serial_work_is_named_with_its_line(diagnose, two_cores, capsys, request, forbids_perf):
    need("gcc", "addr2line")
    if forbids_perf:
        request.getfixturevalue("without_perf")
    subprocess.run(["gcc", "-O2", "-g", "-fopenmp", PROGRAMS / "openmp.c", "-o", "app"], check=True)
    document = json.loads(diagnose("--cores 1,2 --json", "./app", "3e8", "0.8"))
    (serial,) = (found for found in document["findings"] if found["id"] == "t-serial")
    assert serial["where"][0]["file"].endswith(("openmp.c", "work.h"))
    assert "work(" in Path("out/source-lines.jsonl").read_text()
    assert main(["assess", "out", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == document
    # The same command finds nothing left to sample.
    assert "Too much serial work (t-serial)" in diagnose("--cores 1,2", "./app", "3e8", "0.8")
    assert len(list(Path("out").glob("profile-*"))) == 2


def test_gperftools_samples_every_rank_and_not_the_launcher(diagnose, two_cores, open_mpi, without_perf):
    subprocess.run(["mpicc", "-O2", "-g", PROGRAMS / "mpi.c", "-o", "app"], check=True)
    document = json.loads(diagnose("--cores 2 --json", "mpirun", "-n", "{cores}", "./app", "2e8", "0"))
    (budget,) = document["time_budgets"]
    assert budget["parts"]["useful"]["where"][0]["file"].endswith(("mpi.c", "work.h"))
    assert len(list(Path("out/.output").glob("gperftools-*"))) == 1
    assert "signal" not in Path("out/.output/gperftools-cores-2.log").read_text()


def test_an_interpreted_loop_is_named_and_no_source_is_kept_if_so_asked(diagnose):
    Path("count.py").write_text(PYTHON)
    printed = diagnose("--cores 1 --no-source", sys.executable, "count.py")
    assert "(c-interpreter)" in printed
    assert "count at count.py:4" in printed
    assert not any("i * i" in path.read_text() for path in Path("out").rglob("*") if path.is_file())


def test_without_any_profiler_it_says_what_to_install(diagnose, without_perf, monkeypatch):
    monkeypatch.setattr("ctypes.util.find_library", lambda name: None)
    assert "No cause is known" in diagnose("--cores 1", "sleep", "0.01")
    assert "libgoogle-perftools4" in Path("out/measure.jsonl").read_text()


def test_py_spy_gets_past_a_slow_shim_and_sees_where_the_script_sleeps(diagnose):
    Path("python3").write_text(f'#!/bin/sh\nsleep 0.2\nexec "{sys.executable}" "$@"\n')
    Path("python3").chmod(0o755)
    Path("wait.py").write_text("import time\ndef fetch():\n    time.sleep(0.4)\nfetch()\nsum(range(10**7))\n")
    diagnose("--cores 1", "./python3", "wait.py")
    tree = json.loads(Path("out/profile-cores-1.jsonl").read_text().splitlines()[0])["profile"]["tree"]
    assert tree["tool"] == "py-spy"
    assert tree["sleeps"][0]["place"]["function"] == "fetch"
