"""The timings of `perfclinic measure`, and what kept it from measuring more."""

import shlex
from collections.abc import Mapping, Sequence
from itertools import islice
from statistics import fmean

from perfclinic.model.facts import Bound, Run
from perfclinic.model.setup import Detail, detail_of
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.stated_setup import MOST_LINES
from perfclinic.readers.timing.measure_records import (
    Circumstances,
    Copies,
    Pinning,
    Setup,
    Timing,
    ToolStep,
    filled,
    records_in,
)

FORMAT = "perfclinic-measure"
# What each step measures, and the rubric whose score needs it.
STEPS = {
    "machine": ("The node's description", "intra_node"),
    "peak": ("The core's peak", "core"),
    "flops": ("The floating-point rate", "core"),
    "io": ("The use of each file", "io"),
    "gpu": ("The GPU's work", "gpu"),
    "cache": ("The use of caches and branches", ""),
    "messages": ("The MPI traffic", ""),
    "opens": ("The count of opened files", ""),
    "timeline": ("The GPU's timeline", ""),
    "talp": ("The parallel efficiency", ""),
    "topdown": ("The top-down breakdown", ""),
    "profile": ("The time in each function", "core"),
}
# Other programs on the node spoil these, but no count.
TIMED = ("peak", "flops", "io", "talp", "topdown", "profile")


def read(document: Document, out: Collector) -> None:
    setup_line, pinning = 0, Pinning()
    setup, timings, loads = None, 0, []
    stated: tuple[Detail, ...] = ()
    steps: dict[tuple[object, ...], tuple[int, ToolStep]] = {}
    for line, record in records_in(document, out):
        if isinstance(record, Setup):
            setup, setup_line, pinning = record, line, Pinning()
            stated = _details({"processor": [setup.processor], "tools": ["Perfclinic"]}, line)
        elif isinstance(record, Circumstances) and setup:
            stated = _details({"processor": [setup.processor]}, setup_line) + _details(record.stated, line)
        elif isinstance(record, Pinning):
            pinning = record
        elif isinstance(record, ToolStep):
            # The last attempt stands, but an earlier file keeps the record of how it was taken.
            steps.pop((record.step, record.cores), None)
            steps[record.step, record.cores, *record.files] = line, record
        elif isinstance(record, Timing):
            if not setup:
                raise out.fault("the record of what was run is missing. Add the file unchanged.", line)
            out.amend(_timing(setup, setup_line, pinning, record, line, out), setup=stated)
            timings += 1
            loads += [record.other_load] if record.other_load is not None else []
    for line, step in steps.values():
        _step(step, line, setup, setup_line, min(loads, default=None), out)
    _probes(sorted(steps.values(), key=lambda each: each[0]), out)
    if setup:
        out.values["runs"] = timings


def _details(stated: Mapping[str, Sequence[str]], line: int) -> tuple[Detail, ...]:
    details = (detail_of(aspect, value, line) for aspect, values in stated.items() for value in values)
    return tuple(islice(filter(None, details), MOST_LINES))


def not_measured(step: ToolStep) -> str:
    return f"{STEPS[step.step][0]} was not measured: {step.obstacle}"


def _probes(steps: Sequence[tuple[int, ToolStep]], out: Collector) -> None:
    for metric in ("counters_work", "gpus_present"):
        found = [(line, getattr(step, metric)) for line, step in steps if getattr(step, metric) is not None]
        for line, value in found[-1:]:
            run = out.run("calibration", line, metric, label="probe of the machine")
            out.add(run, metric, value, line, place=metric)


def _timing(
    setup: Setup, setup_line: int, pinning: Pinning, timing: Timing, line: int, out: Collector
) -> Run:
    cores, is_untimed = timing.cores, setup.time_pattern and not timing.reported_time
    ranks = timing.ranks or (cores if setup.mpi else 1)
    threads = timing.threads or max(1, cores // ranks)
    printed = "The times are those that the program printed." if setup.time_pattern else ""
    run = out.run(
        "scaling",
        line,
        cores=cores,
        nodes=1,
        ranks=ranks if setup.mpi else 1,  # Other workers may be threads, and share their memory.
        threads=threads if setup.mpi else cores,
        failure=timing.failure or ("its time is missing" if is_untimed else ""),
        command=shlex.join(filled(setup.argv, cores, ranks, threads)),
        remark=f"{printed} {pinning.remark}".strip(),
    )
    out.add(run, "cores", cores, line, place="cores")
    if run.failure:
        return run
    if setup.time_pattern:  # The CPU time includes start-up, and so does not go with this time.
        out.add(run, "elapsed", timing.reported_time, line, place="reported_time")
    else:
        out.add(run, "elapsed", timing.wall_time, line, place="wall_time")
        out.add(run, "cpu_time", timing.cpu_time, line, place="cpu_time")
        if timing.user_time is not None and timing.cpu_time is not None:
            out.add(run, "user_time", timing.user_time, line, place="user_time")
            system = round(timing.cpu_time - timing.user_time, 6)
            out.add(run, "system_time", system, line, place="cpu_time less user_time")
    if calls := timing.calls:
        out.add(run, "read_calls", calls.reads, line, place="calls, reads")
        out.add(run, "write_calls", calls.writes, line, place="calls, writes")
        out.add(run, "call_bytes_read", calls.bytes_read, line, place="calls, bytes_read")
        out.add(run, "call_bytes_written", calls.bytes_written, line, place="calls, bytes_written")
    bound: Bound = "upper" if timing.memory_is_bound else "exact"
    out.add(run, "peak_memory", timing.peak_memory, line, place="peak_memory", bound=bound)
    out.add(run, "other_load", timing.other_load, line, place="other_load")
    out.add(run, "usable_cores", setup.usable_cores, setup_line, place="usable_cores")
    return run


def _step(
    step: ToolStep, line: int, setup: Setup | None, setup_line: int, least_load: float | None, out: Collector
) -> None:
    if step.obstacle:
        out.run(
            "calibration", line, about=STEPS[step.step][1], failure=step.obstacle, remark=not_measured(step)
        )
    for name, checksum in step.files.items() if step.step != "machine" else ():
        run = out.run("calibration", line, name, label=f"record of {name}", about=checksum)
        out.add(run, "gpu_runtime", step.unprofiled_time, line, place="unprofiled_time")
        if step.step in TIMED and setup:
            # A node that was busy through every timing was hardly idle just after them.
            load = least_load if step.other_load is None else step.other_load
            out.add(run, "other_load", load, line, place="other_load")
            out.add(run, "usable_cores", setup.usable_cores, setup_line, place="usable_cores")


READER = Reader(
    FORMAT,
    "perfclinic measure",
    "perfclinic measure --out DIR -- ./app",
    "A scaling series with repeats; peak memory; other load on the node",
    read,
    marks=('{"perfclinic":"setup"', '{"perfclinic":"timing"', '{"perfclinic":"tool"'),
)


def read_copies(document: Document, out: Collector) -> None:
    """The times of several copies of a benchmark that ran at once. They are never a scaling series."""
    usable, setup_line = None, 0
    for line, record in records_in(document, out):
        if isinstance(record, Setup):
            usable, setup_line = record.usable_cores, line
        if not isinstance(record, Copies):
            continue
        out.values["runs"] = out.values.get("runs", 0) + 1
        if record.failure or len(record.times) != record.copies:
            why = record.failure or "a time is missing"
            out.warn(f"A run of {record.copies} at once is left out: {why}.", line)
            continue
        run = out.run("calibration", line, label=f"{record.copies} at once", cores=record.cores)
        out.add(run, "copies", record.copies, line, place="copies")
        out.add(run, "copy_time", fmean(record.times), line, place="mean of times")
        out.add(run, "other_load", record.other_load, line, place="other_load")
        out.add(run, "usable_cores", usable, setup_line, place="usable_cores")


COPIES = Reader(
    "perfclinic-copies",
    "perfclinic measure --copies",
    "perfclinic measure --out DIR --copies 1,2,4 -- ./app",
    "Slow-down and throughput on a loaded node, shown beside the intra-node score",
    read_copies,
    marks=('{"perfclinic":"copies"',),
)
