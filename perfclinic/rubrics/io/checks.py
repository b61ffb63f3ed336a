"""Checks on the I/O score."""

from perfclinic.model.facts import Fact
from perfclinic.model.formatting import percent
from perfclinic.model.result import Check
from perfclinic.model.verdicts import Verdict
from perfclinic.rubrics.checks import raise_check
from perfclinic.selection.pool import Pool


def io_metadata(pool: Pool, score: Fact, share: Fact, verdict: Verdict) -> Check:
    message = f"Metadata takes a further {percent(share.value)} of the runtime."
    message += f" Counted in, it would give “{verdict.label.lower()}”."
    advice = "Look at how many files the code opens, and how often it opens and queries them."
    return raise_check(pool, "io-metadata", "io", message, advice, [score, share])


def missing_time(pool: Pool, score: Fact) -> Check:
    message = "The I/O time is only a lower bound, so the verdict could be worse."
    advice = "Measure the I/O time in full: the warning on the file says what is missing."
    return raise_check(pool, "unsettled-verdict", "io", message, advice, [score], about="bound")


def coarse_runtime(pool: Pool, runtime: Fact, message: str) -> Check:
    advice = "Record a longer run, or use Darshan 3.4.1 or later, which times the run exactly."
    return raise_check(pool, "unsettled-verdict", "io", message, advice, [runtime], about="runtime")
