"""What the I/O evidence leaves open. Each doubt widens the range of shares that the one before it gave."""

from collections.abc import Iterator, Sequence

from perfclinic.model.facts import Fact, Run
from perfclinic.model.margins import error_of
from perfclinic.rubrics.io.shares import exact
from perfclinic.rubrics.ranges import COARSE, Doubt, open_doubt
from perfclinic.selection.pool import Pool

ROUNDING = 1.01  # Of a time and a runtime that were printed apart.


def doubts_about(pool: Pool, parts: Sequence[Fact], run: Run | None, *, slowest: bool) -> Iterator[Doubt]:
    """`parts` add up to the scored share. Without a run they were typed, and are taken as they stand."""
    least = most = sum(part.value for part in parts)
    if run and slowest and (doubt := _between_ranks(pool, run, least)):
        least, most = 1 - doubt.most, 1 - doubt.least
        yield doubt
    if least > ROUNDING:
        least, because = 0, "the time in I/O exceeds the runtime, as it can when threads do I/O at once"
        cure = "Check that the times and the runtime are of one run. If threads do I/O, record a trace."
        yield Doubt(1 - most, 1 - least, because, cure)
    if run and (runtime := pool.of(run, "elapsed")) and (excess := pool.of(run, "runtime_excess")) and most:
        shortest = runtime.value - excess.value
        most = most * runtime.value / shortest if shortest > 0 else 1
        because = f"the log gives the runtime in whole seconds, up to {excess.value:g} s too long"
        cure = "Record a longer run, or use Darshan 3.4.1 or later, which times the run exactly."
        yield Doubt(1 - most, 1 - least, because, cure)
    if any(part.bound == "lower" for part in parts):
        cure = "Measure the I/O time in full: the warning on the file says what is missing."
        yield Doubt(0, 1 - least, "some I/O time is missing from the evidence", cure)


def with_sampling_error(pool: Pool, score: Fact, run: Run | None, doubts: Sequence[Doubt]) -> Sequence[Doubt]:
    """Alone, it is worth a word only where it could change the verdict."""
    if (
        not (run and run.id in pool.trees and (samples := pool.of(run, "samples")))
        or pool.trees[run.id].is_instrumented
    ):
        return doubts
    least = min([score.value, *(doubt.least for doubt in doubts)])
    most = max([score.value, *(doubt.most for doubt in doubts)])
    widened = Doubt(
        least - error_of(least, samples.value),
        most + error_of(most, samples.value),
        f"the profile has only {samples.value:,.0f} samples",
        "Sample a longer run, or time the calls with Darshan.",
    )
    matters = most - least > COARSE or open_doubt([widened], pool.method.bands("io"))
    return [*doubts, widened] if matters else doubts


def _between_ranks(pool: Pool, run: Run, share: float) -> Doubt | None:
    runtime, mean = pool.of(run, "elapsed"), pool.of(run, "io_fraction")
    shortest, longest = pool.of(run, "least_busiest_time"), pool.of(run, "most_busiest_time")
    if not mean:
        return None
    if runtime and shortest and longest:
        least, most = shortest.value / runtime.value, longest.value / runtime.value
        if pool.of(run, "trace_events"):
            because = "a rank's threads may have done their I/O at once or in turn"
            cure = "Look at the trace's timeline, and type the time in which any thread reads or writes."
        elif pool.of(run, "samples"):
            because = "the profile cannot see what an idle thread or rank waits for, and that may be a file"
            cure = "Measure a longer run, in which start-up matters less, or time the calls with Darshan."
        else:
            least = max(least, mean.value)
            because = "the records of shared files give the slowest rank's reading and writing only in part"
            cure = "Record the run again with DARSHAN_DISABLE_SHARED_REDUCTION=1, to keep the ranks apart."
    else:
        least, most = mean.value, mean.value * (run.ranks or 1)
        if runtime and (slowest := exact(pool, run, "slowest_io_time")):
            most = min(most, slowest.value / runtime.value)
        because = "only the mean over ranks is known, and one rank may do all the I/O"
        cure = (
            "Add a Darshan log, or the text of darshan-parser without --total. "
            "If the ranks share their I/O evenly, choose the mean instead."
        )
    return Doubt(1 - max(most, share), 1 - min(least, share), because, cure)
