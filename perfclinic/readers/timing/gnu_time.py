"""GNU time and the shells' `time`. Each timing in a log is a run."""

from dataclasses import replace

from perfclinic.model.facts import Run
from perfclinic.readers.commands import LAUNCHERS, add_counts
from perfclinic.readers.crashes import CRASH_MARKS
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell
from perfclinic.readers.timing.preambles import REFUSED, statements_for
from perfclinic.readers.timing.time_layouts import Log, Timing

TOO_SHORT = "too short to time"
MOST_TIMINGS = 20_000


def read(document: Document, out: Collector) -> None:
    log, last = Log(), 0
    for last, line in document.lines():
        log.see(last, line)
        if len(log.timings) > MOST_TIMINGS:
            raise out.fault(f"it holds more than {MOST_TIMINGS:,} timings. Split it, or keep fewer runs.")
    cut_line = last if document.ends_in_mid_line else None
    timings = [_without_cut_figures(timing, cut_line) for timing in log.timings if _is_time(timing)]
    if not any("elapsed" in timing.figures for timing in timings):
        if timings:
            raise out.fault("time's report ends before the elapsed time. Add all of it.", timings[0].line)
        return
    statements = statements_for([timing.preamble for timing in timings], log.preamble)
    runs = [_collect(timing, out) for timing in timings]
    for run, stated in zip(runs, statements, strict=True):
        add_counts(out, run, stated)
    out.values["runs"] = len(runs)
    if len(runs) == 1:
        out.headline(runs[0], "elapsed", "cpu_time", "user_time", "system_time", "peak_memory", "cores")
    if len(statuses := set(map(_exit_status, timings))) == 1 and None not in statuses:
        out.values["exit_status"] = statuses.pop()


def _is_time(timing: Timing) -> bool:
    """A lone "real 1.50" may be any program's output."""
    return timing.verbose or len(timing.figures) > 1 or "m" in timing.figures["elapsed"].text


def _without_cut_figures(timing: Timing, cut_line: int | None) -> Timing:
    memory = timing.figures.get("peak_memory")
    if timing.verbose and memory and memory.line == cut_line:
        return replace(timing, figures={k: v for k, v in timing.figures.items() if v is not memory})
    return timing


def _collect(timing: Timing, out: Collector) -> Run:
    command, failure, figures = timing.preamble.command, _failure(timing), timing.figures
    run = out.run("scaling", timing.line, command=command, failure=failure)
    if failure:
        out.warn(f"this run does not count as a timing: {failure}.", timing.line)
    elif timing.verbose and timing.reports_failure and "exit_status" not in figures:
        out.warn("time's report is incomplete, so some of its figures may be missing.", timing.line)
    for metric in ("elapsed", "user_time", "system_time"):
        if figure := figures.get(metric):
            out.add(run, metric, figure.seconds, figure.line, text=figure.text)
    if (user := figures.get("user_time")) and (system := figures.get("system_time")):
        cells = [Cell(user.line, "user", user.text), Cell(system.line, "system", system.text)]
        out.add(
            run,
            "cpu_time",
            round(user.seconds + system.seconds, 6),
            place="user and system time",
            cells=cells,
        )
    if memory := figures.get("peak_memory"):
        out.add(run, "peak_memory", int(memory.text) * 1024, memory.line, text=memory.text)
    return run


def _failure(timing: Timing) -> str:
    if timing.preamble.refusal:
        return timing.preamble.refusal
    if timing.ending:
        return "{} {}".format(*timing.ending)
    if status := _exit_status(timing):
        return f"exited with non-zero status {status}"
    if timing.preamble.crash and not timing.reports_failure:
        return f"preceded by “{timing.preamble.crash[:120]}”"
    if "elapsed" not in timing.figures:
        return "cut off before its elapsed time"
    return "" if timing.figures["elapsed"].seconds else TOO_SHORT


def _exit_status(timing: Timing) -> int | None:
    if timing.ending:  # A command that was killed still gets "Exit status: 0".
        return None if "signal" in timing.ending[0] else timing.ending[1]
    status = timing.figures.get("exit_status")
    return int(status.text) if status else None


READER = Reader(
    "gnu-time",
    "time",
    "/usr/bin/time -v -o threads-16.txt ./app",
    "A point of a scaling series, and the benchmark's runtime and memory",
    read,
    marks=(
        *("Command being timed", "(wall clock)", "real\t", "real  ", "réel", "% cpu ", "pf+"),
        # Programs print these words on every step, but seldom so close to a figure.
        *(mark for digit in "0123456789" for mark in (f"{digit}elapsed ", f"real {digit}")),
    ),
    is_brief=True,
    cues=("\n+ ", "\n++", "$ ", *LAUNCHERS, "hreads", "THREADS", " ranks", REFUSED, *CRASH_MARKS),
)
