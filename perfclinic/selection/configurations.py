"""Repeats of one count and size, which enter a series by their median."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import counted, number
from perfclinic.selection.pool import Pool
from perfclinic.selection.series import cores_of, grouped


@dataclass(frozen=True)
class Configuration:
    """Repeats of one count and size."""

    count: Fact
    time: Fact  # The median.
    repeats: tuple[Fact, ...]
    runs: tuple[Run, ...]
    label: str

    @property
    def p(self) -> int:
        return round(self.count.value)

    @property
    def size(self) -> float | None:
        return self.runs[0].size

    @property
    def layout(self) -> str:
        run = self.runs[0]
        return f"{run.ranks} × {run.threads}" if run.ranks and run.threads else ""


def configurations(pool: Pool, runs: Sequence[Run], unit: str) -> list[Configuration]:
    """By count, then size. `unit` is "core" or "node"."""
    count_of: Callable[[Run], int] = cores_of if unit == "core" else lambda run: run.nodes or 0
    timed = [run for run in runs if not run.failure and count_of(run) and pool.of(run, "elapsed")]
    found = []
    for (count, size), repeats in sorted(grouped(timed, lambda run: (count_of(run), run.size or 0)).items()):
        label = counted(count, unit) + (f" at size {number(size, 8)}" if size and unit == "node" else "")
        times = [time for run in repeats if (time := pool.of(run, "elapsed"))]
        stated = pool.of(repeats[0], f"{unit}s") or Fact(f"{unit}s", count, repeats[0].source)
        found.append(Configuration(stated, pool.median(times, label), tuple(times), tuple(repeats), label))
    return found
