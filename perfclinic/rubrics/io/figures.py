"""The figures of the io graph. A partial log gives its counts as lower bounds, and no quotients."""

from collections.abc import Iterator
from math import isclose
from statistics import median

from perfclinic.model.facts import Bound, Fact, Run, Term
from perfclinic.model.metrics import METRICS
from perfclinic.model.metrics.io import CACHED
from perfclinic.model.metrics.questions import IO_AS_READ
from perfclinic.rubrics.figures import Topic, derived, first
from perfclinic.rubrics.io import sampled_figures
from perfclinic.rubrics.io.gains import GAINS
from perfclinic.rubrics.io.shares import exact, io_share, is_complete, judged_log, meta_share
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection

WAYS = ("read", "write")
# A figure, what is divided, and what it is divided by. Where nothing was moved, nothing is amiss: 0.
QUOTIENTS = (
    ("read_weight", "read_time", ("read_time", "write_time")),
    ("write_weight", "write_time", ("read_time", "write_time")),
    ("read_repeat_factor", "bytes_read", ("extent_read",)),
    ("write_repeat_factor", "bytes_written", ("extent_written",)),
    ("stdio_read_share", "stdio_bytes_read", ("bytes_read",)),
    ("stdio_write_share", "stdio_bytes_written", ("bytes_written",)),
    ("small_read_share", "small_reads", ("read_requests",)),
    ("small_write_share", "small_writes", ("write_requests",)),
    ("random_read_share", "random_reads", ("read_requests",)),
    ("random_write_share", "random_writes", ("write_requests",)),
    ("misaligned_share", "misaligned_requests", ("read_requests", "write_requests")),
)
IMBALANCES = ("shared_bytes_imbalance", "shared_time_imbalance", "read_imbalance", "write_imbalance")
NEED_EVERY_RECORD = (*IMBALANCES, "io_time_imbalance", "meta_share_of_io", "narrowest_stripe_count")
IDENTICAL_RUNS = 3


def measure(pool: Selection) -> Iterator[Fact]:
    if not (log := judged_log(pool)):
        yield from sampled_figures.measure(pool)
        return
    complete = is_complete(pool, log)
    yield from _as_read(pool, log, complete)
    yield from filter(None, [io_share(pool, log, "slowest_io_share"), meta_share(pool, log)])
    yield from _balance(pool, log)
    if layouts := pool.of(log, "lustre_files"):
        yield pool.derive("on_lustre", 1, "the log has Lustre records", [layouts])
    if complete:
        for figures in (_quotients, _even_shares, _rates, _variation):
            yield from figures(pool, log)


def _as_read(pool: Pool, log: Run, complete: bool) -> Iterator[Fact]:
    invalid = pool.of(log, "negative_io_times")
    for metric in IO_AS_READ:
        if not (fact := pool.of(log, metric)) or (metric in NEED_EVERY_RECORD and not complete):
            continue
        if metric != "meta_share_of_io" or not (invalid and invalid.value):
            yield fact
        elif exact(pool, log, "read_time"):  # So it is metadata times that were left out.
            yield derived(pool, metric, fact.value, "without negative times", fact, bound="lower")


def _quotients(pool: Pool, log: Run) -> Iterator[Fact]:
    for metric, above, below in QUOTIENTS:
        part, wholes = pool.of(log, above), [fact for name in below if (fact := pool.of(log, name))]
        if not part or len(wholes) < len(below):
            continue
        whole = sum(fact.value for fact in wholes)
        # Weights of 0 would pass over both directions, and so say Yes to D4 without a benchmark.
        if whole or not (part.value or metric.endswith("weight")):
            how = f"{_words(above)} ÷ ({' + '.join(map(_words, below))})"
            parents = list(dict.fromkeys([part, *wholes]))
            yield pool.derive(metric, part.value / whole if whole else 0, how, parents)


def _words(metric: str) -> str:
    meaning = METRICS[metric].meaning
    return meaning if meaning[:2].isupper() else meaning[0].lower() + meaning[1:]


def _even_shares(pool: Pool, log: Run) -> Iterator[Fact]:
    """A log with records but without an imbalance has no such file or transfer."""
    if records := pool.of(log, "files_read"):
        for metric in IMBALANCES:
            if not pool.of(log, metric):
                yield pool.derive(metric, 0, "no such transfer of any weight is recorded", [records])


def _rates(pool: Pool, log: Run) -> Iterator[Fact]:
    benchmarks = {way: _benchmark(pool, log, f"{way}_bandwidth") for way in WAYS}
    read, write = benchmarks.values()
    if read and write and read.value > CACHED * write.value:  # The reader compares only within one run.
        benchmarks["read"] = None
    for way, benchmark in benchmarks.items():
        if benchmark and (rate := pool.of(log, f"{way}_rate")):
            how = f"{way} rate ÷ the benchmark's"
            yield pool.derive(f"{way}_rate_share", rate.value / benchmark.value, how, [rate, benchmark])


def _benchmark(pool: Pool, log: Run, metric: str) -> Fact | None:
    """The fastest of those nearest to the log in their number of ranks."""

    def rank(fact: Fact) -> tuple[float, float]:
        fewer, more = sorted([pool.runs[fact.run].ranks or 1, log.ranks or 1])
        return more / fewer, -fact.value

    return min((fact for fact in pool.all(metric) if fact.run), key=rank, default=None)


def _balance(pool: Pool, log: Run) -> Iterator[Fact]:
    """Of a program's regions, the longest is the whole run."""
    runs = [run for run in pool.runs_with("load_balance", "profile") if run.ranks in (None, log.ranks)]
    runs = [run for run in runs if not run.self_timed]  # A log gives only a bound.
    runs.sort(key=lambda run: -time.value if (time := pool.of(run, "elapsed")) else 0)
    if runs and (balance := pool.of(runs[0], "load_balance")):
        yield pool.derive("balance_without_output", balance.value, "MPI load balance", [balance])


def _variation(pool: Pool, log: Run) -> Iterator[Fact]:
    def identity(run: Run) -> tuple[object, ...]:
        volumes = (pool.of(run, metric) for metric in ("bytes_read", "bytes_written"))
        # Timings printed to the terminal change the volume by a few bytes.
        return run.command, run.ranks, *(f"{fact.value:.1e}" if fact else None for fact in volumes)

    alike = [run for run in pool.runs_with("slowest_io_time", "profile") if identity(run) == identity(log)]
    timed = (time for run in alike if (time := exact(pool, run, "slowest_io_time")) and time.value)
    times: list[Fact] = []
    for time in sorted(timed, key=lambda time: time.value):
        # A log and its text are one run, whose times differ only by rounding.
        if not (times and isclose(time.value, times[-1].value, rel_tol=1e-4, abs_tol=1e-5)):
            times.append(time)
    if len(times) < 2:
        return
    seconds = [time.value for time in times]
    spread, typical = max(seconds) / min(seconds), median(seconds) / min(seconds)
    bound: Bound = "exact" if len(times) >= IDENTICAL_RUNS else "lower"
    yield derived(pool, "io_time_spread", spread, "longest ÷ shortest I/O time", *times, bound=bound)
    yield pool.derive("typical_io_slowdown", typical, "median ÷ shortest I/O time", times)


def support(pool: Pool) -> dict[str, tuple[Term, ...]]:
    """A count of system calls decides nothing: it has no names or sizes, and may miss child processes."""
    found = {}
    opens, reads, writes = (
        first(pool, pool.runs.values(), f"traced_{n}") for n in ("opens", "reads", "writes")
    )
    if opens:
        terms = pool.terms("The traced processes opened files ", opens, " times, libraries included.")
        found = dict.fromkeys(("D2", "D3"), terms)
    if reads and writes:
        found["D9"] = pool.terms(
            "The traced processes made ", reads, " reads and ", writes, " writes, on pipes and sockets too."
        )
    return found


TOPIC = Topic(measure, GAINS, support, sampled_figures.SPOTS)
