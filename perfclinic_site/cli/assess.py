"""`perfclinic assess`: score a folder, without a database or a server."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from perfclinic import InputError, Result, assess
from perfclinic.files.result_json import as_document
from perfclinic.model.diagnosis import Conclusion, Measurement
from perfclinic.model.formatting import percent
from perfclinic.model.result import Choice, Profile
from perfclinic.rubrics.judging import LOOK_INTO
from perfclinic_site.cli.terminal import print_json, print_lines, wrapped


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="evidence, and optionally assessment.toml")
    parser.add_argument("--method", metavar="NAME_OR_FILE", help="standard, workbook or a method file")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--pdf", type=Path, metavar="FILE", help="also write the report")


def run(options: Namespace) -> int:
    result, pdf = assess(options.folder, options.method), options.pdf
    if pdf:
        _write_pdf(result, pdf)
    if options.json:
        print_json(as_document(result))
    else:
        print_lines([*_overview(result), *([f"\nThe report is in {pdf}."] if pdf else [])])
    return 0


def _write_pdf(result: Result, path: Path) -> None:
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
        verdict = f"{rubric.verdict.shape} {rubric.verdict.label}"
        yield wrapped(
            f"{rubric.title:<11} {rubric.score_text or '-':<{width}}  {verdict:<17} ", rubric.summary
        )
    diagnosis = result.diagnosis
    sections = {
        "Files": list(_file_notes(result)),
        "Checks": [
            (check.key.replace(":", ", "), f"{check.message} {check.advice}")
            for check in result.checks
            if not check.dismissal
        ],
        "Choices": [_choice(choice) for rubric in result.ordered_rubrics for choice in rubric.choices],
        "Hotspots": [_hotspots(profile) for profile in result.profiles],
        "Findings": [_conclusion(found) for found in diagnosis.findings],
        "Leads": [_conclusion(found) for found in diagnosis.leads],
        "Too small to matter": [(found.outcome.id, found.outcome.title) for found in diagnosis.notes],
        "Next": [
            *(
                (r.title, r.next_step)
                for r in result.ordered_rubrics
                if r.next_step not in ("", *LOOK_INTO.values())
            ),
            *map(_measurement, diagnosis.measurements),
        ],
    }
    for heading, rows in sections.items():
        if rows:
            yield f"\n{heading}"
            yield from (wrapped(f"  {name}: ", text, indent=4) for name, text in rows)


def _conclusion(found: Conclusion) -> tuple[str, str]:
    evidence = "; ".join(f"{c.figure.meaning} {c.figure.text}" for c in found.evidence if c.figure.text)
    sentences = [
        found.outcome.title + (f" in {found.subject[:60]}." if found.subject else "."),
        f"{evidence}." if evidence else "",
        found.outcome.remedy,
        f"Best case: {found.gain_term.text}." if found.gain_term else "",
        found.remark,
    ]
    return found.outcome.id, " ".join(filter(None, sentences))


def _measurement(wanted: Measurement) -> tuple[str, str]:
    how = (
        f" With {wanted.tool}: " + "; ".join("\n".join(wanted.commands).splitlines())
        if wanted.commands
        else ""
    )
    return wanted.question.id, wanted.question.asks + how


def _choice(choice: Choice) -> tuple[str, str]:
    (chosen,) = (option.label for option in choice.options if option.id == choice.chosen)
    return choice.label, f"{chosen}. {choice.why}"


def _hotspots(profile: Profile) -> tuple[str, str]:
    return profile.file, ", ".join(f"{spot.name[:60]} {percent(spot.share)}" for spot in profile.hotspots[:3])


def _file_notes(result: Result) -> Iterator[tuple[str, str]]:
    for file in result.files:
        if file.exclusion:
            yield "set aside", f"{file.name}: {file.exclusion.reason}"
        elif file.error:
            yield "not used", file.error
        else:
            yield from ((file.name, warning) for warning in (*file.warnings, *file.remarks))
