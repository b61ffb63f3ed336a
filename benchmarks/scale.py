"""Pages of a site with 10,000 assessments, against the same pages of a site with 100.

Run it with: python -m benchmarks.scale [--rounds N] [--database sqlite|postgresql].
It exits with 1 if the queue, the results page or home misses its target.
"""

import argparse
import sys
import time
from contextlib import ExitStack
from statistics import median
from typing import NamedTuple

import requests

from benchmarks.servers import new_database
from benchmarks.sites import DATABASES, Site, serving

SIZES = 100, 10_000
MOST_RATIO, HELD_TO_IT = 1.5, ("Queue", "Results", "Home")


class Page(NamedTuple):
    url: str
    session: str

    def seconds(self, http: requests.Session) -> float:
        start = time.perf_counter()
        answer = http.get(self.url, cookies={"perfclinic_session": self.session}, allow_redirects=False)
        if answer.status_code != 200:
            raise SystemExit(f"{self.url} answered {answer.status_code}")
        return time.perf_counter() - start


def filled(site: Site, count: int) -> dict[str, Page]:
    pages = site.call("benchmarks.scenes:fill", count)
    return {title: Page(site.address + path, session) for title, (path, session) in pages.items()}


def meets_target(title: str, small: Page, large: Page, rounds: int) -> bool:
    with requests.Session() as http:
        http.trust_env = False  # No proxy.
        pairs = [(small.seconds(http), large.seconds(http)) for _ in range(3 + rounds)][3:]  # Warm.
    few, many = (1000 * median(times) for times in zip(*pairs, strict=True))
    ratio = median(large / small for small, large in pairs)
    is_met = ratio <= MOST_RATIO or not title.startswith(HELD_TO_IT)
    print(
        f"{title:<28} {few:6.1f} ms {many:6.1f} ms {ratio:5.2f} ×{'' if is_met else '  missed'}", flush=True
    )
    return is_met


def compare(database: str, rounds: int) -> bool:
    with ExitStack() as stack:
        urls = [new_database() if database == "postgresql" else "" for _ in SIZES]
        sites = [stack.enter_context(serving(DATABASE_URL=url)) for url in urls]
        small, large = map(filled, sites, SIZES)
        print(f"\n{DATABASES[database]:<28} {SIZES[0]:>9,} {SIZES[1]:>9,}   Ratio")
        met = [meets_target(title, small[title], large[title], rounds) for title in small]
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=41)
    parser.add_argument("--database", choices=DATABASES)
    options = parser.parse_args()
    print(f"Medians of {options.rounds} rounds. Queue, results and home may take: {MOST_RATIO} ×")
    met = [compare(name, options.rounds) for name in DATABASES if options.database in (name, None)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
