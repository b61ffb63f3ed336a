"""Completes a file's runs with what its name and the assessor say about them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from perfclinic.model.decisions import RUN_COUNTS, Decision, standing
from perfclinic.model.facts import Fact, Run, Source, short_id
from perfclinic.model.formatting import counted, listed, number
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.commands import program_of
from perfclinic.readers.reader import MOST_WARNINGS
from perfclinic.readers.reading import Reading
from perfclinic.selection.identity import program_and_build
from perfclinic.selection.names import DOUBTFUL, SERIAL, counts_in

METRICS = {"cores": "cores", "nodes": "nodes", "size": "problem_size"}
BUSIER = 1.25  # Helper threads, and the launcher itself, stay under this.


def lacks_counts(run: Run) -> bool:
    stated = any(getattr(run, count) for count in RUN_COUNTS) or run.serial
    return run.purpose == "scaling" and not run.tabulated and not run.failure and not stated


def settle(reading: Reading, file: EvidenceFile, decisions: Iterable[Decision]) -> Reading:
    """The assessor outranks the file, and the file its name."""
    if all(run.tabulated for run in reading.runs):
        return reading
    decided, named = standing(decisions, "run"), counts_in(file.name)
    facts, runs, warnings = {fact.id: fact for fact in reading.facts}, [], []
    is_serial = not named.keys() & RUN_COUNTS and SERIAL.search(file.name) and _is_one_plain_program(reading)
    for run in reading.runs:
        if named and run.purpose not in ("machine", "calibration"):
            if clash := _clash(run, named):
                warnings.append(f"Its name says {clash}, but its content differs. The content is used.")
            elif new := {key: count for key, count in named.items() if getattr(run, key) is None}:
                run = _with(run, new, "the file's name", facts, keep_cores=_states_cores(run))
        if decision := decided.get(run.id) or decided.get(file.name):
            run = _as_decided(run, decision, facts)
        is_counted = decision and decision.value.keys() & RUN_COUNTS
        if run.purpose == "scaling" and not is_counted and (is_serial or _is_serial_build(run)):
            run = _as_serial(run, facts)
        if run.purpose == "scaling" and not run.failure and (doubt := _busier_than_counted(run, facts)):
            cure = "Give its true count of cores, and it will count."
            warnings.append(f"A run was {doubt}." + ("" if is_counted else f" It is left out. {cure}"))
            run = run if is_counted else replace(run, failure=doubt)
        is_timed = run.purpose == "scaling" and not run.failure
        if is_timed and not (run.threads or decision) and (doubtful := DOUBTFUL.search(file.name)):
            doubt = f"“{doubtful[0]}” in its name may be threads or time steps, so it is not counted"
            warnings.append(f"{doubt}. If it is threads, give the run's cores.")
        runs.append(run)
    if unknown := sum(map(lacks_counts, runs)):
        cure = "Give the count, or put it in the file's name, as in threads-16.txt."
        warnings.append(f"The core count of {counted(unknown, 'run')} is not known. {cure}")
    warned = (*reading.warnings, *list(dict.fromkeys(warnings))[-MOST_WARNINGS:])
    return replace(reading, facts=tuple(facts.values()), runs=tuple(runs), warnings=warned)


def _is_one_plain_program(reading: Reading) -> bool:
    timed = [run for run in reading.runs if run.purpose == "scaling"]
    on_one_core = all(not run.allocated and (run.cores or run.nodes or 1) == 1 for run in timed)
    return on_one_core and len({program_of(run.command) for run in timed}) == 1


def _is_serial_build(run: Run) -> bool:
    builds = program_and_build(program_of(run.command))[1].lower().split()
    return not {"serial", "seq"}.isdisjoint(builds) and run.workers <= 1 and (run.nodes or 1) == 1


def _as_serial(run: Run, facts: dict[str, Fact]) -> Run:
    if not run.failure and (time := facts.get(short_id(run.id, "elapsed", ""))):
        serial = replace(time, metric="serial_time", id=short_id(run.id, "serial_time", ""))
        facts[serial.id] = serial
    remark = "The serial build's time, by its name. If it is not, give its core count."
    return replace(run, cores=None, ranks=None, threads=None, serial=True, remark=remark)


def _busier_than_counted(run: Run, facts: Mapping[str, Fact]) -> str:
    busy, elapsed = (facts.get(short_id(run.id, metric, "")) for metric in ("cpu_time", "elapsed"))
    cores = 1 if run.serial else run.cores
    # Slurm gives whole seconds, and hyperfine a mean CPU time for all of a command's runs.
    if not (cores and busy and elapsed) or busy.value <= BUSIER * cores * (elapsed.value + 1):
        return ""
    kept = round(busy.value / elapsed.value)
    return f"counted as {counted(cores, 'core')} but kept about {kept} busy (CPU time ÷ elapsed)"


def _states_cores(run: Run) -> bool:
    """Unlike a count that is only ranks or threads, which a name may complete."""
    return run.cores is not None and (run.allocated or run.cores not in (run.ranks, run.threads))


def _clash(run: Run, named: Mapping[str, int]) -> str:
    return _words({k: n for k, n in named.items() if k in RUN_COUNTS and getattr(run, k) not in (None, n)})


def _as_decided(run: Run, decision: Decision, facts: dict[str, Fact]) -> Run:
    who = decision.author or "the assessor"
    given = {key: value for key, value in decision.value.items() if key != "scaling"}
    if "cores" in given and given["cores"] != (run.ranks or 1) * (run.threads or 1):
        run = replace(run, ranks=None, threads=None)
    if given:
        run = _with(replace(run, remark=""), given, who, facts, keep_cores=False)
    scaling = decision.value.get("scaling")
    if scaling is None or scaling == (run.purpose == "scaling"):
        return run
    remark = f"{'A' if scaling else 'No'} scaling point, as {who} decided. {run.remark * bool(given)}"
    return replace(run, purpose="scaling" if scaling else "profile", remark=remark.strip())


def _with(
    run: Run, given: Mapping[str, Any], origin: str, facts: dict[str, Fact], *, keep_cores: bool
) -> Run:
    run = replace(run, **given, remark=f"{run.remark} {_words(given)}, from {origin}.".strip())
    stated = dict(given)
    # Threads alone on several nodes say nothing of the total.
    gives_total = given.keys() & {"ranks", "threads"} and (run.ranks or (run.nodes or 1) == 1)
    if gives_total and "cores" not in given and not keep_cores:
        stated["cores"] = (run.ranks or 1) * (run.threads or 1)
        run = replace(run, cores=stated["cores"])
    source = Source("file", run.source.name, run.source.sha256, place=f"from {origin}")
    for key in stated.keys() & METRICS.keys():
        fact_id = short_id(run.id, METRICS[key], "")
        facts[fact_id] = Fact(METRICS[key], stated[key], source, run.id, id=fact_id)
    return run


def _words(given: Mapping[str, Any]) -> str:
    return listed([f"size {number(n, 8)}" if k == "size" else counted(n, k[:-1]) for k, n in given.items()])
