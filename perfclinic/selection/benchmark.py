"""Which workload is the benchmark: the assessor's, the request's, or any that the evidence leaves open."""

from collections.abc import Sequence
from typing import NamedTuple

from perfclinic.model.result import Choice, Option
from perfclinic.model.verdicts import RUBRICS
from perfclinic.selection.identity import Key, Request, conflict
from perfclinic.selection.pool import MOST_OPTIONS, Ambiguity, Pool
from perfclinic.selection.scaling import UNITS, Scaling
from perfclinic.selection.workloads import Workload

BENCHMARK = "benchmark"
REQUESTED = Option("request", "The program that the request names, of which there is no evidence yet")


class Chosen(NamedTuple):
    workload: Workload | None
    candidates: Sequence[Workload] = ()
    choices: tuple[Choice, ...] = ()


def choose_benchmark(pool: Pool, scaling: Scaling, request: Request, earlier: str) -> Chosen:
    """`earlier` is the workload that another of the assessor's choices implies."""
    possible = [each for each in scaling.sweeps if each.counts or each.identity or each.is_separate]
    candidates = _as_requested(request, possible)
    if len(candidates) == len(possible) and not _differ(scaling, possible):
        return Chosen(next(iter(candidates), None))
    decided, tried = pool.settled(BENCHMARK) or earlier, candidates[:MOST_OPTIONS]
    # A decision names a set of runs, which need not be the first of its workload for ever.
    keys = {each: each.key for each in (*tried, *possible[:MOST_OPTIONS])}
    keys |= {each: decided for each in possible if any(part.key == decided for part in each.sets)}
    options = [Option(key, each.title) for each, key in keys.items()]
    scorable = [each for each in tried if any(len(scaling.counts(name, each)) > 1 for name in UNITS)]
    because = "the evidence is of several workloads, and nothing says which is the benchmark"
    if not candidates:
        options.insert(0, REQUESTED)
        because = f"the request names {request.programs[0]}, and the evidence is of another program"
    doubt = Ambiguity(
        BENCHMARK,
        label="Benchmark",
        options=options,
        why="It has most counts and gives most verdicts."
        if candidates[1:]
        else "The request names it, or the others are kept apart.",
        rubrics=tuple(RUBRICS),
        question="Which workload is the benchmark?",
        because=because,
        is_open=bool(candidates),
        defaults=tuple(keys[each] for each in scorable or [w for w in tried if len(w.counts) > 1] or tried),
        readings={name: [keys[each] for each in _bearing_on(scaling, name, tried)] for name in RUBRICS},
        has_more=any(len(each.counts) > 1 for each in candidates[MOST_OPTIONS:]),
    )
    choice = pool.doubt(doubt, earlier)
    return Chosen(
        next((each for each, key in keys.items() if key == choice.chosen), None), candidates, (choice,)
    )


def _as_requested(request: Request, possible: Sequence[Workload]) -> list[Workload]:
    """Less those that conflict with one that the request names."""
    allowed = [each for each in possible if not request.rules_out(each.identity)]
    allowed = [each for each in allowed if not each.is_separate] or allowed
    leading = [each for each in allowed[:MOST_OPTIONS] if request.names_any(each.identity)]
    kept = [w for w in allowed if not any(request.prefers(other.identity, w.identity) for other in leading)]
    return kept or allowed


def _differ(scaling: Scaling, workloads: Sequence[Workload]) -> bool:
    """Whether it can matter which of them is the benchmark."""
    known: dict[Key, str] = {}
    for each in workloads:
        if conflict(known, each.identity):
            return True
        known = each.identity | known
    return any(sum(bool(scaling.groups(name, each)) for each in workloads) > 1 for name in UNITS)


def _bearing_on(scaling: Scaling, rubric: str, workloads: Sequence[Workload]) -> list[Workload]:
    if rubric in UNITS:
        own = [each for each in workloads if scaling.groups(rubric, each)]
    else:
        own = [each for each in workloads if each.identity or not all(part.times for part in each.sets)]
    return own or list(workloads)
