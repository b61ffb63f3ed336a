"""A trace's analyses as people read them in a terminal."""

from collections.abc import Iterator, Sequence

from perfclinic.model.formatting import counted, listed, percent, plain, ratio
from perfclinic.model.metrics import Unit
from perfclinic.model.trace import Summary
from perfclinic.readers.traces import analyses
from perfclinic.readers.traces.analyses import KIND_TITLES, Distribution, Efficiency, Function
from perfclinic_site.cli.terminal import wrapped

MOST_FUNCTIONS, MOST_RANKS, MOST_PAIRS, MOST_SCORES = 12, 8, 5, 5
LONGEST_NAME, LONGEST_BAR, MOST_BARS = 60, 40, 24
ACCEPTABLE = 0.8  # POP's line, which rounding must not carry a figure across.


def overview_lines(summary: Summary) -> Iterator[str]:
    threads = sum(not location.accelerator for location in summary.locations)
    streams = len(summary.locations) - threads
    parts = [counted(summary.ranks, "rank"), counted(threads, "thread")]
    parts += [counted(streams, "GPU stream")] * bool(streams)
    yield (
        f"{summary.creator or 'Trace'}: {', '.join(parts)}, "
        f"{summary.events:,} events over {_time(summary.seconds(summary.duration))}."
    )
    for section in (_efficiencies, _breakdown, _loop, _profile, _messages, _contention, _warnings):
        if lines := list(section(summary)):
            yield from ["", *lines]


def function_lines(summary: Summary, name: str) -> Iterator[str]:
    durations = analyses.histogram(summary, name)
    yield from _functions([function for function in analyses.profile(summary) if function.name == name])
    yield f"\nDurations: mean {_time(durations.mean)}, median {_median(durations, 's')}"
    yield from _bars(durations, "s", "Calls")
    for scored in analyses.contention(summary):
        if scored.name == name:
            rows = [
                (str(each.rank), str(each.thread), f"{each.calls:,}", _time(each.excess), ratio(each.score))
                for each in scored.threads
            ]
            yield "\nContention score, highest first"
            yield from _table(("Rank", "Thread", "Calls", "Above shortest", "Score"), rows, named=False)
    if warnings := list(_warnings(summary)):
        yield from ["", *warnings]


def _efficiencies(summary: Summary) -> Iterator[str]:
    found = analyses.efficiencies(summary)
    for noun, level in (("rank", found.ranks), ("thread", found.threads)):
        if level:
            yield from _efficiency(level, noun)
    yield from (wrapped("", reason) for reason in found.unknown)


def _efficiency(level: Efficiency, noun: str) -> Iterator[str]:
    yield f"Efficiency of {counted(level.workers, noun)}, {level.window} ({_time(level.runtime)})"
    yield f"  Load balance              {ratio(level.load_balance, [ACCEPTABLE])}"
    yield f"  Communication efficiency  {ratio(level.communication_efficiency, [ACCEPTABLE])}"
    yield f"  Parallel efficiency       {ratio(level.parallel_efficiency, [ACCEPTABLE])}"
    yield from (wrapped("  ", note) for note in level.notes)


def _breakdown(summary: Summary) -> Iterator[str]:
    found = analyses.breakdown(summary, MOST_RANKS)
    if not found.total:
        return
    shown = len(found.seconds) + (found.outside >= 0.001 * found.total)
    rows = [[*map(_time, [*each.seconds.values(), each.outside][:shown]), each.label] for each in found.ranks]
    rows += [[*map(percent, [*found.shares.values(), found.outside / found.total][:shown]), "all"]]
    titles = [*(KIND_TITLES[kind] for kind in found.seconds), "In no region"][:shown]
    yield "Time of a rank's threads" + ", as the mean of each block" * (found.block > 1)
    yield from _table([*titles, "Rank"], rows)
    yield from (wrapped("  ", note) for note in found.notes)


def _loop(summary: Summary) -> Iterator[str]:
    if not (found := analyses.loop(summary)):
        return
    least, most = found.iterations_range
    varying = f" ({least:,} to {most:,}, by thread)" * (least < most)
    place = f" in {_name(found.parent)}" if found.parent else ""
    yield wrapped(
        "",
        f"Main loop{place}: {found.iterations:,} iterations{varying} of {_time(found.iteration_time)}, "
        f"{percent(found.share)} of the time of {counted(found.threads, 'thread')}. "
        f"Each calls {listed([_name(name) for name in found.body])}.",
        indent=2,
    )


def _profile(summary: Summary) -> Iterator[str]:
    if functions := analyses.profile(summary, MOST_FUNCTIONS):
        streams = any(location.accelerator for location in summary.locations)
        yield "Profile, with shares of the time of all threads" + " and GPU streams" * streams
        yield from _functions(functions)
    if (more := len(summary.regions) - MOST_FUNCTIONS) > 0:
        yield f"  and {more:,} more, which --json lists"


def _functions(functions: Sequence[Function]) -> Iterator[str]:
    several_ranks = functions[0].ranks.count > 1
    rows = []
    for each in functions:
        spread = each.ranks if several_ranks else each.threads
        times = map(_time, (each.inclusive, each.exclusive, spread.least, spread.most))
        name = _name(each.name) + " (untraced code)" * each.placeholder
        rows.append((f"{each.share:.1%}", f"{each.calls:,}", *times, name))
    worker = "rank" if several_ranks else "thread"
    titles = ("Share", "Calls", "Inclusive", "Exclusive", f"Least {worker}", f"Most {worker}", "Function")
    return _table(titles, rows)


def _messages(summary: Summary) -> Iterator[str]:
    if sizes := analyses.sizes(summary):
        yield f"Messages: {sizes.count:,} carrying {plain(sizes.total, 'B')}, median {_median(sizes, 'B')}"
        yield from _bars(sizes, "B", "Messages")
    if sent := analyses.matrix(summary, pairs=MOST_PAIRS):
        rows = [(*sent.ends(pair), f"{pair.count:,}", plain(pair.bytes, "B")) for pair in sent.heaviest]
        yield f"\nHeaviest of {sent.pairs:,} pair{'s' * (sent.pairs > 1)}"
        yield from _table(("From rank", "To rank", "Messages", "Bytes"), rows, named=False)


def _contention(summary: Summary) -> Iterator[str]:
    rows = [
        (ratio(worst.score), str(worst.rank), str(worst.thread), ratio(each.mean), _name(each.name))
        for each in analyses.contention(summary, MOST_SCORES)
        if (worst := each.worst).score >= 0.001
    ]
    if rows:
        yield "Contention score: time by which calls exceed their shortest. Unequal work raises it too."
        yield from _table(("Highest", "Rank", "Thread", "Mean", "Function"), rows)


def _warnings(summary: Summary) -> Iterator[str]:
    return (wrapped("warning: ", warning, indent=2) for warning in summary.warnings)


def _bars(found: Distribution, unit: Unit, counting: str) -> Iterator[str]:
    bars = found.bars if unit == "s" and len(found.bars) <= MOST_BARS else found.doublings
    tallest = max(bar.count for bar in bars)
    rows = [
        (plain(bar.low, unit, 3), plain(bar.high, unit, 3), f"{bar.count:,}", _bar(bar.count / tallest))
        for bar in bars
        if bar.count
    ]
    return _table(("From", "Below", counting, ""), rows)


def _bar(share: float) -> str:
    return "#" * max(1, round(LONGEST_BAR * share))


def _median(found: Distribution, unit: Unit) -> str:
    least, most = found.median_range
    return plain(least, unit) if least == most else f"about {plain(found.median, unit, 3)}"


def _table(titles: Sequence[str], rows: Sequence[Sequence[str]], *, named: bool = True) -> Iterator[str]:
    """Figures to the right, and a last column of names, which may be long, to the left."""
    widths = [max(map(len, column)) for column in zip(titles, *rows, strict=True)]
    widths[-1] *= not named
    for row in (titles, *rows):
        yield "".join(f"  {cell:>{width}}" for cell, width in zip(row, widths, strict=True)).rstrip()


def _name(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 3] + "..."


def _time(seconds: float) -> str:
    return plain(seconds, "s")
