"""What `measure` records so that its runs can be repeated."""

import os
import re
import socket
import subprocess
from pathlib import Path

from perfclinic import assess
from perfclinic.version import VERSION
from tests.folders import assess_files
from tests.perfclinic.selection.evidence import record

SECRETS = {"API_TOKEN": "s3cret", "OMP_TOKEN": "s3cret", "OMPI_MCA_orte_precondition_transports": "s3cret"}


def test_the_build_and_settings_are_recorded_once_and_nothing_private(measure, monkeypatch):
    Path("heat.c").write_text("int main(void) { return 0; }\n")
    mapping = "-frandom-seed=/home/ada/seed"
    subprocess.run(["gcc", "-g", "-O2", mapping, "heat.c", "-o", "heat"], check=True)
    settings = {"OMP_SCHEDULE": "dynamic,4", "LOADEDMODULES": "gcc/13:fftw/3", "SLURM_CLUSTER_NAME": "alpha"}
    for name, value in (SECRETS | settings).items():
        monkeypatch.setenv(name, value)
    assert measure("--cores 1 --repeats 2 --skip peak,flops,io,gpu", "./heat") == 0
    (line,) = re.findall('.*"circumstances".*', Path("out/measure.jsonl").read_text())
    assert not any(private in line for private in ("s3cret", "/home/ada", f'"{socket.gethostname()}"'))
    setup = assess("out").setup
    assert (setup.of("modules"), setup.of("machine")) == ("gcc/13 fftw/3", "alpha")
    assert {"OMP_SCHEDULE=dynamic,4", "OMP_PROC_BIND=close"} <= set(setup.of("environment").splitlines())
    assert setup.of("pinning").startswith("One OpenMP thread on each physical core")
    assert setup.of("compilers").startswith("GNU C")
    assert "-O2" in setup.of("compiler_flags").split()
    assert os.uname().release in setup.of("system")
    assert setup.of("tools") == f"Perfclinic {VERSION}"
    assert re.fullmatch(r"\d{4}-\d\d-\d\d( to .*)?", setup.of("date"))


def test_circumstances_that_change_are_all_told_and_split_nothing():
    setup, one, two = record((1, 10, 0), (2, 5, 0)).splitlines(keepends=True)
    line = '{"perfclinic":"circumstances","stated":{"date":["%s"],"system":["%s"],"of the future":["x"]}}\n'
    text = setup + line % ("2025-03-01", "Linux 6.1") + one + line % ("2025-03-04", "Linux 6.2") + two
    result = assess_files({"measure.jsonl": text})
    assert result.setup.of("date") == "2025-03-01 to 2025-03-04"
    assert result.setup.of("system") == "Linux 6.1; Linux 6.2"
    assert len(result.selected.workloads) == 1
    assert not result.files[0].warnings
