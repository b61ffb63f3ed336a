"""The results of pytest-benchmark and Google Benchmark: each file is one point of a history."""

from contextlib import suppress
from datetime import datetime

from perfclinic.files.text import decode
from perfclinic.model.errors import InputError
from perfclinic.model.history import Status
from perfclinic.readers.histories.dates import parse_date
from perfclinic.readers.histories.quantities import SECONDS
from perfclinic.readers.histories.results import Findings, Result, Subject
from perfclinic.readers.tables.budget import Budget
from perfclinic.readers.timing.suite_export import Suite, suites_in
from perfclinic.readers.timing.suites import MARKS


def read_suites(name: str, data: bytes, budget: Budget, findings: Findings) -> bool:
    """Whether the file holds any."""
    if not any(mark.encode() in data for mark in MARKS):
        return False
    budget.admit(name, data)
    try:
        suites = list(suites_in(decode(data) or ""))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    for suite in suites:
        budget.spend(name, len(suite.benchmarks))
        commit, date = _commit(suite, name), _date(suite.commit_date or suite.date)
        # A CI service gives every run a host of another name.
        machine = suite.hardware or suite.host
        for each in suite.benchmarks:
            subject = Subject(each.family, machine, suite.environment, SECONDS, tuple(each.params))
            if not each.params:
                subject = subject._replace(name=each.task)
            status: Status = "skipped" if each.is_skipped else "failed" if each.failure else "ok"
            value = None if each.failure else each.median
            findings.results.append(Result(subject, tuple(each.params.values()), commit, date, value, status))
    return bool(suites)


def _commit(suite: Suite, name: str) -> str:
    if suite.commit and suite.is_dirty:  # It is not that commit's code, nor the same as another such run's.
        return f"{suite.commit[:10]} with changes, {suite.date[:19]}"
    return suite.commit or name.removesuffix(".json")


def _date(text: str) -> datetime | None:
    with suppress(InputError):
        return parse_date(text)
    return None
