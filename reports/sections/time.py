"""Where the time goes: the budget, the functions that grow, hotspots and flame graphs."""

from collections.abc import Iterator, Sequence

from perfclinic.model.formatting import counted
from perfclinic.model.names import shortened, told_apart
from perfclinic.model.places import Places
from perfclinic.model.result import Profile, Result
from perfclinic.model.time_spent import PARTS, Budget, PartName, TimeSpent
from reports.blocks import (
    Block,
    Column,
    Flames,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
    Text,
    Workings,
    code,
    joined,
)
from reports.flames import FlameGraph
from reports.sections import insights, phrases, summary

MOST_COLUMNS = 4  # Of shares, beside which the places still have room on paper.
MOST_PROFILES = 3  # The others are in the workings.
LEAST = 0.005  # A smaller share rests on a few samples, and leads nothing.
ON_FLAMES = (
    "Each box is a function, beneath its caller and as wide as its share of the time. From left to "
    "right is by "
    "size, not by order of running. "
)


def sections(result: Result) -> Iterator[Section]:
    spent = result.time_spent
    told_elsewhere = {each.file for each in spent.budgets} | {trace.file for trace in result.traces}
    leading = [profile for profile in result.profiles if profile.file not in told_elsewhere][:MOST_PROFILES]
    blocks = list(budget(result))
    if leading:
        blocks += [Heading("Hotspots", "hotspots"), *_hotspots(leading)]
    blocks += _flames(spent)
    for insight in result.insights:
        shown = [
            *insights.statements(result, insight),
            *(b for t in insight.tables for b in insights.table(t)),
        ]
        if shown and insight.id not in result.rubrics:
            blocks += [Heading(insight.title, f"insight-{insight.id}"), *shown]
    if others := [profile for profile in result.profiles if profile not in leading]:
        blocks.append(Workings("Each profile’s leading functions", _hotspots(others), "More hotspots"))
    if blocks:
        yield Section("time", "Where the time goes", blocks)


def budget(result: Result, *, stand_alone: bool = False) -> Iterator[Block]:
    if result.time_spent.budgets:
        yield Paragraph(
            "Each profiled run’s cores × runtime is split into parts that add up to 100%.", "intro"
        )
        if not summary.draws_the_budget(result):
            yield summary.budget_charts(result)
        yield from _budget(result.time_spent, Places(result))
    told = "" if stand_alone else result.summary.reply("time").text
    yield from (Paragraph(remark) for remark in result.time_spent.remarks if remark not in told)


def _budget(spent: TimeSpent, places: Places) -> Iterator[Block]:
    fewest, most = spent.budgets[0], spent.budgets[-1]
    columns = [fewest, *spent.budgets[1:][1 - MOST_COLUMNS :]]  # The chart has them all.

    heads = [
        Column("Part"),
        *(Column(each.layout, True) for each in columns),
        Column(f"Leading places on {most.layout}"),
    ]
    rows = [row for name in PARTS if (row := _part(name, columns, places))]
    rows.append(Row(["Runtime, profiled", *(each.wall_term for each in columns), None]))
    yield Table("The time budget", heads, rows, shows_title=False)
    sources = (
        f"{counted(b.samples, 'sample') if b.samples else 'timings'} by {b.tool} in {b.file}" for b in columns
    )
    yield Paragraph(f"From {'; '.join(sources)}. Parts under {LEAST:.1%} are not listed.", "guide")
    if spent.growth:
        grown = zip(places.of(each.spot for each in spent.growth), spent.growth, strict=True)
        yield Table(
            "Functions whose time grows",
            [
                Column("Function"),
                Column(fewest.layout, True),
                Column(most.layout, True),
                Column("Growth", True),
            ],
            [
                Row([phrases.place(at), each.before_term, each.after_term, each.spot.share_term])
                for at, each in grown
            ],
        )
        yield Paragraph(
            "Processor time summed over the cores, with the libraries that the function calls. With "
            "perfect scaling "
            f"it would stay the same. The growth is a share of the cores’ time on {most.layout}.",
            "aside",
        )


def _part(name: PartName, budgets: Sequence[Budget], places: Places) -> Row | None:
    parts = [next((part for part in each.parts if part.name == name), None) for each in budgets]
    if not any(part and part.share >= LEAST for part in parts):
        return None
    leading = places.of(spot for spot in (parts[-1].where if parts[-1] else ()) if spot.share >= LEAST)
    where = joined(([phrases.place(at), " (", at.spot.share_term, ")"] for at in leading), "\n")
    return Row([PARTS[name], *(part.share_term if part else "–" for part in parts), where])


def _hotspots(profiles: Sequence[Profile]) -> Iterator[Block]:
    for profile in profiles:
        columns: dict[str, list[Text]] = {
            "Share": [each.share_term for each in profile.hotspots],
            "Time": [each.time for each in profile.hotspots],
            "Calls": [each.calls for each in profile.hotspots],
        }
        filled = {title: cells for title, cells in columns.items() if any(cells)}
        names = [code(told_apart(name, profile.names)) for name in profile.names]
        yield Table(
            f"{shortened(profile.title)} ({profile.file})",
            [Column(profile.noun), *(Column(title, True) for title in filled)],
            [Row(cells) for cells in zip(names, *filled.values(), strict=True)],
        )
        if profile.rest:
            yield Paragraph(profile.rest, "aside")


def _flames(spent: TimeSpent) -> Iterator[Block]:
    """On the fewest workers and on the most, and of the first profiles that have no budget."""
    budgets = [each for each in (*spent.budgets[:1], *spent.budgets[1:][-1:]) if each.flame.children]
    if graphs := [*map(FlameGraph, budgets), *map(FlameGraph, spent.call_paths[:MOST_PROFILES])]:
        yield Flames(graphs)
        unseen = "Time without samples, such as a sleeping thread’s, has no box."
        yield Paragraph(
            ON_FLAMES + (unseen if budgets else "Such a profile does not show whether cores sat idle."),
            "guide",
        )
