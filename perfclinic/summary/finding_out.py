"""Recommendations to find something out. They are made only where it could change the advice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from perfclinic.model.diagnosis import Measurement
from perfclinic.model.facts import Term, short_id
from perfclinic.model.formatting import listed
from perfclinic.model.names import shortened
from perfclinic.model.places import Places
from perfclinic.model.result import Result, Rubric
from perfclinic.model.summary import Recommendation
from perfclinic.model.verdicts import FLAWED, JUDGEMENTS, Verdict
from perfclinic.rubrics.judging import LOOK_INTO
from perfclinic.selection.benchmark import BENCHMARK
from perfclinic.summary.replies import AS_A_SHARE

FIND_OUT = {
    "core": "each core is slow",
    "intra_node": "more cores stop helping",
    "inter_node": "more nodes stop helping",
    "gpu": "the GPU is poorly used",
    "io": "files take so long",
}
UNTIL_KNOWN = (Term("Not known until the cause is."),)
LARGE_LOSS = 0.1  # Of the cores' time.
FEW_REPEATS = 5  # With no more, one further run could move the median to either end.
SAMPLE_IT = "perfclinic diagnose --out results -- "


def telling_measurements(result: Result) -> list[Measurement]:
    """Those that could change the advice: they explain a flaw, refine a cure, or test a lead."""
    diagnosis = result.diagnosis
    graphs = {rubric.name for rubric in result.ordered_rubrics if rubric.verdict in FLAWED}
    graphs |= {lead.graph for lead in diagnosis.leads}
    graphs |= {walk.id for walk in diagnosis.walks if any(step.confirmed for step in walk.steps)}
    # A finding whose finer causes are open may send the search on to another graph.
    graphs |= {found.further.graph for walk in diagnosis.walks for found in walk.findings if found.further}
    return [each for each in diagnosis.measurements if each.graph in graphs]


def which_benchmark(result: Result) -> Recommendation:
    asked = next((each for each in result.ordered_rubrics if each.question), None)
    titles = listed([f"“{shortened(each.title, 70)}”" for each in result.selected.candidates], 3)
    return Recommendation(
        "question/benchmark",
        "answer",
        "Say which runs are the benchmark",
        "The assessor records the choice. If they are one code before and after a change, assess each by "
        "itself and compare the two.",
        asked.name if asked else "workloads",
        (Term(f"The files hold {titles}, and the advice depends on which is meant."),),
    )


def open_questions(result: Result) -> Iterator[Recommendation]:
    """Once anything is scored, only those whose answer could show a flaw."""
    is_begun = any(rubric.verdict in JUDGEMENTS for rubric in result.ordered_rubrics)
    asking: dict[str, list[Rubric]] = {}
    for rubric in result.ordered_rubrics:
        answers = rubric.question.answers if rubric.question else ()
        if rubric.question and (not is_begun or any(a.verdict in FLAWED or a.asks_more for a in answers)):
            asking.setdefault(rubric.question.key, []).append(rubric)
    if result.selected.candidates:
        asking.pop(BENCHMARK, None)
    for key, rubrics in asking.items():
        titles = listed([rubric.title for rubric in rubrics])
        question = next(rubric.question for rubric in rubrics if rubric.question)
        why = f"The {titles} verdict{'s depend' if rubrics[1:] else ' depends'} on it, and no file says."
        options = listed([f"“{shortened(answer.label, 70)}”" for answer in question.answers], 3)
        advice = f"The assessor records the answer. The options are {options}."
        yield Recommendation(
            f"question/{short_id(key)}", "answer", question.as_step, advice, rubrics[0].name, (Term(why),)
        )


def verdicts_in_doubt(result: Result) -> Iterator[Recommendation]:
    for rubric in _worst_first(result):
        key, title = f"settle/{rubric.name}", f"Settle the {within_a_sentence(rubric)} verdict"
        if rubric.score_text and not rubric.question and rubric.next_step not in ("", LOOK_INTO[rubric.name]):
            doubts = (
                each.message for each in result.checks_on(rubric.name) if each.advice == rubric.next_step
            )
            why = next(doubts, "One more measurement could change it.")
            yield Recommendation(key, "measure", title, rubric.next_step, rubric.name, (Term(why),))
        elif _is_good_by_luck(result, rubric):
            why = (
                "The verdict is good by the medians, but the repeats vary so much that it could be otherwise."
            )
            advice = "Time the runs again on an idle node, with more repeats or a longer problem."
            yield Recommendation(key, "measure", title, advice, rubric.name, (Term(why),))


def _is_good_by_luck(result: Result, rubric: Rubric) -> bool:
    """Whether the slowest repeat on the deciding count, against the fastest baseline, would miss "
    "the limit."""
    is_noisy = any(each.id == "noisy-runs" and not each.dismissal for each in result.checks_on(rubric.name))
    series = next((each for each in rubric.series if each.scored), None)
    if rubric.verdict != Verdict.GOOD or rubric.override or not (is_noisy and series):
        return False
    base, limit = series.points[0], result.method.efficiency_low
    return any(
        point.efficiency * point.time / max(point.times) * min(base.times) / base.time
        < limit
        <= point.efficiency
        for point in series.points[1:]
        if point.count == series.p60 and 0 < len(point.times) <= FEW_REPEATS and base.times
    )


def unexplained_loss(result: Result) -> Iterator[Recommendation]:
    """A large part of the budget that falls short of a finding must not pass for a clean bill."""
    for budget in result.time_spent.budgets[-1:]:
        losses = [part for part in budget.parts if part.name not in ("useful", "gpu", "unexplained")]
        if (
            largest := max(losses, key=lambda part: part.share, default=None)
        ) and largest.share >= LARGE_LOSS:
            why = (
                f" of the cores' time on {budget.layout} {AS_A_SHARE[largest.name]}. That falls short of "
                "a finding."
            )
            yield Recommendation(
                f"loss/{largest.name}",
                "measure",
                "Keep an eye on the largest loss",
                "Profile a longer run, or one on more cores, to see whether it grows.",
                "time",
                (largest.share_term, Term(why)),
                next((place.in_words for place in Places(result).of(largest.where[:1])), ""),
            )


def searches(result: Result) -> Iterator[Recommendation]:
    """For flaws whose cause is not known. One command that serves several rubrics is asked for once."""
    diagnosis = result.diagnosis
    causes = (each for each in diagnosis.findings if each.outcome.kind != "open" and not each.contradicted)
    explained = set(map(diagnosis.rubric_of, causes))
    suspected = {lead.graph for lead in diagnosis.leads}
    served: dict[tuple[str, ...], list[tuple[Rubric, Measurement | None]]] = {}
    for rubric in _worst_first(result):
        if (rubric.verdict in FLAWED or rubric.name in suspected) and rubric.name not in explained:
            wanted = next((each for each in diagnosis.measurements if each.graph == rubric.name), None)
            served.setdefault(wanted.commands if wanted and wanted.commands else (rubric.name,), []).append(
                (rubric, wanted)
            )
    for pairs in served.values():
        yield _search(result, [rubric for rubric, _ in pairs], pairs[0][1])


def _search(result: Result, rubrics: Sequence[Rubric], wanted: Measurement | None) -> Recommendation:
    names = [rubric.name for rubric in rubrics]
    flawed = [rubric for rubric in rubrics if rubric.verdict in FLAWED]
    why = [rubric.override.reason if rubric.override else rubric.summary for rubric in flawed]
    reasons = ", and why ".join(FIND_OUT[rubric.name] for rubric in flawed)
    leads = [f"“{lead.outcome.title}”" for lead in result.diagnosis.leads if lead.graph in names]
    if leads:
        why.append(f"Suspected, but not established: {listed(list(dict.fromkeys(leads)), 3)}.")
    search = Recommendation(
        f"search/{names[0]}",
        "measure",
        f"Find out why {reasons}" if flawed else "Confirm a suspected cause",
        LOOK_INTO[names[0]],
        names[0],
        why=(Term(" ".join(shortened(each, 300) for each in why)),),
        gain=UNTIL_KNOWN,
    )
    if not wanted:
        return search
    if wanted.commands:
        advice = f"Before changing the code, measure it with {wanted.means}."
        advice += "" if flawed else f" It turns on this: {wanted.question.asks}"
        return replace(search, advice=advice, commands=wanted.commands, anchor=wanted.anchor)
    return replace(search, advice=f"The next thing to learn: {wanted.question.asks}", anchor=wanted.anchor)


def first_measurement(result: Result, unknown: Sequence[Rubric], *, is_begun: bool) -> Recommendation | None:
    """Good scaling says nothing of how well each core is used, so that is where to look next."""

    def step(title: str, why: str, advice: str, anchor: str = "", *commands: str) -> Recommendation:
        return Recommendation(
            f"first/{anchor or 'profile'}", "measure", title, advice, anchor, (Term(why),), commands=commands
        )

    if partial := next((rubric for rubric in unknown if rubric.series or rubric.workings), None):
        title = f"Complete the {within_a_sentence(partial)} measurement"
        return step(title, partial.summary, partial.next_step, partial.name)
    is_timed = any(fact.metric == "elapsed" for fact in result.facts.values())
    if not (is_begun or is_timed) and (left_out := result.selected.left_out):
        why = f"Nothing could be scored, and runs were left out. {shortened(left_out[0].why, 300)}"
        return step("Time the runs again", why, "Remove that cause, and repeat them.", "workloads")
    why = "The scores so far do not show it." if is_begun else "Nothing has been scored yet."
    is_on_cores = result.rubrics["core"] in unknown and result.rubrics["gpu"].verdict not in JUDGEMENTS
    if is_on_cores and not result.time_spent.budgets:
        run = "another run, as the one so far is of no use" if result.time_spent.remarks else "one run"
        advice = f"Profile {run}. That needs no rebuild and no special rights."
        return step("Find out how well each core is used", why, advice, "", SAMPLE_IT + _command(result))
    if unknown and not is_begun:
        first = unknown[0]
        return step(f"Make the {within_a_sentence(first)} measurement", why, first.next_step, first.name)
    return None


def _command(result: Result) -> str:
    """The benchmark's own, if it is whole: many files leave the launcher out."""
    command, typed = result.setup.of("command"), result.description.get("code", {})
    is_mpi = "MPI" in f"{result.setup.of('parallel_models')} {typed.get('parallel_models')}"
    if "{cores}" in command and "\n" not in command:
        return command
    return "mpirun -n {cores} ./app" if is_mpi or result.rubrics["inter_node"].series else "./app"


def _worst_first(result: Result) -> list[Rubric]:
    order = [*FLAWED, Verdict.NOT_ASSESSED, Verdict.GOOD, Verdict.NOT_APPLICABLE]
    return sorted(result.ordered_rubrics, key=lambda each: (order.index(each.verdict), each.drawn_score or 0))


def within_a_sentence(rubric: Rubric) -> str:
    return rubric.title if rubric.title.isupper() else rubric.title.lower()
