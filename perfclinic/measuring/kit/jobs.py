"""The jobs that an assessment still needs."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from perfclinic.measuring.kit.cost import runtimes
from perfclinic.measuring.kit.counts import (
    Wanted,
    base_size,
    core_counts,
    is_from_kit,
    node_counts,
    scored_series,
)
from perfclinic.measuring.kit.options import Options
from perfclinic.model.description import parse_description
from perfclinic.model.formatting import counted, listed
from perfclinic.model.result import Result
from perfclinic.model.verdicts import Verdict

USUAL_LIMIT, MARGIN, SPARE = 120, 3, 15  # Minutes, a factor, minutes.
TOOL_SECONDS = 30
TIMED = "the evidence holds timings there already. Set those aside to have them run again"
LOOP = "for ((repeat = 1; repeat <= {}; repeat++)); do"


@dataclass(frozen=True)
class Job:
    name: str
    purpose: str
    lines: tuple[str, ...]  # Calls of steps.sh, with numbers as their only arguments.
    seconds: float | None  # An estimate.
    minutes: int  # The time limit.
    nodes: int = 1

    @property
    def most_node_hours(self) -> float:
        return self.nodes * self.minutes / 60

    @property
    def node_hours(self) -> float | None:
        return None if self.seconds is None else min(self.nodes * self.seconds / 3600, self.most_node_hours)


class Planner:
    """Works out the jobs, and notes what it had to assume or leave out."""

    def __init__(self, result: Result, options: Options) -> None:
        self.result, self.options = result, options
        self.typed = parse_description(result.description)
        self.models = self.typed.get("code.parallel_models", [])
        read = (fact.value for fact in result.facts.values() if fact.metric == "cores_per_node")
        self.node = options.cores_per_node or round(self.typed.get("machine.cores_per_node") or next(read, 0))
        self.by_ranks = options.sweep == "ranks" or (not options.sweep and "MPI" in self.models)
        self.size, self.runtimes = base_size(result, options), runtimes(result, self.typed)
        self.sizes = {self.size}
        self.notes: list[str] = []
        self.jobs = [*self._node(), *self._core(), *self._on_whole_nodes(), *self._gpu()]

    def _applies(self, rubric: str) -> bool:
        if self.options.rubrics:
            return rubric in self.options.rubrics
        return self.result.rubrics[rubric].verdict != Verdict.NOT_APPLICABLE

    def _lacks(self, rubric: str) -> bool:
        return self._applies(rubric) and not self.result.rubrics[rubric].score_text

    def _job(
        self, name: str, purpose: str, lines: list[str], times: list[float | None], nodes: int = 1
    ) -> Job:
        seconds = None if None in times else sum(filter(None, times))
        usual = USUAL_LIMIT if seconds is None else math.ceil(MARGIN * seconds / 60) + SPARE
        job = Job(name, purpose, tuple(lines), seconds, self.options.time or usual, nodes)
        if seconds and seconds > 60 * job.minutes:
            self.notes.append(f"The job {name} may need {math.ceil(seconds / 60)} min. Raise the time limit.")
        return job

    def _layout(self, cores: int) -> str:
        return f"1 {cores} 1" if self.by_ranks else f"1 1 {cores}"

    def _knows(self, metric: str) -> bool:
        return any(fact.metric == metric for fact in self.result.facts.values())

    def _node(self) -> Iterator[Job]:
        if not self._knows("threads_per_core"):
            yield self._job("describe", "Describes a compute node.", ["describe_node"], [TOOL_SECONDS])

    def _core(self) -> Iterator[Job]:
        if self._lacks("core"):
            lines, times = [f"count_flops {self.size}"], [self.runtimes.on(1)]
            if not self._knows("core_peak"):
                lines, times = ["core_peak", *lines], [TOOL_SECONDS, *times]
            yield self._job("core", "Measures the FLOP rate on one core, against its peak.", lines, times)

    def _on_whole_nodes(self) -> Iterator[Job]:
        if not self.node:
            self.notes.append(
                "The node's cores are not known, so the scaling and I/O jobs are left out. "
                "Give the cores per node, or run this kit and plan again."
            )
            return
        if not self.options.sweep and not {"MPI", "OpenMP", "none"} & set(self.models):
            self.notes.append("The request names neither MPI nor OpenMP, so cores are filled with threads.")
        if self._applies("intra_node"):
            yield from self._intra_node()
        else:
            self._left_out("core", self.options.cores, f"the intra-node rubric {self._why_not}")
        if not self._applies("inter_node"):
            self._left_out("node", self.options.nodes, f"the inter-node rubric {self._why_not}")
        elif self.by_ranks or "MPI" in self.models:
            yield from self._inter_node()
        else:
            self._left_out("node", self.options.nodes, "the request does not name MPI")
        if self._lacks("io"):
            cores = self.node if self._applies("intra_node") or self.by_ranks else 1
            lines = [f"trace_io {self._layout(cores)} {self.size}"]
            purpose = f"Runs once under Darshan, on {counted(cores, 'core')}."
            yield self._job("io", purpose, lines, [self.runtimes.on(cores)])

    @property
    def _why_not(self) -> str:
        return "is not among those chosen" if self.options.rubrics else "does not apply to this code"

    def _left_out(self, kind: str, counts: Iterable[int], why: str) -> None:
        if counts := sorted(set(counts)):
            self.notes.append(
                f"Of the {kind} counts given, the kit leaves out {listed(counts, most=40)}: {why}."
            )

    def _intra_node(self) -> Iterator[Job]:
        wanted = core_counts(self.result, self.options, self.node)
        self._left_out("core", set(self.options.cores) - {each.p for each in wanted}, TIMED)
        if not wanted:
            return
        if (series := scored_series(self.result, "intra_node")) and not is_from_kit(self.result, series):
            self.notes.append(
                f"The kit times the whole program, and shares a baseline with {series.name}. "
                "If that is another problem or only part of a run, set it aside and plan again."
            )
        lines = [
            f"warm_up {self._layout(wanted[-1].p)} {self.size}",
            LOOP.format(self.options.repeats),
            *(f'  timed intra-node {self._layout(w.p)} {w.size} "$repeat" # {w.why}' for w in wanted),
            "done",
        ]
        counts = [wanted[-1].p, *[each.p for each in wanted] * self.options.repeats]
        purpose = f"Times one problem on these core counts: {_reasons(wanted)}."
        yield self._job("intra-node", purpose, lines, [self.runtimes.on(count) for count in counts])

    def _inter_node(self) -> Iterator[Job]:
        kind, complexity = self.typed.get("inter_node.scaling"), self.typed.get("inter_node.complexity", 1)
        grows = kind == "weak" or (kind != "strong" and "code.size_parameter" in self.typed)
        wanted = node_counts(self.result, self.options, grows=grows, complexity=complexity)
        self.sizes |= {each.size for each in wanted}
        why = TIMED if scored_series(self.result, "inter_node") else "a series needs two counts at least"
        self._left_out("node", set(self.options.nodes) - {each.p for each in wanted}, why)
        if wanted and not self.options.sizes:
            self.notes.append(
                "No problem sizes were given, so the inter-node series keeps one problem (strong scaling)."
                if len(self.sizes) == 1
                else f"The run commands must set the problem from $SIZE; {self.size} is the benchmark's own."
            )
        for count, size, why in wanted:
            run = f"{count} {count * self.node} 1 {size}"
            lines = [
                f"warm_up {run}",
                LOOP.format(self.options.repeats),
                f'  timed inter-node {run} "$repeat"',
            ]
            seconds = self.runtimes.on(count * self.node, (size / self.size) ** min(complexity, 10))
            purpose = f"Times size {size} on {counted(count, 'full node')} ({why})."
            times = [seconds] * (self.options.repeats + 1)
            yield self._job(f"inter-node-{count}", purpose, [*lines, "done"], times, count)

    def _gpu(self) -> Iterator[Job]:
        if not self._lacks("gpu"):
            return
        if {"HIP", "SYCL"} & set(self.models) and "CUDA" not in self.models:
            self.notes.append("The GPU job uses ncu, which needs an NVIDIA GPU. On others, profile by hand.")
        lines = [f"profile_gpu {self.size} {self.options.repeats}"]
        yield self._job("gpu", "Times the code on one GPU, then profiles it with ncu.", lines, [None])


def _reasons(wanted: list[Wanted]) -> str:
    counts = {why: [each.p for each in wanted if each.why == why] for *_, why in wanted}
    return "; ".join(f"{listed(each, most=40)} ({why})" for why, each in counts.items())
