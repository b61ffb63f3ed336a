"""What makes a profile unusable or doubtful. Each is both a remark on the time budget and a check."""

from collections.abc import Iterator

from perfclinic.model.formatting import figure, listed, plain
from perfclinic.model.result import Check
from perfclinic.rubrics.checks import raise_check
from perfclinic.selection.pool import Pool, grouped
from perfclinic.selection.sampled_runs import sampled_runs, slowed, unused


def of_profiles(pool: Pool) -> Iterator[Check]:
    for fault, found in grouped(unused(pool), lambda each: each[1]).items():
        names = [of.run.source.name for of, _ in found]
        message = f"{names[0]} decides nothing: {fault.because}."
        if names[1:]:
            message += f" The same holds for {listed(names[1:])}."
        facts = [of.samples for of, _ in found]
        yield raise_check(pool, "unusable-profile", "", message, fault.cure, facts, about=names[0])
    for of in sampled_runs(pool):
        if slow := slowed(pool, of):
            name = of.run.source.name
            message = (
                f"The run of {name} took {figure(of.wall_time)}, against {plain(slow.usual, 's', 3)} without "
                "the profiler. Something held it up, so it is not compared with other core counts."
            )
            advice = "Delete that file, and profile the run again on an idle machine."
            yield raise_check(
                pool, "slowed-profile", "", message, advice, [of.wall_time, *slow.timed], about=name
            )
