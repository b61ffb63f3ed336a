"""The budgets, flame graphs and growing functions that the outputs print."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

from perfclinic.model.call_tree import FILES, MPI, WORKING, Activity, CallTree, Frame, Path
from perfclinic.model.formatting import counted
from perfclinic.model.time_spent import PARTS, Budget, BudgetPart, CallPaths, Flame, Growth, TimeSpent
from perfclinic.readers.samples.stacks import KERNEL
from perfclinic.rubrics.budget.account import Account, accounts_of
from perfclinic.rubrics.budget.doubts import of_profiles
from perfclinic.rubrics.budget.growth import changes
from perfclinic.rubrics.spots import spots
from perfclinic.selection.pool import Pool

SLIVER, LEAST_GROWTH, MOST_GROWING, MOST_CALL_PATHS = 0.004, 0.01, 8, 6
WAITS: tuple[Activity, ...] = ("lock", "barrier", "team", "management", "idle")
UNPLACED = {"idle": "[idle in the thread pool]", "start": "[start-up]", "mpi": "[MPI, caller lost]"}


def time_spent(pool: Pool) -> TimeSpent:
    accounts = accounts_of(pool)
    growth = sorted(_growth(accounts[-1]), key=lambda each: -each.spot.share) if accounts else []
    return TimeSpent(
        tuple(map(_budget, accounts)),
        tuple(growth[:MOST_GROWING]),
        tuple(_remarks(pool, accounts)),
        tuple(islice(_call_paths(pool), MOST_CALL_PATHS)),
    )


def _call_paths(pool: Pool) -> Iterator[CallPaths]:
    for run_id, tree in pool.trees.items():
        if not tree.covers_run and (run := pool.runs.get(run_id)):
            yield CallPaths(run.source.name, tree.tool, _flame(tree, "The whole profile", tree.paths, 0))


def _budget(account: Account) -> Budget:
    pool, of, parts = account.pool, account.of, []
    whole = account.ledger.total()
    for name, title in PARTS.items():
        if (seconds := account.ledger[name]) > 1e-9:
            how, scope = "its seconds ÷ (workers × runtime)", f"{title.lower()}, on {of.workers}"
            share = pool.derive("budget_share", seconds / whole, how, [of.samples, of.wall_time], scope)
            where = spots(pool, of, account.ledger.parts[name].items(), scope)
            parts.append(BudgetPart(name, seconds, share.value, pool.term(share), where))
    ranks, threads = counted(account.ranks, "rank"), counted(account.threads, "thread")
    processes = {worker.process for worker in of.tree.workers}
    is_plain = account.ranks == 1 and (len(processes) > 1 or len(of.tree.workers) == 1)
    layout = threads if account.ranks == 1 else ranks if account.threads == 1 else f"{ranks} × {threads}"
    return Budget(
        of.run.source.name,
        of.tree.tool,
        of.workers,
        counted(of.workers, "core") if is_plain or of.workers == 1 else layout,
        of.wall_time.value,
        pool.term(of.wall_time),
        0 if of.tree.is_instrumented else round(of.samples.value),
        tuple(parts),
        _flame(of.tree, "All samples", of.tree.paths, 0),
        account.is_slowed,
    )


def _flame(tree: CallTree, name: str, paths: Sequence[Path], depth: int) -> Flame:
    callees, lines = defaultdict(list), defaultdict[Frame, float](float)
    for path in paths:
        if depth < len(path.frames):
            callees[tree.frames[path.frames[depth]].function].append(path)
        elif not depth:
            callees[UNPLACED.get(path.activity, "[unknown]")].append(path)
        if 0 < depth <= len(path.frames):
            lines[tree.frames[path.frames[depth - 1]]] += path.total
    least = SLIVER * tree.samples
    wide = {callee: own for callee, own in callees.items() if sum(path.total for path in own) >= least}
    children = sorted(
        (_flame(tree, *each, depth + 1) for each in wide.items()), key=lambda each: -each.seconds
    )
    frame = max(lines, key=lines.__getitem__, default=Frame(name, is_own=not depth))
    position = f"{frame.file}:{frame.line}" if frame.line else frame.object
    seconds = sum(path.total for path in paths) * tree.period
    return Flame(
        name, seconds, "own" if frame.is_own else _kind(tree, frame, paths), position, tuple(children)
    )


def _kind(
    tree: CallTree, frame: Frame, paths: Sequence[Path]
) -> Literal["library", "threads", "mpi", "io", "system", "unknown"]:
    if not (tree.covers_run or any(each.is_own for each in tree.frames)):  # It has names alone.
        return "system" if frame.object == KERNEL else "unknown"
    activity = max(paths, key=lambda path: path.total).activity
    if activity in MPI:
        return "mpi"
    if activity in FILES:
        return "io"
    if activity in WAITS:
        return "threads"
    if activity in ("system", "sleep"):
        return "system"
    return "library" if tree.covers_run or frame.object or frame.file else "unknown"


def _growth(account: Account) -> Iterator[Growth]:
    pool, of, baseline = account.pool, account.of, account.comparable
    for change in changes(account, *WORKING, *FILES, *MPI, *WAITS, "system"):
        if baseline and change.after - change.before >= LEAST_GROWTH * of.capacity:
            (spot,) = spots(pool, of, change.growth.items(), "growth")[:1]
            before, after = (
                pool.derive(
                    "sampled_time", round(time, 3), "its samples × the period", [run.samples], spot.function
                )
                for time, run in ((change.before, baseline.of), (change.after, of))
            )
            yield Growth(spot, change.before, change.after, pool.term(before), pool.term(after))


def _remarks(pool: Pool, accounts: Sequence[Account]) -> Iterator[str]:
    yield from (f"{check.message} {check.advice}" for check in of_profiles(pool))
    if not accounts:
        return
    widest = accounts[-1]
    if widest.of.workers == 1 and any(
        run.workers > 1 for run in pool.runs.values() if run.purpose == "scaling"
    ):
        yield "There is no usable profile on more than one core, so nothing here explains the scaling."
    work = widest.sampled(*WORKING)
    if widest.of.misses_python:
        yield f"py-spy failed or was not used, and {widest.tree.tool} cannot name Python's functions."
    elif sum(seconds for place, seconds in work.items() if place and not place.line) > sum(work.values()) / 2:
        yield "The program has no line numbers, so only functions are named. Build it with -g for lines."
    if widest.ledger["mpi"] > 0.05 * widest.of.capacity:
        yield "The time in MPI could not be split into waiting and transfer. A trace would split it."
    if any(worker.threads > 1 for worker in widest.tree.workers):
        yield "The samples do not tell all threads apart, so some imbalance may be counted as waiting."
    if widest.tree.is_instrumented:
        yield "Useful work includes the libraries, system calls and file access that were not instrumented."
    elif not widest.tree.sees_system:
        yield "The profiler was barred from the kernel, so system calls have no place in the code."
    if (share := widest.ledger["unexplained"] / widest.of.capacity) > 0.2:
        yield (
            f"Start-up and time without samples take {share:.0%} on {counted(widest.of.workers, 'core')}. "
            "If the run is short, a longer one would show the rest more clearly."
        )
