"""A comparison of runs, for the terminal."""

import sys
from collections.abc import Callable, Iterator, Sequence

from perfclinic.model.formatting import counted, listed, number, percent, plain
from perfclinic.studies.comparison import GB_HOUR, Comparison, verdict_word
from perfclinic.studies.comparison.result import Change, Task, Total
from perfclinic_site.cli.terminal import wrapped

MOST_TASKS, WIDEST_NAME = 30, 48
SHOWN: dict[str, tuple[str, Callable[[float], str]]] = {
    "time": ("Time", lambda value: f"{number(value / 3600)} h" if value >= 7200 else plain(value, "s")),
    "memory": ("Peak memory", lambda value: plain(value, "B")),
    "memory_time": ("Memory × time", lambda value: f"{number(value / GB_HOUR)} GB·h"),
}


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    # A task that fails the gate is shown, however cheap.
    tasks = [t for rank, t in enumerate(comparison.tasks) if rank < MOST_TASKS or t.time.verdict == "slower"]
    rows: list[tuple[str, Task | Total]] = [(_short(task.name), task) for task in tasks]
    if len(comparison.tasks) > 1:
        rows.append(("Total", comparison.total))
    for quantity in SHOWN:
        yield from _table(quantity, rows, comparison.cost)
    yield f"Tolerance {percent(comparison.tolerance)}. Intervals are 95%, corrected for the number of tasks."
    if hidden := len(comparison.tasks) - len(tasks):
        yield f"Not shown: {counted(hidden, 'cheaper task')}. --json lists all."
    for title, marked in (("Changed: ", comparison.changed), ("Result: ", comparison.results)):
        for each in marked:
            yield wrapped(title, f"{each.column}, from {each.before or '?'} to {each.after or '?'}.", 2)
    for each in comparison.confounders:
        cure = (
            f"If you meant it, add --changed {each.column!r}; if the runs gave it, --result {each.column!r}."
        )
        text = f"{each.column} went from {each.before} to {each.after}. {each.advice} {cure}"
        yield wrapped("Confounder: ", text, 2)
    reasons: dict[str, list[str]] = {}
    for name, row in rows:
        reasons.setdefault(row.time.reason, []).append(name)
    yield from (
        wrapped("Inconclusive: ", f"{listed(names)}. {why}", 2) for why, names in reasons.items() if why
    )
    for side in ("before", "after"):
        if names := [_short(task.name) for task in comparison.unmatched if task.side == side]:
            yield wrapped(f"Only {side}, so not in the total: ", f"{listed(names, 12)}.", 2)
    yield from (wrapped("Note: ", note.message, 2) for note in comparison.notes)


def warn_of_gaps(times: Sequence[tuple[str, Change]], tolerance: float, lost: Sequence[str] = ()) -> None:
    """A gate that passes for want of evidence must not look like one that passes on it."""
    gaps = [f"{_short(name)!r} (no usable run after)" for name in lost]
    gaps += [
        f"{_short(name)!r} ({_signed(time.change)}, inconclusive)"
        for name, time in times
        if time.verdict == "inconclusive" and (time.change > tolerance or not time.runs_needed)
    ]
    if gaps:
        print(f"warning: the gate passes, but could not judge {listed(gaps)}.", file=sys.stderr)


def _table(quantity: str, rows: Sequence[tuple[str, Task | Total]], cost: str) -> Iterator[str]:
    title, shown = SHOWN[quantity]
    cells = [
        [title, "Runs", "Before", "After", "Change", "Interval", "Share" * (quantity == cost), "Verdict"]
    ]
    for name, row in rows:
        change: Change | None = getattr(row, quantity)
        if change is None:
            continue
        runs = share = ""
        if isinstance(row, Task):
            runs = f"{row.before.runs:,}/{row.after.runs:,}" + " paired" * (row.pairs > 1)
            share = f"{row.share_before:.0%}" * (quantity == cost)
        interval = " to ".join(map(_signed, change.interval)) if change.interval else "none"
        verdict = verdict_word(change.verdict, of_time=quantity == "time")
        figures = [shown(change.before), shown(change.after), _signed(change.change), interval]
        cells.append([name, runs, *figures, share, verdict])
    if len(cells) > 1:
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        for name, *middle, verdict in cells:
            padded = [cell.rjust(width) for cell, width in zip(middle, widths[1:], strict=False) if width]
            yield "  ".join([name.ljust(widths[0]), *padded, verdict])
        yield ""


def _signed(change: float) -> str:
    return f"{change:+.1%}" if change < 100 else f"×{number(change + 1, 3)}"


def _short(name: str) -> str:
    """Commands tend to differ at either end."""
    name, half = " ".join(name.split()), WIDEST_NAME // 2
    return name if len(name) <= WIDEST_NAME else f"{name[: half - 1]}…{name[-half:]}"
