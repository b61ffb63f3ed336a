"""What a benchmark's page shows."""

from typing import Any

from django.core.paginator import Paginator
from django.http import QueryDict

from assessments.models import Study
from assessments.studies.histories.overview import address, identity, leading_case, place, step_row
from assessments.studies.histories.services import marked_higher
from perfclinic.model.history import Benchmark, History, Point, Series
from reports.charts.history_commits import commits_chart
from reports.charts.history_parameters import (
    case_names,
    common_settings,
    newest_commit,
    parameter_charts,
    variety,
)
from reports.charts.history_scales import in_unit

WIDE, NARROW = 1120, 340
VALUES_A_PAGE = CASES_A_PAGE = 50


def find(history: History, query: QueryDict) -> int | None:
    for index, benchmark in enumerate(history.benchmarks):
        if benchmark.series and all(query.get(key, "") == is_ for key, is_ in identity(benchmark).items()):
            return index
    return None


def detail(study: Study, history: History, index: int, query: QueryDict) -> dict[str, Any]:
    benchmark = history.benchmarks[index]
    all_steps = [step for step in history.steps if step.benchmark_index == index]
    names = case_names(benchmark)
    asked = query.get("case", "")
    case = names.index(asked) if asked in names else leading_case(benchmark, all_steps)
    series, steps = benchmark.series[case], [step for step in all_steps if step.series_index == case]
    page = Paginator(series.points[::-1], VALUES_A_PAGE).get_page(query.get("page"))
    stepped = {step.commit: step for step in steps}
    return {
        "benchmark": benchmark,
        "identity": identity(benchmark),
        "place": place(benchmark),
        "case": names[case],
        "case_names": names,
        "common_settings": common_settings(benchmark),
        "is_rate": benchmark.higher_is_better and benchmark.name not in marked_higher(study),
        "wide_chart": commits_chart(history.commits, benchmark, series, steps, WIDE),
        "narrow_chart": commits_chart(history.commits, benchmark, series, steps, NARROW),
        "steps": [step_row(study, history, step) for step in steps],
        "steps_elsewhere": len(all_steps) - len(steps),
        "page": page,
        "values": [
            {
                "commit": history.commits[point.commit],
                "value": _value(point, benchmark),
                "level": _level(point, series, benchmark),
                "step": stepped.get(history.commits[point.commit].hash),
            }
            for point in page
        ],
        **(_parameters(study, history, index, case, query) if benchmark.param_names else {}),
    }


def _value(point: Point, benchmark: Benchmark) -> str:
    return point.status.capitalize() if point.value is None else in_unit(point.value, benchmark.unit)


def _level(point: Point, series: Series, benchmark: Benchmark) -> str:
    level = next((one for one in series.levels if one.first <= point.commit <= one.last), None)
    return in_unit(level.value, benchmark.unit) if level and point.value is not None else ""


def _parameters(study: Study, history: History, index: int, chosen: int, query: QueryDict) -> dict[str, Any]:
    benchmark = history.benchmarks[index]
    names, asked, newest = benchmark.param_names, query.get("along", ""), newest_commit(benchmark)
    counts, cases = variety(benchmark), case_names(benchmark)
    along = names.index(asked) if asked in names else counts.index(max(counts))
    stepped = [step.series_index for step in history.steps if step.benchmark_index == index]
    page = Paginator(range(len(benchmark.series)), CASES_A_PAGE).get_page(query.get("cases"))
    return {
        "along": names[along],
        "varying": [name for name, count in zip(names, counts, strict=True) if count > 1],
        "newest": None if newest is None else history.commits[newest],
        "parameter_charts": parameter_charts(benchmark, along, chosen) if len(cases) > 1 else [],
        "has_throughput": any(one.throughput for one in benchmark.series),
        "has_threads": any(one.throughput_per_thread for one in benchmark.series),
        "cases_page": page,
        "cases": [
            _case(history, benchmark, benchmark.series[case], newest)
            | {
                "name": cases[case],
                "url": address(study, benchmark, cases[case]),
                "steps": stepped.count(case),
            }
            for case in page
        ],
    }


def _case(history: History, benchmark: Benchmark, series: Series, newest: int | None) -> dict[str, Any]:
    at, last = series.latest_commit, series.points[-1].status if series.points else "ok"
    return {
        "latest": "" if series.latest is None else in_unit(series.latest, benchmark.unit),
        "older": history.commits[at] if at is not None and at != newest else None,
        "trouble": "" if last == "ok" else last,
        "throughput": in_unit(rate, "bytes/s") if (rate := series.throughput) else "",
        "per_thread": in_unit(rate, "bytes/s") if (rate := series.throughput_per_thread) else "",
    }
