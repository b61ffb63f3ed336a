"""The figures and gains of the intra_node graph."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

from perfclinic.model.facts import Fact, Run, Term
from perfclinic.rubrics.figures import (
    Estimate,
    Topic,
    derived,
    no_ceiling,
    removing,
    restoring,
    streaming_share,
)
from perfclinic.rubrics.intra_node import amdahl, idle_cores, sampled_figures
from perfclinic.rubrics.intra_node.sampled_figures import by_budget
from perfclinic.rubrics.intra_node.worker_figures import (
    COMMUNICATION,
    SERIAL,
    SERIALISATION,
    WAITING,
    Workers,
)
from perfclinic.selection.node_runs import first_inefficient, runs_on_one_node, scored_points
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection

COUNTED = {
    "remote_traffic_share": "remote_share",
    "contested_share": "contested_accesses",
    "false_sharing_share": "false_sharing",
}


def measure(pool: Selection) -> Iterator[Fact]:
    """Each figure comes from the first run that gives it."""
    found: dict[str, Fact] = {}
    for fact in _candidates(pool, runs_on_one_node(pool)):
        found.setdefault(fact.metric, fact)
    yield from found.values()


def _candidates(pool: Selection, runs: Sequence[Run]) -> Iterator[Fact]:
    if trouble := first_inefficient(pool):
        how = f"smallest count run with E < {pool.method.efficiency_high:g}"
        efficiency = pool.cited[trouble.efficiency_term.fact]
        yield derived(pool, "first_inefficient_count", trouble.count, how, efficiency)
    yield from sampled_figures.measure(pool)
    for run in runs:
        if run.workers == 1 and (serial := pool.of(run, "serial_fraction")):
            yield derived(pool, SERIAL, serial.value, "serial share of the run on one worker", serial)
    parallel = (run for run in runs if run.workers != 1)
    for _, alike in groupby(parallel, lambda run: (run.region, run.workers)):
        # One tool's bound must not hide what another measured exactly on as many workers.
        yield from sorted((f for run in alike for f in _of_run(pool, run)), key=lambda f: f.bound != "exact")
    yield from _scalings(pool, [run for run in runs if run.workers])
    yield from idle_cores.serial_figures(pool)


def _of_run(pool: Pool, run: Run) -> Iterator[Fact]:
    workers = Workers(pool, run)
    yield from workers.figures()
    if run.workers or workers.threaded:
        for metric, read in COUNTED.items():
            yield from workers.restated(metric, read)
    if share := streaming_share(pool, "parallel_stream_share", run, run.workers):
        yield share


def _scalings(pool: Pool, runs: Sequence[Run]) -> Iterator[Fact]:
    if pair := _against_baseline(pool, runs, "useful_instructions"):
        yield _quotient(pool, "strong_instruction_scaling", *pair)
    elif (pair := _against_baseline(pool, runs, "instructions")) and _workers(pool, pair[0]) == 1:
        # A plain counter also counts workers that spin, so it can clear the code but not convict it.
        yield _quotient(pool, "strong_instruction_scaling", *pair, spinning=True)
    for metric, read in (
        ("strong_ipc_scaling", "useful_ipc"),
        ("strong_clock_scaling", "useful_clock"),
        ("strong_clock_scaling", "clock"),
    ):
        if pair := _against_baseline(pool, runs, read):
            yield _quotient(pool, metric, pair[1], pair[0])


def _against_baseline(pool: Pool, runs: Sequence[Run], metric: str) -> tuple[Fact, Fact] | None:
    """The figure on the fewest workers and under load, by one tool for one region and problem size."""
    measured = [(run, fact) for run in runs if (fact := pool.of(run, metric)) and fact.bound == "exact"]
    baselines: dict[tuple[str, str, float | None], Fact] = {}
    for run, fact in sorted(measured, key=lambda pair: pair[0].workers):
        baselines.setdefault((run.format, run.region, run.size), fact)
    for run, fact in measured:
        baseline = baselines[run.format, run.region, run.size]
        if _workers(pool, baseline) < run.workers:
            return baseline, fact
    return None


def _workers(pool: Pool, fact: Fact) -> int:
    return pool.runs[fact.run].workers


def _quotient(pool: Pool, metric: str, above: Fact, below: Fact, *, spinning: bool = False) -> Fact:
    how = f"“{above.meaning}” on {_workers(pool, above)} ÷ on {_workers(pool, below)} workers"
    value = above.value / below.value
    return derived(pool, metric, value, how, above, below, bound="lower" if spinning else "exact")


def _largest(*gains: Fact | None) -> Fact | None:
    return max(filter(None, gains), key=lambda fact: fact.value, default=None)


def _parallelised(estimate: Estimate) -> Fact | None:
    """1 ÷ (1 − f + f ÷ p), with f the serial share on p workers, comes to either of these."""
    measured = restoring(SERIALISATION, "1 ÷ serialisation efficiency")(estimate)
    serial, workers = estimate.get(SERIAL), estimate.get("first_inefficient_count")
    if not (serial and serial.bound == "exact" and workers):
        return measured if measured and measured.value > 1 else None
    formula = "1 + serial share of one worker × (workers − 1)"
    projected = estimate.gain(1 + serial.value * (workers.value - 1), formula, [serial, workers])
    return _largest(measured, projected)


def _without_waiting(estimate: Estimate) -> Fact | None:
    return _largest(
        removing(WAITING, formula="1 ÷ (1 − share at locks and barriers)")(estimate),
        restoring(COMMUNICATION, "1 ÷ communication efficiency")(estimate),
    )


_without_managing = removing("management_share", formula="1 ÷ (1 − share spent managing threads)")
_balanced = by_budget("imbalance_loss", restoring("worker_balance", "1 ÷ load balance"))


def _finer(estimate: Estimate) -> Fact | None:
    """Tasks that go round evenly are not quite equal, or the workers would be in balance."""
    tasks = estimate.get("tasks_per_worker")
    if not (tasks and tasks.value % 1):
        return _balanced(estimate)
    formula = "tasks per worker, rounded up ÷ tasks per worker"
    return estimate.gain(ceil(tasks.value) / tasks.value, formula, [tasks])


def _support(pool: Pool) -> dict[str, tuple[Term, ...]]:
    points = scored_points(pool)
    return {"T1": amdahl.sentence(pool, points)} if points else {}


TOPIC = Topic(
    measure,
    {
        "t-serial": by_budget("serial_loss", _parallelised),
        "t-sync": by_budget("waiting_loss", _without_waiting),
        "t-tiny": no_ceiling(by_budget("management_loss", _without_managing)),
        "t-gil": by_budget(
            "turn_taking_loss", removing("interpreter_lock_share", formula="1 ÷ (1 − share taking turns)")
        ),
        "t-inflation": no_ceiling(by_budget("inflation_loss")),
        "t-imbalance": _balanced,
        "t-deps": restoring("worker_balance", "1 ÷ load balance, if no chain of tasks were left too long"),
        "t-big": _balanced,
        "t-assign": _balanced,
        "t-nested": restoring("inner_active_share", "1 ÷ share of workers active, if that held all run"),
        "t-few": _finer,
        "t-redundant": restoring("strong_instruction_scaling", "1 ÷ instruction scaling"),
        "t-contend": removing("contested_share", "false_sharing_share", formula="1 ÷ (1 − contended share)"),
        "t-shared": restoring("strong_ipc_scaling", "1 ÷ scaling of the instructions per cycle"),
    },
    _support,
    sampled_figures.SPOTS,
)
