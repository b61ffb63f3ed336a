"""The jobs that an assessment still needs."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from perfclinic.measuring.counter_tools import FLOP_GROUPS
from perfclinic.measuring.kit.cost import runtimes
from perfclinic.measuring.kit.counts import (
    Wanted,
    base_size,
    core_counts,
    is_from_kit,
    node_counts,
    scored_series,
)
from perfclinic.measuring.kit.follow_ups import Tried, counts_to_sample, steps_for_open_questions
from perfclinic.measuring.kit.options import OptionError, Options
from perfclinic.model.description import parse_description
from perfclinic.model.formatting import counted, listed
from perfclinic.model.result import Result
from perfclinic.model.verdicts import Verdict
from perfclinic.readers.timing.measure import STEPS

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

    def __init__(self, result: Result, options: Options, tried: Tried) -> None:
        self.result, self.options, self.tried = result, options, tried
        self.typed = parse_description(result.description)
        self.models = self.typed.get("code.parallel_models", [])
        read = (fact.value for fact in result.facts.values() if fact.metric == "cores_per_node")
        self.node = options.cores_per_node or round(self.typed.get("machine.cores_per_node") or next(read, 0))
        self.by_ranks = options.sweep == "ranks" or (not options.sweep and "MPI" in self.models)
        if options.threads > 1 and (options.sweep == "threads" or self.node % options.threads):
            cure = "Give a number that divides the cores of a node, and fill the cores with ranks."
            raise OptionError("threads", f"Ranks of {options.threads} threads cannot fill a node. {cure}")
        self.by_ranks |= options.threads > 1
        self.size, self.runtimes = base_size(result, options), runtimes(result, self.typed)
        self.sizes = {self.size}
        self.notes: list[str] = []
        self._passed_over: list[str] = []
        self.jobs = [*self._node(), *self._core(), *self._on_whole_nodes(), *self._gpu(), *self._profile()]
        self.jobs += list(self._follow_ups())
        if self._passed_over:
            names = "; ".join(STEPS[step][0].replace("The", "the", 1) for step in self._passed_over)
            self.notes.append(
                f"An earlier kit found no tool for these, so they are left out: {names}. "
                "Change the modules or the partition to have them tried again."
            )

    def _can(self, step: str) -> bool:
        if step in self.tried.unavailable and step not in self._passed_over:
            self._passed_over.append(step)
        return step not in self.tried.unavailable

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
        """Ranks, and the threads of each."""
        threads = min(cores, self.options.threads) if self.by_ranks else cores
        return f"{cores // threads} {threads}"

    def _fitting(self, cores: int) -> int:
        """The most of these cores that whole ranks can use."""
        return cores - cores % min(cores, self.options.threads)

    def _knows(self, metric: str) -> bool:
        return any(fact.metric == metric for fact in self.result.facts.values())

    def _node(self) -> Iterator[Job]:
        if not self._knows("threads_per_core"):
            yield self._job("describe", "Describes a compute node.", ["describe_node"], [TOOL_SECONDS])

    def _core(self) -> Iterator[Job]:
        if self._lacks("core") and self._can("flops"):
            lines, times = [f"count_flops {self.size}"], [self.runtimes.on(1)] * len(FLOP_GROUPS)
            if not self._knows("core_peak") and self._can("peak"):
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
        if self._lacks("io") and self._can("io"):
            cores = self.node if self._applies("intra_node") or self.by_ranks else 1
            lines = [f"trace_io 1 {self._layout(cores)} {self.size}"]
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
        wanted = self._in_whole_ranks(wanted)
        if not wanted:
            return
        if (series := scored_series(self.result, "intra_node")) and not is_from_kit(self.result, series):
            self.notes.append(
                f"The kit times the whole program, and shares a baseline with {series.name}. "
                "If that is another problem or only part of a run, set it aside and plan again."
            )
        lines = [
            f"warm_up 1 {self._layout(wanted[-1].p)} {self.size}",
            LOOP.format(self.options.repeats),
            *(f'  timed intra-node 1 {self._layout(w.p)} {w.size} "$repeat" # {w.why}' for w in wanted),
            "done",
        ]
        counts = [wanted[-1].p, *[each.p for each in wanted] * self.options.repeats]
        purpose = f"Times one problem on these core counts: {_reasons(wanted)}."
        yield self._job("intra-node", purpose, lines, [self.runtimes.on(count) for count in counts])

    def _in_whole_ranks(self, wanted: list[Wanted]) -> list[Wanted]:
        series = scored_series(self.result, "intra_node")
        taken = {each.p for each in wanted} | {point.count for point in (series.points if series else ())}
        moved = {self._fitting(each.p): each for each in wanted if self._fitting(each.p) not in taken}
        fitting = [each for each in wanted if self._fitting(each.p) == each.p]
        return sorted([*fitting, *(each._replace(p=cores) for cores, each in moved.items())])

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
            run = f"{count} {count * self.node // self.options.threads} {self.options.threads} {size}"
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
        if not self._lacks("gpu") or not self._can("gpu"):
            return
        if {"HIP", "SYCL"} & set(self.models) and "CUDA" not in self.models:
            self.notes.append("The GPU job uses ncu, which needs an NVIDIA GPU. On others, profile by hand.")
        lines = [f"profile_gpu {self.size} {self.options.repeats}"]
        yield self._job("gpu", "Times the code on one GPU, then profiles it with ncu.", lines, [None])

    @property
    def _widest(self) -> int:
        if not self.node or not self._applies("intra_node"):
            return 1
        return self._fitting(max(self.options.cores, default=self.node))

    def _profile(self) -> Iterator[Job]:
        if not (self._applies("core") or self._applies("intra_node")):
            return
        fewest = min(self._widest, self._fitting(min(self.options.cores, default=1)))
        counts = counts_to_sample(self.result, fewest, self._widest)
        if counts and self._can("profile"):
            lines = [f"profile {self._layout(cores)} {self.size}" for cores in counts]
            purpose = f"Samples where the time goes, on these core counts: {listed(counts)}."
            yield self._job("profile", purpose, lines, [self.runtimes.on(cores) for cores in counts * 2])

    def _follow_ups(self) -> Iterator[Job]:
        steps = steps_for_open_questions(self.result)
        has_ranks = self.by_ranks and self._widest > self.options.threads
        if any(job.name == "profile" for job in self.jobs):
            # Profiles may settle the questions. Counting messages spares most MPI codes a second kit.
            steps = [] if self._knows("messages") else ["messages"]
        offered = {
            "messages": self._widest if has_ranks else 0,
            "talp": self._widest if self._widest > 1 else 0,
            "topdown": 1 if self._applies("core") and not self._has_no_counters else 0,
            "timeline": 1 if self._applies("gpu") else 0,
        }
        for step in dict.fromkeys(steps):
            if (cores := offered.get(step)) and step not in self.tried.taken and self._can(step):
                what = STEPS[step][0].replace("The", "the", 1)
                lines = [f"{step} {self._layout(cores)} {self.size}"]
                purpose = f"Measures {what}, on {counted(cores, 'core')}."
                yield self._job(
                    step, purpose, lines, [None if step == "timeline" else self.runtimes.on(cores)]
                )

    @property
    def _has_no_counters(self) -> bool:
        """Counters that cannot count operations will not give a top-down breakdown either."""
        return "flops" in self.tried.unavailable


def _reasons(wanted: list[Wanted]) -> str:
    counts = {why: [each.p for each in wanted if each.why == why] for *_, why in wanted}
    return "; ".join(f"{listed(each, most=40)} ({why})" for why, each in counts.items())
