"""POP's table of efficiencies, with a column for each scale.

Tools draw the line around useful work differently, so all columns come from one: that with the most scales.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from perfclinic.model.diagnosis import Conclusion
from perfclinic.model.facts import Bound, Fact, Run
from perfclinic.model.formatting import counted, number
from perfclinic.model.insights import Insight, Row, Statement, Table
from perfclinic.model.result import Choice, Option
from perfclinic.model.time_spent import Budget, PartName
from perfclinic.model.verdicts import reaches
from perfclinic.readers.registry import title_of
from perfclinic.rubrics.figures import derived
from perfclinic.rubrics.insights.wording import as_columns, share
from perfclinic.selection.node_runs import is_on_one_node, threads_of
from perfclinic.selection.pool import MOST_OPTIONS, Pool, grouped
from perfclinic.selection.selection import Selection

Factor = Literal["global", "parallel", "mpi", "balance", "communication", "threads", "computation"]
TITLES: dict[Factor, str] = {
    "global": "Global efficiency",
    "parallel": "Parallel efficiency",
    "mpi": "MPI parallel efficiency",
    "balance": "Load balance",
    "communication": "Communication efficiency",
    "threads": "OpenMP parallel efficiency",
    "computation": "Computation scaling",
}
LEAVES: tuple[Factor, ...] = ("balance", "communication", "threads", "computation")
STATED: dict[Factor, str] = {
    "parallel": "parallel_efficiency",
    "mpi": "mpi_efficiency",
    "balance": "load_balance",
    "communication": "communication_efficiency",
    "threads": "omp_efficiency",
}
SIGNS = (*STATED.values(), "mpi_fraction")
USEFUL: tuple[PartName, ...] = ("useful", "gpu", "io", "system")
COUNTED_UNDER: dict[Factor, dict[str, str]] = {
    "balance": {"t-serial": "workers that idle while one works count as imbalance"},
    "communication": {
        "t-gil": "a thread that waits for another counts as communicating",
        "t-tiny": "managing threads counts as communicating",
    },
}
REGION, WHOLE_RUN = "efficiencies.region", Option("whole", "The whole run")
FROM_SAMPLES = (
    "From samples, without start-up. Serial work counts as imbalance. "
    "Locks, barriers and managing threads count as communication."
)
FROM_LOGS = (
    "Estimates from the program's own timers, which see only part of its imbalance and its messages. "
    "TALP or a trace on each scale would give the whole table."
)


@dataclass
class Column:
    label: str
    workers: int
    factors: dict[Factor, Fact]
    useful: Fact | None  # Seconds, summed over the workers.


def region_choice(pool: Pool) -> Choice | None:
    """The whole run first, and then the longest regions."""
    runs = sorted(_measured(pool), key=lambda run: (bool(run.region), -pool.value(run, "elapsed")))
    regions = list(dict.fromkeys(run.region for run in runs))[:MOST_OPTIONS]
    if not any(regions):
        return None
    options = [Option(f"region:{name}", name) if name else WHOLE_RUN for name in regions]
    return pool.choose(REGION, "Region in the table of efficiencies", options, "It covers the most.")


def efficiencies(
    pool: Selection, budgets: Sequence[Budget], kind_on_nodes: str, findings: Sequence[Conclusion]
) -> Iterator[Insight]:
    """`kind_on_nodes` is "strong" or "weak", or empty where it is not known how the work grows."""
    choice = region_choice(pool)
    region = choice.chosen_label if choice and choice.chosen != WHOLE_RUN.id else ""
    by_tool = grouped((run for run in _measured(pool) if run.region == region), lambda run: run.format)
    runs = max((_by_scale(pool, each) for each in by_tool.values()), key=_merit, default=[])
    sampled = [] if region else [each for each in budgets if any(p.name in USEFUL for p in each.parts)]
    if len(sampled) > max(1, len(runs)):
        columns, kind = [_of_budget(pool, each) for each in as_columns(sampled)], "strong"
        note = FROM_SAMPLES
    elif any(run.workers != 1 for run in runs):
        by_nodes = len({run.nodes for run in runs if run.nodes}) == len(runs) > 1
        columns = [_of_run(pool, run, _label(run, by_nodes=by_nodes)) for run in as_columns(runs)]
        kind = _kind(pool, runs, kind_on_nodes)
        note = FROM_LOGS if runs[0].purpose == "scaling" else f"From {title_of(runs[0].format)}."
    else:
        return
    if columns[1:] and kind:
        _add_scaling(pool, columns, kind)
    if "computation" in columns[-1].factors:
        note += f" Computation scaling compares the useful time with that on {columns[0].label}."
    elif not columns[1:]:
        note += " Computation scaling needs a second scale."
    elif not kind:
        note += " Computation scaling needs to know whether the problem is fixed or grows with the count."
    rows = (
        Row(title, tuple(share(pool, c.factors[name]) if name in c.factors else None for c in columns))
        for name, title in TITLES.items()
        if any(name in column.factors for column in columns)
    )
    title = f"Region “{region}”" if region else WHOLE_RUN.label
    table = Table("efficiencies", title, "Efficiency", tuple(c.label for c in columns), tuple(rows), note)
    yield Insight(
        "efficiencies", "POP's efficiencies", tuple(_weakest(pool, columns[-1], findings)), (table,)
    )


def _measured(pool: Pool) -> list[Run]:
    runs = dict.fromkeys(run for metric in SIGNS for run in pool.runs_with(metric, "profile", "scaling"))
    return [run for run in runs if not run.failure and any(pool.of(run, metric) for metric in SIGNS)]


def _merit(runs: Sequence[Run]) -> tuple[int, bool]:
    return len(runs), runs[0].purpose == "profile"


def _by_scale(pool: Pool, runs: Sequence[Run]) -> list[Run]:
    """Of repeats, the one with the middle runtime, so that a column's figures multiply as they should."""
    runs = [run for run in runs if run.workers or run.nodes] or runs
    scales = grouped(runs, lambda run: (run.workers, run.nodes or 0, run.ranks or 0, run.size or 0))
    repeats = (sorted(scales[scale], key=lambda run: pool.value(run, "elapsed")) for scale in sorted(scales))
    return [each[(len(each) - 1) // 2] for each in repeats]


def _kind(pool: Selection, runs: Sequence[Run], kind_on_nodes: str) -> str:
    if len({run.size for run in runs}) > 1 or not all(run.workers for run in runs):
        return ""
    if runs[0].size:
        return "strong"
    if all(is_on_one_node(pool, run) for run in runs):
        return "strong" if pool.cores.problem.groups and not pool.cores.weak else ""
    # The kind of the series over nodes says nothing of runs on part of a node.
    is_over_nodes = len({run.workers / run.nodes if run.nodes else 0 for run in runs}) == 1
    return kind_on_nodes if is_over_nodes else ""


def _label(run: Run, *, by_nodes: bool) -> str:
    size = f", size {number(run.size)}" if run.size else ""
    if run.nodes and (by_nodes or not run.workers):
        return counted(run.nodes, "node") + size
    label = counted(run.workers, "core") if run.cores or run.threads else counted(run.workers, "rank")
    if run.ranks and run.workers > run.ranks:
        label = f"{run.ranks} × {run.workers // run.ranks} cores"
    return (label if run.workers else "Count not stated") + size


def _of_run(pool: Pool, run: Run, label: str) -> Column:
    factors = {name: fact for name, metric in STATED.items() if (fact := pool.of(run, metric))}
    if "mpi" not in factors and (in_mpi := pool.of(run, "mpi_fraction")):
        bound: Bound = "exact" if in_mpi.bound == "exact" else "upper" if in_mpi.bound == "lower" else "lower"
        outside = max(0, 1 - in_mpi.value)
        factors["mpi"] = derived(pool, "mpi_efficiency", outside, "1 − MPI share", in_mpi, bound=bound)
    mpi, balance = factors.get("mpi"), factors.get("balance")
    # A log's balance is of one timer, so it is no factor of the whole.
    if mpi and balance and run.purpose == "profile" and mpi.bound == balance.bound == "exact":
        value, how = min(1, mpi.value / balance.value), "MPI parallel efficiency ÷ load balance"
        factors.setdefault("communication", derived(pool, STATED["communication"], value, how, mpi, balance))
    if mpi and "threads" not in factors and ("parallel" in factors or threads_of(pool, run) == 1):
        factors.setdefault("parallel", factors.pop("mpi"))
    useful, parallel, elapsed = pool.of(run, "useful_time"), factors.get("parallel"), pool.of(run, "elapsed")
    parallel = parallel or factors.get("mpi")
    if not useful and parallel and parallel.bound == "exact" and elapsed and run.workers:
        value, how = parallel.value * run.workers * elapsed.value, f"efficiency × {run.workers} × runtime"
        useful = pool.derive("useful_time", value, how, [parallel, elapsed])
    return Column(label, run.workers, factors, useful)


def _of_budget(pool: Pool, budget: Budget) -> Column:
    parts = [part for part in budget.parts if part.name != "unexplained"]
    parents = [pool.cited[part.share_term.fact] for part in parts]
    useful = sum(part.seconds for part in parts if part.name in USEFUL)
    busiest = useful + sum(part.seconds for part in parts if part.name in ("serial", "imbalance"))
    whole = sum(part.seconds for part in parts)
    figures: dict[Factor, tuple[float, str]] = {
        "parallel": (useful / whole, "work ÷ workers' time without start-up"),
        "balance": (useful / busiest, "work ÷ (work + idling through serial work and imbalance)"),
        "communication": (busiest / whole, "(work + that idling) ÷ workers' time without start-up"),
    }
    factors = {
        name: pool.derive("pop_efficiency", value, how, parents, TITLES[name].lower())
        for name, (value, how) in figures.items()
    }
    how = "time in work, files, the system and the GPU's runtime"
    return Column(budget.layout, budget.workers, factors, pool.derive("useful_time", useful, how, parents))


def _add_scaling(pool: Pool, columns: Sequence[Column], kind: str) -> None:
    base = columns[0]
    for column in columns:
        if not (base.useful and column.useful and column.useful.value):
            continue
        work = column.workers / base.workers if kind == "weak" else 1
        how = f"useful time on {base.label}" + (f" × {work:g}" if work != 1 else "") + " ÷ useful time"
        value, parents = work * base.useful.value / column.useful.value, [base.useful, column.useful]
        scaling = pool.derive("pop_efficiency", value, how, parents, "computation scaling")
        column.factors["computation"] = scaling
        if parallel := column.factors.get("parallel"):
            value, how = parallel.value * scaling.value, "parallel efficiency × computation scaling"
            column.factors["global"] = pool.derive(
                "pop_efficiency", value, how, [parallel, scaling], "global"
            )


def _weakest(pool: Pool, column: Column, findings: Sequence[Conclusion]) -> Iterator[Statement]:
    """Only where the parallel efficiency is wholly split into its factors."""
    known = [(name, column.factors[name]) for name in LEAVES if name in column.factors]
    is_split = {"balance", "communication"} <= column.factors.keys()
    if is_split and all(fact.bound == "exact" for _, fact in known):
        name, fact = min(known, key=lambda pair: pair[1].value)
        if not reaches(fact.value, pool.method.efficiency_high):
            same = _same_as(name, findings)
            terms = pool.terms("It is ", share(pool, fact), f" on {column.label}.{same}")
            yield Statement("weakest-factor", f"{TITLES[name]} is the weakest factor", terms)


def _same_as(factor: Factor, findings: Sequence[Conclusion]) -> str:
    """POP's name for a finding can read as a second fault."""
    titles = {each.outcome.id: each.outcome.title for each in findings}
    for finding, why in COUNTED_UNDER.get(factor, {}).items():
        if finding in titles:
            return f" That is the finding “{titles[finding]}” seen another way: {why}."
    return ""
