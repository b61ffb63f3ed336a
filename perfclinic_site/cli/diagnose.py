"""`perfclinic diagnose`: from a command to the cause and its line."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from perfclinic import Result
from perfclinic.model.formatting import counted
from perfclinic_site.cli import assess, measure
from perfclinic_site.cli.sections import TerminalWriter
from perfclinic_site.cli.terminal import CONTROLS, print_json, print_lines
from reports.blocks import Block, Fields, Heading, Paragraph, Section
from reports.document_json import as_json
from reports.sections import findings, measurements, time

MOST_CAUSES = 3


def add_options(parser: ArgumentParser) -> None:
    measure.add_options(parser)
    assess.add_outputs(parser)
    parser.add_argument("--no-source", action="store_true", help="keep no lines of the source in the folder")


def run(options: Namespace) -> int:
    with measure.measuring(options, _say) as (benchmark, plan):
        from perfclinic.measuring.diagnosing import diagnose

        result = diagnose(benchmark, options.out, plan, _say, quote=not options.no_source)
    if options.pdf:
        assess.write_pdf(result, options.pdf)
    if options.json:
        print_json(as_json(result))
        return 0
    print_lines(
        [
            *TerminalWriter().sections(_diagnosis(result)),
            f"\nFor the scores and all else: perfclinic assess {shlex.quote(str(options.out))}",
        ]
    )
    if options.pdf:
        print_lines([f"The report is in {options.pdf}."])
    return 0


def _say(text: str) -> None:
    """Progress goes to the standard error, so that the standard output holds the result alone."""
    print(CONTROLS.sub("?", text), file=sys.stderr, flush=True)


def _diagnosis(result: Result) -> Iterator[Section]:
    """The report's sections that name the cause, without the summary that would say it twice."""
    yield Section("time", "Where the time goes", list(time.budget(result, stand_alone=True)))
    named = [found for found in result.diagnosis.findings if found.outcome.kind != "open"]
    causes: list[Block] = list(findings.Entries(result, stand_alone=True).of("Finding", named[:MOST_CAUSES]))
    if more := len(named[MOST_CAUSES:]):
        causes.append(Heading(f"There {'is' if more == 1 else 'are'} {counted(more, 'smaller finding')}."))
    yield Section("findings", "Findings", causes or list(_without_a_cause(result)))
    reply = result.summary.reply("meanwhile")
    yield Section(reply.topic, reply.question, [Paragraph(reply.text)])


def _without_a_cause(result: Result) -> Iterator[Block]:
    if result.time_spent.budgets:
        yield Paragraph(
            "No cause was found. That rules out only what samples can show, and only large losses."
        )
    else:
        yield Paragraph("No cause is known, because there is no usable profile.")
        yield Fields(
            [("Left out", f"{each.what}. {each.why}") for each in result.selected.left_out[:MOST_CAUSES]]
        )
    ties = [
        step for walk in result.diagnosis.walks for step in walk.open_questions if step.suggestion.is_a_tie
    ]
    for step in ties:
        figures = (each.figure for each in step.suggestion.missing)
        near = "; ".join(f"{each.meaning}: {each.text}, against “{each.requirement}”" for each in figures)
        yield Fields([("Too close to call", f"{step.question.asks} {near}.")])
    tied = [step.question for step in ties]
    if wanted := [each for each in result.diagnosis.measurements if each.question not in tied]:
        yield Heading("To look further:")
        yield from measurements.entries(result, wanted)
