"""What was run and how, so that it can be repeated; and the request that it answers."""

from collections.abc import Collection, Iterable, Iterator

from perfclinic.model.description import as_text
from perfclinic.model.fields import REQUEST, SECTIONS, Field
from perfclinic.model.formatting import listed
from perfclinic.model.result import Result, WorkloadSummary
from perfclinic.model.setup import VERBATIM
from reports.blocks import (
    Block,
    Fields,
    Heading,
    Items,
    Paragraph,
    Script,
    Section,
    Slot,
    Text,
    joined,
    quiet,
    strong,
)
from reports.sections import phrases

MOST_NAMED = 4


def sections(result: Result) -> Iterator[Section]:
    stated = [
        (each.label, Script(each.value) if each.aspect in VERBATIM else each.value)
        for each in result.setup.stated
    ]
    labels = {label for label, _ in stated}
    node: list[tuple[Text, Text]] = [
        (w.label, [[w.terms, " = "] if w.terms else None, w.result])
        for w in result.node
        if w.label not in labels
    ]
    blocks: list[Block] = [Fields([*stated, *node])] if stated or node else []
    files = [each.source.partition(", line")[0] for each in result.setup.stated]
    files += [
        result.facts[each.result.fact].source.name
        for each in result.node
        if each.result.fact and not each.terms
    ]
    if files:
        blocks.append(
            Paragraph(
                f"Read from the evidence, such as {listed(list(dict.fromkeys(files))[:MOST_NAMED])}.", "aside"
            )
        )
    if not (result.setup.of("command") or result.description.get("code", {}).get("run_instructions")):
        blocks.append(Paragraph("Neither the files nor the request give the command that was run."))
    blocks += _workloads(result)
    blocks.append(Slot("request", result, _typed(result)))
    yield Section("runs", "What was run, and how to repeat it", blocks)


def pre_assessment(result: Result) -> Iterator[Section]:
    """The whole of the short report that ends a pre-assessment."""
    checklist = [field for field in SECTIONS["pre_assessment"] if field.key not in ("outcome", "reasons")]
    node: list[Block] = (
        [Heading("The node, as its tools describe it"), phrases.arithmetic(result.node)]
        if result.node
        else []
    )
    machine: list[Block] = [
        *_form(result, "machine", [("Machine", SECTIONS["machine"])]),
        *node,
        *_form(result, "pre_assessment", [("Pre-assessment", checklist)]),
    ]
    yield Section(
        "machine", "Machine and pre-assessment", machine or [Paragraph("No details were recorded.")]
    )
    request = list(_form(result, "code", REQUEST.items()))
    yield Section("request", "The request", request or [Paragraph("No request was recorded.")])


def _workloads(result: Result) -> Iterator[Block]:
    selected = result.selected
    items = [_workload(each) for each in selected.workloads]
    if selected.unlisted:
        items.append(f"{selected.unlisted:,} smaller workloads are not listed.")
    left_out: list[Text] = [[strong("Left out:"), f" {each.what}. {each.why}"] for each in selected.left_out]
    left_out += [
        [strong("Set aside:"), f" {file.name}. {gone.reason}", phrases.signed(gone.author, gone.time)]
        for file in result.files
        if (gone := file.exclusion)
    ]
    if items or left_out:
        yield Heading("The runs that count", "workloads")
        yield from (Items(each, can_be_long=True) for each in (items, left_out) if each)
    told = {remark for rubric in result.ordered_rubrics for remark in rubric.remarks}
    remarks: list[Text] = [
        [strong(file.name, ":"), " ", " ".join(fresh)]
        for file in result.files
        if (fresh := [each for each in file.remarks if each not in told])
        and not (file.exclusion or file.error)
    ]
    if remarks:
        yield Heading("How the files were understood")
        yield Items(remarks, can_be_long=True)
        yield Slot("counts", result)


def _workload(workload: WorkloadSummary) -> Text:
    holds = workload.holds or listed([each.holds for each in workload.members], MOST_NAMED)
    files = list(dict.fromkeys(name for each in workload.members for name in each.files))
    source = quiet(f"From {listed(files, MOST_NAMED)}.") if files[1:] else None
    return joined([strong(workload.standing, ":"), f"{workload.title}: {holds}.", workload.why, source], " ")


def _typed(result: Result) -> Iterator[Block]:
    """Fields that the evidence has stated in the same words are not printed again."""
    stated = {each.value for each in result.setup.stated}
    every = [field for group in REQUEST.values() for field in group]
    request = list(_form(result, "code", [("The request", every)], stated))
    yield from request or [Paragraph("No request was recorded.", "aside")]
    yield from _form(
        result, "machine", [("The machine, as the assessor describes it", SECTIONS["machine"])], stated
    )
    yield from _form(result, "pre_assessment", [("The pre-assessment", SECTIONS["pre_assessment"])], stated)


def _form(
    result: Result,
    section: str,
    groups: Iterable[tuple[str, Iterable[Field]]],
    stated: Collection[str] | None = None,
) -> Iterator[Block]:
    """What was filled in, by group. A pre-assessment, which has nothing `stated`, also lists what was not."""
    typed, missing = result.description.get(section, {}), []
    for title, fields in groups:
        rows: list[tuple[Text, Text | Script]] = []
        for field in fields:
            if not (text := as_text(field, typed.get(field.key)).strip("\r\n")):
                missing.append(field.label)
            elif text not in (stated or ()):
                rows.append((field.label, Script(text) if field.kind == "commands" else text))
        if rows:
            yield Heading(title)
            yield Fields(rows)
    if typed and missing and stated is None:
        yield Paragraph(f"Not provided: {'; '.join(missing)}.", "aside")
