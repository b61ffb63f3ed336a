"""`perfclinic diagnose`: from a command to the cause and its line."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from perfclinic import Result
from perfclinic.files.result_json import as_document
from perfclinic.model.formatting import counted
from perfclinic_site.cli import assess, measure
from perfclinic_site.cli.causes import causes, time_budget
from perfclinic_site.cli.terminal import CONTROLS, print_json, print_lines, wrapped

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
        print_json(as_document(result))
        return 0
    print_lines(
        [
            *_diagnosis(result),
            f"\nFor the scores and all else: perfclinic assess {shlex.quote(str(options.out))}",
        ]
    )
    if options.pdf:
        print_lines([f"The report is in {options.pdf}."])
    return 0


def _say(text: str) -> None:
    """Progress goes to the standard error, so that the standard output holds the result alone."""
    print(CONTROLS.sub("?", text), file=sys.stderr, flush=True)


def _diagnosis(result: Result) -> Iterator[str]:
    yield from time_budget(result)
    named = [found for found in result.diagnosis.findings if found.outcome.kind != "open"]
    yield from causes(named[:MOST_CAUSES], result)
    if more := len(named[MOST_CAUSES:]):
        yield f"\nThere {'is' if more == 1 else 'are'} {counted(more, 'smaller finding')}."
    if not named:
        yield from _without_a_cause(result)


def _without_a_cause(result: Result) -> Iterator[str]:
    if result.time_spent.budgets:
        yield "\nNo cause was found. That rules out only what samples can show, and only large losses."
    else:
        yield "\nNo cause is known, because there is no usable profile."
        reasons = [f"{each.what}. {each.why}" for each in result.selected.left_out]
        yield from (wrapped("  Left out: ", reason, indent=4) for reason in reasons[:MOST_CAUSES])
    ties = [
        step for walk in result.diagnosis.walks for step in walk.open_questions if step.suggestion.is_a_tie
    ]
    for step in ties:
        figures = (each.figure for each in step.suggestion.missing)
        near = "; ".join(f"{each.meaning}: {each.text}, against “{each.requirement}”" for each in figures)
        yield wrapped("  Too close to call: ", f"{step.question.asks} {near}.", indent=4)
    tied = [step.question for step in ties]
    if wanted := [each for each in result.diagnosis.measurements if each.question not in tied]:
        yield "To look further:"
        yield from (line for each in wanted for line in assess.next_measurement(each))
