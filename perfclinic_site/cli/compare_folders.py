"""`perfclinic compare` for two assessment folders."""

import shlex
import zipfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from perfclinic import InputError, assess
from perfclinic.files.decisions_file import read_decisions
from perfclinic.files.folder import DECISIONS, DESCRIPTION, load_folder
from perfclinic.model.decisions import Decision
from perfclinic.studies.reassessment import SideBySide, side_by_side, wording
from perfclinic.studies.reassessment.circumstances import circumstances, decided
from perfclinic.studies.reassessment.result_json import as_document
from perfclinic.studies.reassessment.runtimes import lost_counts
from perfclinic_site.cli.compare_table import warn_of_gaps
from perfclinic_site.cli.terminal import print_json, print_lines, wrapped


def is_assessment(path: Path) -> bool:
    """A folder with one of an assessment's own files or one that `measure` filled, or the site's export."""
    if path.is_dir():
        return any((path / name).is_file() for name in (DESCRIPTION, DECISIONS, "measure.jsonl"))
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            names = map(PurePosixPath, archive.namelist())
            return any(name.name == DESCRIPTION and len(name.parts) <= 2 for name in names)
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def run(options: Namespace) -> int:
    before, after = assess(options.before), assess(options.after)
    made = [*_decisions(options.before), *_decisions(options.after)]
    marks = decided(circumstances(before, after).confounders, made)
    changed, results = options.changed + marks["changed"], options.result + marks["results"]
    pair = side_by_side(before, after, changed=changed, results=results, tolerance=options.tolerance)
    if options.fail_on and not pair.runtimes:  # A gate that can never close would pass for a good sign.
        cure = "Time the same core or node counts in both, or leave it out."
        raise InputError(f"--fail-on: {options.before} and {options.after} share no timed run. {cure}")
    if options.pdf:
        _write_pdf(pair, options)
    if options.json:
        print_json(as_document(pair))
    else:
        print_lines([*_overview(pair), *([f"\nThe report is in {options.pdf}."] if options.pdf else [])])
    if options.fail_on and any(runtime.time.fails_a_gate for runtime in pair.runtimes):
        return 1
    if options.fail_on:
        warn_of_gaps(
            [(runtime.label, runtime.time) for runtime in pair.runtimes],
            options.tolerance,
            list(lost_counts(before, after)),
        )
    return 0


def _decisions(path: Path) -> tuple[Decision, ...]:
    if not path.is_dir():
        return load_folder(path).decisions
    return read_decisions(path / DECISIONS) if (path / DECISIONS).exists() else ()


def _write_pdf(pair: SideBySide, options: Namespace) -> None:
    from reports.side_by_side import Heading, render_pdf

    content = render_pdf(pair, Heading(*(path.resolve().name for path in (options.before, options.after))))
    try:
        options.pdf.write_bytes(content)
    except OSError as error:
        cure = "Name a file in a folder that you can write to."
        raise InputError(f"{options.pdf}: {error.strerror}. {cure}") from error


def _overview(pair: SideBySide) -> Iterator[str]:
    around = pair.circumstances
    old, new = (revision or "not stated" for revision in around.revisions)
    yield pair.after.name + (f", revision {old} → {new}\n" if any(around.revisions) else "\n")
    yield from (wrapped("", line) for line in wording.headlines(pair))
    if keys := dict.fromkeys(difference.key for difference in around.confounders):
        flags = shlex.join(word for key in keys for word in ("--changed", key))
        yield wrapped("", f"If what differed is itself the cure, add {flags}")
    sections = {
        "Reasons for doubt": [wrapped("  ", doubt, 4) for doubt in wording.doubts(pair)],
        "What else differed": [
            wrapped(
                f"  {d.key}{' (on purpose)' if d.on_purpose else ' (a result)' if d.is_result else ''}: ",
                f"{d.before or 'not stated'} → {d.after or 'not stated'}",
                4,
            )
            for d in pair.circumstances.differences
        ],
        "Scores": list(_scores(pair)),
        "Runtimes": [
            f"  {r.label:<12} {r.before:>10} → {r.after:<10} {r.change:>7}  {r.interval:<18} "
            + ". ".join(filter(None, [f"{r.shape} {r.word}", r.advice]))
            for r in map(wording.runtime_row, pair.runtimes)
        ],
        "Findings": list(_findings(pair)),
        "Hotspots that moved": list(_moves(pair)),
    }
    for heading, lines in sections.items():
        if lines:
            yield from (f"\n{heading}", *lines)


def _scores(pair: SideBySide) -> Iterator[str]:
    scores, others = wording.shown_scores(pair)
    for score in scores:
        old, new = (f"{r.score_text} {r.verdict_text.lower()}".strip() for r in (score.before, score.after))
        yield f"  {score.after.title:<11} {old:<28} → {new:<28} {wording.score_change(score)}".rstrip()
        yield from (wrapped("    ", remark) for remark in (score.obstacle, *score.remarks) if remark)
    if others:
        yield f"  {others}"


def _moves(pair: SideBySide) -> Iterator[str]:
    for profile in pair.profiles:
        if profile.after and profile.moves:
            yield f"  {profile.after.title}"
        for move in profile.moves:
            yield f"    {move.name[:60]}: {wording.share(move.before)} → {wording.share(move.after)}"


def _findings(pair: SideBySide) -> Iterator[str]:
    for change in pair.findings:
        found = change.finding
        title = found.outcome.title + (f" in {found.subject[:60]}" if found.subject else "")
        text = " ".join(filter(None, [f"{title}.", change.why, wording.best_case(pair, change)]))
        yield wrapped(f"  {wording.FATE_TITLES[change.fate]}: ", text, 4)
