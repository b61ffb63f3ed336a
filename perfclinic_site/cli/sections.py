"""A result's sections in a terminal, where a question comes with the lines that answer it."""

from collections.abc import Iterable, Iterator

from perfclinic.files.decisions_file import choice_line
from perfclinic.files.folder import DECISIONS
from perfclinic.model.diagnosis import KERNEL_CHOICE
from perfclinic.model.formatting import listed
from perfclinic.model.result import Choice, Question, Result, Rubric
from perfclinic_site.cli.terminal import width
from reports.blocks import Block, Paragraph, Script, Section, Slot
from reports.text_writer import TextWriter


class TerminalWriter(TextWriter):
    def __init__(self) -> None:
        super().__init__(width())

    def sections(self, every: Iterable[Section]) -> Iterator[str]:
        return (line for section in every for line in self.section(section))

    def slot(self, slot: Slot, indent: str) -> Iterator[str]:
        match slot.name:
            case "question":
                return self.blocks(_question(slot.subject.question), indent)
            case "choice":
                return self.blocks(_choice(*slot.subject), indent)
            case "summary":
                return self.blocks(_which_kernel(slot.subject), indent)
            case "checks":
                return self.blocks(slot.subject, indent)
            case "trace":
                return self.blocks([Paragraph("For its analyses, run perfclinic trace on it.")], indent)
            case "request":  # It was typed in this very folder.
                return iter(())
        return super().slot(slot, indent)


def _question(question: Question) -> Iterator[Block]:
    yield Paragraph(f"Question: {question.text} Add one of these lines to {DECISIONS}.")
    for answer in question.answers:
        yield Script(choice_line(question.key, answer.id))
        yield Paragraph(f"      {answer.label}: {answer.outcome.lower()}.")


def _choice(rubric: Rubric, choice: Choice) -> Iterator[Block]:
    yield Paragraph(f"{choice.label}: {choice.chosen_label}. {choice.why}")
    if rubric.score_range and not choice.by_assessor:
        yield Paragraph(f"For a single score, settle that with one of these lines in {DECISIONS}.")
        yield Script("\n".join(choice_line(choice.key, option.id) for option in choice.options))


def _which_kernel(result: Result) -> Iterator[Block]:
    if unplaced := result.diagnosis.unplaced:
        asked = f"Question: Which kernel is meant by {listed(unplaced.given)}?"
        yield Paragraph(f"{asked} Add one of these lines to {DECISIONS}.")
        yield Script("\n".join(choice_line(KERNEL_CHOICE, name) for name in unplaced.kernels))
