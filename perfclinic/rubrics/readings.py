"""A verdict is given only if it holds under every reading that the evidence leaves open.

Each doubt that a selection notes is tried with each of its options. Where the verdicts differ, the rubric
asks the question that settles it.
"""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from perfclinic.model.result import Answer, Question, Rubric
from perfclinic.model.verdicts import JUDGEMENTS, Verdict
from perfclinic.rubrics.registry import SCORERS
from perfclinic.rubrics.rules import Scored, withheld
from perfclinic.selection.benchmark import BENCHMARK
from perfclinic.selection.pool import Ambiguity
from perfclinic.selection.selection import Selection
from perfclinic.selection.workloads import LINK, Found

Assumed = tuple[tuple[str, str], ...]  # Doubts with an option each, in the order in which they arose.


class Outcome(NamedTuple):
    score: float
    text: str
    verdict: Verdict


Outcomes = frozenset[Outcome]  # Readings that give no verdict add nothing.


class Readings:
    def __init__(self, found: Found) -> None:
        self._found = found
        self._selection = cache(lambda assumed: Selection(found, dict(assumed), on_trial=True))
        self._outcomes = cache(self._work_out)
        self._default: Assumed = ()
        while doubt := self._next(self._default, ""):
            self._default += ((doubt.key, self._likeliest(self._default, doubt)),)
        # Scoring notes what it cites, so the selection that is reported must not have been tried out.
        self.selection = Selection(found, dict(self._default)) if self._default else self._selection(())
        self.disputed: set[str] = set()  # Candidates for the benchmark, where it matters which is chosen.
        first = {name: scorer(self.selection) for name, scorer in SCORERS.items()}
        self.scored = {name: self._settled(each) for name, each in first.items()}
        is_asked = any(s.rubric.question and s.rubric.question.key == BENCHMARK for s in self.scored.values())
        for name, each in first.items():
            if each.rubric.verdict not in JUDGEMENTS:
                self.scored[name] = each._replace(rubric=self._with_offer(each.rubric, is_asked))

    def undisputed(self) -> Selection:
        """For findings and advice: until the benchmark is chosen, only the runs that every candidate has."""
        if not self.disputed:
            return self.selection
        shared = set(self.selection.runs).intersection(
            *(self._selection(((BENCHMARK, o),)).runs for o in self.disputed)
        )
        return Selection(self._found, dict(self._default), shared).citing_with(self.selection)

    def _next(self, assumed: Assumed, rubric: str) -> Ambiguity | None:
        doubts = (d for key, d in self._selection(assumed).doubts.items() if key not in dict(assumed))
        return next((d for d in doubts if d.is_open and (not rubric or rubric in d.rubrics)), None)

    def _likeliest(self, assumed: Assumed, doubt: Ambiguity) -> str:
        def verdicts(option: str) -> int:
            return sum(bool(self._outcomes((*assumed, (doubt.key, option)), name)) for name in doubt.rubrics)

        return max(doubt.defaults or doubt.options_for(""), key=verdicts)

    def _work_out(self, assumed: Assumed, rubric: str) -> Outcomes:
        if doubt := self._next(assumed, rubric):
            by_option = self._by_option(assumed, doubt, rubric)
            # An option that is never assumed can cast doubt on a verdict, but cannot give one.
            if doubt.defaults and not any(by_option.get(option) for option in doubt.defaults):
                return frozenset()
            return frozenset().union(*by_option.values())
        own = SCORERS[rubric](self._selection(assumed)).rubric
        return frozenset(
            [] if own.score is None else [Outcome(round(own.score, 9), own.score_text, own.verdict)]
        )

    def _by_option(self, assumed: Assumed, doubt: Ambiguity, rubric: str) -> dict[str, Outcomes]:
        return {o: self._outcomes((*assumed, (doubt.key, o)), rubric) for o in doubt.options_for(rubric)}

    def _tried(self, rubric: str) -> list[tuple[Ambiguity, dict[str, Outcomes]]]:
        """Each open doubt on the way to the reported selection, with what its options give."""
        return [
            (doubt, self._by_option(self._default[:index], doubt, rubric))
            for index, (key, _) in enumerate(self._default)
            if rubric in (doubt := self._selection(self._default[:index]).doubts[key]).rubrics
        ]

    def _settled(self, scored: Scored) -> Scored:
        rubric, tried = scored.rubric, self._tried(scored.rubric.name)
        if rubric.verdict not in JUDGEMENTS:
            return scored
        differing = [
            (doubt, by_option)
            for doubt, by_option in tried
            if len({o.verdict for each in by_option.values() for o in each}) > 1
            or (doubt.has_more and rubric.series)
        ]
        if differing:  # One answer should settle it, if any can.
            doubt, by_option = min(
                differing, key=lambda pair: any(len(_verdicts(o)) > 1 for o in pair[1].values())
            )
            return scored._replace(rubric=self._asking(self._unscored(rubric, doubt), doubt, by_option))
        for doubt, by_option in tried:
            outcomes = sorted(frozenset().union(*by_option.values()))
            if len({outcome.score for outcome in outcomes}) > 1 and not doubt.are_repeats:
                return scored._replace(rubric=self._with_range(rubric, doubt, outcomes))
        return scored

    def _with_offer(self, rubric: Rubric, benchmark_is_asked: bool) -> Rubric:
        """A rubric without a verdict asks whatever could give it one."""
        offers = [d for d in self.selection.doubts.values() if not d.is_open and rubric.name in d.rubrics]
        for doubt in offers:
            if benchmark_is_asked and doubt.key.startswith(LINK):
                continue  # There is nothing to join it to yet.
            # The benchmark stays, but the answer may change any later doubt.
            kept = tuple(pair for pair in self._default if pair[0] == BENCHMARK)
            by_option = self._by_option(kept, doubt, rubric.name)
            if any(by_option.values()) or doubt.needed_by == rubric.name:
                return self._asking(rubric, doubt, by_option)
        return next(
            (self._asking(rubric, d, by) for d, by in reversed(self._tried(rubric.name)) if any(by.values())),
            rubric,
        )

    def _unscored(self, rubric: Rubric, doubt: Ambiguity) -> Rubric:
        if doubt.key == BENCHMARK:
            self.disputed.update(doubt.options_for(rubric.name))
        shown = next(option.label for option in doubt.options if option.id == dict(self._default)[doubt.key])
        remark = f"The workings shown are those for “{shown}”."
        series = tuple(replace(each, scored=False) for each in rubric.series)
        return replace(rubric, series=series, p80=None, p60=None, remarks=(remark, *rubric.remarks))

    def _asking(self, rubric: Rubric, doubt: Ambiguity, by_option: dict[str, Outcomes]) -> Rubric:
        options = doubt.options[1:] if doubt.needed_by else doubt.options  # The first is then "not known".
        # Each as it would really turn out, with nothing else assumed.
        answers = tuple(
            _answer(o.id, o.label, self._outcomes(((doubt.key, o.id),), rubric.name))
            for o in options
            if o.id in by_option
        )
        question = Question(doubt.key, doubt.question, answers)
        if doubt.because:
            rubric = withheld(self.selection, rubric, doubt.because, question.as_step)
        return replace(rubric, question=question)

    def _with_range(self, rubric: Rubric, doubt: Ambiguity, outcomes: list[Outcome]) -> Rubric:
        """One verdict needs no question, but no single score is true of every reading."""
        span = f"{outcomes[0].text}–{outcomes[-1].text}"
        rule = (
            f"{rubric.verdict.label} under every reading: the score is {span}, depending on “{doubt.label}”."
        )
        summary = f"The verdict is the same whatever the answer to this open question: {doubt.question}"
        ranged = replace(self._unscored(rubric, doubt), score_range=(outcomes[0].score, outcomes[-1].score))
        return replace(ranged, score=None, score_text=span, rule=rule, summary=summary)


def _verdicts(outcomes: Outcomes) -> set[Verdict]:
    return {outcome.verdict for outcome in outcomes}


def _answer(option: str, label: str, outcomes: Outcomes) -> Answer:
    if len(verdicts := _verdicts(outcomes)) != 1:
        return Answer(option, label, Verdict.NOT_ASSESSED, asks_more=bool(verdicts))
    only = min(outcomes) if len({outcome.score for outcome in outcomes}) == 1 else None
    return Answer(option, label, verdicts.pop(), only.score if only else None, only.text if only else "")
