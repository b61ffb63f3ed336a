"""Raw timings that may not belong among the runs on one node."""

from collections.abc import Iterable, Sequence

from perfclinic.model.facts import Run, short_id
from perfclinic.model.result import Choice, Option
from perfclinic.readers.commands import program_of
from perfclinic.selection.configurations import configurations
from perfclinic.selection.node import node_figure
from perfclinic.selection.pool import Pool
from perfclinic.selection.series import ALL, Group, cores_of

ASK_NODES = "Give each timing's node count, or put it in the file's name, as in nodes-2_np256.txt."
WHY = "They seem to time different things, so they share no baseline; this one was run on the most counts."
STRAY = 2  # How many times faster than the longer series a lone count must be.


def unplaced(pool: Pool, runs: Iterable[Run]) -> list[Run]:
    """Those with more ranks than a node has cores, and no node count. Threads cannot leave their node."""
    raw = [run for run in runs if run.format != "table" and not run.nodes and (run.ranks or not run.threads)]
    node = node_figure(pool, "cores_per_node") if raw else None
    return [run for run in raw if node and run.ranks != 1 and cores_of(run) > node.value]


def of_one_program(pool: Pool, groups: Sequence[Group]) -> tuple[list[Group], list[Choice]]:
    """The series that may share T. One that does not name its program goes with any other."""
    times = [{at.p: at.time.value for at in configurations(pool, group.runs, "core")} for group in groups]
    longer = [found for found in times if len(found) > 1]
    names, strays = [], set()
    for group, found in zip(groups, times, strict=True):
        names.append(_program(group, is_lone=len(found) == 1) if found else "")
        if group.is_raw and _is_stray(found, longer):
            names[-1] = f"{names[-1]} in {group.name}" if names[-1] else group.name
            strays.add(names[-1])
    by_length = sorted(zip(names, times, strict=True), key=lambda pair: -len(pair[1]))
    ranked = list(dict.fromkeys(name for name, _ in by_length if name))
    if strays and strays.issuperset(ranked):
        ranked.insert(0, "The longer series")
    if len(ranked) < 2:
        return list(groups), []
    ranked.sort(key=strays.__contains__)
    options = [*(Option(short_id(name), name) for name in ranked[:30]), ALL]
    choice = pool.choose("intra_node.program", "Program timed", options, WHY)
    pairs = zip(groups, names, strict=True)
    return [group for group, name in pairs if not name or choice.chosen in (ALL.id, short_id(name))], [choice]


def _program(group: Group, is_lone: bool) -> str:
    """A job's name is no program's, but it is all that tells a lone job from the benchmark."""
    runs = [run for run in group.runs if not run.failure and group.is_raw]
    names = {program_of(run.command) or (run.family if is_lone else "") for run in runs} - {""}
    return names.pop() if len(names) == 1 else ""


def _is_stray(found: dict[int, float], longer: Sequence[dict[int, float]]) -> bool:
    ratios = [other[count] / time for count, time in found.items() for other in longer if count in other]
    return len(found) == 1 and min(ratios, default=0) > STRAY
