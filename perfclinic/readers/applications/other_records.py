"""A job's output may record one run twice: in the program's log, and by `time` or the scheduler."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf

from perfclinic.model.facts import Run
from perfclinic.readers.reading import Reading

WHOLE_JOB = "No scaling point: this file times the program itself too."
TIMED_OUTSIDE = "The program's log is no further scaling point: the run was timed or profiled from outside."


def with_one_time_for_each_run(reading: Reading) -> Reading:
    """Whoever put `time` round a run meant that time. A scheduler's is of the whole job, and gives way."""
    logs = sorted((run for run in reading.runs if run.self_timed), key=_line)
    others = [run for run in reading.runs if not run.self_timed]
    if not (logs and others):
        return reading
    elapsed = {fact.run: fact.value for fact in reading.facts if fact.metric == "elapsed" and not fact.scope}
    jobs = [run for run in others if run.purpose == "scaling" and run.format != "gnu-time"]
    outer = [run for run in others if run.format == "gnu-time" or run.purpose in ("counters", "profile")]
    runs, within = {run.id: run for run in reading.runs}, dict[str, list[Run]]()
    for index, log in enumerate(logs):
        until = _line(logs[index + 1]) if logs[index + 1 :] else inf
        if len(jobs) == 1 and not log.nodes and (jobs[0].nodes == 1 or jobs[0].cores == log.workers):
            runs[log.id] = replace(log, nodes=jobs[0].nodes)
        if wrappers := _wrappers(log, until, outer, elapsed, is_alone=len(logs) == 1):
            runs[log.id] = replace(runs[log.id], purpose="profile", remark=TIMED_OUTSIDE)
            for wrapper in wrappers:
                within.setdefault(wrapper.id, []).append(runs[log.id])
    for run_id, inner in within.items():
        if runs[run_id].purpose == "scaling":
            runs[run_id] = _completed(runs[run_id], inner)
    if any(runs[run.id].purpose == "scaling" for run in (*logs, *outer)):
        runs |= {job.id: replace(job, purpose="profile", remark=WHOLE_JOB) for job in jobs}
    outdated = {(run.id, "cores") for run in others if run.cores != runs[run.id].cores}
    facts = (fact for fact in reading.facts if (fact.run, fact.metric) not in outdated)
    return replace(reading, runs=tuple(runs.values()), facts=tuple(facts))


def _line(run: Run) -> int:
    return run.source.line or 0


def _wrappers(
    log: Run, until: float, outer: Sequence[Run], elapsed: Mapping[str, float], *, is_alone: bool
) -> list[Run]:
    """The next `time` that is long enough, and any profiler that reports before the next log begins."""
    least = 0.9 * elapsed.get(log.id, 0) - 1
    long_enough = [run for run in outer if elapsed.get(run.id, inf) >= least]
    later = sorted((run for run in long_enough if _line(run) > _line(log)), key=_line)
    if is_alone and len(outer) == 1:  # The error stream, where they report, may have been put first.
        return long_enough
    timings = [run for run in later if run.format == "gnu-time"]
    return timings[:1] + [run for run in later if run.format != "gnu-time" and _line(run) < until]


def _completed(timing: Run, logs: Sequence[Run]) -> Run:
    """With what only the log knows."""
    timing = replace(timing, failure=timing.failure or next((log.failure for log in logs if log.failure), ""))
    if logs[1:]:
        return timing
    log = logs[0]
    if log.ranks:  # The lines before a timing may give the ranks and miss the threads.
        threads = log.threads or timing.threads
        cores = log.cores if log.threads else log.ranks * (threads or 1)
        timing = replace(timing, cores=cores, ranks=log.ranks, threads=threads)
    traits, setup = (*timing.traits, *log.traits), (*timing.setup, *log.setup)
    return replace(timing, nodes=timing.nodes or log.nodes, traits=traits, setup=setup)
