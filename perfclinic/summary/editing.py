"""Writes the summary, and lets the assessor's decisions reword, reorder and drop its parts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from perfclinic.model.decisions import Decision, standing
from perfclinic.model.facts import short_id
from perfclinic.model.result import Result
from perfclinic.model.summary import OWN, TOPICS, Recommendation, Reply, Summary, Wording
from perfclinic.summary.recommendations import recommendations
from perfclinic.summary.replies import replies


def summarise(result: Result, decisions: Sequence[Decision] = ()) -> Summary:
    worded, dropped = standing(decisions, "wording"), standing(decisions, "dropping")
    own = [Recommendation(key, "own", "", "") for key in worded if key.startswith(OWN)]
    proposed = [
        replace(each, wording=_wording(worded.get(each.key)), is_dropped=each.key in dropped)
        for each in (*recommendations(result), *own)
    ]
    present = {*TOPICS, *(each.key for each in proposed)}
    order = standing(decisions, "order").get("")
    ordered = _in_order(proposed, order.value if order else [])
    return Summary(
        tuple(_reply(result, each, worded.get(each.topic)) for each in replies(result)),
        tuple(ordered),
        is_reordered=_ranks(ordered) != _ranks(proposed),
        unused=tuple(filter(None, (_wording(worded[key]) for key in worded if key not in present))),
    )


def _reply(result: Result, reply: Reply, decision: Decision | None) -> Reply:
    cited = (result.facts[term.fact] for each in reply.statements for term in each.terms if term.fact)
    reply = replace(reply, fingerprint=short_id(*(f"{fact.value:.6g}" for fact in cited)))
    if decision and decision.seen not in ("", reply.fingerprint):
        return replace(reply, lapsed=_wording(decision))
    return replace(reply, wording=_wording(decision))


def _wording(decision: Decision | None) -> Wording | None:
    return Wording(decision.value, decision.author, decision.time) if decision else None


def _in_order(proposed: Sequence[Recommendation], keys: Sequence[str]) -> list[Recommendation]:
    """Those that were ordered swap places. One that came later keeps its rank, so it is not buried."""
    moved = iter(sorted((each for each in proposed if each.key in keys), key=lambda r: keys.index(r.key)))
    return [next(moved) if each.key in keys else each for each in proposed]


def _ranks(every: Iterable[Recommendation]) -> list[str]:
    return [each.key for each in every if not each.is_dropped]
