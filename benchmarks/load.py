"""Twenty assessors browse, edit, upload and start reports for a minute, while those reports render.

Run it with: python -m benchmarks.load [--users N] [--seconds N] [--database sqlite|postgresql].
It exits with 1 on any error.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from math import ceil
from pathlib import Path
from random import Random

from benchmarks.servers import free_port, new_database, redis_server
from benchmarks.sites import DATABASES, Site, serving
from benchmarks.visitors import Visitor

WORKERS = {"sqlite": "the built-in worker", "postgresql": "Redis and Celery"}
MADE = "Finished the report job"
TROUBLE = re.compile(r"^.*(?:WARNING|ERROR|CRITICAL|Traceback \(most recent).*$", re.MULTILINE)


def run(database: str, users: int, seconds: int) -> list[str]:
    """Returns the errors."""
    with ExitStack() as stack:
        settings = {}
        if database == "postgresql":
            port, folder = free_port(), stack.enter_context(tempfile.TemporaryDirectory())
            stack.enter_context(redis_server(port, Path(folder)))
            settings = {"DATABASE_URL": new_database(), "REDIS_URL": f"redis://127.0.0.1:{port}/0"}
        site = stack.enter_context(serving(**settings))
        print(f"\n{DATABASES[database]} with {WORKERS[database]}: {users} users for {seconds} s", flush=True)
        visitors = _visit(site, users, seconds)
        _print_timings([timing for visitor in visitors for timing in visitor.timings])
        errors = [error for visitor in visitors for error in visitor.errors]
        errors += _check_outcome(site, sum((visitor.saved for visitor in visitors), Counter[str]()))
        log = site.log.read_text()
    if trouble := TROUBLE.findall(log):
        print(log, file=sys.stderr)
    errors += [f"In the log: {line}" for line in trouble]
    print(f"Errors: {len(errors)}", *errors, sep="\n  ", flush=True)
    return errors


def _visit(site: Site, users: int, seconds: int) -> list[Visitor]:
    desks = site.call("benchmarks.scenes:seat", users)
    visitors = [
        Visitor(site.address, session, own, shared=desks[0][1], random=Random(number))
        for number, (session, own) in enumerate(desks)
    ]
    end = time.monotonic() + seconds
    with ThreadPoolExecutor(users) as pool:
        list(pool.map(lambda visitor: visitor.work_until(end), visitors))
    return visitors


def _print_timings(timings: list[tuple[str, float]]) -> None:
    print(f"{'':<16}{'Requests':>9}{'Median':>9}{'95%':>9}{'99%':>9}{'Longest':>9}")
    for kind in [*sorted({kind for kind, _ in timings}), "All"]:
        times = sorted(seconds for each, seconds in timings if kind in (each, "All"))
        ranked = [times[ceil(share * len(times)) - 1] for share in (0.5, 0.95, 0.99, 1) if times]
        print(f"{kind:<16}{len(times):>9}", *(f"{seconds:6.2f} s" for seconds in ranked), flush=True)


def _check_outcome(site: Site, saved: Counter[str]) -> list[str]:
    under_load, start = site.log.read_text().count(MADE), time.monotonic()
    outcome = site.call("benchmarks.scenes:outcome")
    print(
        f"Reports made: {under_load} under load, and {site.log.read_text().count(MADE) - under_load} more "
        f"in the {time.monotonic() - start:.0f} s until no job was left"
    )
    errors: list[str] = outcome["errors"]
    if not under_load:
        errors.append("No report was made under load")
    for what, count in outcome["kept"].items():
        if count != saved[what]:
            errors.append(f"The site acknowledged {saved[what]} {what}, and holds {count}")
    return errors


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--database", choices=DATABASES)
    options = parser.parse_args()
    chosen = [options.database] if options.database else list(DATABASES)
    errors = [run(database, options.users, options.seconds) for database in chosen]
    return int(any(errors))


if __name__ == "__main__":
    sys.exit(main())
