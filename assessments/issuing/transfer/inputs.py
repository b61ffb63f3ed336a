"""A folder's files and decisions, put as a site keeps them so that they score as the folder does."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import PurePosixPath

from assessments.common.refusal import RefusedError
from assessments.evidence.names import distinct_names, safe_name
from assessments.issuing.transfer.opening import Folder
from assessments.issuing.transfer.record import unstorable
from assessments.walks.graphs.services import MOST_BYTES, check_sizes
from decision_trees.loading import installed_texts
from perfclinic.diagnosis.answers import graphs_in_force
from perfclinic.files.archives import is_archive
from perfclinic.files.edited_exports import still_aside
from perfclinic.files.folder import DECISIONS, DESCRIPTION, expanded
from perfclinic.model.decisions import Decision, standing
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.inputs import EvidenceFile, Inputs


def counted_once(inputs: Inputs) -> tuple[dict[str, EvidenceFile], list[str]]:
    """The files by their names on the site, and a warning about copies. Each keeps its name in the folder."""
    set_aside, first, copies = standing(inputs.decisions, "exclusion"), dict[str, EvidenceFile](), []
    for file in sorted(inputs.files, key=lambda file: (file.name in set_aside, file.name)):
        if first.setdefault(file.sha256, file) is not file:
            copies.append(file.name)
    warnings = [f"Left out, as copies of other files: {listed(copies, 5)}."] if copies else []
    return _named(list(first.values())), warnings


def _named(files: list[EvidenceFile]) -> dict[str, EvidenceFile]:
    """An unpacked archive shares its name with the folder of its files, which is no clash."""
    folders = {str(folder) for file in files for folder in PurePosixPath(file.name).parents}
    unpacked = {file.name: file for file in files if file.name in folders and is_archive(file)}
    others = [file for file in files if file.name not in unpacked]
    named = dict(zip(distinct_names((safe_name(file.name) for file in others), []), others, strict=True))
    for file in unpacked.values():
        name = safe_name(file.name)
        named[next(distinct_names([name], named)) if name in named else name] = file
    return named


def decisions_to_keep(folder: Folder, files: Mapping[str, EvidenceFile]) -> list[Decision]:
    if fault := unstorable(folder.inputs.description):
        raise InputError(f"{DESCRIPTION} holds {fault}. Remove it.")
    for number, made in enumerate(folder.inputs.decisions, start=1):
        if fault := unstorable(asdict(made)):
            raise InputError(f"{DECISIONS}: decision {number} holds {fault}. Remove it.")
    decisions = [*_by_checksum(folder.inputs.decisions, files), *_other_graphs(folder)]
    exported = {entry.name: entry.sha256 for entry in folder.record.evidence} if folder.record else {}
    decisions += still_aside(exported, files.values(), decisions)
    check_graphs(decisions)
    return decisions


def _by_checksum(decisions: tuple[Decision, ...], files: Mapping[str, EvidenceFile]) -> list[Decision]:
    """A folder may name a file, but here its name can change, and pages go by its checksum."""
    checksums, subjects = dict[str, str](), {made.subject for made in decisions}
    for file in files.values():
        names_a_member = any(subject.startswith(f"{file.name}/") for subject in subjects)
        checksums |= {each.name: each.sha256 for each in (expanded(file) if names_a_member else [file])}
    names = {file.name: name for name, file in files.items()}
    by_kind = {"columns": checksums, "exclusion": checksums, "run": names}
    return [replace(d, subject=by_kind.get(d.kind, {}).get(d.subject, d.subject)) for d in decisions]


def _other_graphs(folder: Folder) -> list[Decision]:
    """Those that the exporting release shipped, where this one ships another text."""
    if (record := folder.record) is None:
        return []
    kept, reason = standing(folder.inputs.decisions, "graph"), f"Came with Perfclinic {record.perfclinic}."
    return [
        Decision("graph", name, text, reason)
        for name, text in record.shipped_graphs.items()
        if name not in kept and text != installed_texts().get(name)
    ]


def check_graphs(decisions: list[Decision]) -> None:
    """They are walked and drawn like the site's own, so the same limits hold."""
    for name, made in standing(decisions, "graph").items():
        try:
            if len(made.value.encode()) > MOST_BYTES:
                raise RefusedError(f"It is over {MOST_BYTES // 1000} kB. Split it in two.")
            check_sizes(graphs_in_force([made])[name])
        except RefusedError as refusal:
            raise InputError(f'{DECISIONS}, graph "{name}": {refusal}') from refusal
