"""`perfclinic assess`: score a folder, without a database or a server."""

import gc
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from perfclinic import InputError, Result, assess
from perfclinic.files.decisions_file import choice_line
from perfclinic.files.folder import DECISIONS
from perfclinic.files.result_json import as_document
from perfclinic.model.diagnosis import KERNEL_CHOICE, Conclusion, Diagnosis, Measurement
from perfclinic.model.formatting import counted, listed, percent
from perfclinic.model.names import told_apart
from perfclinic.model.result import UNKNOWN_FILES, Profile, Question, Selected
from perfclinic.rubrics.judging import LOOK_INTO
from perfclinic_site.cli.causes import time_budget
from perfclinic_site.cli.insights import insights
from perfclinic_site.cli.terminal import print_json, print_lines, wrapped

MOST_WORKLOADS = 12


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="evidence, and optionally assessment.toml")
    parser.add_argument("--method", metavar="NAME_OR_FILE", help="standard, workbook or a method file")
    add_outputs(parser)


def add_outputs(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--pdf", type=Path, metavar="FILE", help="also write the report")


def run(options: Namespace) -> int:
    gc.set_threshold(50_000, 100)  # The facts live until the command ends, so a second look frees nothing.
    result, pdf = assess(options.folder, options.method), options.pdf
    if pdf:
        write_pdf(result, pdf)
    if options.json:
        print_json(as_document(result))
    else:
        print_lines([*_overview(result), *([f"\nThe report is in {pdf}."] if pdf else [])])
    return 0


def write_pdf(result: Result, path: Path) -> None:
    from reports.document import Edition
    from reports.pdf import render_pdf

    content = render_pdf(result, Edition())
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"{path}: {error.strerror}. Name a file in a folder that you can write to."
        ) from error


def _overview(result: Result) -> Iterator[str]:
    yield f"{result.name} ({result.method.title})\n"
    width = max(len(rubric.score_text) for rubric in result.ordered_rubrics) or 1
    for rubric in result.ordered_rubrics:
        verdict = f"{rubric.verdict.shape} {rubric.verdict_text}"
        yield wrapped(
            f"{rubric.title:<11} {rubric.score_text or '-':<{width}}  {verdict:<17} ", rubric.summary
        )
    yield from time_budget(result)
    yield from insights(result)
    diagnosis = result.diagnosis
    sections = {
        "Files": list(_file_notes(result)),
        "What was run": list(_workloads(result.selected)),
        "Remarks": list(_remarks(result)),
        "Checks": [
            (check.key.replace(":", ", "), f"{check.message} {check.advice}")
            for check in result.checks
            if not check.dismissal
        ],
        "Choices": list(
            {
                c.label: f"{c.chosen_label}. {c.why}"
                for r in result.ordered_rubrics
                for c in r.settled_choices
            }.items()
        ),
        "Hotspots": [_hotspots(profile) for profile in result.profiles],
        "Findings": [_conclusion(found, diagnosis) for found in diagnosis.findings],
        "Leads": [_conclusion(found, diagnosis) for found in diagnosis.leads],
        "Too small to matter": [
            (found.outcome.id, f"{_title(found, diagnosis)} {found.remark}") for found in diagnosis.notes
        ],
        "Look again": list(_doubts(diagnosis)),
        "Next": [
            (r.title, r.next_step)
            for r in result.ordered_rubrics
            if r.next_step not in ("", *LOOK_INTO.values()) and not r.only_asks
        ],
    }
    for heading, rows in sections.items():
        if rows:
            yield f"\n{heading}"
            yield from (wrapped(f"  {name}: ", text, indent=4) for name, text in rows)
    if diagnosis.measurements and not sections["Next"]:
        yield "\nNext"
    for wanted in diagnosis.measurements:
        yield from next_measurement(wanted)
    for choice in {c.key: c for r in result.ordered_rubrics if r.score_range for c in r.choices}.values():
        if not choice.by_assessor:
            yield f"\nFor a single score, settle “{choice.label}” with one of these lines in {DECISIONS}."
            yield from (f"  {choice_line(choice.key, option.id)}" for option in choice.options)
    asked: dict[str, dict[str, Question]] = {}
    for rubric in result.ordered_rubrics:
        if rubric.question:
            asked.setdefault(rubric.question.key, {})[rubric.title] = rubric.question
    for key, by_rubric in asked.items():
        yield from _question(key, by_rubric)
    if unplaced := diagnosis.unplaced:
        text = f"Which kernel is meant by {listed(unplaced.given)}? Add one of these lines to {DECISIONS}."
        yield "\n" + wrapped("Question: ", text, indent=2)
        yield from (f"  {choice_line(KERNEL_CHOICE, name)}" for name in unplaced.kernels)


def _question(key: str, by_rubric: dict[str, Question]) -> Iterator[str]:
    text = next(iter(by_rubric.values())).text
    yield "\n" + wrapped("Question: ", f"{text} Add one of these lines to {DECISIONS}.", indent=2)
    answers = [(title, answer) for title, question in by_rubric.items() for answer in question.answers]
    for option, label in {answer.id: answer.label for _, answer in answers}.items():
        outcomes = "; ".join(
            f"{title}: {each.outcome.lower()}" for title, each in answers if each.id == option
        )
        yield f"  {choice_line(key, option)}"  # Never wrapped, so that it can be copied.
        yield wrapped("      ", f"{label}. {outcomes}.")


def _remarks(result: Result) -> Iterator[tuple[str, str]]:
    for rubric in result.ordered_rubrics:
        if rubric.override:
            yield rubric.title, f"{rubric.rule} The assessor's reason: {rubric.override.reason}"
        yield from ((rubric.title, remark) for remark in rubric.remarks)


def _workloads(selected: Selected) -> Iterator[tuple[str, str]]:
    for each in selected.workloads[:MOST_WORKLOADS]:
        first, *others = each.members
        held = listed([first.holds, *(f"{member.holds} ({member.title})" for member in others)], most=4)
        yield each.standing, f"{each.title}: {held}. {each.why}"
    if more := len(selected.workloads[MOST_WORKLOADS:]) + selected.unlisted:
        yield "Not listed", counted(more, "smaller workload")
    yield from (("Left out", f"{each.what}. {each.why}") for each in selected.left_out)


def _in_kernel(name: str, diagnosis: Diagnosis) -> str:
    return f" in {told_apart(name, diagnosis.kernel_names, 60)}" if name else ""


def _title(found: Conclusion, diagnosis: Diagnosis) -> str:
    return f"{found.outcome.title}{_in_kernel(found.subject, diagnosis)}."


def _doubts(diagnosis: Diagnosis) -> Iterator[tuple[str, str]]:
    for place, step in diagnosis.doubted.items():
        yield place.node + _in_kernel(place.subject, diagnosis), f"{step.doubt}."
    for figure in diagnosis.refused:
        yield figure.place.node + _in_kernel(figure.place.subject, diagnosis), f"not used. {figure.why}"


def _conclusion(found: Conclusion, diagnosis: Diagnosis) -> tuple[str, str]:
    evidence = "; ".join(f"{c.figure.meaning} {c.figure.text}" for c in found.evidence if c.figure.text)
    sentences = [
        _title(found, diagnosis),
        f"In {' at '.join(filter(None, [found.where[0].function, found.where[0].position]))}."
        if found.where
        else "",
        f"{evidence}." if evidence else "",
        found.remedy,
        f"Best case: {found.gain_term.text}." if found.gain_term else "",
        found.remark,
    ]
    return found.outcome.id, " ".join(filter(None, sentences))


def next_measurement(wanted: Measurement) -> Iterator[str]:
    how = f"With {wanted.means}:" if wanted.commands else wanted.obstacle
    readings = (tool.reading for tool in wanted.question.tools if tool.name == wanted.tool)
    yield wrapped(
        f"  {wanted.question.id}: ", f"{wanted.question.asks} {how or next(readings, '')}", indent=4
    )
    yield from (f"      {command}" for command in wanted.commands)  # Never wrapped, so that it can be copied.


def _hotspots(profile: Profile) -> tuple[str, str]:
    spots = (f"{told_apart(s.name, profile.names, 60)} {percent(s.share)}" for s in profile.hotspots[:3])
    return profile.file, ", ".join(spots)


def _file_notes(result: Result) -> Iterator[tuple[str, str]]:
    with_rubrics = {remark for rubric in result.ordered_rubrics for remark in rubric.remarks}
    unknown = []
    for file in result.files:
        if file.exclusion:
            yield "set aside", f"{file.name}: {file.exclusion.reason}"
        elif file.is_unknown:
            unknown.append(file.name)
        elif file.error:
            yield "not used", file.error
        else:
            notes = (note for note in (*file.warnings, *file.remarks) if note not in with_rubrics)
            yield from ((file.name, note) for note in notes)
    yield from (("not recognised", name) for name in unknown)
    if unknown:
        yield "what is read", UNKNOWN_FILES
