"""What a trace's page shows, as its address asks. Only the stored summary is read."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from django import forms
from django.core.paginator import Page, Paginator
from django.http import QueryDict

from perfclinic.model.trace import Matrix, Summary
from perfclinic.readers.traces import analyses
from perfclinic.readers.traces.analyses import Function
from reports.charts.svg import Svg
from reports.traces import COLUMNS, SIDE, durations_of, traffic_chart

PAGE_FUNCTIONS, CONTENDED, THREADS = 20, 10, 64
OFTEN = 5  # Calls on each thread.


class Column(NamedTuple):
    title: str
    key: Callable[[Function], Any]


SORTS = {
    "name": Column("Function", lambda each: each.name.casefold()),
    "exclusive": Column("Exclusive", lambda each: -each.exclusive),
    "inclusive": Column("Inclusive", lambda each: -each.inclusive),
    "calls": Column("Calls", lambda each: -each.calls),
    "mean": Column("Mean call", lambda each: -each.mean_call),
    "ranks": Column("Per rank", lambda each: each.ranks.mean - each.ranks.most),
    "threads": Column("Per thread", lambda each: each.threads.mean - each.threads.most),
}


class Choices(forms.Form):
    q = forms.CharField(required=False)
    sort = forms.ChoiceField(choices=[(name, name) for name in SORTS], required=False)
    function = forms.IntegerField(min_value=0, required=False)  # Its place, since names can be very long.
    by = forms.ChoiceField(choices=[("bytes", "bytes"), ("count", "count")], required=False)
    sender = forms.IntegerField(min_value=0, required=False)
    receiver = forms.IntegerField(min_value=0, required=False)


class TracePage:
    def __init__(self, summary: Summary, query: QueryDict) -> None:
        choices = Choices(query)
        choices.is_valid()  # What is not understood falls back to its default.
        self.summary, self._page = summary, query.get("page")
        self.chosen = {name: value for name, value in choices.cleaned_data.items() if value not in ("", None)}
        self.sort, self.by = self.chosen.get("sort", "exclusive"), self.chosen.get("by", "bytes")
        self.efficiencies = analyses.efficiencies(summary)
        self.time = analyses.breakdown(summary, COLUMNS)
        self.loop = analyses.loop(summary)
        self.sent = analyses.matrix(summary, SIDE)
        self.sizes = analyses.sizes(summary)
        self._functions = analyses.profile(summary)
        self._contention = analyses.contention(summary, threads=THREADS)
        self._places = {function.name: place for place, function in enumerate(self._functions)}

    @property
    def has_threads(self) -> bool:
        return len(self.summary.locations) > self.summary.ranks

    @property
    def columns(self) -> dict[str, Column]:
        idle = {"ranks": self.summary.ranks < 2, "threads": not self.has_threads}
        return {name: column for name, column in SORTS.items() if not idle.get(name)}

    @cached_property
    def profile(self) -> "Page[tuple[int, Function]]":
        words = self.chosen.get("q", "").casefold()
        found = [
            each
            for each in self._functions
            if words in each.name.casefold() or words == analyses.KIND_TITLES[each.kind].casefold()
        ]
        rows = [(self._places[each.name], each) for each in sorted(found, key=SORTS[self.sort].key)]
        return Paginator(rows, PAGE_FUNCTIONS).get_page(self._page)

    @cached_property
    def function(self) -> Function | None:
        """Unless one is chosen, the costliest that is called often enough for a histogram."""
        if (place := self.chosen.get("function")) is not None and place < len(self._functions):
            return self._functions[int(place)]
        repeated = (each for each in self._functions if each.calls >= OFTEN * each.threads.count)
        return next(repeated, self._functions[0] if self._functions else None)

    @cached_property
    def durations(self) -> analyses.Distribution | None:
        return durations_of(self.summary, self.function.name) if self.function else None

    @property
    def contention(self) -> list[tuple[int, analyses.Contention]]:
        return [(self._places[each.name], each) for each in self._contention[:CONTENDED]]

    @property
    def scores(self) -> analyses.Contention | None:
        return next(
            (each for each in self._contention if self.function and each.name == self.function.name), None
        )

    @property
    def closer_ranks(self) -> int:
        return SIDE * self.summary.matrix.block

    @property
    def is_closer(self) -> bool:
        return self.summary.ranks > self.closer_ranks and not self.chosen.keys().isdisjoint(
            ("sender", "receiver")
        )

    @property
    def matrix(self) -> Svg | None:
        if not self.is_closer:
            return traffic_chart(self.sent, self.by) if self.sent else None
        block = self.summary.matrix.block
        last = self.summary.ranks - self.closer_ranks + block - 1
        sender, receiver = (
            min(self.chosen.get(end, 0), last) // block * block for end in ("sender", "receiver")
        )
        part = _part(self.summary.matrix, sender, receiver, self.closer_ranks)
        sent = analyses.matrix(replace(self.summary, ranks=self.closer_ranks, matrix=part), SIDE)
        return traffic_chart(sent, self.by, (sender, receiver)) if sent else None

    @property
    def pairs(self) -> list[tuple[tuple[str, str], analyses.Pair]]:
        if self.sent is None:
            return []
        return [
            (self.sent.ends(pair), pair)
            for pair in (self.sent.heaviest if self.by == "bytes" else self.sent.busiest)
        ]


def _part(matrix: Matrix, sender: int, receiver: int, ranks: int) -> Matrix:
    """A square of the matrix, with its ranks counted from its corner."""
    rows = zip(matrix.senders, matrix.receivers, matrix.counts, matrix.bytes, strict=True)
    moved = ((source - sender, target - receiver, *amounts) for source, target, *amounts in rows)
    inside = [row for row in moved if 0 <= row[0] < ranks and 0 <= row[1] < ranks]
    senders, receivers, counts, sizes = zip(*inside, strict=True) if inside else ((), (), (), ())
    return Matrix(senders, receivers, counts, sizes, matrix.block)
