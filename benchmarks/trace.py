"""`perfclinic trace` on generated traces of 2 and 20 million events, against otf2-print and otf2.reader.

Run it on Linux with: python -m benchmarks.trace [--traces FOLDER]. It exits with 1 if a target is missed.
Writing the traces takes a few minutes; those in FOLDER are kept and used again.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

import msgspec
import otf2

from benchmarks.make_trace import make_trace
from benchmarks.processes import PERFCLINIC, measure, medians
from perfclinic.model.trace import Summary
from perfclinic.readers.traces import analyses
from perfclinic.readers.traces.supervising import summarise

ROUNDS, VIEWS, SMALL, LARGE = 5, 50, 2_000_000, 20_000_000
MOST_EXTRA_SECONDS, LEAST_SPEEDUP, MOST_MEGABYTES, MOST_SHARE = 1.5, 40, 400, 0.01
MOST_GROWTH = 1.25  # What counts as flat, for ten times the events.


def trace_of(events: int, folder: Path) -> tuple[Path, dict[str, Any]]:
    """The anchor file, and the totals counted while writing."""
    totals = folder / f"{events}.json"
    if not totals.exists():
        print(f"Writing {events:,} events...", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        totals.write_text(json.dumps(make_trace(folder / str(events), events=events)))
    return folder / str(events) / "traces.otf2", json.loads(totals.read_text())


def is_exact(summary: Summary, totals: dict[str, Any]) -> bool:
    ticks: Counter[str] = Counter()
    for location in summary.locations:
        for region, exclusive in zip(location.profile.regions, location.profile.exclusive, strict=True):
            ticks[summary.regions[region].name] += exclusive
    seconds = {name: summary.seconds(spent) for name, spent in ticks.items()}
    counts = ("ranks", "events", "messages", "message_bytes")
    return seconds == totals["exclusive_time"] and all(getattr(summary, n) == totals[n] for n in counts)


def python_profile_seconds(anchor: Path) -> float:
    """The time for a flat profile through the otf2 package's own reader."""
    start = time.perf_counter()
    exclusive: Counter[str] = Counter()
    with otf2.reader.open(str(anchor)) as trace:
        stacks: dict[Any, list[str]] = {location: [] for location in trace.definitions.locations}
        latest = dict.fromkeys(stacks, 0)
        for location, event in trace.events:
            if isinstance(event, otf2.events.Enter | otf2.events.Leave):
                if stack := stacks[location]:
                    exclusive[stack[-1]] += event.time - latest[location]
                latest[location] = event.time
                if isinstance(event, otf2.events.Enter):
                    stack.append(event.region.name)
                else:
                    stack.pop()
    return time.perf_counter() - start


def megabytes_together(command: list[str], environment: dict[str, str] | None = None) -> float:
    """The sum of the peaks of the command and of all that it starts."""
    peaks: dict[str, int] = {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as child:
        while child.poll() is None:
            family = [str(child.pid)]
            for pid in family:
                with suppress(OSError, IndexError):  # It has just ended.
                    peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
                    for children in Path(f"/proc/{pid}/task").glob("*/children"):
                        family += children.read_text().split()
            time.sleep(0.005)
    if child.returncode or len(peaks) < 2:
        raise SystemExit("The command failed, or its child process was not seen.")
    return sum(peaks.values()) * 1024 / 1e6


def view_seconds(stored: bytes) -> float:
    """From the stored summary to every analysis."""
    start = time.perf_counter()
    summary = msgspec.json.decode(stored, type=Summary)
    analyses.histogram(summary, "kernel")
    for analysis in (analyses.profile, analyses.matrix, analyses.sizes, analyses.contention):
        analysis(summary)
    for overview in (analyses.breakdown, analyses.loop, analyses.efficiencies):
        overview(summary)
    return time.perf_counter() - start


def command_for(anchor: Path) -> list[str]:
    return [PERFCLINIC, "trace", str(anchor.parent), "--json"]


def speed_targets(small: Path, large: Path) -> dict[str, bool]:
    commands = [command_for(large), ["otf2-print", "--silent", str(large)]]
    rounds = [[measure(command) for command in commands] for _ in range(ROUNDS)]
    ours, bare = medians(rounds)
    python = python_profile_seconds(small) * LARGE / SMALL
    return {
        f"{ours.wall:.2f} s ({ours.cpu:.2f} s of CPU) against {bare.wall:.2f} s ({bare.cpu:.2f} s) for "
        f"otf2-print --silent, medians of {ROUNDS} (target: at most {MOST_EXTRA_SECONDS} s more)": (
            ours.wall <= bare.wall + MOST_EXTRA_SECONDS
        ),
        f"{python / ours.wall:.0f} times as fast as otf2.reader, whose {python:.0f} s are scaled up from "
        f"{SMALL:,} events (target {LEAST_SPEEDUP})": python / ours.wall >= LEAST_SPEEDUP,
    }


def memory_targets(small: Path, large: Path) -> dict[str, bool]:
    few, many = (megabytes_together(command_for(anchor)) for anchor in (small, large))
    with tempfile.TemporaryDirectory() as empty:
        start = time.perf_counter()
        first = megabytes_together(command_for(large), os.environ | {"NUMBA_CACHE_DIR": empty})
        seconds = time.perf_counter() - start
    return {
        f"{many:.0f} MB in all, and {few:.0f} MB at {SMALL:,} events (target {MOST_MEGABYTES}, flat)": (
            many < MOST_MEGABYTES and many <= MOST_GROWTH * few
        ),
        f"{first:.0f} MB and {seconds:.1f} s for an installation's first large trace, which compiles the "
        f"callbacks (target {MOST_MEGABYTES} MB)": first < MOST_MEGABYTES,
    }


def summary_targets(small: Summary, large: Summary) -> dict[str, bool]:
    stored = [msgspec.json.encode(summary) for summary in (small, large)]
    shares = [len(stored[0]) / small.trace_bytes, len(stored[1]) / large.trace_bytes]
    few, many = map(median, zip(*(map(view_seconds, stored) for _ in range(VIEWS)), strict=True))
    return {
        f"A summary of {len(stored[1]):,} bytes: {shares[1]:.4%} of the trace, and {shares[0]:.3%} at "
        f"{SMALL:,} events (target {MOST_SHARE:.0%})": max(shares) < MOST_SHARE,
        f"A later view takes {many * 1000:.2f} ms, and {few * 1000:.2f} ms at {SMALL:,} events "
        "(target: the same)": many <= MOST_GROWTH * few,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=Path, metavar="FOLDER", help="keep the generated traces here")
    with tempfile.TemporaryDirectory() as scratch:
        folder = parser.parse_args().traces or Path(scratch)
        (small, small_totals), (large, large_totals) = trace_of(SMALL, folder), trace_of(LARGE, folder)
        few, many = summarise(small), summarise(large)
        exact = is_exact(few, small_totals) and is_exact(many, large_totals)
        targets = {"Totals equal those counted while writing": exact}
        targets |= speed_targets(small, large) | memory_targets(small, large) | summary_targets(few, many)
    print(f"perfclinic trace on {many.events:,} events:")
    for text, met in targets.items():
        print(f"  {'Met   ' if met else 'MISSED'} {text}")
    return int(not all(targets.values()))


if __name__ == "__main__":
    sys.exit(main())
