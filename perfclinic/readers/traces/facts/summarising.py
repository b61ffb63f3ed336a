"""From a trace's summary to its run, headline values and hotspots."""

from collections.abc import Iterable
from dataclasses import replace

from perfclinic.model.errors import InputError
from perfclinic.model.facts import Run
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.trace import Location, Summary
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import Reading
from perfclinic.readers.traces.analyses.profiles import exclusive_ticks
from perfclinic.readers.traces.analyses.useful_time import has_openmp
from perfclinic.readers.traces.facts.calls import calls_of, teams_of
from perfclinic.readers.traces.facts.file_access import add_file_access
from perfclinic.readers.traces.facts.ranks import add_ranks
from perfclinic.readers.traces.facts.threads import add_threads, width_of
from perfclinic.readers.traces.opening import Progress, summary_of

UNTRACED = "[code outside the traced calls]"


def summarise(file: EvidenceFile, progress: Progress | None = None) -> Reading:
    """A fault is the reading's error. `progress` is given the share done."""
    try:
        return reading_of(summary_of(file.anchor or file, progress), file)
    except InputError as error:
        fault = str(error).replace(str(file.anchor), file.name) if file.anchor else str(error)
        return Reading(None, error=fault if fault.startswith(file.name) else f"{file.name}: {fault}")


def reading_of(trace: Summary, file: EvidenceFile) -> Reading:
    out, teams = Collector(file, trace.format), list(teams_of(trace))
    threads, nodes = max(map(width_of, teams), default=None), 1 if trace.ranks == 1 else None
    run = out.run("profile", None, ranks=trace.ranks or None, threads=threads, nodes=nodes)
    for warning in trace.warnings:
        out.warn(warning)
    out.values |= _headline(trace)
    out.add(run, "trace_events", trace.events, None, place="all locations")
    out.add(run, "ranks", trace.ranks, None, place="processes")
    if out.add(run, "elapsed", trace.seconds(trace.duration), None, place="first to last event"):
        _add_hotspots(out, run, trace, (thread for team in teams for thread in team))
        add_ranks(out, run, trace)
        add_threads(out, run, trace, teams)
        add_file_access(out, run, trace)
    out.headline(run, "elapsed", "mpi_efficiency", "load_balance", "communication_efficiency")
    out.headline(run, "read_time", "write_time", "meta_time", "io_fraction")
    return replace(out.reading(), trace=trace)


def _headline(trace: Summary) -> dict[str, str | float]:
    values: dict[str, str | float] = {"ranks": trace.ranks, "events": trace.events}
    for region, most in exclusive_ticks(trace).most_common(1):
        values |= {"top_function": trace.regions[region].name, "top_function_time": trace.seconds(most)}
    return values | {"messages": trace.messages, "message_bytes": trace.message_bytes}


def _add_hotspots(out: Collector, run: Run, trace: Summary, workers: Iterable[Location]) -> None:
    functions: dict[str, Function] = {}
    openmp = has_openmp(trace)
    for thread in workers:
        untraced = trace.seconds(thread.end - thread.start - sum(thread.time.values()))
        rows: list[tuple[str, float, int]] = [(UNTRACED, untraced, 0)] if untraced > 0 else []
        rows += [
            (UNTRACED, call.exclusive, 0)
            if call.region.placeholder
            else (call.region.name, call.exclusive, call.visits)
            for call in calls_of(trace, thread)
        ]
        for name, seconds, calls in rows:
            if name == UNTRACED and openmp and thread.thread:  # A worker between parallel regions is idle.
                continue
            function = functions.setdefault(name, Function(name, None, 0))
            function.seconds = (function.seconds or 0) + seconds
            function.calls = (function.calls or 0) + calls or None
    if whole := sum(function.seconds or 0 for function in functions.values()):
        add_functions(out, run, [replace(f, share=(f.seconds or 0) / whole) for f in functions.values()])
