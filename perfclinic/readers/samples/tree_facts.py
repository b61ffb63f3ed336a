"""The facts that a call tree gives by itself. What needs two trees is worked out with the time budget."""

import re
from collections import defaultdict
from collections.abc import Iterable

from perfclinic.model.call_tree import FEWEST_SAMPLES, FILES, CallTree, Path
from perfclinic.model.facts import Run
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import MOST_CELLS, Cell
from perfclinic.readers.samples.hotspots import hotspot_of

PARSING = re.compile(r"scanf|strto|ato[fi]|_extract|istream|st_read|transfer_(?!\w+_write)")


def add_tree(out: Collector, run: Run, tree: CallTree) -> None:
    out.tree = tree
    out.state(run, "tools", tree.tool)
    if not tree.samples:
        out.warn("The profile has no samples.")
        return
    _add_sum(out, run, "samples", tree.samples, tree.paths)
    activities, functions = defaultdict(list), defaultdict(list)
    for path in tree.paths:
        activities[path.activity].append(path)
        functions[hotspot_of(tree, path)].append(path)
    for activity, paths in activities.items():
        _add_sum(out, run, "sampled_time", _total(paths) * tree.period, paths, activity)
    rows = [
        Function(
            name,
            None,
            _total(own) / tree.samples,
            round(_total(own) * tree.period, 3),
            rows=len(own),
            cells=_cells(own),
        )
        for name, own in functions.items()
    ]
    add_functions(out, run, rows)
    _add_file_access(out, run, tree)
    out.headline(run, "elapsed", "samples")


def _add_file_access(out: Collector, run: Run, tree: CallTree) -> None:
    """A worker that is blocked takes no samples, so any time in which none was sampled may be I/O too."""
    wall_time, paths = out.value(run, "elapsed"), list(tree.doing(*FILES))
    if not (wall_time and tree.sees_system) or tree.samples < FEWEST_SAMPLES or tree.is_python:
        return

    def seconds(among: Iterable[Path], worker: int) -> float:
        return sum(path.samples[worker] for path in among) * tree.period / tree.workers[worker].threads

    workers = range(len(tree.workers))
    slowest = max(workers, key=lambda worker: seconds(paths, worker))
    parts = {
        part: [path for path in paths if _part_of(tree, path) == part] for part in ("read", "write", "meta")
    }
    how = "samples in those calls × the period"
    for part, own in parts.items():
        out.add(
            run, f"{part}_time", _total(own) * tree.period / (run.ranks or 1), place=how, cells=_cells(own)
        )
        out.add(run, f"busiest_{part}_time", seconds(own, slowest), place=how, cells=_cells(own))
    moving = [*parts["read"], *parts["write"]]
    mean = _total(moving) * tree.period / (run.ranks or 1) / wall_time
    out.add(run, "io_fraction", min(1, mean), place=f"{how} ÷ wall_time", cells=_cells(moving))
    unsampled = max(0, wall_time - max(seconds(tree.paths, worker) for worker in workers))
    out.add(run, "least_busiest_time", seconds(moving, slowest), place=how, cells=_cells(moving))
    most = min(wall_time, seconds(moving, slowest) + unsampled)
    out.add(
        run, "most_busiest_time", most, place=f"{how}, and the time without samples", cells=_cells(moving)
    )


def _part_of(tree: CallTree, path: Path) -> str:
    if path.activity == "text":
        return "read" if any(PARSING.search(tree.frames[n].function) for n in path.frames[-2:]) else "write"
    return "meta" if path.activity == "metadata" else path.activity


def _add_sum(
    out: Collector, run: Run, metric: str, value: float, paths: Iterable[Path], scope: str = ""
) -> None:
    how = "sum of the paths' samples" + (" × the period" if scope else "")
    out.add(run, metric, value, place=how, scope=scope, cells=_cells(paths))


def _total(paths: Iterable[Path]) -> float:
    return sum(path.total for path in paths)


def _cells(paths: Iterable[Path]) -> list[Cell]:
    cited = [path for path in paths if path.line][: MOST_CELLS + 1]
    return [Cell(path.line, "samples", ",".join(f"{count:.0f}" for count in path.samples)) for path in cited]
