"""The page or two that a report gives to each trace."""

from collections.abc import Iterator

from perfclinic.model.formatting import percent
from perfclinic.model.names import shortened
from perfclinic.model.result import Result
from perfclinic.model.trace import Summary
from perfclinic.readers.traces import analyses
from reports import traces
from reports.blocks import (
    Block,
    Charts,
    Column,
    Heading,
    Paragraph,
    Row,
    Section,
    Slot,
    Table,
    Text,
    code,
    quiet,
    strong,
)
from reports.traces import count, duration, score, size

FUNCTIONS, CONTENDED, PAIRS = 8, 6, 4
MOST_TRACES = 3  # The others are only named.
NEGLIGIBLE = 0.001  # A share of the time, or a score.
INTRO = (
    "Every figure here is worked out from the trace named, and includes what tracing itself costs. "
    "The trace’s own page and perfclinic trace show more."
)


def sections(result: Result) -> Iterator[Section]:
    blocks: list[Block] = [Paragraph(INTRO, "intro")]
    for number, trace in enumerate(result.traces):
        blocks.append(Heading([trace.file, " ", quiet(f"({traces.extent(trace.summary)})")]))
        blocks.append(Slot("trace", trace, _analyses(trace.summary) if number < MOST_TRACES else ()))
    if result.traces:
        yield Section("traces", "Traces", blocks)


def _analyses(trace: Summary) -> Iterator[Block]:
    for part in (_efficiencies, _time, _profile, _contention, _messages):
        yield from part(trace)


def _efficiencies(trace: Summary) -> Iterator[Block]:
    found = analyses.efficiencies(trace)
    if levels := traces.levels(found):
        columns = [
            Column("POP metric"),
            *(Column(level.title, True) for level in levels),
            Column("Definition"),
        ]
        rows = [
            Row([each.title, *map(strong, each.figures), each.definition]) for each in traces.metrics(found)
        ]
        yield Table("Efficiencies", columns, rows)
    yield from (Paragraph([strong(f"Over {level.title}."), " ", level.working], "aside") for level in levels)
    yield from map(Paragraph, found.unknown)


def _time(trace: Summary) -> Iterator[Block]:
    time = analyses.breakdown(trace, traces.COLUMNS)
    sentences = [traces.shares_sentence(time), *time.notes, traces.loop_sentence(analyses.loop(trace))]
    yield Paragraph([strong("Time by kind."), " ", " ".join(sentences)], "intro")
    yield Charts(lambda: traces.time_charts(time, trace.ranks))
    yield Paragraph("Blank is time in no traced function: idle, or not recorded.", "guide")


def _profile(trace: Summary) -> Iterator[Block]:
    noun, rows = "rank" if trace.ranks > 1 else "thread", []
    for each in analyses.profile(trace, FUNCTIONS):
        if each.share >= NEGLIGIBLE:
            spread = each.ranks if noun == "rank" else each.threads
            name: Text = [
                code(shortened(each.name, 80)),
                " (all untraced code)" if each.placeholder else None,
            ]
            times = [duration(each.exclusive), duration(each.inclusive)]
            ends = " / ".join(map(duration, (spread.least, spread.mean, spread.most)))
            rows.append(Row([name, percent(each.share), *times, count(each.calls), ends]))
    if rows:
        titles = ("Share", "Exclusive", "Inclusive", "Calls", f"Per {noun}: least / mean / most")
        yield Table("Profile", [Column("Function"), *(Column(title, True) for title in titles)], rows)
        note = "The functions with most exclusive time, which leaves out those that they call."
        yield Paragraph(f"{note} {traces.profile_sentence(trace)}", "aside")


def _contention(trace: Summary) -> Iterator[Block]:
    scored = [
        each for each in analyses.contention(trace, CONTENDED, threads=1) if each.worst.score >= NEGLIGIBLE
    ]
    if not scored:
        return
    columns = [
        Column("Function"),
        *(Column(title, True) for title in ("Mean score", "Highest", "On rank, thread")),
    ]
    rows = [
        Row(
            [
                code(shortened(each.name, 60)),
                score(each.mean),
                score(each.worst.score),
                f"{each.worst.rank}, {each.worst.thread}",
            ]
        )
        for each in scored
    ]
    yield Table("Contention", columns, rows)
    yield Paragraph(
        "Pallas’s score is the time by which a function’s calls exceed their shortest, as a share of "
        "the thread’s "
        "time. Unequal work raises it just as contention does, and a delay that every call suffers does not.",
        "aside",
    )
    if calls := traces.durations_of(trace, scored[0].name):
        yield Charts(lambda: [traces.durations_chart(calls)])
        name = code(shortened(scored[0].name, 60))
        yield Paragraph(["Of ", name, f", whose median call takes {traces.median(calls, 's')}."], "guide")


def _messages(trace: Summary) -> Iterator[Block]:
    sent, sizes = analyses.matrix(trace, traces.SIDE, PAIRS), analyses.sizes(trace)
    if sent and sizes:
        yield Paragraph([strong("Messages."), " ", traces.sizes_sentence(sizes)], "intro")
        yield Charts(lambda: [traces.traffic_chart(sent), traces.sizes_chart(sizes)])
        columns = [Column("Sender"), Column("Receiver"), Column("Messages", True), Column("Bytes", True)]
        rows = [Row([*sent.ends(pair), count(pair.count), size(pair.bytes)]) for pair in sent.heaviest]
        yield Table("The heaviest traffic", columns, rows)
