"""What a program's own log says along a series: its timers, losses, ratings, phases and work."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

from perfclinic.model.facts import Fact, Run, Term
from perfclinic.model.formatting import counted, listed
from perfclinic.model.insights import Row, Statement, Table
from perfclinic.rubrics.insights.wording import Part, as_columns, joined, on, rounded, share
from perfclinic.rubrics.scaling.curves import Curve, Step
from perfclinic.selection.pool import Pool

LEAST_CHANGE, LEAST_GROWTH = 0.01, 0.02  # Shares of the run: for a stated loss, and for one timer of many.
RATING_FALLS = 0.15
SAME_WORK, OTHER_WORK = 1.02, 2
ODD, ODD_SHARE = 3, 0.1  # Times every other run's phase, and the share of its own run that this adds.
MOST_TIMERS, MOST_NAMED = 5, 3


class Stated(NamedTuple):
    """One figure on one count."""

    step: Step
    repeats: list[Fact]
    middle: Fact


Trend = list[Stated]


def _change(trend: Trend) -> float:
    return trend[-1].middle.value - trend[0].middle.value


def _value(fact: Fact) -> float:
    return fact.value


class OwnFigures:
    def __init__(self, pool: Pool, curve: Curve) -> None:
        self.pool, self.curve = pool, curve
        self.losses, self.ratings = self._trends("stated_loss"), self._trends("stated_rating")
        self.work, self.communication = self._trends("work_count"), self._communication()
        growing = [each for each in self._trends("time_share").items() if _change(each[1]) >= LEAST_GROWTH]
        self.growing = dict(sorted(growing, key=lambda each: -_change(each[1]))[:MOST_TIMERS])
        phases = self._trends("phase_time").items()
        self.odd_runs = [odd for name, trend in phases for odd in self._odd_phase(name, trend)]

    def _logs(self, step: Step) -> Sequence[Run]:
        """A run that was timed from outside has its log beside it, on the same cores."""
        first = step.at.runs[0]
        beside = [
            run
            for run in self.pool.runs.values()
            if run.self_timed and run.purpose == "profile" and not run.failure
            if run.workers == first.workers and run.nodes in (None, first.nodes)
        ]
        return step.at.runs if first.self_timed else beside or step.at.runs

    def _trends(self, metric: str) -> dict[str, Trend]:
        """By scope. Only what is stated on several counts has a trend."""
        found: dict[str, Trend] = {}
        for step in self.curve.counted if self.pool.all(metric) else ():
            stated = [self.pool.scoped(run, metric) for run in self._logs(step)]
            for scope in dict.fromkeys(scope for each in stated for scope in each):
                facts = [each[scope] for each in stated if scope in each]
                middle = self.pool.median(facts, f"{scope}, {step.at.label}")
                found.setdefault(scope, []).append(Stated(step, facts, middle))
        return {scope: trend for scope, trend in found.items() if trend[1:]}

    def _communication(self) -> Trend:
        pool, trend = self.pool, []
        for step in self.curve.counted if pool.all("communication_timer") else ():
            timers = (list(pool.scoped(run, "communication_timer").values()) for run in self._logs(step))
            sums = [
                pool.derive("communication_share", sum(map(_value, each)), "sum of these timers", each)
                for each in timers
                if each
            ]
            if sums:
                trend.append(Stated(step, sums, pool.median(sums, step.at.label)))
        return trend if trend[1:] else []

    @property
    def is_other_work(self) -> bool:
        """Some count does so much less than a smaller one that its speed-up is not the cores'."""
        pairs = (pair for trend in self.work.values() for pair in combinations(trend, 2))
        return any(fewer.middle.value >= OTHER_WORK * more.middle.value for fewer, more in pairs)

    @property
    def lowered(self) -> set[int]:
        """The counts that have an odd run, and too few others for the median to pass over it."""
        return {step.p for step, _ in self.odd_runs if len(step.at.runs) <= 2}

    def statements(self) -> Iterator[Statement]:
        for name, trend in sorted(self.losses.items(), key=lambda each: -_change(each[1])):
            yield from self._loss(name, trend)
        yield from self._of_communication()
        if self.growing:
            named = list(self.growing.items())[:MOST_NAMED]
            phrases = [[f"“{name}” ", *self._from_to(trend)] for name, trend in named]
            terms = self.pool.terms(
                "The share of the time grows most for ", *joined(phrases, "; ", "; "), "."
            )
            yield Statement("timers-grow", "Timers that grow", terms)
        yield from self._ratings()
        yield from (statement for _, statement in self.odd_runs)
        yield from self._work()

    def _from_to(self, trend: Trend) -> list[Part]:
        first, last = trend[0], trend[-1]
        return [
            *("from ", share(self.pool, first.middle), f" on {on(self.curve, first.step)} to "),
            *(share(self.pool, last.middle), f" on {last.step.p}"),
        ]

    def _loss(self, name: str, trend: Trend) -> Iterator[Statement]:
        opening = f"By the program's own account, the time lost to {name}"
        apart = self._ranks_apart(name, trend)
        if _change(trend) >= LEAST_CHANGE:
            terms = self.pool.terms(f"{opening} grows ", *self._from_to(trend), ".", *apart)
            yield Statement("loss-grows", "A stated loss grows", terms, is_headline=True)
        elif _change(trend) <= -LEAST_CHANGE:
            falls = trend[-1].step.efficiency.value < trend[0].step.efficiency.value
            so = " As the loss shrinks, it does not explain the fall in efficiency." if falls else ""
            terms = self.pool.terms(f"{opening} shrinks ", *self._from_to(trend), ".", *apart, so)
            yield Statement("loss-shrinks", "A stated loss shrinks", terms)

    def _ranks_apart(self, name: str, trend: Trend) -> list[Part]:
        """Where the loss is that of ranks which are set aside for one task, how many they are."""
        pool, ends = self.pool, []
        for each in (trend[0], trend[-1]):
            if fact := pool.of(pool.runs[each.repeats[0].run], "dedicated_ranks", name):
                ends.append(each._replace(middle=fact))
        if len(ends) < 2:
            return []
        if share(pool, ends[0].middle).text == share(pool, ends[1].middle).text:
            return [" Those ranks are ", share(pool, ends[1].middle), " of all."]
        return [" Their share of all ranks goes ", *self._from_to(ends), "."]

    def _of_communication(self) -> Iterator[Statement]:
        if (trend := self.communication) and _change(trend) >= LEAST_CHANGE:
            scopes = (self.pool.scoped(run, "communication_timer") for run in self._logs(trend[-1].step))
            names = listed([f"“{name}”" for name in max(scopes, key=len)])
            terms = self.pool.terms(f"The share of {names} goes ", *self._from_to(trend), ".")
            yield Statement("communication-grows", "Communication grows", terms, is_headline=True)

    def _span(self, facts: Sequence[Fact]) -> list[Part]:
        low, high = (rounded(self.pool, pick(facts, key=_value)) for pick in (min, max))
        if low.text == high.text:
            return [low]
        first = low.text.removesuffix(" s") if high.text.endswith(" s") else low.text
        return [Term(first, low.fact), "–", high]

    def _ratings(self) -> Iterator[Statement]:
        falling: list[list[Part]] = []
        holding: list[list[Part]] = []
        for name, trend in self.ratings.items():
            first, last = trend[0], trend[-1]
            if _change(trend) <= -RATING_FALLS:
                falling.append([f"“{name}” at ", *self._span(first.repeats)])
                falling[-1] += [f" on {on(self.curve, first.step)} but ", *self._span(last.repeats)]
                falling[-1].append(f" on {last.step.p}")
            else:
                least = min((fact for each in trend for fact in each.repeats), key=_value)
                holding.append([f"“{name}” stays at ", rounded(self.pool, least), " or more"])
        if falling:
            rest = [". Its rating of ", *joined(holding)] if holding else []
            terms = self.pool.terms("The program rates ", *joined(falling, "; ", "; and "), *rest, ".")
            title = "The program reports that its parallel efficiency falls"
            yield Statement("rating-falls", title, terms, is_headline=True)

    def _odd_phase(self, name: str, trend: Trend) -> Iterator[tuple[Step, Statement]]:
        pool = self.pool
        ranked = sorted(((f, each) for each in trend for f in each.repeats), key=lambda pair: pair[0].value)
        (odd, at), others = ranked[-1], [fact for fact, _ in ranked[:-1]]
        # Alone at an end of the series, a long phase may only follow the count.
        has_peers = bool(at.repeats[1:]) or at not in (trend[0], trend[-1])
        run = pool.runs[odd.run]
        if not has_peers or odd.value < ODD * others[-1].value:
            return
        if odd.value - others[-1].value < ODD_SHARE * pool.value(run, "elapsed"):
            return
        where, repeats = on(self.curve, at.step), len(at.step.at.runs)
        effect = f"It is the only run on {where}, so it lowers the efficiency there."
        if repeats == 2:
            effect = f"It raises the median of the two runs on {where}, and so lowers the efficiency there."
        elif repeats > 2:
            effect = f"The median of the {counted(repeats, 'run')} on {where} is little affected."
        terms = pool.terms(
            *(f"{run.source.name} spent ", rounded(pool, odd), f" in {name}, against ", *self._span(others)),
            f" in every other run. {effect} Its timers give no reason, so repeat it.",
        )
        yield at.step, Statement("odd-phase", "One run is odd", terms)

    def _work(self) -> Iterator[Statement]:
        for name, trend in self.work.items() if self.curve.is_fixed else ():
            values = [fact.value for each in trend for fact in each.repeats]
            if max(values) <= SAME_WORK * min(values):
                continue
            phrases = []
            for _, same in groupby(trend, lambda each: set(map(_value, each.repeats))):
                first, *rest = same
                counts = f"{first.step.p} to " if rest else ""
                last = on(self.curve, (rest or [first])[-1].step)
                phrases.append([*self._span(first.repeats), f" on {counts}{last}"])
            ending = ". So the efficiencies compare unequal work."
            terms = self.pool.terms(f"The number of {name} is ", *joined(phrases), ending)
            yield Statement("work-differs", "The work differs between runs", terms, is_headline=True)

    def tables(self) -> Iterator[Table]:
        rows: list[tuple[str, Trend, Callable[[Pool, Fact], Term]]] = [
            *((f"Lost to {name}", trend, share) for name, trend in self.losses.items()),
            ("Communication timers together", self.communication, share),
            *((f"Timer: {name}", trend, share) for name, trend in self.growing.items()),
            *((f"Rating: {name}", trend, rounded) for name, trend in self.ratings.items()),
            *((f"Number of {name}", trend, rounded) for name, trend in self.work.items()),
        ]
        stated = {each.step.p for _, trend, _ in rows for each in trend}
        steps, shown = as_columns([step for step in self.curve.counted if step.p in stated]), []
        for label, trend, form in rows:
            by_count = {each.step.p: each.middle for each in trend}
            cells = tuple(form(self.pool, by_count[s.p]) if s.p in by_count else None for s in steps)
            if any(cells):
                shown.append(Row(label, cells))
        if shown:
            columns = tuple(on(self.curve, step) for step in steps)
            note = "Repeats count by their median."
            if self.growing:
                note += " Timers are shares of the run, and only those that grow are listed."
            yield Table("own-figures", "The program's own figures", "Figure", columns, tuple(shown), note)
