"""Diagnoses programs with one planted flaw each, and sets the stated gain beside the mended twin's speed-up.

Run it with: python -m benchmarks.planted [NAME...], on an idle machine with two cores, gcc and Open MPI.
It exits with 1 if a flaw is not named in its function, or is named in a twin.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks.processes import PERFCLINIC

PROGRAMS = Path(__file__).parent.parent / "tests" / "programs" / "planted"
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


class Diagnosed(NamedTuple):
    findings: list[dict[str, Any]]  # About scaling for a parallel program, and otherwise the rest.
    seconds: float  # On most cores.


def diagnosed(case: dict[str, Any], twin: str) -> Diagnosed:
    words = {
        "source": shlex.quote(str(PROGRAMS / case["source"])),
        "python": sys.executable,
        "cores": "{cores}",
    }
    with tempfile.TemporaryDirectory() as folder:
        if build := case.get(f"{twin}build"):
            subprocess.run(shlex.split(build.format(**words)), cwd=folder, check=True)
        command = [PERFCLINIC, "diagnose", "--out", "out", "--cores", case["cores"], "--json", "--"]
        command += shlex.split(case.get(f"{twin}run", case["run"]).format(**words))
        done = subprocess.run(command, cwd=folder, env=os.environ | AS_ROOT, capture_output=True, check=True)
        records = map(json.loads, Path(folder, "out", "measure.jsonl").read_text().splitlines())
    most = int(case["cores"].rpartition(",")[2])
    seconds = median(r["wall_time"] for r in records if r["perfclinic"] == "timing" and r["cores"] == most)
    found = json.loads(done.stdout)["findings"]
    return Diagnosed([each for each in found if each["graph"].endswith("_node") == (most > 1)], seconds)


def main() -> int:
    cases, wrong = json.loads((PROGRAMS / "expected.json").read_text()), 0
    for name in sys.argv[1:] or cases:
        case = cases[name]
        flawed, mended = diagnosed(case, ""), diagnosed(case, "fixed_")
        first = next(iter(flawed.findings), {})
        function = next((place["function"] for place in first.get("where", ())), "")
        is_right = first.get("id") in case["findings"] and function in case["functions"]
        is_right &= not any(each["id"] in case["findings"] for each in mended.findings)
        stated = f"{first['gain']:.2f}" if first.get("gain") else "none"
        gains = f"gain stated {stated}, real {flawed.seconds / mended.seconds:.2f}"
        print(
            f"{name}: {'right' if is_right else 'WRONG'}; {first.get('id')} in {function}; {gains}",
            flush=True,
        )
        wrong += not is_right
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
