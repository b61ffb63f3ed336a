"""The step detector against asv's: false steps in flat series, and true steps found.

Run it with: python -m benchmarks.history [STEPS_JSON]. It exits with 1 if a target is missed.
STEPS_JSON lists asv's steps by the name of an archive of results, which lies beside it.
"""

import json
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from asv.step_detect import detect_steps

from perfclinic.files.folder import file_at
from perfclinic.studies.history.analysing import analyse
from perfclinic.studies.history.steps import find_cuts

SERIES, POINTS, STEP_AT, LARGE = 500, 28, 16, 0.2


def _normal(chance: random.Random) -> list[float]:
    return [chance.gauss(1, 0.03) for _ in range(POINTS)]


def _log_normal(chance: random.Random) -> list[float]:
    return [chance.lognormvariate(0, 0.1) for _ in range(POINTS)]


def _doubled(chance: random.Random) -> list[float]:
    slow = chance.sample(range(POINTS), POINTS // 4)
    return [value * (2 if index in slow else 1) for index, value in enumerate(_normal(chance))]


NOISES: dict[str, tuple[Callable[[random.Random], list[float]], tuple[float, ...]]] = {
    "3% normal": (_normal, (1.1,)),
    "10% log-normal": (_log_normal, (1.3,)),
    "a quarter doubled": (_doubled, (2, 5)),
}


def asv_cuts(values: Sequence[float]) -> list[int]:
    return [start for start, *_ in detect_steps(values)[1:]]


def simulate() -> bool:
    met = True
    for name, (noise, factors) in NOISES.items():
        flat = [noise(random.Random(seed)) for seed in range(SERIES)]
        ours, theirs = (sum(len(detect(series)) for series in flat) for detect in (find_cuts, asv_cuts))
        print(f"{name}: {ours} false steps in {SERIES} flat series; asv {theirs}")
        met &= ours <= theirs
        for factor in factors:
            stepped = [
                [*series[:STEP_AT], *(factor * value for value in series[STEP_AT:])] for series in flat
            ]
            ours, theirs = (
                sum(STEP_AT in detect(each) for each in stepped) for detect in (find_cuts, asv_cuts)
            )
            print(f"  a step of {factor}× found at its commit in {ours}; asv {theirs}")
    return met


def recorded(steps: Path) -> bool:
    met = True
    for name, listed in json.loads(steps.read_text()).items():
        history = analyse([file_at(steps.with_name(name), name)])
        found = {(step.benchmark, step.params, step.commit[:8]): step for step in history.steps}
        known = {(step["benchmark"], tuple(step["params"]), step["commit"][:8]): step for step in listed}
        wanted = {
            key
            for key, step in known.items()
            if step["also_unweighted"] and abs(step["after"] - step["before"]) > LARGE * abs(step["before"])
        }
        print(f"{name}: {len(wanted & found.keys())} of {len(wanted)} large steps; {len(found)} steps in all")
        for key in sorted(wanted - found.keys()):
            print("  missed:", *key)
        for key, step in found.items():
            if key not in known and abs(step.change or 0) > LARGE:
                print("  not in asv's list:", *key, f"{step.change:+.0%}")
        met &= wanted <= found.keys()
    return met


if __name__ == "__main__":
    sys.exit(not all([simulate(), *(recorded(Path(path)) for path in sys.argv[1:])]))
