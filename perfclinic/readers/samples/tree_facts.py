"""The facts that a call tree gives by itself. What needs two trees is worked out with the time budget."""

from collections import defaultdict
from collections.abc import Iterable

from perfclinic.model.call_tree import CallTree, Path
from perfclinic.model.facts import Run
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import MOST_CELLS, Cell


def add_tree(out: Collector, run: Run, tree: CallTree) -> None:
    out.tree = tree
    if not tree.samples:
        out.warn("The profile has no samples.")
        return
    _add_sum(out, run, "samples", tree.samples, tree.paths)
    activities, functions = defaultdict(list), defaultdict(list)
    for path in tree.paths:
        activities[path.activity].append(path)
        named = (
            frame for index in reversed(path.frames) if (frame := tree.frames[index]).function[:1] != "["
        )
        if last := next(named, None) or tree.place_of(path):
            functions[last.function].append(path)
    for activity, paths in activities.items():
        _add_sum(out, run, "sampled_time", _total(paths) * tree.period, paths, activity)
    rows = [
        Function(
            name,
            None,
            _total(own) / tree.samples,
            _total(own) * tree.period,
            rows=len(own),
            cells=_cells(own),
        )
        for name, own in functions.items()
    ]
    add_functions(out, run, rows)
    out.headline(run, "elapsed", "samples")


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
