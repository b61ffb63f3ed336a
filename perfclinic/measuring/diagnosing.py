"""Measure, walk the graphs, take the measurement that the walks ask for, and again."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from decision_trees.walking import Step as WalkStep
from perfclinic.assessing import assess
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.measurement import Measurement, Plan, Say, timed
from perfclinic.measuring.quoting import keep_source_lines
from perfclinic.measuring.sampling.profiling import Profiling
from perfclinic.model.formatting import listed
from perfclinic.model.result import Result
from perfclinic.readers.timing.measure import STEPS
from perfclinic.readers.timing.measure_records import Step, ToolStep


class FollowUp(NamedTuple):
    step: Step
    questions: Collection[str]  # Those that it may decide.
    cores: Callable[[Collection[int]], int]  # Of the counts that were sampled.
    only_narrows: bool = False  # It settles a figure that is known as a bound, and gives none of its own.
    needs_workers: bool = False

    def serves(self, step: WalkStep) -> bool:
        is_bounded = any(each.figure.number is not None for each in step.suggestion.missing)
        return step.question.id in self.questions and (is_bounded or not self.only_narrows)


# The cheapest first, among those that serve one question.
FOLLOW_UPS = (
    FollowUp("messages", ("N9", "N10", "N11", "N12", "N13"), max),
    FollowUp("opens", ("D3",), max),
    FollowUp("timeline", ("G1", "G2", "G3", "G4"), min),
    FollowUp("cache", ("C17", "C18", "C20", "C21"), min, only_narrows=True),
    FollowUp("topdown", ("C1", "C6", "C8", "C9", "C10", "C11", "C12", "C14"), min),
    FollowUp("talp", ("T1", "T2", "T3", "T10", "T14"), max, needs_workers=True),
)


def diagnose(benchmark: Benchmark, folder: Path, plan: Plan, say: Say, *, quote: bool = True) -> Result:
    with timed(benchmark, folder, plan, say) as measurement:
        measurement.steps.tells_obstacles = (
            False  # Most machines lack most tools; one line says so at the end.
        )
        measurement.take_tool_steps(plan.skip)
        counts = _worth_sampling(measurement, assess(folder))
        for cores in counts:
            Profiling(measurement, cores, say).take()
        untried = [each for each in FOLLOW_UPS if max(counts) > 1 or not each.needs_workers]
        result = assess(folder)
        while follow_up := next(follow_ups_for(result, untried), None):
            untried.remove(follow_up)
            measurement.steps.take(follow_up.step, measurement.cpus[: follow_up.cores(counts)])
            result = assess(folder)
        if lacking := _not_measured(measurement):
            say(f"Not measured here: {listed(lacking, 12)}. measure.jsonl says why.")
        if quote and keep_source_lines(result, measurement.journal):
            result = assess(folder)
    return result


def _not_measured(measurement: Measurement) -> list[str]:
    last = {record.step: record for record in measurement.journal.all(ToolStep)}
    return [f"t{STEPS[step][0][1:]}" for step, record in last.items() if record.obstacle]


def _worth_sampling(measurement: Measurement, result: Result) -> list[int]:
    """The fewest cores, the most, and those on which efficiency is first lost."""
    counts = {timing.cores for timing in measurement.timings}
    points = (p for series in result.rubrics["intra_node"].series if series.scored for p in series.points)
    poor = (p.count for p in points if p.efficiency < result.method.efficiency_high and p.count in counts)
    return sorted({min(counts), next(poor, max(counts)), max(counts)})


def follow_ups_for(result: Result, untried: Collection[FollowUp]) -> Iterator[FollowUp]:
    """The walks come worst verdict first, and so does what they ask for."""
    for walk in result.diagnosis.walks:
        for step in walk.open_questions:
            if not step.suggestion.is_a_tie:
                yield from (each for each in untried if each.serves(step))
