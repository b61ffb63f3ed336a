"""Walks every graph as far as answers and evidence go, and ranks what it finds."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from decision_trees.answers import Answer
from decision_trees.conditions import holds_for
from decision_trees.replaying import replay, suggested_answer
from decision_trees.walking import Finding, Place, Step, Walk
from perfclinic.diagnosis.answers import graphs_in_force
from perfclinic.diagnosis.commands import Advice, Commands
from perfclinic.diagnosis.given import given_in
from perfclinic.diagnosis.layouts import layouts
from perfclinic.model.decisions import Decision
from perfclinic.model.diagnosis import Conclusion, Diagnosis, Measurement
from perfclinic.model.formatting import listed
from perfclinic.model.result import Rubric
from perfclinic.model.verdicts import JUDGEMENTS, Verdict, reaches
from perfclinic.rubrics.figures import Estimate, Figures, speed_up
from perfclinic.rubrics.registry import TOPICS
from perfclinic.selection.case import runs_of_the_code
from perfclinic.selection.kernels import Kernels
from perfclinic.selection.selection import Selection

URGENCY = (
    Verdict.SERIOUS_FLAW,
    Verdict.POTENTIAL_FLAW,
    Verdict.GOOD,
    Verdict.NOT_ASSESSED,
    Verdict.NOT_APPLICABLE,
)
# Data that cannot be trusted comes before anything that rests on it.
KINDS = ("redo", "flaw", "limit", "open")
SCALING = ("intra_node", "inter_node")
NO_GAIN = 1.05  # Less is printed as about 1×.


def diagnose(pool: Selection, rubrics: Mapping[str, Rubric], decisions: Sequence[Decision]) -> Diagnosis:
    def urgency(graph: str) -> int:
        return URGENCY.index(rubrics[graph].verdict if graph in rubrics else Verdict.NOT_ASSESSED)

    pool.scored_series = {name: each for name, r in rubrics.items() for each in r.series if each.scored}
    graphs = graphs_in_force(decisions)
    graphs = {name: graphs[name] for name in sorted(graphs, key=urgency)}
    given = given_in(decisions, graphs, pool.kernels)
    figures = Figures(pool, (f for topic in TOPICS.values() for f in topic.measure(pool)), given.figures)
    kernels = {name: pool.term(share) for name, share in pool.kernels.shares.items() if name in given.kernels}
    walks = replay(graphs, given.answers, ask=figures.ask, ask_files=figures.ask_files, kernels=given.kernels)
    idle = _without_a_subject(figures, walks, rubrics)
    walks = tuple(_without(idle, walk) for walk in walks)
    findings, leads = (
        list(_conclusions(pool, walks, given.answers, figures, part)) for part in ("findings", "leads")
    )
    notes = [found for found in findings if _is_slight(figures, found)]
    leads = [lead for lead in leads if not any(_repeats(lead, found) for found in findings)]
    commands = Commands(pool)
    going_on = (
        walk
        for walk in walks
        if _is_worth_going_on(walk, rubrics)
        if not (_lacks_poor_scaling(pool, walk, rubrics) or _lacks_file_access(pool, walk, rubrics))
    )
    compared = (c.figure.fact for walk in walks for s in walk.suggestions.values() for c in s.comparisons)
    gains = (found.gain_term.fact for found in findings if found.gain_term)
    return Diagnosis(
        walks,
        findings=_ranked(found for found in findings if not _is_slight(figures, found)),
        leads=_ranked(found for found in leads if not _is_slight(figures, found)),
        notes=tuple(notes),
        measurements=tuple(_measurements(going_on, idle, commands)),
        support={
            f"{name}/{q}": terms for name, topic in TOPICS.items() for q, terms in topic.support(pool).items()
        },
        kernels=kernels,
        spellings=given.spellings,
        unplaced=given.unplaced,
        refused=given.refused,
        ruled_out=tuple(sorted(commands.ruled_out)),
        layouts=layouts(pool, [*compared, *gains]),
    )


def _conclusions(
    pool: Selection, walks: Sequence[Walk], answers: Mapping[Place, Answer], figures: Figures, part: str
) -> Iterator[Conclusion]:
    found: dict[Place, tuple[Walk, Finding]] = {
        Place(walk.id, finding.outcome.id, finding.subject): (walk, finding)
        for walk in walks
        for finding in getattr(walk, part)
        if finding.outcome.kind != "jump"
    }
    for place, (walk, finding) in found.items():
        way = [_step(walks, answers, before, finding) for before in finding.route.places]
        undecided = (*finding.route.assumes, *finding.route.passed)
        decided = [step for step in way if step.question.id not in undecided]
        strayed = _strayed(way, finding)
        agreed = [
            step for step in decided if step.suggestion.side and not (step.overrides or step.contradicted)
        ]
        formula = TOPICS[walk.id].gains.get(place.node) if walk.id in TOPICS else None
        locate = TOPICS[walk.id].spots.get(place.node) if walk.id in TOPICS else None
        fitting = (r for r in finding.outcome.remedies if holds_for(r.when, figures.ask, place.subject))
        remedy = next(fitting, None)
        estimate = Estimate(figures, place.node, place.subject, _overruled(way))
        gain = formula(estimate) if formula else None
        is_estimate = gain and gain.error and not estimate.is_ceiling
        if gain and gain.bound == "lower" and gain.value < NO_GAIN and not is_estimate:
            gain = None  # Part of the loss was not seen, and "at least 1×" says nothing.
        remarks = [
            finding.remark,
            remedy.remark if remedy else "",
            *_against(way, strayed),
            _about_kernel(place.subject, pool.kernels, bool(formula)),
        ]
        if estimate.withheld:
            remarks.append("No gain is worked out from figures that the assessor's answer overrules.")
        grounds = [
            _step(walks, answers, before, finding)
            for before in finding.route.grounds(walk.id, finding.outcome)
        ]
        evidence = (c for step in (*grounds, way[-1]) if step in agreed for c in step.suggestion.comparisons)
        yield Conclusion(
            finding.outcome,
            walk.id,
            place.subject,
            question=way[-1].question,
            evidence=tuple(dict.fromkeys(evidence)) if way[-1] in agreed else (),
            by_evidence=len(agreed) == len(decided) and way[-1] in agreed and not strayed,
            confirmed=all(step.confirmed for step in way if step.question.id not in finding.route.passed),
            assumes=finding.route.assumes,
            assumptions=tuple(f"{s.question.id}: {s.question.assumes}" for s in agreed if s.question.assumes),
            remark=" ".join(filter(None, remarks)),
            gain=gain.value if gain else None,
            gain_term=pool.term(gain, [pool.method.limit("least_gain")]) if gain else None,
            contradicted=tuple(step.question.id for step in way if step.doubt),
            where=tuple(locate(pool)) if locate else (),
            is_note=finding.is_note,
            fitted_remedy=remedy.text if remedy else "",
        )


def _strayed(way: Sequence[Step], finding: Finding) -> list[Step]:
    """Where the way follows a second branch that the evidence, with no close call, speaks against."""
    onward = [*(place.node for place in finding.route.places[1:]), finding.outcome.id]
    return [
        step
        for step, target in zip(way, onward, strict=True)
        for branch in step.branches
        if (branch.basis, branch.target) == ("second", target)
        and step.suggestion.side not in (None, branch.side)
        and not step.suggestion.close_call
    ]


def _against(way: Sequence[Step], strayed: Sequence[Step]) -> Iterator[str]:
    """Whoever reads the finding alone must learn where the evidence does not bear it out."""
    typed = [s for s in way if s.doubt and s.answer and s.answer.reply == s.suggestion.typed_side]
    answered = [step for step in way if step not in typed]
    for words, steps in (
        ("The files contradict the figure typed at", typed),
        ("Newer evidence contradicts the answer to", [step for step in answered if step.contradicted]),
        ("The evidence no longer supports the answer to", [step for step in answered if step.unsupported]),
        ("The assessor overrode the evidence at", [step for step in way if step.overrides]),
        ("The evidence points the other way at", strayed),
    ):
        if steps:
            yield f"{words} {listed([f'“{step.question.title}”' for step in steps])}."


def _about_kernel(name: str, kernels: Kernels, has_gain: bool) -> str:
    if not (name and kernels.profiled) or name in kernels.shares:
        return ""
    if name not in kernels.profiled:
        return "No profile in the evidence has this kernel, so nothing there can bear the answers out."
    if has_gain:
        return "This kernel's share of the time is not known, nor is the gain. A timeline would give it."
    return ""


def _overruled(way: Sequence[Step]) -> set[str]:
    """The figures that point the other way. They would rate the assessor's finding as too slight to list."""
    differing = (step for step in way if step.overrides or step.contradicted)
    disputed = {each.name for step in way for each in step.suggestion.typed}
    return disputed | {name for step in differing for name in step.suggestion.saw}


def _step(walks: Sequence[Walk], answers: Mapping[Place, Answer], place: Place, finding: Finding) -> Step:
    """A lead's way passes questions that the walk itself has not reached, but that may have answers."""
    walk = next(walk for walk in walks if walk.id == place.graph and place.subject in ("", walk.subject))
    if step := walk.step_at(place.node):
        return step
    question = next(question for question in walk.graph.questions if question.id == place.node)
    suggestion = walk.suggestions[place.node]
    answer = answers.get(place) or suggested_answer(suggestion)
    return Step(question, finding.route, answer, suggestion=suggestion)


def _is_slight(figures: Figures, found: Conclusion) -> bool:
    pool = figures.pool
    if found.is_note:
        return True
    if found.outcome.kind != "flaw" or found.gain is None or found.gain_term is None:
        return False
    known = pool.cited[found.gain_term.fact].bound != "lower" or found.gain < NO_GAIN
    return known and not reaches(found.gain, pool.method.limit("least_gain"))


def _repeats(lead: Conclusion, found: Conclusion) -> bool:
    """It only guesses at a finer cause of the same loss in the same place."""
    same_loss = (lead.graph, lead.subject, lead.gain) == (found.graph, found.subject, found.gain)
    return same_loss and bool(lead.where) and lead.where == found.where


def _ranked(conclusions: Iterable[Conclusion]) -> tuple[Conclusion, ...]:
    def weight(found: Conclusion) -> float:
        """Without a gain, the time that its places take tells what is at stake."""
        return found.gain or (speed_up(sum(spot.share for spot in found.where)) if found.where else 0)

    return tuple(sorted(conclusions, key=lambda found: (KINDS.index(found.outcome.kind), -weight(found))))


def _is_worth_going_on(walk: Walk, rubrics: Mapping[str, Rubric]) -> bool:
    """A rubric without a score asks for its own measurement first."""
    scored = walk.id in rubrics and rubrics[walk.id].drawn_score is not None
    # N2 asks about file access only to hand over, so an I/O log alone does not open the inter-node walk.
    own = (question for question in walk.graph.questions if "/" not in question.yes + question.no)
    measured = any(walk.suggestions[question.id].side for question in own)
    in_scope = walk.id not in rubrics or rubrics[walk.id].verdict != Verdict.NOT_APPLICABLE
    return bool(walk.steps) or scored or (measured and in_scope)


def _without_a_subject(figures: Figures, walks: Sequence[Walk], rubrics: Mapping[str, Rubric]) -> set[Place]:
    """Ranks on one node reach the MPI questions from the intra-node graph, not from this graph's first."""
    walk = next(walk for walk in walks if walk.id == "inter_node")
    on_one_node = figures.get("mpi_profile_on_one_node")
    is_scored = walk.id in rubrics and rubrics[walk.id].drawn_score is not None
    is_begun = any(step.question == walk.graph.root for step in walk.steps)
    if on_one_node and on_one_node.value and not (is_scored or is_begun):
        return {Place(walk.id, walk.graph.root.id)}
    return set()


def _without(idle: Collection[Place], walk: Walk) -> Walk:
    """A walk that has not begun keeps its first question, so that a person can begin it."""
    asked = (s for s in walk.open_questions if not walk.steps or Place(walk.id, s.question.id) not in idle)
    leads = (lead for lead in walk.leads if lead.route.places[0] not in idle)
    return replace(walk, open_questions=tuple(asked), leads=tuple(leads))


def _lacks_file_access(pool: Selection, walk: Walk, rubrics: Mapping[str, Rubric]) -> bool:
    """Samples have shown that there is too little of it to be worth a log."""
    is_sampled = pool.io is not None and pool.io.id in pool.trees
    return walk.id == "io" and is_sampled and not walk.steps and rubrics["io"].verdict == Verdict.GOOD


def _lacks_poor_scaling(pool: Selection, walk: Walk, rubrics: Mapping[str, Rubric]) -> bool:
    """Then there is nothing to explain, unless the assessor has set out to."""
    if walk.id not in SCALING or any(step.confirmed for step in walk.steps):
        return False
    if {run.workers for run in runs_of_the_code(pool)} == {1}:
        return True
    # Ranks on one node enter the inter-node graph for the sake of the intra-node score.
    is_begun = any(step.question == walk.graph.root for step in walk.steps)
    names = (walk.id,) if is_begun else (walk.id, "intra_node")
    verdicts = (rubrics[name].verdict for name in names if name in rubrics)
    return next((verdict for verdict in verdicts if verdict in JUDGEMENTS), None) == Verdict.GOOD


def _worth_measuring(walk: Walk, commands: Commands) -> list[tuple[Step, Advice]]:
    """The questions at which the walk stops, and one of those that it has passed."""
    if walk.state == "Finished":
        return []
    # What the assessor cannot measure is asked for only when the walk stops nowhere else.
    steps = walk.open_questions if walk.waiting else (*walk.open_questions, *walk.unmeasured)
    advised = [(step, commands.advice(walk.graph, step.question)) for step in steps]
    stops = [(step, advice) for step, advice in advised if not step.is_passed]
    sweeps = [each for each in stops if each[1].is_sweep]
    stops = [each for each in stops if each not in sweeps[1:]]
    asked = [(), *(advice.commands for _, advice in stops)]
    passed = [(step, advice) for step, advice in advised if step.is_passed and advice.commands not in asked]
    if passed and (passed[0][1].is_sweep or not any(advice.tool for _, advice in stops)):
        return [passed[0], *stops]
    return [*stops, *passed[:1]]


def _measurements(
    walks: Iterable[Walk], idle: Collection[Place], commands: Commands
) -> Iterator[Measurement]:
    wanted: dict[tuple[str, str], list[tuple[Step, Advice]]] = {}
    for walk in walks:
        for step, advice in _worth_measuring(walk, commands):
            if Place(walk.id, step.question.id) not in idle:
                wanted.setdefault((walk.id, step.question.id), []).append((step, advice))
    for (graph, _), asked in wanted.items():
        step, advice = asked[0]
        subjects = tuple(dict.fromkeys(each.subject for each, _ in asked if each.subject))
        missing = tuple(comparison.figure.meaning for comparison in step.suggestion.missing)
        yield Measurement(
            graph, step.question, subjects, missing, advice.tool, advice.commands, advice.obstacle
        )
