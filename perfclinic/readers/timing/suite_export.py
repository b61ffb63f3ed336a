"""Parses the JSON of pytest-benchmark and Google Benchmark, for assessments, comparisons and histories."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Any, Literal

import msgspec

from perfclinic.model.errors import InputError
from perfclinic.model.formatting import decimal_size
from perfclinic.model.units.numbers import LARGEST, SMALLEST

PYTEST, GOOGLE = "pytest-benchmark", "google-benchmark"
START = re.compile(r'\{\s*"(?:machine_info|commit_info|benchmarks|context|datetime|version)"\s*:')
OWN_KEY = re.compile(r'"(?:machine_info|mhz_per_cpu)"\s*:')
SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
COMMIT_KEY = re.compile(r"(git[-_ ]?)?(commit|sha|revision)([-_ ]?(id|hash|sha))?", re.IGNORECASE)
MOST_ITEMS, MOST_BENCHMARKS = 5_000_000, 20_000
DAMAGED = "its benchmarks' JSON is cut short or damaged. Write it again."


@dataclass
class Benchmark:
    """One function with one choice of parameters. Times are seconds for one call."""

    name: str
    family: str  # Without the parameters, and with the module where the tool gives it.
    task: str  # With both.
    params: dict[str, str]
    times: list[float] = field(default_factory=list)  # Of each round or repetition, where they were kept.
    mean: float = 0
    median: float = 0
    rounds: int = 0
    copies: int = 1  # Threads that each ran the whole function.
    failure: str = ""
    is_skipped: bool = False


@dataclass
class Suite:
    format: str
    benchmarks: list[Benchmark]
    version: str
    host: str
    hardware: str
    environment: str
    date: str  # Of the run.
    commit: str = ""
    commit_date: str = ""
    is_dirty: bool = False


class _Stats(msgspec.Struct):
    mean: float
    median: float
    rounds: int
    data: list[float] = []


class _Test(msgspec.Struct):
    name: str
    stats: _Stats
    fullname: str = ""
    params: dict[str, Any] | None = None


class _Row(msgspec.Struct):
    name: str
    run_name: str = ""
    run_type: str = ""
    aggregate_name: str = ""
    real_time: float = 0
    time_unit: Literal["ns", "us", "ms", "s"] = "ns"
    repetitions: int = 0
    threads: int = 1
    error_occurred: bool = False
    error_message: str = ""
    skipped: bool = False


def suites_in(text: str) -> Iterator[Suite]:
    """Of every export in the text, which may be a job's log."""
    if not OWN_KEY.search(text):
        return
    if sum(map(text.count, ",[{")) > MOST_ITEMS:
        raise InputError(f"its JSON holds more than {MOST_ITEMS:,} items. Keep fewer rounds.")
    end = 0
    while start := START.search(text, end):
        try:
            export, end = json.JSONDecoder().raw_decode(text, start.start())
            suite = _suite(export)
        except (ValueError, AttributeError, RecursionError, msgspec.ValidationError) as error:
            raise InputError(DAMAGED) from error
        if suite and len(suite.benchmarks) > MOST_BENCHMARKS:
            raise InputError(f"it holds more than {MOST_BENCHMARKS:,} benchmarks. Run fewer at a time.")
        if suite:
            for each in suite.benchmarks:
                if not each.failure and not all(SMALLEST < t < LARGEST for t in (each.mean, each.median)):
                    each.failure = "it has no time"
                each.times = [time for time in each.times if SMALLEST < time < LARGEST]
            yield suite


def _suite(export: dict[str, Any]) -> Suite | None:
    if "benchmarks" not in export:
        return None
    if "machine_info" in export:
        return _of_pytest(export)
    return _of_google(export) if "context" in export else None


def _text(source: dict[str, Any], key: str) -> str:
    return _plain(source.get(key) or "")


def _plain(value: object) -> str:
    """JSON may hold halves of characters, which cannot be stored."""
    return str(value)[:500].encode(errors="replace").decode()


def _of_pytest(export: dict[str, Any]) -> Suite:
    benchmarks = []
    for test in msgspec.convert(export["benchmarks"], list[_Test]):
        stats, task = test.stats, _plain(test.fullname or test.name)
        # An object's text holds its address, which differs from run to run.
        params = {_plain(k): re.sub(r" at 0x\w+", "", _plain(v)) for k, v in (test.params or {}).items()}
        times = (stats.data, stats.mean, stats.median, stats.rounds)
        benchmarks.append(Benchmark(_plain(test.name), task.partition("[")[0], task, params, *times))
    machine, commit = export["machine_info"], export.get("commit_info") or {}
    cpu = machine.get("cpu") or {}
    version = ".".join(_text(machine, "python_version").split(".")[:2])
    return Suite(
        PYTEST,
        benchmarks,
        _text(export, "version"),
        _text(machine, "node"),
        _text(cpu, "brand_raw") or _text(cpu, "brand"),
        f"{_text(machine, 'python_implementation')} {version}".strip(),
        _text(export, "datetime"),
        "" if commit.get("id") in ("unversioned", "unknown") else _text(commit, "id"),
        _text(commit, "time"),
        bool(commit.get("dirty")),
    )


def _of_google(export: dict[str, Any]) -> Suite:
    rows: dict[str, list[_Row]] = {}
    for row in msgspec.convert(export["benchmarks"], list[_Row]):
        # Before version 1.5, only its name shows that a row is a statistic.
        if not row.run_type and (old := re.fullmatch(r"(.*)_(mean|median|stddev|BigO|RMS)", row.name)):
            row.run_name, row.aggregate_name = old.groups()
        if row.aggregate_name in ("mean", "median") or not (
            row.aggregate_name or row.run_type == "aggregate"
        ):
            rows.setdefault(_plain(row.run_name or row.name), []).append(row)
    context = export["context"]
    sizes = [size for cache in context.get("caches") or () if type(size := cache.get("size")) is int]
    has_cache = sizes and 0 < max(sizes) < LARGEST
    return Suite(
        GOOGLE,
        [_repeated(name, own) for name, own in rows.items()],
        _text(context, "library_version").removeprefix("v"),
        _text(context, "host_name"),
        f"{_text(context, 'num_cpus')} CPUs, {decimal_size(max(sizes))} of cache" if has_cache else "",
        "",
        _text(context, "date"),
        next((_text(context, key) for key in context if COMMIT_KEY.fullmatch(key)), ""),
    )


def _repeated(name: str, rows: list[_Row]) -> Benchmark:
    family, params = [], {}
    for index, part in enumerate(name.split("/")):
        if found := re.fullmatch(r"(?:([^:]+):)?(-?\d[\d.]*[kMG]?)", part):
            params[found[1] or f"argument {index}"] = found[2]
        else:
            family.append(part)
    benchmark = Benchmark(name, "/".join(family), name, params, copies=rows[0].threads)
    good = [row for row in rows if not (row.error_occurred or row.skipped)]
    stated = {row.aggregate_name: row.real_time * SECONDS_IN[row.time_unit] for row in good}
    benchmark.times = [row.real_time * SECONDS_IN[row.time_unit] for row in good if not row.aggregate_name]
    if not good:
        benchmark.is_skipped = rows[0].skipped
        benchmark.failure = (
            "it was skipped" if rows[0].skipped else f"it failed with “{_plain(rows[0].error_message)}”"
        )
    elif benchmark.times and all(SMALLEST < time < LARGEST for time in benchmark.times):
        benchmark.mean, benchmark.median = fmean(benchmark.times), median(benchmark.times)
        benchmark.rounds = len(benchmark.times)
    elif "mean" in stated:  # With --benchmark_report_aggregates_only.
        benchmark.mean, benchmark.median = stated["mean"], stated.get("median", stated["mean"])
        benchmark.rounds = rows[0].repetitions
    return benchmark
