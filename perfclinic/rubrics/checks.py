"""Every check's id and title, how one is raised, and those that any rubric can have."""

from collections.abc import Iterable, Iterator

from perfclinic.model.facts import Fact, short_id
from perfclinic.model.formatting import figure, listed
from perfclinic.model.result import Check
from perfclinic.model.verdicts import exceeds
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection

TITLES = {
    "unfrozen-revision": "The revision is not frozen",
    "compiler-flags": "The compiler flags are unfit for an assessment",
    "runtime-length": "The benchmark's length is unsuitable",
    "memory-footprint": "The benchmark's memory use is unsuitable",
    "fits-in-cache": "The benchmark fits in the cache",
    "not-exclusive": "The node was shared",
    "idle-cores": "Allocated cores sit idle",
    "other-program": "Some evidence is of another program",
    "no-serial-baseline": "There is no serial baseline",
    "unknown-node-size": "The node's size is not known",
    "node-not-filled": "The runs do not fill the node",
    "oversubscribed": "Some runs use more cores than the node has",
    "superlinear": "Efficiency is suspiciously high",
    "efficiency-recovers": "Efficiency falls and then recovers",
    "unsettled-verdict": "The verdict is not settled",
    "near-threshold": "The score is close to a threshold",
    "noisy-runs": "Repeats vary",
    "failed-runs": "Some runs were left out",
    "stated-differs": "The table's own efficiencies differ",
    "scaling-kind": "The kind of scaling is not stated",
    "implausible-rate": "The rate is implausible",
    "different-processors": "The rate and the peak seem to come from different processors",
    "silent-counters": "The counters report no operations",
    "tensor-cores": "Tensor cores did work that neither GPU measure sees",
    "partial-capture": "The profiled kernels cover only part of the run",
    "occupancy-unweighted": "Occupancy is not weighted by duration",
    "gpu-measures-disagree": "The two GPU measures disagree",
    "io-metadata": "Metadata time would change the verdict",
    "unusable-profile": "A profile cannot be used",
    "slowed-profile": "A profiled run was far slower than the timed ones",
    "sources-disagree": "Two sources disagree",
}
MOST_EVIDENCE = 8


def raise_check(
    pool: Pool | None,
    check: str,
    rubric: str,
    message: str,
    advice: str,
    facts: Iterable[Fact] = (),
    *,
    about: str = "",
    seen: object = "",
) -> Check:
    """`about` tells two of one id and rubric apart. A dismissal lapses when the facts or `seen` change."""
    facts = list(dict.fromkeys(facts))
    evidence = pool.terms(*facts[:MOST_EVIDENCE]) if pool else ()
    key = ":".join(filter(None, [check, rubric, about]))
    fingerprint = short_id(seen, *sorted(f"{fact.metric} {fact.value:.6g}" for fact in facts))
    return Check(check, rubric, TITLES[check], message, advice, evidence, key, fingerprint)


def near_threshold(pool: Pool, rubric: str, score: Fact) -> Iterator[Check]:
    bands, margin = pool.method.bands(rubric), pool.method.limit("near_threshold")
    threshold = min(bands, key=lambda band: abs(score.value - band))
    if not exceeds(abs(score.value - threshold), margin):
        message = f"The score of {figure(score, bands)} is within {margin:g} of the threshold {threshold:g}."
        advice = "Repeat the measurement: a small change would give another verdict."
        yield raise_check(pool, "near-threshold", rubric, message, advice, [score])


def of_sources(pool: Pool) -> Iterator[Check]:
    """Call it last, when every figure has been picked."""
    disputed: dict[tuple[Fact, str], dict[Fact, None]] = {}
    for used, other, rubric in pool.rivals:
        gap, smaller = abs(used.value - other.value), min(used.value, other.value)
        within_bound = other.bound == "lower" and used.value > other.value
        if exceeds(gap, pool.method.limit("disagreement") * smaller) and not within_bound:
            disputed.setdefault((used, rubric), {})[other] = None
    for (used, rubric), others in disputed.items():
        rest = listed([f"{figure(fact)} ({fact.source})" for fact in others])
        message = f"{used.meaning}: {figure(used)} ({used.source}) is used, against {rest}."
        advice = "Correct or remove the source that is wrong."
        yield raise_check(
            pool, "sources-disagree", rubric, message, advice, [used, *others], about=used.metric
        )


def other_program(selection: Selection) -> Iterator[Check]:
    if others := selection.other_programs:
        titles = listed([workload.title for workload, _ in others])
        message = f"The benchmark is taken to be {others[0][1]}, so the evidence of {titles} is left out."
        advice = "If it is the same program under another name, join it to the benchmark."
        yield raise_check(None, "other-program", "", message, advice, seen=titles)
