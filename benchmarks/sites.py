"""A real `perfclinic serve` of the benchmark's own, on a free loopback port."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.processes import PERFCLINIC
from benchmarks.servers import eventually

CHECKOUT = Path(__file__).parent.parent
DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}
CALL = """
import django, json, pkgutil, sys
django.setup()
answer = pkgutil.resolve_name(sys.argv[1])(*json.loads(sys.argv[2]))
print(json.dumps(answer, default=str))
"""


@dataclass(frozen=True)
class Site:
    address: str
    log: Path
    environment: dict[str, str]

    def call(self, function: str, *arguments: object) -> Any:
        """Run "module:function" on the site's database. In a child, as Django is set up once a process."""
        command = [sys.executable, "-c", CALL, function, json.dumps(arguments)]
        output = subprocess.check_output(command, cwd=CHECKOUT, env=self.environment, text=True)
        return json.loads(output.splitlines()[-1])


@contextmanager
def serving(**settings: str) -> Iterator[Site]:
    """An empty site. The settings are named without PERFCLINIC_, and the user's own are left out."""
    with tempfile.TemporaryDirectory(prefix="perfclinic-benchmark-") as folder:
        log = Path(folder, "serve.log")
        environment = {name: value for name, value in os.environ.items() if "PERFCLINIC_" not in name}
        environment |= {f"PERFCLINIC_{name}": value for name, value in settings.items()}
        environment["PERFCLINIC_DATA"] = f"{folder}/data"
        environment["DJANGO_SETTINGS_MODULE"] = "perfclinic_site.settings"
        with log.open("w") as output:
            command = [PERFCLINIC, "serve", "--port", "0"]
            server = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        try:
            yield Site(eventually(lambda: _address(server, log), seconds=180), log, environment)
        finally:
            server.terminate()
            server.wait()


def _address(server: subprocess.Popen[bytes], log: Path) -> str | None:
    if server.poll() is not None:
        raise SystemExit(f"The site did not start:\n{log.read_text()}")
    found = re.search(r"running at (http://127\.0\.0\.1:\d+)", log.read_text())
    return found[1] if found else None
