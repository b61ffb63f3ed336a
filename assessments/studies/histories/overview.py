"""What a history's page shows: its steps, and a card for each benchmark."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import QueryDict
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from assessments.models import Study
from assessments.studies.histories.forms import SearchForm
from perfclinic.model.history import Benchmark, History, Step
from reports.charts.history_commits import thumbnail
from reports.charts.history_parameters import case_names
from reports.charts.history_scales import change_text, in_unit

STEPS_A_PAGE, CARDS_A_PAGE = 8, 24
CROWD = 5  # Benchmarks.
# Quoting stops the shell, but git would still take a leading hyphen for an option.
REVISION = re.compile(r"\w[\w./+@~^-]*")


def bisect_command(step: Step) -> str:
    """Empty unless both commits could be names that git knows."""
    if not all(REVISION.fullmatch(commit) for commit in (step.commit, step.previous_commit)):
        return ""
    terms = [] if step.regression else ["--term-new=better", "--term-old=worse"]
    return shlex.join(["git", "bisect", "start", *terms, _short(step.commit), _short(step.previous_commit)])


def _short(commit: str) -> str:
    return commit[:12] if re.fullmatch(r"[0-9a-f]{40,64}", commit) else commit


def identity(benchmark: Benchmark) -> dict[str, str]:
    """By name and not position, so that a link survives a newer upload."""
    return {
        "name": benchmark.name,
        "machine": benchmark.machine,
        "environment": benchmark.environment,
        "unit": benchmark.unit,
        "parameters": ",".join(benchmark.param_names),
    }


def address(study: Study, benchmark: Benchmark, case: str) -> str:
    query = {key: value for key, value in (identity(benchmark) | {"case": case}).items() if value}
    return f"{reverse('histories:benchmark', args=[study.pk])}?{urlencode(query)}"


def place(benchmark: Benchmark) -> str:
    return " · ".join(filter(None, [benchmark.machine, benchmark.environment]))


def _breakable(name: str) -> SafeString:
    """Lets a long name wrap between its words."""
    return format_html_join(SafeString("<wbr>"), "{}", zip(re.split(r"(?<=[._])", name)))


@dataclass(frozen=True)
class StepRow:
    step: Step
    name: str
    url: str
    case: str
    place: str
    before: str
    after: str
    change: str
    command: str


def step_row(study: Study, history: History, step: Step) -> StepRow:
    benchmark = history.benchmarks[step.benchmark_index]
    case = case_names(benchmark)[step.series_index]
    return StepRow(
        step=step,
        name=_breakable(step.benchmark),
        url=address(study, benchmark, case),
        case=case,
        place=place(benchmark),
        before=in_unit(step.before, step.unit),
        after=in_unit(step.after, step.unit),
        change=" to ".join(map(change_text, step.sizes)),
        command=bisect_command(step),
    )


def leading_case(benchmark: Benchmark, steps: Sequence[Step]) -> int:
    """The case with the foremost step; else the last of the best measured, which tends to be the largest."""
    if steps:
        return steps[0].series_index
    counts = [sum(point.value is not None for point in one.points) for one in benchmark.series]
    return max(range(len(counts)), key=lambda index: (counts[index], index))


def overview(study: Study, history: History, query: QueryDict) -> dict[str, Any]:
    machines = sorted({benchmark.machine for benchmark in history.benchmarks})
    search = SearchForm(query, machines=machines)
    steps = [step for step in history.steps if search.finds(step.benchmark, step.machine)]
    by_benchmark = defaultdict(list)
    for step in steps:
        by_benchmark[step.benchmark_index].append(step)
    found = [
        (one, by_benchmark[index])
        for index, one in enumerate(history.benchmarks)
        if one.series and search.finds(one.name, one.machine)
    ]
    found.sort(key=lambda pair: (place(pair[0]), not _standing(pair[1]), not pair[1], pair[0].name))
    steps_page = Paginator(steps, STEPS_A_PAGE).get_page(query.get("steps"))
    page = Paginator(found, CARDS_A_PAGE).get_page(query.get("page"))
    return {
        "search": search,
        "names": len({benchmark.name for benchmark in history.benchmarks}),
        "machines": [name for name in machines if name],
        "several_places": len(set(map(place, history.benchmarks))) > 1,
        "standing": _standing(steps),
        "undone": sum(step.undone for step in steps),
        "improvements": sum(not step.regression for step in steps),
        "crowded": _crowded(steps),
        "steps_page": steps_page,
        "steps": [step_row(study, history, step) for step in steps_page],
        "page": page,
        "cards": [_card(study, history, *pair) for pair in page],
    }


def _crowded(steps: Sequence[Step]) -> tuple[str, int] | None:
    """A commit at which many benchmarks step, which suggests one cause."""
    counts = Counter(commit for commit, _ in dict.fromkeys((step.commit, step.benchmark) for step in steps))
    return next((pair for pair in counts.most_common(1) if pair[1] >= CROWD), None)


def _standing(steps: Sequence[Step]) -> int:
    return sum(step.regression and not step.undone for step in steps)


def _card(study: Study, history: History, benchmark: Benchmark, steps: Sequence[Step]) -> dict[str, Any]:
    case = leading_case(benchmark, steps)
    series, drawn = benchmark.series[case], [step for step in steps if step.series_index == case]
    named = case_names(benchmark)[case]
    return {
        "benchmark": benchmark,
        "name": _breakable(benchmark.name),
        "place": place(benchmark),
        "url": address(study, benchmark, named),
        "case": named,
        "standing": _standing(steps),
        "other_steps": len(steps) - _standing(steps),
        "failing": sum(one.points[-1].status == "failed" for one in benchmark.series if one.points),
        "chart": thumbnail(history.commits, benchmark, series, drawn),
    }
