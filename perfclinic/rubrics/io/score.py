"""I/O: the share of the runtime that is not spent reading or writing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from perfclinic.model.facts import Fact, Run, Working
from perfclinic.model.formatting import judged_percent, listed, ratio
from perfclinic.model.method import MEASURE_TITLES
from perfclinic.model.verdicts import Verdict
from perfclinic.rubrics.checks import near_threshold
from perfclinic.rubrics.io import checks as io_checks
from perfclinic.rubrics.rules import Scored, grade, judged, not_assessed
from perfclinic.selection.io_runs import LABELS, Share, io_run, is_benchmark, timed_shares, typed_shares
from perfclinic.selection.pool import Pool

HOW = (
    "Measure read time, write time and runtime in one run, for example with Darshan. "
    "Enter 0 for a time that was measured as none."
)
SCORED = ("read", "write")
COARSE = 0.005  # A smaller doubt about the score is not worth a remark.


def score(pool: Pool) -> Scored:
    typed, (run, choices) = typed_shares(pool), io_run(pool)
    measured = pool.of(run, "io_fraction") if run else None
    if all(part in typed for part in SCORED):
        parts = [typed[part].fact for part in SCORED]
        if measured:
            total = pool.derive("io_fraction", sum(part.value for part in parts), "typed figures", parts)
            pool.prefer([total, measured], "io")
        return _scored(pool, typed, parts)
    if not (run and measured):
        return _unscored(pool, typed)
    if timed := timed_shares(pool, run):
        for part in typed.keys() & timed.keys():
            pool.prefer([typed[part].fact, timed[part].fact], "io")
        shares = timed | typed
        scored = _scored(pool, shares, [shares[part].fact for part in SCORED])
    else:
        shares = {part: share for part, share in typed.items() if part == "meta"}
        scored = _scored(pool, shares, [measured])
    remarks = (*scored.rubric.remarks, *_on_sources(pool, run, typed, is_timed=bool(timed)))
    scored = scored._replace(rubric=replace(scored.rubric, choices=choices, remarks=remarks))
    return _with_coarseness(pool, run, scored, [timed[p].fact for p in SCORED if timed and p not in typed])


def _scored(pool: Pool, shares: dict[str, Share], parts: Sequence[Fact]) -> Scored:
    """`parts` are the read and write shares, or one share for both."""
    bands, total = pool.method.bands("io"), sum(part.value for part in parts)
    is_bound = any(part.bound == "lower" for part in parts)
    formula = "1 − (read share + write share)" if len(parts) > 1 else "1 − I/O share"
    free = pool.derive("score", max(0.0, 1 - total), formula, parts, "I/O")
    free = replace(free, bound="upper") if is_bound else free
    spent = "at least " * is_bound + judged_percent(total, [1 - band for band in bands], upper=True)
    rubric = judged(
        pool, "io", free, MEASURE_TITLES["io"], f"Reading and writing take {spent} of the runtime."
    )
    terms = (
        pool.terms("1 − (", parts[0], " + ", parts[1], ")") if len(parts) > 1 else pool.terms("1 − ", *parts)
    )
    rubric = replace(
        rubric, workings=(*_workings(pool, shares), Working("Score", formula, terms, pool.term(free)))
    )
    checks = [*near_threshold(pool, "io", free)]
    if is_bound:
        remark = "Some I/O time is missing from the evidence, so the score is an upper bound."
        rubric = replace(rubric, remarks=(remark,))
        if rubric.verdict != Verdict.SERIOUS_FLAW:
            checks.append(io_checks.missing_time(pool, free))
    if (meta := shares.get("meta")) and (
        verdict := grade(free.value - meta.fact.value, bands)
    ) != rubric.verdict:
        checks.append(io_checks.io_metadata(pool, free, meta.fact, verdict))
    return Scored(rubric, checks)


def _workings(pool: Pool, shares: dict[str, Share]) -> tuple[Working, ...]:
    return tuple(shares[part].working(pool, label) for part, label in LABELS.items() if part in shares)


def _on_sources(pool: Pool, run: Run, typed: dict[str, Share], *, is_timed: bool) -> Iterator[str]:
    if is_benchmark(run):
        yield f"{run.title} is a run of a file system benchmark. Exclude it unless that is the assessed code."
    if not is_timed:
        yield f"The I/O share is the profiler's own estimate in {run.title}, and may include metadata."
    if used := [part for part in SCORED if part in typed]:
        yield (
            f"The typed {used[0]} share replaces that of {run.title}. Check that both are of the same run."
            if is_timed
            else f"The typed {used[0]} share is not used: both the read and the write share are needed."
        )
    has_runtime = pool.entry("io_runtime")
    if unused := [part for part in SCORED if pool.entry(f"{part}_time") and not has_runtime]:
        yield f"The typed {listed(unused)} time is not used: the runtime of the same run is missing."
    if has_runtime and not typed:
        yield "The typed runtime is not used: a log's times are divided by that log's own runtime."


def _with_coarseness(pool: Pool, run: Run, scored: Scored, timed: Sequence[Fact]) -> Scored:
    """A runtime in whole seconds is too long by an unknown part, so the true score is lower."""
    rubric, runtime, excess = scored.rubric, pool.of(run, "elapsed"), pool.of(run, "runtime_excess")
    share = sum(fact.value for fact in timed)
    if not (runtime and excess and share and rubric.score):
        return scored
    shortest = runtime.value - excess.value
    lowest = max(0.0, rubric.score + share - share * runtime.value / shortest) if shortest > 0 else 0.0
    bands = pool.method.bands("io")
    changes = grade(lowest, bands) != rubric.verdict
    if rubric.score - lowest < COARSE and not changes:
        return scored
    remark = (
        f"The log gives the runtime in whole seconds, up to {excess.value:g} s too long, "
        f"so the score is coarse: it could be as low as {ratio(lowest, bands)}."
    )
    checks = [*scored.checks, *([io_checks.coarse_runtime(pool, runtime, remark)] if changes else [])]
    return Scored(replace(rubric, remarks=(*rubric.remarks, remark)), checks)


def _unscored(pool: Pool, typed: dict[str, Share]) -> Scored:
    has_times, has_log = (
        any(pool.entry(f"{part}_time") for part in SCORED),
        bool(pool.all("incomplete_layers")),
    )
    if "read" in typed or "write" in typed:
        because = f"the time spent {'writing' if 'read' in typed else 'reading'} has not been measured"
    elif has_times:
        because = "the runtime of the same run is missing"
    elif has_log:
        because = "the Darshan output lacks the read and write times or the runtime"
    elif pool.all("write_bandwidth") or pool.all("read_bandwidth"):
        because = "IOR measures the file system, and the code's own time in I/O has not been measured"
    else:
        because = "the time in I/O has not been measured"
    how = (
        "Add the Darshan log itself, or the text of darshan-parser --show-incomplete LOG." if has_log else HOW
    )
    rubric = replace(not_assessed(pool, "io", because, how), workings=_workings(pool, typed))
    return Scored(rubric, has_evidence=bool(typed or has_times or has_log))
