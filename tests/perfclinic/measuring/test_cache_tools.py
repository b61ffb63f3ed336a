import os
import shutil
import subprocess

import pytest

from perfclinic.measuring import host
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.journal import opened
from perfclinic.measuring.tool_steps import ToolSteps
from tests.folders import read

# It never ends, and each read is of a line that left the caches long ago.
ENDLESS = (
    "static volatile char a[1 << 24]; int main(void) { for (unsigned i = 0;; i += 64) a[i % sizeof a]; }"
)


def take(tmp_path, *words):
    benchmark = Benchmark(words)
    with opened(tmp_path / "out", benchmark.setup()) as journal:
        return ToolSteps(benchmark, journal, lambda _: None).take("cache", host.usable_cores()[:1])


def test_it_simulates_a_part_of_a_run_and_stops_it(tmp_path):
    if not shutil.which("valgrind"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Valgrind is not installed.")
    subprocess.run(["gcc", "-O1", "-xc", "-", "-o", tmp_path / "app"], input=ENDLESS.encode(), check=True)
    (name,) = take(tmp_path, str(tmp_path / "app")).files
    facts = read((tmp_path / "out" / name).read_bytes()).facts
    worst = max((fact for fact in facts if fact.metric == "simulated_far_misses"), key=lambda f: f.value)
    (runs,) = (f.value for f in facts if (f.metric, f.scope) == ("simulated_instructions", worst.scope))
    assert worst.scope.startswith("app at 0x")
    assert worst.value == pytest.approx(runs, rel=0.01)


def test_instructions_that_valgrind_lacks_are_an_obstacle(tmp_path, stand_in):
    stand_in("vgdb", "true")
    complain = 'echo "vex amd64->IR: unhandled instruction bytes: 0x62" >"${word#*=}"'
    stand_in("valgrind", f"for word; do case $word in --log-file=*) {complain};; esac; done; exit 132")
    assert "AVX-512" in take(tmp_path, "true").obstacle
