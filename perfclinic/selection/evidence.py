"""Reads an assessment's files, and says which of them count."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from perfclinic.model.decisions import Decision, standing
from perfclinic.model.formatting import counted
from perfclinic.model.inputs import EvidenceFile, Inputs
from perfclinic.model.recipes import offered_to, recipes_of
from perfclinic.model.result import FileSummary, signature
from perfclinic.readers.reading import Reading
from perfclinic.readers.registry import title_of
from perfclinic.selection.corrections import settle
from perfclinic.selection.names import counts_in

Read = Callable[[EvidenceFile, Mapping[str, Any] | None], Reading]
MOST_REMARKS = 6


def read_all(inputs: Inputs, read: Read) -> Iterator[tuple[FileSummary, Reading | None]]:
    """Every file by name, with its reading if it counts."""
    corrections, exclusions = standing(inputs.decisions, "columns"), exclusions_of(inputs)
    recipes = recipes_of(inputs.decisions)
    # Of copies, the one whose name gives counts is read.
    kept = (file for file in inputs.files if file.name not in exclusions)
    ranked = sorted(kept, key=lambda file: (not counts_in(file.name), file.name))
    first_names = {file.sha256: file.name for file in reversed(ranked)}
    for file in sorted(inputs.files, key=lambda file: file.name):
        own = corrections.get(file.sha256) or corrections.get(file.name)
        correction = own.value if own else offered_to(file.name, recipes)
        reading = settle(read(file, correction), file, inputs.decisions)
        summary = _summary(file, reading)
        if exclusion := exclusions.get(file.name):
            yield replace(summary, exclusion=signature(exclusion)), None
        elif reading.error or not reading.is_evidence:
            yield summary, None
        elif (first := first_names[file.sha256]) != file.name:
            yield replace(summary, warnings=(_copy_warning(file.name, first),), remarks=()), None
        else:
            yield summary, reading


def exclusions_of(inputs: Inputs) -> dict[str, Decision]:
    """By file name. An archive takes its files with it, unless something was decided of them."""
    made = standing(inputs.decisions, "exclusion")
    own = {file.name: its for file in inputs.files if (its := made.get(file.sha256) or made.get(file.name))}
    decided = {decision.subject for decision in inputs.decisions if decision.kind == "exclusion"}
    following = {
        file.name: own[archive]
        for file in inputs.files
        if own and decided.isdisjoint((file.name, file.sha256))
        for archive in map(str, PurePosixPath(file.name).parents)
        if archive in own
    }
    return own | following


def _copy_warning(name: str, first: str) -> str:
    if counts_in(name) in ({}, counts_in(first)):
        return f"This is a copy of {first}, and counts once."
    return (
        f"This has the same bytes as {first}, though their names give different counts, so only that file "
        "counts. If both were really run, add a line to one of them; if not, remove the copy."
    )


def _summary(file: EvidenceFile, reading: Reading) -> FileSummary:
    tools = tuple(f"{title_of(output.format)} {output.version}".strip() for output in reading.outputs)
    remarks = list(dict.fromkeys(run.remark for run in reading.runs if run.remark))
    if len(remarks) > MOST_REMARKS:
        remarks[MOST_REMARKS:] = [f"{counted(len(remarks) - MOST_REMARKS, 'more run')} likewise."]
    summary = FileSummary(file.name, file.sha256, file.size, reading.format, reading.error, reading.warnings)
    return replace(summary, tools=tools, remarks=tuple(remarks), is_unknown=reading.is_unknown)
