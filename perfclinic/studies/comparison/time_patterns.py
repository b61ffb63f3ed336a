"""Patterns in one side's times that deserve a look: a slow host, two clusters, no spread."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

import numpy as np
from scipy.special import ndtr

from perfclinic.model.formatting import percent
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.comparisons.runs import Run
from perfclinic.studies.comparison.confounders import HOSTS
from perfclinic.studies.comparison.estimates import FEWEST_RUNS
from perfclinic.studies.comparison.result import Note
from perfclinic.studies.comparison.shifts import Values

_NOTICEABLE = math.log(1.05)
_SEPARATE = 4  # Clusters lie further apart than so many times the sum of their standard deviations.
_MOST_HOSTS = 5


def time_patterns(side: str, tasks: Mapping[str, Sequence[Run]], columns: Sequence[str]) -> Iterator[Note]:
    residuals = {task: _residuals(runs) for task, runs in tasks.items()}
    if key := next((key for key in columns if key in HOSTS), None):
        hosts = [run.labels.get(key, "") for runs in tasks.values() for run in runs]
        yield from _slow_hosts(side, hosts, np.concatenate(list(residuals.values())))
    for task, runs in tasks.items():
        inputs = len({run.input for run in runs})
        rounding = min(run.time.step / run.time.value for run in runs)
        if is_uniform(runs):
            message = (
                f"All {len(runs)} times of {quoted(task)} {side} are the same, so its noise is not known."
            )
            yield Note("identical-times", message, task)
        elif inputs <= len(runs) / FEWEST_RUNS and (found := _clusters(residuals[task], rounding)):
            slow, apart = found
            message = (
                f"The times of {quoted(task)} {side} form two clusters: {slow:,} of {len(runs):,} runs are "
                f"{percent(math.expm1(apart))} slower. See what they share, such as a host or a cold cache."
            )
            yield Note("two-clusters", message, task)


def is_uniform(runs: Sequence[Run]) -> bool:
    return len(runs) >= FEWEST_RUNS and all(run.time.value == runs[0].time.value for run in runs)


def _residuals(runs: Sequence[Run]) -> Values:
    """Log times, less what is usual for their input, or for the task where an input has few repeats."""
    logs = [math.log(run.time.value) for run in runs]
    by_input: dict[str, list[float]] = {}
    for run, log in zip(runs, logs, strict=True):
        by_input.setdefault(run.input, []).append(log)
    overall = median(logs)
    usual = {name: median(own) if len(own) >= FEWEST_RUNS else overall for name, own in by_input.items()}
    return np.array([log - usual[run.input] for run, log in zip(runs, logs, strict=True)])


def _slow_hosts(side: str, hosts: Sequence[str], residuals: Values) -> Iterator[Note]:
    """Each host against the rest by a rank-sum test, corrected for the number of hosts."""
    places: dict[str, list[int]] = {}
    for at, host in enumerate(hosts):
        places.setdefault(host, []).append(at)
    ordered, total = np.sort(residuals), len(hosts)
    ranks = (np.searchsorted(ordered, residuals) + np.searchsorted(ordered, residuals, side="right") - 1) / 2
    scores = {
        host: (ranks[own].mean() - (total - 1) / 2)
        / math.sqrt((total - len(own)) * (total + 1) / 12 / len(own))
        for host, own in places.items()
        if host and FEWEST_RUNS <= len(own) <= total - FEWEST_RUNS
    }
    for host in sorted(scores, key=lambda host: -scores[host])[:_MOST_HOSTS]:
        own = places[host]
        apart = float(np.median(residuals[own]) - np.median(np.delete(residuals, own)))
        if apart > _NOTICEABLE and ndtr(-scores[host]) < 0.025 / len(scores):
            message = (
                f"Host {quoted(host)} was {percent(math.expm1(apart))} slower than the others {side}, over "
                f"{len(own):,} runs. Check it, and repeat those runs elsewhere."
            )
            yield Note("slow-host", message)


def _clusters(residuals: Values, rounding: float) -> tuple[int, float] | None:
    """The size of the slower cluster, and its distance. The split leaves the least variance (Otsu)."""
    count = len(residuals)
    fewest = max(4, math.ceil(0.1 * count))
    if count < 2 * fewest:
        return None
    ordered = np.sort(residuals)
    ordered = ordered.clip(ordered[count // 20], ordered[-1 - count // 20])  # Strays are no cluster.
    sizes = np.arange(fewest, count - fewest + 1)
    sums = np.cumsum(ordered - ordered.mean())[sizes - 1]
    fast, slow = np.split(ordered, [sizes[np.argmax(sums**2 / (sizes * (count - sizes)))]])
    apart = float(np.median(slow) - np.median(fast))
    least = max(_NOTICEABLE, 2 * rounding, _SEPARATE * float(fast.std(ddof=1) + slow.std(ddof=1)))
    return (len(slow), apart) if apart > least else None
