"""What only a job's log as a whole shows: that it was killed, or that a time includes a profiler."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from perfclinic.model.facts import Run, short_id
from perfclinic.readers.commands import PROFILERS
from perfclinic.readers.crashes import CRASH, CRASH_MARKS
from perfclinic.readers.document import Document
from perfclinic.readers.jobs.schedulers import FORMATS
from perfclinic.readers.reading import Reading

JOB_MARKS = ("slurmstepd", "srun: error", "PBS: job killed", *CRASH_MARKS)
KILLED = re.compile(
    r"(slurmstepd|srun|PBS)\S{0,80}: .{0,200}?"
    r"(CANCELLED|oom.kill|Out Of Memory|job killed|Killed|Segmentation fault)"
)
PRELOADED = re.compile(r"LD_PRELOAD=\S*?(darshan|dlb|mpiP)")
NEAR = 25  # Lines between a tool's last figure and the time that `time` prints round it.


def with_mishaps(document: Document, reading: Reading) -> Reading:
    """Counters report after their program has ended, whether or not it crashed."""
    watched = any(run.purpose != "scaling" for run in reading.runs)  # A timing's reader sees its own crashes.
    for number, line in document.lines():
        killed = KILLED.search(line)
        if killed or (watched and CRASH.match(line)):
            said = f"“{line.strip()[:200]}”"
            what = "was killed" if killed else "failed"
            warning = f"Line {number}: a run {what}, so figures may be incomplete: {said}"
            runs = (
                replace(run, failure=run.failure or f"the counts follow {said}")
                if run.purpose == "counters" and (run.source.line or 0) > number
                else run
                for run in reading.runs
            )
            return replace(reading, runs=tuple(runs), warnings=(*reading.warnings, warning))
    return reading


def without_summary_times(reading: Reading) -> Reading:
    """A summary does not time a job whose log has a timing of its own, or shows that a profiler ran."""
    jobs = [run for run in reading.runs if run.format in FORMATS and run.purpose == "scaling"]
    others = [run for run in reading.runs if run.format not in FORMATS and run.purpose != "machine"]
    if not (jobs and others):
        return reading
    remark = "The job's summary is no scaling point, since the log holds a measurement from within the job."
    settled = {job.id: replace(job, purpose="profile", remark=remark) for job in jobs}
    facts, job, timing = list(reading.facts), jobs[0], others[0]
    is_uncounted = timing.purpose == "scaling" and not (timing.workers or timing.nodes)
    if len(jobs) == len(others) == 1 and is_uncounted:
        settled[timing.id] = replace(timing, cores=job.cores, nodes=job.nodes, allocated=True)
        facts += [
            replace(fact, run=timing.id, id=short_id(timing.id, fact.metric, ""))
            for fact in reading.facts
            if fact.run == job.id and fact.metric in ("cores", "nodes")
        ]
    return replace(reading, runs=tuple(settled.get(run.id, run) for run in reading.runs), facts=tuple(facts))


def without_profiled_times(reading: Reading) -> Reading:
    """A run under a profiler or counters is no scaling point."""
    if not any(run.purpose == "scaling" for run in reading.runs):
        return reading
    elapsed = {fact.run: fact.value for fact in reading.facts if fact.metric == "elapsed" and not fact.scope}
    ends: dict[str, int] = {}
    for fact in reading.facts:
        ends[fact.run] = max(ends.get(fact.run, 0), fact.source.line or 0)
    watched = [run for run in reading.runs if run.purpose in ("counters", "profile", "calibration")]

    def settled(run: Run) -> Run:
        if run.purpose != "scaling":
            return run
        if run.command:
            tool = _tool_in(run.command)
        else:
            tool = next((other.format for other in watched if _wraps(run, other, elapsed, ends)), "")
        return (
            replace(run, purpose="profile", remark=f"No scaling point: the time includes {tool}.")
            if tool
            else run
        )

    return replace(reading, runs=tuple(map(settled, reading.runs)))


def _tool_in(command: str) -> str:
    if preloaded := PRELOADED.search(command):
        return preloaded[1]
    for word in command.replace('"', " ").split():
        if word.startswith("./"):  # The program itself; the rest are its arguments.
            break
        if PROFILERS.fullmatch(name := PurePosixPath(word).name) and not (
            name == "likwid-mpirun" and " -g" not in command
        ):
            return name
    return ""


def _wraps(timing: Run, watched: Run, elapsed: dict[str, float], ends: dict[str, int]) -> bool:
    if timing.format != "gnu-time" or not 0 < (timing.source.line or 0) - ends.get(watched.id, -NEAR) <= NEAR:
        return False
    inner, outer = elapsed.get(watched.id), elapsed.get(timing.id)
    if not (inner and outer):
        return True
    return outer >= 0.9 * inner and (watched.purpose != "calibration" or outer < inner + 10)
