"""Walks every graph as far as answers and evidence go, and ranks what it finds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from decision_trees.graph import Question
from decision_trees.replaying import replay
from decision_trees.walking import Finding, Place, Step, Walk
from perfclinic.diagnosis.answers import answers_given, graphs_in_force, typed_figures
from perfclinic.model.decisions import Decision
from perfclinic.model.diagnosis import Conclusion, Diagnosis, Measurement
from perfclinic.model.result import Rubric
from perfclinic.model.verdicts import Verdict, reaches
from perfclinic.rubrics.figures import Estimate, Figures
from perfclinic.rubrics.registry import TOPICS
from perfclinic.selection.kernels import leading_kernels
from perfclinic.selection.pool import Pool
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


def diagnose(pool: Selection, rubrics: Mapping[str, Rubric], decisions: Sequence[Decision]) -> Diagnosis:
    def urgency(graph: str) -> int:
        return URGENCY.index(rubrics[graph].verdict if graph in rubrics else Verdict.NOT_ASSESSED)

    pool.scored_series = {name: each for name, r in rubrics.items() for each in r.series if each.scored}
    graphs = graphs_in_force(decisions)
    graphs = {name: graphs[name] for name in sorted(graphs, key=urgency)}
    figures = Figures(
        pool, (f for topic in TOPICS.values() for f in topic.measure(pool)), typed_figures(decisions)
    )
    kernels = {fact.scope: pool.term(fact) for fact in leading_kernels(pool, pool.gpu_profiles)}
    walks = replay(graphs, answers_given(decisions, graphs), ask=figures.ask, kernels=list(kernels))
    findings, leads = (list(_conclusions(walks, figures, part)) for part in ("findings", "leads"))
    notes = [found for found in findings if _is_slight(pool, found)]
    return Diagnosis(
        walks,
        findings=_ranked(found for found in findings if not _is_slight(pool, found)),
        leads=_ranked(found for found in leads if not _is_slight(pool, found)),
        notes=tuple(notes),
        measurements=tuple(_measurements(walk for walk in walks if _is_worth_going_on(walk, rubrics))),
        support={
            f"{name}/{q}": terms for name, topic in TOPICS.items() for q, terms in topic.support(pool).items()
        },
        kernels=kernels,
    )


def _conclusions(walks: Sequence[Walk], figures: Figures, part: str) -> Iterator[Conclusion]:
    found: dict[Place, tuple[Walk, Finding]] = {
        Place(walk.id, finding.outcome.id, finding.subject): (walk, finding)
        for walk in walks
        for finding in getattr(walk, part)
        if finding.outcome.kind != "jump"
    }
    for place, (walk, finding) in found.items():
        way = [_step(walks, before, finding) for before in finding.route.places]
        decided = [step for step in way if step.question.id not in finding.route.assumes]
        agreed = [
            step for step in decided if step.suggestion.side and not (step.overrides or step.contradicted)
        ]
        formula = TOPICS[walk.id].gains.get(place.node) if walk.id in TOPICS else None
        estimate = Estimate(figures, place.node, place.subject, _overruled(way))
        gain = formula(estimate) if formula else None
        doubted = [step.question.id for step in way if step.contradicted]
        doubt = f" Newer evidence contradicts the answer to {', '.join(doubted)}." if doubted else ""
        if estimate.withheld:
            doubt += " No gain is worked out from figures that the assessor's answer overrules."
        grounds = [
            _step(walks, before, finding) for before in finding.route.grounds(walk.id, finding.outcome)
        ]
        evidence = (c for step in (*grounds, way[-1]) if step in agreed for c in step.suggestion.comparisons)
        yield Conclusion(
            finding.outcome,
            walk.id,
            place.subject,
            question=way[-1].question,
            evidence=tuple(dict.fromkeys(evidence)) if way[-1] in agreed else (),
            by_evidence=len(agreed) == len(decided) and way[-1] in agreed,
            confirmed=all(step.confirmed for step in way),
            assumes=finding.route.assumes,
            assumptions=tuple(f"{s.question.id}: {s.question.assumes}" for s in agreed if s.question.assumes),
            remark=(finding.remark + doubt).strip(),
            gain=gain.value if gain else None,
            gain_term=figures.pool.term(gain) if gain else None,
        )


def _overruled(way: Iterable[Step]) -> set[str]:
    """The figures that point the other way. They would rate the assessor's finding as too slight to list."""
    differing = (step for step in way if step.overrides or step.contradicted)
    return {name for step in differing for name in step.suggestion.saw}


def _step(walks: Sequence[Walk], place: Place, finding: Finding) -> Step:
    """A lead's way passes questions that the walk itself has not reached."""
    own = [walk for walk in walks if walk.id == place.graph]
    # Any walk has the whole run's steps, but answers given before kernels were known have their own.
    walk = next((each for each in own if each.subject == place.subject), own[0])
    question = next(question for question in walk.graph.questions if question.id == place.node)
    return walk.step_at(place.node) or Step(question, finding.route, suggestion=walk.suggestions[place.node])


def _is_slight(pool: Pool, found: Conclusion) -> bool:
    if found.outcome.kind != "flaw" or found.gain is None or found.gain_term is None:
        return False
    known = pool.cited[found.gain_term.fact].bound != "lower"
    return known and not reaches(found.gain, pool.method.limit("least_gain"))


def _ranked(conclusions: Iterable[Conclusion]) -> tuple[Conclusion, ...]:
    return tuple(sorted(conclusions, key=lambda found: (KINDS.index(found.outcome.kind), -(found.gain or 0))))


def _is_worth_going_on(walk: Walk, rubrics: Mapping[str, Rubric]) -> bool:
    """A rubric without a score asks for its own measurement first."""
    scored = walk.id in rubrics and rubrics[walk.id].drawn_score is not None
    # N2 asks about file access only to hand over, so an I/O log alone does not open the inter-node walk.
    own = (question for question in walk.graph.questions if "/" not in question.yes + question.no)
    measured = any(walk.suggestions[question.id].side for question in own)
    in_scope = walk.id not in rubrics or rubrics[walk.id].verdict != Verdict.NOT_APPLICABLE
    return bool(walk.steps) or scored or (measured and in_scope)


def _measurements(walks: Iterable[Walk]) -> Iterator[Measurement]:
    wanted: dict[tuple[str, str], list[tuple[Walk, Step]]] = {}
    for walk in walks:
        # What the assessor cannot measure is asked for only when nothing else is open.
        for step in walk.open_questions or walk.unmeasured:
            wanted.setdefault((walk.id, step.question.id), []).append((walk, step))
    for asked in wanted.values():
        walk, step = asked[0]
        subjects = tuple(dict.fromkeys(each.subject for _, each in asked if each.subject))
        missing = tuple(comparison.figure.meaning for comparison in step.suggestion.missing)
        yield Measurement(walk.id, step.question, subjects, missing, *_first_tool(walk, step.question))


def _first_tool(walk: Walk, question: Question) -> tuple[str, tuple[str, ...]]:
    if not question.tools:
        return "", ()
    tool = question.tools[0]
    before = [
        command for recipe in walk.graph.recipes if recipe.id == tool.recipe for command in recipe.commands
    ]
    return tool.name, (*before, *tool.commands)
