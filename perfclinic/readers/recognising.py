"""Finds out by its content what a file is, and reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from perfclinic.files.archive_members import is_archive
from perfclinic.files.bundles import Bundle, bundle_of
from perfclinic.files.text import decode
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.recipes import RECIPES
from perfclinic.readers.applications.other_records import with_one_time_for_each_run
from perfclinic.readers.document import Document
from perfclinic.readers.job_logs import JOB_MARKS, with_mishaps, without_profiled_times, without_summary_times
from perfclinic.readers.plugins import PluginError
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Reading
from perfclinic.readers.registry import READERS
from perfclinic.readers.stated_setup import SETUP_MARK, with_stated_setup
from perfclinic.readers.tables.runs import read_table
from perfclinic.readers.unreadable import to_export, unknown

MOST_BYTES = 2 * 10**9
LARGE = 16 * 2**20
CUT = "The file ends in the middle of a line, so it may have been cut short. Check its last figures."


def read_file(file: EvidenceFile, correction: Mapping[str, Any] | None = None) -> Reading:
    """A fault is the reading's error, never an exception.

    A correction says that the file is a table, or offers recipes in case it is a program's own log.
    """
    try:
        if correction and RECIPES in correction:
            return _by_recipes(Document(file), correction[RECIPES])
        return _open_to_recipes(Document(file), correction)
    except InputError as error:
        return Reading(None, error=str(error))
    except OSError as error:
        return Reading(None, error=f"{file.name}: {error.strerror}. Check that it exists and may be read.")


def _open_to_recipes(document: Document, correction: Mapping[str, Any] | None) -> Reading:
    reading = _read(document, correction)
    if reading.format in (None, "table") and reading.error:
        return replace(reading, may_be_log=document.is_text and not to_export(document))
    # A job's output may describe its node, and end with the scheduler's summary of the whole job.
    runs = [run for run in reading.runs if run.purpose != "machine"]
    is_of_the_job = bool(reading.runs) and len(runs) <= 1 and all(run.allocated for run in runs)
    return replace(reading, may_be_log=True) if is_of_the_job else reading


def _by_recipes(document: Document, recipes: Mapping[str, Any]) -> Reading:
    from perfclinic.readers.recipes.logs import with_log  # Imported late, to keep other commands quick.

    reading = _open_to_recipes(document, None)
    return with_log(document, reading, recipes) if reading.is_evidence and not reading.trace else reading


def _read(document: Document, correction: Mapping[str, Any] | None) -> Reading:
    file = document.file
    if not file.error and (bundle := bundle_of(file)):
        summary = _summarised(file, bundle)
        return replace(summary, format=bundle.format, warnings=(*bundle.advice, *summary.warnings))
    if file.error or is_archive(file):
        return Reading("archive", warnings=file.warnings, error=file.error)  # Its members are read instead.
    if raw := to_export(document):
        return raw
    if file.size > MOST_BYTES:
        raise InputError(f"{file.name}: it is over {MOST_BYTES // 10**9} GB. Profile a shorter run.")
    if not document.head.strip():
        raise InputError(f"{file.name}: the file is empty. Check that the run wrote its output.")
    if is_kit_file(document.head):
        # Its scripts quote the tools, and would pass for their output.
        return Reading("kit", is_evidence=False)
    faults: list[str] = []  # Of plug-ins.
    reading = (None if correction else _tool_output(document, faults)) or read_table(file, correction)
    if reading.format or reading.error:
        return replace(reading, warnings=(*reading.warnings, *faults))
    return (
        Reading(None, error=f"{file.name}: {faults[0]} Mend or uninstall it.")
        if faults
        else unknown(document)
    )


def _summarised(file: EvidenceFile, bundle: Bundle) -> Reading:
    # Imported late, to keep other commands quick.
    if bundle.format == "asv":
        from perfclinic.readers.histories.gathering import summarise
    else:
        from perfclinic.readers.traces.facts.summarising import summarise
    return summarise(file)


def read_with(reader: Reader, document: Document) -> Reading | None:
    """None if the file holds no output of this tool after all."""
    collector = Collector(document.file, reader.format)
    if reader.kind == "text":
        document = document.near((*reader.marks, *reader.cues), onward=not reader.is_brief)
    try:
        reader.read(document, collector)
    except InputError as error:
        named = str(error).startswith(document.file.name)
        return Reading(reader.format, error=str(error) if named else f"{document.file.name}: {error}")
    return None if collector.is_empty else collector.reading()


def candidates(document: Document) -> tuple[list[Reader], set[str]]:
    """The readers worth asking, and the marks found."""
    readers = list(READERS.values())
    binary = [reader for reader in readers if reader.claims and reader.claims(document.head)]
    if binary or not document.is_text:
        return binary, set()
    marks = {mark for reader in readers for mark in (*reader.marks, *reader.cues)} | {*JOB_MARKS, SETUP_MARK}
    found = document.marks_among(marks, ends_only=True) if document.file.size > LARGE else set()
    # Searching all of a huge profile for other tools would take longer than reading it.
    if not any(reader.kind == "bulk" and found & set(reader.marks) for reader in readers):
        found = document.marks_among(marks)
    head = decode(document.head) or ""
    return [r for r in readers if found & set(r.marks) or (r.resembles and r.resembles(head))], found


def _tool_output(document: Document, faults: list[str]) -> Reading | None:
    readers, marks = candidates(document)
    readings = [reading for reader in readers if (reading := _guarded(reader, document, faults))]
    usable = [reading for reading in readings if not reading.error]
    if not usable:
        return readings[0] if readings else None
    warnings = [reading.error for reading in readings if reading.error]
    is_json = document.head.lstrip()[:1] == b"{"
    may_be_cut = not is_json and any(READERS[str(reading.format)].kind != "json" for reading in usable)
    if document.is_text and may_be_cut and document.ends_in_mid_line:
        warnings.append(CUT)
    reading = _joined(usable, warnings)
    if marks & set(JOB_MARKS):
        reading = with_mishaps(document.near(JOB_MARKS), reading)
    if SETUP_MARK in marks:
        reading = with_stated_setup(document.near((SETUP_MARK,)), reading)
    return without_summary_times(with_one_time_for_each_run(without_profiled_times(reading)))


def _guarded(reader: Reader, document: Document, faults: list[str]) -> Reading | None:
    try:
        return read_with(reader, document)
    except PluginError as error:
        faults.append(str(error))
        return None
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        # One file that surprises its reader must not cost the others.
        fault = f"it looks like output of {reader.title}, but could not be read ({type(error).__name__})"
        return Reading(
            reader.format, error=f"{document.file.name}: {fault}. Add the tool's output unchanged."
        )


def _joined(readings: Sequence[Reading], warnings: Sequence[str]) -> Reading:
    return replace(
        readings[0],
        facts=tuple(fact for reading in readings for fact in reading.facts),
        runs=tuple(run for reading in readings for run in reading.runs),
        warnings=(*(warning for reading in readings for warning in reading.warnings), *warnings),
        outputs=tuple(output for reading in readings for output in reading.outputs),
        cells={fact: cells for reading in readings for fact, cells in reading.cells.items()},
    )


MARK = "# Part of a Perfclinic measurement kit; not evidence."


def is_kit_file(head: bytes) -> bool:
    return MARK.encode() in head[:1000]
