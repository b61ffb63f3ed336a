"""What samples and the kernel's counts say to the I/O questions without a log, and where in the code."""

from collections.abc import Iterator, Sequence

from perfclinic.model.call_tree import FEWEST_SAMPLES, FILES, Activity
from perfclinic.model.facts import Fact
from perfclinic.model.margins import error_of
from perfclinic.model.time_spent import Spot
from perfclinic.rubrics.budget.account import Account, accounts_of
from perfclinic.rubrics.figures import Locate, derived, first
from perfclinic.rubrics.spots import spots
from perfclinic.selection.pool import Pool

LEAST_SHARE = 0.1  # With less I/O there is nothing to explain.
# A request under a page costs mostly its call. Drishti's limit is 1 MiB; a mean between them says little.
SMALL, LARGE = 2048, 2**20
PARTS_OF_IO: dict[str, Activity] = {"meta_share_of_io": "metadata", "text_share_of_io": "text"}
COUNTS: dict[Activity, tuple[str, str]] = {
    "read": ("read_calls", "call_bytes_read"),
    "write": ("write_calls", "call_bytes_written"),
}


def io_account(pool: Pool) -> Account | None:
    """The run on most workers, if file access takes a notable part of it."""
    account = next(reversed(accounts_of(pool)), None)
    if account and account.seconds(*FILES) / account.tree.period >= FEWEST_SAMPLES:
        return account if _share(account) >= LEAST_SHARE else None
    return None


def _share(account: Account) -> float:
    """The slowest worker's, of the runtime, with its part of the time that it was blocked."""
    paths = list(account.tree.doing(*FILES))
    each = (
        sum(p.samples[n] for p in paths) / worker.threads for n, worker in enumerate(account.tree.workers)
    )
    blocked = account.ledger["io"] / account.seconds(*FILES)
    return min(1, max(each) * account.tree.period * blocked / account.of.wall_time.value)


def measure(pool: Pool) -> Iterator[Fact]:
    if not (account := io_account(pool)):
        return
    of, whole = account.of, account.seconds(*FILES)
    yield derived(pool, "io_is_sampled", 1, "there is no log of the I/O", of.samples)
    share, how = _share(account), "slowest worker's time in file access ÷ runtime"
    error = error_of(share, of.samples.value)
    yield derived(pool, "slowest_io_share", share, how, of.samples, of.wall_time, error=error)
    for metric, activity in PARTS_OF_IO.items():
        share = account.seconds(activity) / whole
        error = error_of(share, whole / of.tree.period)
        yield derived(
            pool, metric, share, "sampled time in those calls ÷ in all file access", of.samples, error=error
        )
    # No file can have had more than all of it, and that matters only in a long run.
    seconds = min(account.seconds("metadata"), 30)
    yield derived(
        pool, "largest_meta_time", seconds, "at most the time in all such calls", of.samples, bound="upper"
    )
    yield from filter(None, [first(pool, pool.runs.values(), "files_used")])
    for way in COUNTS:
        yield from _requests(pool, account, way)
    if account.ranks == 1:
        for metric in (
            "independent_reads",
            "independent_writes",
            "small_shared_reads",
            "small_shared_writes",
        ):
            yield derived(pool, metric, 0, "one process shares no file", of.samples)


def _requests(pool: Pool, account: Account, way: Activity) -> Iterator[Fact]:
    of = account.of
    timed = (run for run in pool.runs_with(COUNTS[way][0], "scaling") if run.workers == of.workers)
    calls, volume = (pool.of(run, metric) for run in [next(timed, of.run)] for metric in COUNTS[way])
    if account.seconds(way) < 0.25 * account.seconds(*FILES):
        yield derived(pool, f"small_{way}_share", 0, f"little of the I/O time is in {way}s", of.samples)
    elif calls and volume and calls.value and volume.value / calls.value < SMALL:
        small, how = calls.value - volume.value / LARGE, "calls − data ÷ 1 MiB, as no more can be larger"
        yield derived(pool, f"small_{way}s", small, how, calls, volume, bound="lower")
        yield derived(
            pool, f"small_{way}_share", small / calls.value, f"({how}) ÷ calls", calls, volume, bound="lower"
        )


def _in(*activities: Activity) -> Locate:
    def locate(pool: Pool) -> Sequence[Spot]:
        account = io_account(pool)
        return spots(pool, account.of, account.sampled(*activities).items(), activities[0]) if account else ()

    return locate


SPOTS: dict[str, Locate] = {
    **dict.fromkeys(("d-time", "d-volume", "d-funnel", "d-repeat"), _in("read", "write", "text", "metadata")),
    **dict.fromkeys(("d-metadata", "d-reopen", "d-files"), _in("metadata")),
    **dict.fromkeys(("d-small", "d-collective", "d-random", "d-align", "d-stripe"), _in("write", "read")),
    "d-stdio": _in("text"),
}
