"""The one function from inputs to a result, for the site and the command line alike."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from perfclinic.diagnosis.commands import Commands
from perfclinic.diagnosis.diagnosing import diagnose
from perfclinic.diagnosis.hotspots import profiles
from perfclinic.files.folder import load_folder
from perfclinic.files.method_file import load_method, method_from
from perfclinic.model.decisions import Decision, standing
from perfclinic.model.description import parse_description, typed_facts
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import Inputs
from perfclinic.model.machines.decided import register_facts
from perfclinic.model.machines.machine import Machine
from perfclinic.model.method import Method
from perfclinic.model.result import Check, Result, Trace, signature
from perfclinic.porting.advising import advise
from perfclinic.readers.recognising import read_file
from perfclinic.rubrics import judging
from perfclinic.rubrics.budget.doubts import of_profiles
from perfclinic.rubrics.budget.time_spent import time_spent
from perfclinic.rubrics.checks import of_sources, other_program
from perfclinic.rubrics.fitness.benchmark import of_benchmark
from perfclinic.rubrics.fitness.request import of_request
from perfclinic.rubrics.insights.showing import insights, with_region_choice
from perfclinic.rubrics.intra_node.idle_cores import idle_cores
from perfclinic.rubrics.judging import VerdictFunction, warnings_behind
from perfclinic.rubrics.readings import Readings
from perfclinic.selection.evidence import Read, read_all
from perfclinic.selection.node import node_as_read
from perfclinic.selection.overview import overview
from perfclinic.selection.pool import Pool
from perfclinic.selection.setup import setup_of
from perfclinic.selection.workloads import Found
from perfclinic.summary.editing import summarise
from perfclinic.version import VERSION


def assess_inputs(
    inputs: Inputs,
    method: Method | None = None,
    *,
    verdict: judging.VerdictFunction | None = None,
    read: Read = read_file,
    machines: Sequence[Machine] = (),
) -> Result:
    """Without a method, the one that the assessment recorded applies, else the site's."""
    recorded = standing(inputs.decisions, "method").get("")
    method = method or (method_from(recorded.value) if recorded else load_method())
    typed, files = parse_description(inputs.description), list(read_all(inputs, read))
    summaries = tuple(summary for summary, _ in files)
    readings = [reading for _, reading in files if reading]
    facts = [*typed_facts(inputs.description, typed), *(fact for r in readings for fact in r.facts)]
    facts += register_facts(inputs.decisions)
    runs = [run for reading in readings for run in reading.runs]
    trees = {reading.runs[0].id: reading.tree for reading in readings if reading.tree}
    quotes = [quote for reading in readings for quote in reading.quotes]
    chosen = standing(inputs.decisions, "choice")
    settled = Readings(Found(Pool(method, typed, facts, runs, chosen, trees, quotes)))
    pool, scored = settled.selection, settled.scored

    node = tuple(node_as_read(pool))
    raised = [
        *of_request(pool),
        *of_benchmark(pool),
        *idle_cores(pool),
        *other_program(pool),
        *(c for s in scored.values() for c in s.checks),
    ]
    dismissals = standing(inputs.decisions, "dismissal")
    checks = _with_dismissals(raised, dismissals)
    overrides = standing(inputs.decisions, "override")
    notes = {subject: note.value for subject, note in standing(inputs.decisions, "note").items()}
    rubrics, commands = {}, Commands(pool)
    for name, each in scored.items():
        rubric = judging.by_own_function(judging.within_scope(pool, each), verdict)
        rubric = judging.with_next_step(judging.by_assessor(rubric, overrides.get(name)), checks)
        remarks = (*rubric.remarks, *warnings_behind(pool, rubric, summaries))
        next_step = commands.in_prose(rubric.next_step)
        rubric = replace(rubric, workings=tuple(map(pool.adding_up, rubric.workings)))
        rubrics[name] = replace(rubric, note=notes.get(name, ""), remarks=remarks, next_step=next_step)
    undisputed = settled.undisputed()
    rubrics = with_region_choice(undisputed, rubrics)
    diagnosis = diagnose(undisputed, rubrics, inputs.decisions)
    rubrics = {name: judging.with_flaws(rubric, diagnosis) for name, rubric in rubrics.items()}
    spent = time_spent(undisputed)
    checks += _with_dismissals([*of_profiles(undisputed), *of_sources(pool)], dismissals)
    result = Result(
        method=method,
        description={section: dict(values) for section, values in inputs.description.items()},
        rubrics=rubrics,
        checks=checks,
        node=node,
        profiles=tuple(profiles(undisputed)),
        traces=tuple(
            Trace(file.name, file.sha256, r.trace)
            for file, r in files
            if r and r.trace and r.runs[0].id in pool.runs
        ),
        porting=advise(undisputed, inputs.decisions, machines),
        facts=pool.cited,
        figures=pool.figures,
        files=summaries,
        diagnosis=diagnosis,
        time_spent=spent,
        insights=tuple(insights(undisputed, rubrics, spent.comparable, diagnosis.findings, checks)),
        selected=overview(pool, undecided=bool(settled.disputed)),
        setup=setup_of(pool, undisputed, settled.disputed, summaries),
        summary_note=notes.get("summary", ""),
        folder=inputs.folder,
        version=VERSION,
    )
    return replace(result, summary=summarise(result, inputs.decisions))


def _with_dismissals(checks: Sequence[Check], dismissals: Mapping[str, Decision]) -> tuple[Check, ...]:
    def dismissed(check: Check) -> Check:
        decision = dismissals.get(check.key)
        holds = decision and decision.seen in ("", check.fingerprint)
        return replace(check, dismissal=signature(decision)) if decision and holds else check

    return tuple(map(dismissed, checks))


def assess(
    folder: str | os.PathLike[str],
    method: Method | str | os.PathLike[str] | None = None,
    *,
    verdict: VerdictFunction | None = None,
    machines: Sequence[Machine] = (),
) -> Result:
    """Score an assessment folder, or raise InputError if nothing in it is usable.

    `verdict` is called with each scored rubric's name and score, and returns a verdict or None.
    `machines` are targets for porting advice, besides those that the folder records.
    """
    inputs = replace(load_folder(folder), folder=Path(folder).resolve().name)
    chosen = method if method is None or isinstance(method, Method) else load_method(method)
    result = assess_inputs(inputs, chosen, verdict=verdict, machines=machines)
    if any(inputs.description.values()) or any(f.format != "archive" and not f.error for f in result.files):
        return result
    if not (faulty := [file for file in result.files if file.error]):
        raise InputError(f"{folder}: there is nothing to assess. Add tool output or a table of runs.")
    # A table with a fault says more than a stray file that was not recognised.
    first, *others = sorted(faulty, key=lambda file: file.format is None)
    raise InputError(f"{first.error}" + (" No other file is usable either." if others else ""))
