"""I/O: the share of the runtime that is not spent reading or writing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from perfclinic.model.facts import Fact, Run, Working
from perfclinic.model.formatting import WHOLE_PERCENT, judged_percent, listed, percent
from perfclinic.model.method import MEASURE_TITLES
from perfclinic.model.result import Check
from perfclinic.model.verdicts import Verdict
from perfclinic.rubrics.checks import raise_check
from perfclinic.rubrics.figures import derived
from perfclinic.rubrics.io.doubts import doubts_about, with_sampling_error
from perfclinic.rubrics.ranges import COARSE, Doubt, within_doubts
from perfclinic.rubrics.rules import Scored, grade, judged, not_assessed
from perfclinic.selection.io_runs import LABELS, SLOWEST, Share, own_runs, timed_shares, typed_shares
from perfclinic.selection.selection import Selection

HOW = (
    "Measure read time, write time and runtime in one run, for example with Darshan. "
    "Enter 0 for a time that was measured as none."
)
SCORED = ("read", "write")


def score(pool: Selection) -> Scored:
    typed, run, choices = typed_shares(pool), pool.io, pool.io_choices
    mean = pool.of(run, "io_fraction") if run else None
    slowest = pool.io_ranks.chosen == SLOWEST.id
    by_rank = timed_shares(pool, run, slowest=True) if run else {}
    timed = by_rank if by_rank and slowest else timed_shares(pool, run) if run else {}
    if all(part in typed for part in SCORED):
        parts = [typed[part].fact for part in SCORED]
        total = _total(pool, typed, "typed figures")
        pool.prefer([total, _total(pool, timed, "read share + write share") if timed else mean], "io")
        return _scored(pool, typed, parts, list(doubts_about(pool, parts, None, slowest=False)))
    if not (run and mean):
        return _unscored(pool, typed)
    for part in typed.keys() & timed.keys():
        pool.prefer([typed[part].fact, timed[part].fact], "io")
    shares = timed | {part: share for part, share in typed.items() if timed or part == "meta"}
    parts = [shares[part].fact for part in SCORED] if timed else [mean]
    is_mixed = bool(by_rank) and any(part in typed for part in SCORED)
    doubts = list(doubts_about(pool, parts, run, slowest=slowest and not is_mixed))
    rubric, checks, _ = _scored(pool, shares, parts, doubts, run)
    workings = rubric.workings
    if (run.ranks or 1) > 1:
        choices += (pool.io_ranks,)
        if by_rank:
            other = mean if slowest else _total(pool, by_rank, "read share + write share of the slowest rank")
            label = "Mean over ranks" if slowest else "Slowest rank"
            workings += (Working(f"{label} (not in the score)", "", (), pool.term(other)),)
    remarks = (*rubric.remarks, *_on_sources(pool, run, typed, is_timed=bool(timed)))
    return Scored(replace(rubric, workings=workings, choices=choices, remarks=remarks), checks)


def _total(pool: Selection, shares: dict[str, Share], how: str) -> Fact:
    parts = [shares[part].fact for part in SCORED]
    return derived(pool, "io_fraction", sum(part.value for part in parts), how, *parts, bound=parts[0].bound)


def _scored(
    pool: Selection,
    shares: dict[str, Share],
    parts: Sequence[Fact],
    doubts: Sequence[Doubt],
    run: Run | None = None,
) -> Scored:
    """`parts` are the read and write shares, or one share for both."""
    total = sum(part.value for part in parts)
    formula = "1 − (read share + write share)" if len(parts) > 1 else "1 − I/O share"
    free = pool.derive("score", max(0.0, 1 - total), formula, parts, "I/O")
    if any(part.bound == "lower" for part in parts):
        free = replace(free, bound="upper")
    elif any(part.bound == "upper" for part in parts):
        free = replace(free, bound="lower")
    summary = f"Reading and writing take {_spent(pool, parts, free, doubts)} of the runtime."
    rubric = judged(pool, "io", free, MEASURE_TITLES["io"], summary)
    terms = (
        pool.terms("1 − (", parts[0], " + ", parts[1], ")") if len(parts) > 1 else pool.terms("1 − ", *parts)
    )
    workings = (*_workings(pool, shares), Working("Score", formula, terms, pool.term(free)))
    doubts = with_sampling_error(pool, free, run, doubts)
    rubric, checks, _ = within_doubts(pool, replace(rubric, workings=workings), free, doubts)
    if rubric.score is None:
        return Scored(replace(rubric, workings=workings[:-1]), checks)
    return Scored(rubric, [*checks, *_metadata(pool, free, shares.get("meta"), rubric.verdict)])


def _spent(pool: Selection, parts: Sequence[Fact], free: Fact, doubts: Sequence[Doubt]) -> str:
    """What was seen, or the range that the doubts leave if that is wider than its error."""
    limits, error = [1 - band for band in pool.method.bands("io")], max(map(pool.error, parts))
    seen = min(1, sum(part.value for part in parts))

    def share(value: float, error: float = error) -> str:
        return judged_percent(value, limits, upper=True, error=error)

    if free.bound != "exact":
        return f"{'at least' if free.bound == 'upper' else 'at most'} {share(seen, min(error, seen))}"
    most = min(1, 1 - min((doubt.least for doubt in doubts), default=1))
    if most <= seen + max(error, COARSE):
        return share(seen)
    most_text = share(most, WHOLE_PERCENT if most > 0.02 else 0)  # It is a rough bound.
    return f"at most {most_text}" if seen < error else f"between {share(seen)} and {most_text}"


def _metadata(pool: Selection, score: Fact, meta: Share | None, verdict: Verdict) -> Iterator[Check]:
    if meta and (other := grade(score.value - meta.fact.value, pool.method.bands("io"))) != verdict:
        message = (
            f"Metadata takes a further {percent(meta.fact.value, pool.error(meta.fact))} of the runtime."
        )
        message += f" Counted in, it would give “{other.label.lower()}”."
        advice = "Look at how many files the code opens, and how often it opens and queries them."
        yield raise_check(pool, "io-metadata", "io", message, advice, [score, meta.fact])


def _workings(pool: Selection, shares: dict[str, Share]) -> tuple[Working, ...]:
    return tuple(shares[part].working(pool, label) for part, label in LABELS.items() if part in shares)


def _on_sources(pool: Selection, run: Run, typed: dict[str, Share], *, is_timed: bool) -> Iterator[str]:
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


def _unscored(pool: Selection, typed: dict[str, Share]) -> Scored:
    has_times = any(pool.entry(f"{part}_time") for part in SCORED)
    has_log = bool(own_runs(pool, "incomplete_layers"))
    if "read" in typed or "write" in typed:
        because = f"the time spent {'writing' if 'read' in typed else 'reading'} has not been measured"
    elif has_times:
        because = "the runtime of the same run is missing"
    elif has_log:
        because = "the Darshan output lacks the read and write times or the runtime"
    elif any(map(pool.all, ("write_bandwidth", "read_bandwidth", "incomplete_layers"))):
        because = "a benchmark such as IOR measures the file system, not the code's own time in I/O"
    else:
        because = "the time in I/O has not been measured"
    how = (
        "Add the Darshan log itself, or the text of darshan-parser --show-incomplete LOG." if has_log else HOW
    )
    rubric = replace(not_assessed(pool, "io", because, how), workings=_workings(pool, typed))
    return Scored(rubric, has_evidence=bool(typed or has_times or has_log))
