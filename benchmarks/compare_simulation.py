"""How often `compare` is wrong, on seeded runs with skewed noise and outliers.

Run it with: python -m benchmarks.compare_simulation. It exits with 1 if a target is missed.
"""

import math
import random
import sys
from typing import NamedTuple

from perfclinic.readers.comparisons.runs import Figure, Run, Runs
from perfclinic.studies.comparison.comparing import compare_runs
from perfclinic.studies.comparison.result import Change

TRIALS, MOST_FALSE, LEAST_DETECTED = 2000, 0.05, 0.9


class Setting(NamedTuple):
    tasks: int
    runs: int = 10
    noise: float = 0.03
    outliers: float = 0.05  # The share of runs that take 1.2 to 3 times as long.
    paired: bool = False


class Rates(NamedTuple):
    false: float  # Comparisons without a difference that call any task faster or slower.
    detected: float  # Changes of 10% in one task, up and down in turn, that get the right verdict.
    covered: float  # Comparisons in which every task's interval holds the truth.
    total_covered: float


TARGETED = (Setting(1), Setting(3), Setting(5))
OTHERS = (
    Setting(20),
    Setting(5, outliers=0),
    Setting(5, outliers=0.1),
    Setting(5, noise=0.1),
    Setting(5, runs=3),
    Setting(5, runs=5),
    Setting(5, runs=20, paired=True),
)


def side(setting: Setting, factor: float, chance: random.Random) -> Runs:
    """Every task takes 100 s, but the first is multiplied by the factor."""
    runs = Runs(files=["simulated"])
    for task in range(setting.tasks):
        for repeat in range(setting.runs):
            noise = 1 + setting.noise * (chance.gammavariate(2, 1) - 2) / math.sqrt(2)  # Skewness 1.4.
            outlier = chance.uniform(1.2, 3) if chance.random() < setting.outliers else 1
            size, name = (1.2**repeat, str(repeat)) if setting.paired else (1, "")
            time = 100 * size * noise * outlier * (1 if task else factor)
            runs.usable.append(Run(str(task), Figure(time), None, name, {}))
    return runs


def holds(change: Change, truth: float) -> bool:
    return change.interval is not None and change.interval[0] <= truth <= change.interval[1]


def rates(setting: Setting, trials: int) -> Rates:
    chance = random.Random(1)
    false = detected = covered = total_covered = 0
    for trial in range(trials):
        same = compare_runs(side(setting, 1, chance), side(setting, 1, chance))
        false += any(task.time.verdict in ("faster", "slower") for task in same.tasks)
        change, verdict = (0.1, "slower") if trial % 2 else (-0.1, "faster")
        found = compare_runs(side(setting, 1, chance), side(setting, 1 + change, chance))
        detected += any(task.name == "0" and task.time.verdict == verdict for task in found.tasks)
        covered += all(holds(task.time, change if task.name == "0" else 0) for task in found.tasks)
        total_covered += holds(found.total.time, change / setting.tasks)
    return Rates(*(count / trials for count in (false, detected, covered, total_covered)))


def main() -> int:
    missed = False
    for setting in (*TARGETED, *OTHERS):
        found = rates(setting, TRIALS if setting in TARGETED else TRIALS // 5)
        print(setting, *(f"{name} {rate:.1%}" for name, rate in found._asdict().items()), flush=True)
        missed |= setting in TARGETED and (found.false > MOST_FALSE or found.detected < LEAST_DETECTED)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
