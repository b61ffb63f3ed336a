"""From files of results to a history with its steps."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from fnmatch import fnmatchcase

from perfclinic.model.errors import InputError
from perfclinic.model.formatting import counted, listed
from perfclinic.model.history import Benchmark, Commit, History, Step
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.units.numbers import quoted
from perfclinic.readers.histories.asv_results import AsvResults
from perfclinic.readers.histories.gathering import gather
from perfclinic.readers.histories.quantities import is_rate
from perfclinic.readers.histories.results import Findings, Result, Subject
from perfclinic.readers.tables.budget import Budget
from perfclinic.studies.history.series import series_of, steps_of

MOST_WARNINGS = 20
MOST_COMMITS, MOST_SERIES = 20_000, 30_000
WANTED = (
    "Give asv's results folder, JSON from pytest-benchmark or Google Benchmark, "
    "or a table with the columns commit, date, benchmark and value"
)
_UNDATED = datetime.max.replace(tzinfo=UTC)

Cases = dict[tuple[str, ...], list[Result]]


def analyse(files: Sequence[EvidenceFile], *, higher_is_better: Sequence[str] = ()) -> History:
    """`higher_is_better` holds globs of benchmark names. Raises InputError if no file is usable."""
    findings = _read(files)
    commits = _commits(findings.results)
    subjects = _by_subject(findings.results)
    _check_extent(len(commits), sum(map(len, subjects.values())))
    positions = {commit.hash: position for position, commit in enumerate(commits)}
    benchmarks = tuple(
        Benchmark(
            subject.name,
            subject.machine,
            subject.environment,
            subject.unit,
            is_rate(subject.unit) or any(_matches(subject.name, glob) for glob in higher_is_better),
            subject.param_names,
            tuple(series_of(subject, results, positions) for results in cases.values()),
        )
        for subject, cases in sorted(subjects.items())
    )
    steps = [step for index, each in enumerate(benchmarks) for step in steps_of(each, index, commits)]
    warnings = [*_doubts(commits, benchmarks, steps, higher_is_better), *findings.errors, *findings.warnings]
    if (more := len(warnings) - MOST_WARNINGS) > 1:
        warnings[MOST_WARNINGS:] = [f"{more:,} more warnings are not shown."]
    return History(commits, benchmarks, tuple(sorted(steps, key=_urgency)), tuple(warnings))


def _check_extent(commits: int, series: int) -> None:
    if commits > MOST_COMMITS:
        cure = "Give only the latest."
        raise InputError(f"There are {commits:,} commits, over the limit of {MOST_COMMITS:,}. {cure}")
    if series > MOST_SERIES:
        cure = "Make a history of each machine, or of each group of benchmarks."
        raise InputError(f"There are {series:,} series, over the limit of {MOST_SERIES:,}. {cure}")


def _matches(name: str, glob: str) -> bool:
    return name == glob or fnmatchcase(name, glob)


def _read(files: Sequence[EvidenceFile]) -> Findings:
    asv, findings = AsvResults(Budget(files)), Findings()
    others = gather(files, asv, findings)
    asv.report(findings)
    if not findings.results:
        names = listed([file.name for file in files], 3) or "No file was given"
        raise InputError(findings.errors[0] if findings.errors else f"{names}: no results found. {WANTED}.")
    if others:
        findings.warnings.append(f"Passed over, for holding no results: {listed(others, 4)}.")
    return findings


def _commits(results: Sequence[Result]) -> tuple[Commit, ...]:
    """By their earliest date, and otherwise as they came: the files do not hold git's own order."""
    dates: dict[str, datetime] = {}
    for result in results:
        dates[result.commit] = min(result.date or _UNDATED, dates.get(result.commit, _UNDATED))
    came = list(dates.values())
    if came[0] > came[-1] and came == sorted(came, reverse=True):
        dates = dict(reversed(dates.items()))  # Newest first, as in git's log; so too within one day.
    return tuple(
        Commit(commit, None if date == _UNDATED else date.isoformat(timespec="seconds"))
        for commit, date in sorted(dates.items(), key=lambda item: item[1])
    )


def _by_subject(results: Sequence[Result]) -> dict[Subject, Cases]:
    units = {each.subject._replace(unit=""): each.subject for each in results if each.value is not None}
    units |= {each.subject: each.subject for each in results if each.value is not None}
    grouped = defaultdict[Subject, Cases](dict)
    for result in results:
        # A cell that says "failed" has no unit, where the others each name theirs.
        grouped[units.get(result.subject, result.subject)].setdefault(result.params, []).append(result)
    return grouped


def _urgency(step: Step) -> tuple[bool, bool, float]:
    size = abs(math.log(step.after / step.before)) if min(step.before, step.after) > 1e-30 else math.inf
    return not step.regression, step.undone, -size


def _doubts(
    commits: Sequence[Commit], benchmarks: Sequence[Benchmark], steps: Sequence[Step], globs: Sequence[str]
) -> Iterator[str]:
    for glob in globs:
        if not any(_matches(benchmark.name, glob) for benchmark in benchmarks):
            yield f"No benchmark matches {quoted(glob)}. Give its whole name, or use * for the rest."
    failing = {
        each.name
        for each in benchmarks
        for series in each.series
        if series.latest is not None and series.points[-1].status == "failed"
    }
    if failing:
        yield f"Failed when last run, so a regression would not show: {listed(sorted(failing), 4)}."
    kinds = Counter((each.name, each.machine, each.environment) for each in benchmarks)
    if split := sorted({name for (name, _, _), count in kinds.items() if count > 1}):
        yield f"Results with other units or parameters are kept apart, in {listed(split, 4)}."
    dates = {commit.hash: commit.date for commit in commits}
    sharing = Counter(filter(None, dates.values()))
    if tied := [s for s in steps if any(sharing[dates[c] or ""] > 1 for c in (s.commit, s.previous_commit))]:
        yield (
            f"At {counted(len(tied), 'step')}, several commits have the same date. "
            "Check their order in git before you bisect."
        )
