"""A node that does other work too: copies of the benchmark, or strangers' programs. Neither is scored."""

from collections.abc import Iterator

from perfclinic.model.facts import Fact, Run, Working
from perfclinic.model.formatting import counted, number
from perfclinic.model.result import Check
from perfclinic.rubrics.checks import raise_check
from perfclinic.selection.pool import Pool
from perfclinic.selection.series import grouped

NOTABLE_LOAD = 0.25  # Cores. The daemons of an idle node stay under this.


def other_load(pool: Pool, rubric: str) -> Iterator[Check]:
    watched = pool.all("other_load")
    if loads := sorted((f for f in watched if f.value >= NOTABLE_LOAD), key=lambda fact: -fact.value):
        message = (
            f"Other programs kept up to {number(loads[0].value, 2)} cores busy during {len(loads)} of "
            f"{counted(len(watched), 'run')}, and may have slowed them."
        )
        advice = "Measure again, into a new folder, when the node is idle or exclusive."
        yield raise_check(pool, "not-exclusive", rubric, message, advice, loads)


def copy_workings(pool: Pool) -> Iterator[Working]:
    tests = grouped(pool.runs_with("copy_time"), lambda run: (run.source.name, run.cores or 1))
    for (name, cores), runs in tests.items():
        where = f" of {counted(cores, 'core')} each" + f" ({name})" * (len(tests) > 1)
        yield from _test(pool, runs, where)


def _test(pool: Pool, runs: list[Run], where: str) -> Iterator[Working]:
    repeats: dict[int, list[tuple[Fact, Fact]]] = {}
    for run in runs:
        if (copies := pool.of(run, "copies")) and (time := pool.of(run, "copy_time")):
            repeats.setdefault(round(copies.value), []).append((copies, time))
    times = {n: pool.median([time for _, time in pairs], f"{n} at once") for n, pairs in repeats.items()}
    for count in sorted(times.keys() - {1}) if 1 in times else ():
        copies, label = repeats[count][0][0], f"with {count} copies{where}"
        how, parts = "time of a copy ÷ time alone", (times[count], times[1])
        slow_down = pool.derive("copy_slow_down", parts[0].value / parts[1].value, how, parts)
        yield Working(f"Slow-down {label}", how, pool.terms(parts[0], " ÷ ", parts[1]), pool.term(slow_down))
        how = "copies ÷ slow-down"
        gain = pool.derive("copy_throughput", count / slow_down.value, how, [copies, slow_down])
        yield Working(f"Throughput {label}", how, pool.terms(copies, " ÷ ", slow_down), pool.term(gain))
