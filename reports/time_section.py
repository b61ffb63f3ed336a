"""“Where the time goes”, as the results page and the report both show it."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from django.utils.safestring import SafeString

from perfclinic.model.facts import Term
from perfclinic.model.formatting import plain
from perfclinic.model.places import Place, Places
from perfclinic.model.result import Result
from perfclinic.model.time_spent import PARTS, Budget, Growth, PartName
from reports.charts.flame import WIDTH, flame_chart
from reports.charts.time_budget import budget_chart
from reports.flames import FlameGraph

NARROW = 380  # A chart that a phone shows at about its own size.
MOST_COLUMNS = 4  # Of shares, beside which the places still have room on paper.
LEAST = 0.005  # A place with a smaller share rests on a few samples, and leads nothing.


class PartRow(NamedTuple):
    title: str
    shares: list[Term | None]  # By column. None where that run has no such part.
    places: list[Place]


class TimeSection:
    def __init__(self, result: Result) -> None:
        self._spent, self._places = result.time_spent, Places(result)
        self.budgets, self.remarks = self._spent.budgets, self._spent.remarks
        self.fewest, self.most = self.budgets[0], self.budgets[-1]

    @property
    def runtimes(self) -> list[Term]:
        """By column, without the clock's last digits."""
        return [Term(plain(each.wall_time, "s"), each.wall_term.fact) for each in self.columns]

    @property
    def columns(self) -> list[Budget]:
        """The fewest workers, and the largest counts. The chart has them all."""
        return [self.fewest, *self.budgets[1:][1 - MOST_COLUMNS :]]

    @cached_property
    def parts(self) -> list[PartRow]:
        return [row for name in PARTS if any((row := self._row(name)).shares)]

    @cached_property
    def growth(self) -> list[tuple[Place, Growth]]:
        places = self._places.of(each.spot for each in self._spent.growth)
        return list(zip(places, self._spent.growth, strict=True))

    @property
    def chart(self) -> SafeString:
        return budget_chart(self.budgets, WIDTH)

    @property
    def narrow_chart(self) -> SafeString:
        return budget_chart(self.budgets, NARROW)

    @property
    def printed_flames(self) -> list[tuple[FlameGraph, SafeString]]:
        """On the fewest workers and on the most."""
        ends = [self.fewest, *self.budgets[1:][-1:]]
        graphs = [FlameGraph(budget).for_paper() for budget in ends if budget.flame.children]
        return [(graph, flame_chart(graph)) for graph in graphs]

    @property
    def terms(self) -> Iterator[Term]:
        yield from (budget.wall_term for budget in self.budgets)
        yield from (part.share_term for budget in self.budgets for part in budget.parts)
        yield from (place.spot.share_term for row in self.parts for place in row.places)
        for each in self._spent.growth:
            yield from (each.before_term, each.after_term, each.spot.share_term)

    def _row(self, name: PartName) -> PartRow:
        parts = [next((part for part in each.parts if part.name == name), None) for each in self.columns]
        shares = [part.share_term if part else None for part in parts]
        where = parts[-1].where if parts[-1] else ()
        return PartRow(PARTS[name], shares, self._places.of(spot for spot in where if spot.share >= LEAST))


def printed_call_paths(result: Result) -> list[tuple[FlameGraph, SafeString]]:
    graphs = [FlameGraph(each).for_paper() for each in result.time_spent.call_paths]
    return [(graph, flame_chart(graph)) for graph in graphs]


def time_section(result: Result) -> TimeSection | None:
    return TimeSection(result) if result.time_spent.budgets else None
