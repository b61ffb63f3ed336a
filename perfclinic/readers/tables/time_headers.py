"""Whether a header names a time, rather than a rate, a count of steps or something derived."""

import re

from perfclinic.model.units.durations import TIME_UNITS
from perfclinic.model.units.paces import split_pace
from perfclinic.readers.tables.words import BRACKETS, Meaning, word_set, words_of

TIME_WORDS = word_set(
    "time times timing timings runtime runtimes walltime wallclock wall elapsed duration real t tts wtime "
    "zeit laufzeit dauer temps duree tiempo tempo tijd"
)
_AVERAGE = word_set("mean average avg median")
_REPEAT = word_set("run rep repeat repetition trial try sample attempt r lauf")
# A header with one of these is about something else, whatever other words it has.
_DERIVED = word_set(
    "speedup speed ideal linear expected predicted theoretical estimated model amdahl ratio relative "
    "normalised normalized inverse log std stdev stddev sd sigma dev deviation var variance err error stderr "
    "sem ci spread range min minimum max maximum best worst fastest slowest diff difference delta change "
    "percent pct share fraction rate throughput cpu cputime user usertime sys systime system core node cost "
    "limit timelimit requested start starttime end endtime stamp date datetime submit queue queued wait "
    "waiting serial baseline reference setup init initialisation initialization startup io i read write "
    "output comm comms communication mpi idle overhead compile build simulated physical "
    "halo barrier allreduce sync synchronisation synchronization gc checkpoint warmup dt cores nodes saved"
)
# These leave a time that of the whole run.
_PLAIN = (
    TIME_WORDS
    | _AVERAGE
    | _REPEAT
    | word_set(
        "total overall whole loop clock execution exec running job program application app measured taken "
        "to solution in of the for per step steps timestep iteration iter iterations p n parallel de d raw"
    )
)
_ABOUT_PACES = _AVERAGE | word_set(
    "performance perf rate speed throughput total wall measured in simulation md"
)
_RATE = re.compile(
    r"[kmgtp]?(?:flop|op|lup|up|i?b|byte|bit)s?|perf(?:ormance)?|bandwidth|bw|rate|throughput|fom|[kmg]?hz"
)
_ONE_WORD_TIME = re.compile(r"(total|exec|execution|loop|elapsed|real|wallclock|solve|solver|compute)time")
_TIMER = re.compile(r"mpi[ _]?wtime|omp[ _]get[ _]wtime", re.IGNORECASE)
_TIME_STEP = re.compile(r"time[ _-]?step", re.IGNORECASE)
_CLOCK_UNIT = re.compile(
    r"\b(?:(?:d+-)?(?:h+:)?m+(?:in)?:s+(?:ec)?(?:\.[sf]+)?|h+:m+(?:in)?)\b", re.IGNORECASE
)


def timed(header: str) -> Meaning:
    header = _TIME_STEP.sub("step", _TIMER.sub("walltime", header))
    unit, words = _time_unit(header)
    words = [part for word in words for part in _ONE_WORD_TIME.sub(r"\1 time", word).split()]
    found = set(words)
    if found & _DERIVED or ("per" in found and not found & {"step", "iteration", "iter"}):
        return Meaning()
    numbers = [word for word in words if word.isdigit()]
    rest = [word for word in words if not word.isdigit()]
    if found & {"steps", "iterations"} and not (numbers or found & {"for", "of"}):
        return Meaning()
    repeated = TIME_WORDS | _REPEAT | {"loop", "clock", "total", "execution"}
    if len(numbers) == 1 and rest and set(rest) <= repeated:
        return Meaning("time", unit, repeat=(" ".join(rest), int(numbers[0])))
    if found & TIME_WORDS or (unit and not _is_rate(header, words)) or (found and found <= _AVERAGE):
        return Meaning("time", unit, average=bool(found & _AVERAGE), qualified=not set(rest) <= _PLAIN)
    return Meaning()


def names_pace(header: str) -> bool:
    """A rate of progress of the whole run, unlike "ns/day per node" and "ideal steps/s"."""
    pace, rest = split_pace(header[:120])
    return pace.is_known and all(word in _ABOUT_PACES for word in words_of(rest))


def names_rate(words: list[str]) -> bool:
    return any(map(_RATE.fullmatch, words))


def _is_rate(header: str, words: list[str]) -> bool:
    """For a header with a unit but no word for time. In "ns_day" and "cells_s", _ stands for "per"."""
    if names_rate(words) or not {"per", "step", "steps", "it", "iter", *TIME_UNITS}.isdisjoint(words):
        return True
    return bool(words) and words[-1].endswith("s") and not BRACKETS.search(header)


def _time_unit(header: str) -> tuple[str, list[str]]:
    """The unit and the other words. "Time (min)" has a unit; "Min time" and "Time min (s)" are minima."""
    if clock := _CLOCK_UNIT.search(header):
        hours = clock[0].lower().startswith("h") and "s" not in clock[0].lower()
        return "h" if hours else "s", words_of(header.replace(clock[0], " "))
    for bracket in BRACKETS.finditer(header):
        inside = words_of(bracket[1])
        if units := [word for word in inside if word in TIME_UNITS]:
            inside.remove(units[-1])
            return TIME_UNITS[units[-1]], words_of(header.replace(bracket[0], " ")) + inside
    words = words_of(header)
    if words and words[-1] in TIME_UNITS and words not in (["min"], ["m"], ["d"], ["h"], ["day"], ["hour"]):
        before = words[:-1]
        # "Time / s" names a unit, but "steps/s" is a rate.
        if before[-1:] == ["in"] or (before[-1:] == ["per"] and set(before) & TIME_WORDS):
            before.pop()
        return TIME_UNITS[words[-1]], before
    spelt_out = next((word for word in words if len(word) > 3 and word in TIME_UNITS), "")
    return TIME_UNITS.get(spelt_out, ""), [word for word in words if word != spelt_out]
