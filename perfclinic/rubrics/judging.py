"""What stands between a computed verdict and the final one: scope, a site's own rule, the assessor."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from perfclinic.model.decisions import Decision
from perfclinic.model.description import suggested_rubrics
from perfclinic.model.diagnosis import Diagnosis
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed
from perfclinic.model.result import Check, FileSummary, Rubric, signature
from perfclinic.model.verdicts import FLAWED, JUDGEMENTS, Verdict
from perfclinic.rubrics.rules import Scored
from perfclinic.selection.evidence import MOST_REMARKS
from perfclinic.selection.pool import Pool

# Called with a rubric's name and score. None leaves the method's verdict.
VerdictFunction = Callable[[str, float], Verdict | str | None]

LOOK_INTO = {
    "core": "Find out what holds a single core back: the build, memory traffic or unused vector units.",
    "intra_node": "Find out why more cores stop helping: serial work, imbalance, waiting or bandwidth.",
    "inter_node": "Find out why more nodes stop helping: imbalance, communication or growing work.",
    "gpu": "Find out what limits the leading kernels: launch size, memory traffic or divergence.",
    "io": "Find out where the I/O time goes: volume, small requests or metadata.",
}


def within_scope(pool: Pool, scored: Scored) -> Rubric:
    rubric, models = scored.rubric, pool.typed.get("code.parallel_models", [])
    stated = pool.typed.get("code.rubrics")
    if rubric.name in (stated or suggested_rubrics(models)):
        return rubric
    if scored.has_evidence:
        remark = "The request does not include this rubric. It is shown because there is evidence for it."
        return replace(rubric, remarks=(*rubric.remarks, remark))
    uses = "is serial" if models == ["none"] else f"uses only {listed(models)}"
    because = "the request leaves it out" if stated else f"the code {uses}"
    rule, summary = f"Not applicable, because {because}.", f"Out of scope: {because}."
    return replace(
        rubric,
        verdict=Verdict.NOT_APPLICABLE,
        rule=rule,
        summary=summary,
        next_step="",
        workings=(),
        question=None,
    )


def by_own_function(rubric: Rubric, function: VerdictFunction | None) -> Rubric:
    if not function or rubric.score is None or (answer := function(rubric.name, rubric.score)) is None:
        return rubric
    name = getattr(function, "__name__", type(function).__name__)
    if answer not in JUDGEMENTS:
        raise InputError(f"{name} gave {answer!r} for {rubric.name}. Return {', '.join(JUDGEMENTS)} or None.")
    verdict = Verdict(answer)
    rule = f"{verdict.label}, as the custom verdict function {name} judges a score of {rubric.score_text}."
    return replace(rubric, verdict=verdict, rule=rule)


def by_assessor(rubric: Rubric, override: Decision | None) -> Rubric:
    rubric = replace(
        rubric, fingerprint=(rubric.score_text or "none") if rubric.score is None else f"{rubric.score:.6g}"
    )
    if not override:
        return rubric
    verdict = Verdict(override.value)
    if override.seen not in ("", rubric.fingerprint):
        remark = f"An override to “{verdict.label.lower()}” no longer applies: the score has changed since."
        return replace(rubric, remarks=(*rubric.remarks, remark))
    rule = f"{verdict.label}, by the assessor's override. The method alone says: {rubric.rule}"
    overridden = replace(rubric, verdict=verdict, rule=rule, computed_verdict=rubric.verdict)
    overridden = replace(overridden, override=signature(override))
    overridden = replace(overridden, question=None)
    if verdict in JUDGEMENTS:
        return overridden
    summary = f"{verdict.label}, in the assessor's judgement."
    return replace(overridden, score=None, score_range=None, score_text="", summary=summary, next_step="")


def with_next_step(rubric: Rubric, checks: Sequence[Check]) -> Rubric:
    """A verdict in doubt is settled before its cause is sought."""
    if rubric.question:
        return rubric
    doubts = ("tensor-cores", "implausible-rate", "silent-counters", "unsettled-verdict")
    for check in checks:
        if check.rubric == rubric.name and check.id in doubts and not check.dismissal:
            return replace(rubric, next_step=check.advice)
    flawed = rubric.verdict in FLAWED
    return replace(rubric, next_step=LOOK_INTO[rubric.name]) if flawed else rubric


def with_flaws(rubric: Rubric, diagnosis: Diagnosis) -> Rubric:
    """Where the verdict does not tell of a flaw that was found, the summary does."""
    found = (each for each in diagnosis.findings if each.outcome.kind == "flaw" and not each.contradicted)
    titles = tuple(dict.fromkeys(f.outcome.title for f in found if diagnosis.rubric_of(f) == rubric.name))
    if not titles or rubric.verdict not in (Verdict.GOOD, Verdict.NOT_ASSESSED):
        return replace(rubric, flaws=titles)
    flaws = "flaws were" if titles[1:] else "a flaw was"
    named = listed([f"“{title}”" for title in titles], 3)
    opening = flaws.capitalize() if rubric.override else f"Even so, {flaws}"  # The score may be poor.
    return replace(rubric, flaws=titles, summary=f"{rubric.summary} {opening} found: {named}.")


def warnings_behind(pool: Pool, rubric: Rubric, files: Iterable[FileSummary]) -> list[str]:
    """The warnings of the files that a rubric's figures rest on, to be shown beside its score."""
    waiting = [term.fact for working in rubric.workings for term in (*working.terms, working.result)]
    waiting += [point.time_term.fact for series in rubric.series for point in series.points]
    names = set()
    while waiting:
        if fact := pool.cited.get(waiting.pop()):
            names.add(fact.source.name)
            waiting += fact.source.parents
    warned = [(file.name, warning) for file in files if file.name in names for warning in file.warnings]
    doubts = [f"{name}: {warning}" for name, warning in warned]
    return _at_most([*_obstacles(pool, rubric), *doubts])


def _obstacles(pool: Pool, rubric: Rubric) -> list[str]:
    """What kept `perfclinic measure` from the figures that a rubric lacks."""
    tried = (run for run in pool.runs.values() if run.about == rubric.name)
    return [run.remark for run in tried if rubric.verdict == Verdict.NOT_ASSESSED]


def _at_most(remarks: list[str]) -> list[str]:
    more = len(remarks) - MOST_REMARKS
    return remarks if more < 2 else [*remarks[:MOST_REMARKS], f"{more} more are listed with the files."]
