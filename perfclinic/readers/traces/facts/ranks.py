"""What a trace says of its MPI ranks, under the names that TALP and mpiP use."""

from statistics import fmean, pstdev

from perfclinic.model.facts import Bound, Run
from perfclinic.model.trace import Bin, Summary
from perfclinic.readers.reader import Collector
from perfclinic.readers.traces.analyses import efficiencies
from perfclinic.readers.traces.otf2.caveats import misses_sendrecv


def add_ranks(out: Collector, run: Run, trace: Summary) -> None:
    _add_messages(out, run, trace)
    found = efficiencies(trace)
    if not (ranks := found.ranks):
        for reason in found.unknown[:1] if trace.ranks > 1 else ():
            out.warn(reason)
        return
    for note in ranks.notes:
        out.warn(note)
    for metric, value in (
        ("mpi_efficiency", ranks.parallel_efficiency),
        ("load_balance", ranks.load_balance),
        ("communication_efficiency", ranks.communication_efficiency),
    ):
        out.add(run, metric, value, None, place=ranks.window)
    if run.threads == 1:
        _add_spread(out, run, trace)


def _add_spread(out: Collector, run: Run, trace: Summary) -> None:
    """One figure stands for the ranks' useful times, of which there may be thousands."""
    useful = []
    for main in (location for location in trace.locations if not (location.thread or location.accelerator)):
        stretch = main.window or main
        useful.append(
            stretch.end - stretch.start - stretch.time.get("mpi", 0) - stretch.time.get("overhead", 0)
        )
    if len(useful) == trace.ranks and (mean := fmean(useful)) > 0:
        out.add(run, "task_spread", pstdev(useful) / mean, None, place="each rank's useful time as one task")


def _add_messages(out: Collector, run: Run, trace: Summary) -> None:
    if not (total := trace.messages):
        return
    bound: Bound = "lower" if misses_sendrecv(trace) else "exact"
    out.add(run, "messages", total, None, place="point-to-point sends", bound=bound)
    out.add(run, "message_bytes", trace.message_bytes, None, place="point-to-point sends", bound=bound)
    if bound == "exact" and (sizes := middle_bin(trace)):  # The unseen messages may be most of them.
        place = f"mean of the messages of {sizes.low:,} to {sizes.high - 1:,} bytes"
        out.add(run, "middle_message_size", sizes.total / sizes.count, None, place=place)


def middle_bin(trace: Summary) -> Bin | None:
    passed, total = 0, trace.messages
    for sizes in trace.message_sizes:
        if (passed := passed + sizes.count) >= total / 2:  # The lower of two, as in the median.
            return sizes
    return None
