"""What to do, the most pressing first: cures of causes that are known, then the ways to find the others."""

from collections.abc import Iterator, Sequence

from perfclinic.model.diagnosis import Conclusion
from perfclinic.model.facts import Term
from perfclinic.model.formatting import listed
from perfclinic.model.insights import IDLE_CORES
from perfclinic.model.metrics import METRICS
from perfclinic.model.names import shortened, told_apart
from perfclinic.model.places import Places
from perfclinic.model.porting import Outlook
from perfclinic.model.result import Result
from perfclinic.model.summary import Kind, Recommendation
from perfclinic.model.verdicts import JUDGEMENTS, Verdict
from perfclinic.summary.finding_out import (
    LARGE_LOSS,
    first_measurement,
    open_questions,
    searches,
    unexplained_loss,
    verdicts_in_doubt,
    which_benchmark,
    within_a_sentence,
)

KINDS: dict[str, Kind] = {"flaw": "change", "limit": "accept", "redo": "measure"}  # By the outcome's.


def recommendations(result: Result) -> list[Recommendation]:
    ranked, questions = list(enumerate(result.diagnosis.findings, start=1)), list(open_questions(result))
    cures = list(_cures(result, [(rank, found) for rank, found in ranked if not found.contradicted]))
    doubted = _cures(result, [(rank, found) for rank, found in ranked if found.contradicted])
    changes = [*(each for each in cures if each.kind != "accept"), *_allocations(result)]
    if result.selected.candidates:  # Until then, the profiles that could explain a score are withheld.
        return [which_benchmark(result), *changes, *questions]
    others = [*verdicts_in_doubt(result), *searches(result), *_porting(result)]
    others += (each for each in cures if each.kind == "accept")
    others += (each for each in doubted if all(each.key != cure.key for cure in cures))
    return [*changes, *questions, *others] or list(unexplained_loss(result)) or list(_without_a_flaw(result))


def _cures(result: Result, ranked: Sequence[tuple[int, Conclusion]]) -> Iterator[Recommendation]:
    """One for each outcome, however many kernels have it."""
    alike: dict[str, list[tuple[int, Conclusion]]] = {}
    for rank, found in ranked:
        if found.outcome.kind != "open":
            alike.setdefault(f"{found.graph}/{found.outcome.id}", []).append((rank, found))
    for key, ((rank, found), *others) in alike.items():
        yield Recommendation(
            key,
            KINDS[found.outcome.kind],
            found.outcome.title,
            found.remedy,
            f"finding-{rank}",
            why=(Term(found.outcome.finding), *_grounds(found)),
            where=_where(result, [found, *(each for _, each in others)]),
            gain=gain_of(result, found),
        )


def _grounds(found: Conclusion) -> tuple[Term, ...]:
    """The leading figure, or that there is none to go by."""
    if found.contradicted:
        return (Term(" The evidence does not bear this out."),)
    if not found.by_evidence:
        return (Term(" This rests on the assessor's judgement."),)
    known = [each for each in found.evidence if each.figure.number is not None]
    # A share says most. A count or a yes on the way is mostly a condition for trusting the rest.
    telling = [each for each in known if METRICS[each.name].unit == "ratio"]
    telling += [each for each in known if METRICS[each.name].unit not in ("flag", "count")]
    if not telling:
        return ()
    figure = telling[0].figure
    return Term(f" {figure.meaning}: "), Term(figure.text, figure.fact), Term(".")


def _where(result: Result, alike: Sequence[Conclusion]) -> str:
    if kernels := [
        told_apart(each.subject, result.diagnosis.kernel_names, 50) for each in alike if each.subject
    ]:
        return f"the kernel{'s' if kernels[1:] else ''} {listed(kernels, 3)}"
    return next((place.in_words for place in Places(result).of(alike[0].where[:1])), "")


def gain_of(result: Result, found: Conclusion) -> tuple[Term, ...]:
    if not (gain := found.gain_term):
        return (Term("Not known: make the change, and time it."),) if found.outcome.kind == "flaw" else ()
    if (fact := result.facts[gain.fact]).bound == "lower":  # Without an error, its text says "at least".
        return gain, Term(" as fast, perhaps more." if fact.error else " as fast.")
    return Term("At best "), gain, Term(" as fast.")


def _allocations(result: Result) -> Iterator[Recommendation]:
    for said in result.headlines:
        if said.id == IDLE_CORES:
            advice = "Change what the job script asks for. The code stays as it is."
            yield Recommendation("run/allocation", "change", said.title, advice, "checks", said.terms)
            return


def _porting(result: Result) -> Iterator[Recommendation]:
    targets = result.porting.targets if result.porting else ()
    worthwhile = [target for target in targets if target.verdict == Outlook.WORTH_PORTING]
    if result.porting and worthwhile:
        best = max(worthwhile, key=lambda target: (target.low or 0, target.high or 0))
        others = f" It is the best of {len(worthwhile)} such targets." if worthwhile[1:] else ""
        yield Recommendation(
            "run/porting",
            "change",
            "Worth porting, by estimate",
            f"Consider moving it to {shortened(best.name, 60)}.{others}",
            "porting",
            why=(Term(f"{best.compares} {result.porting.baseline}"),),
            gain=(*best.range, Term(" as fast, by a model and not by measurement.")),
        )


def _without_a_flaw(result: Result) -> Iterator[Recommendation]:
    good = [rubric for rubric in result.ordered_rubrics if rubric.verdict in JUDGEMENTS]
    unknown = [
        each for each in result.ordered_rubrics if each.verdict == Verdict.NOT_ASSESSED and each.next_step
    ]
    if good or result.time_spent.budgets:
        why = [rubric.summary for rubric in good if rubric.name != "io" or len(good) == 1]
        for budget in result.time_spent.budgets[-1:]:
            is_vague = any(part.name == "unexplained" and part.share >= LARGE_LOSS for part in budget.parts)
            caveat = ", but for start-up or unexplained time" if is_vague else ""
            why.append(f"The profile shows no large loss{caveat}.")
        advice = "Assess it again when the code, the benchmark or the machine changes."
        if unknown:
            advice = f"That leaves open what was not assessed: {listed([*map(within_a_sentence, unknown)])}."
        yield Recommendation(
            "scores/none", "accept", "No score calls for a change", advice, why=(Term(" ".join(why)),)
        )
    if step := first_measurement(result, unknown, is_begun=bool(good or result.time_spent.budgets)):
        yield step
