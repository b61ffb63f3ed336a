"""A node that does other work too: copies of the benchmark, or strangers' programs. Neither is scored."""

from collections.abc import Iterator

from perfclinic.model.facts import Fact, Run, Working
from perfclinic.model.formatting import counted, number
from perfclinic.model.result import Check
from perfclinic.rubrics.checks import raise_check
from perfclinic.selection.pool import Pool, grouped
from perfclinic.selection.selection import Selection
from perfclinic.selection.workloads import NOTABLE_LOAD

MEASURE_AGAIN = "Measure again, into a new folder, when the node is idle or exclusive."


def other_load(pool: Selection, rubric: str) -> Iterator[Check]:
    whole = pool.found.pool
    loads = [f for f in whole.all("other_load") if f.run in pool.runs or f.run in pool.found.spoiled]
    watched = [fact for fact in loads if not whole.runs[fact.run].about]
    if busy := sorted((f for f in watched if f.value >= NOTABLE_LOAD), key=lambda fact: -fact.value):
        spoiled = sum(fact.run in pool.found.spoiled for fact in busy)
        message = (
            f"Other programs kept up to {counted(number(busy[0].value, 2), 'core')} busy "
            f"during {len(busy)} of {counted(len(watched), 'run')}. "
        )
        message += (
            f"Those that needed these cores are left out ({counted(spoiled, 'run')})."
            if spoiled
            else "The runs had cores to spare."
        )
        yield raise_check(pool, "not-exclusive", rubric, message, MEASURE_AGAIN, busy)


def copy_workings(pool: Pool) -> Iterator[Working]:
    tests = grouped(pool.runs_with("copy_time"), lambda run: (run.source.name, run.cores or 1))
    for (name, cores), runs in tests.items():
        where = f" of {counted(cores, 'core')} each" + (f" ({name})" if len(tests) > 1 else "")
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
