"""A summary with every part filled in, of any number of ranks."""

from dataclasses import replace

from perfclinic.model.trace import SLICES, Loop, Matrix
from tests.traces.summaries import binned, region, summary, thread


def ring(ranks=4, name="solve"):
    """In 100 s, rank 1 computes for 80 and the others for 40. Each sends to the next, rank 2 most bytes."""
    threads = [_rank(rank, [200, 600] if rank == 1 else [200, 200]) for rank in range(ranks)]
    sent = [[3000] if rank == 2 else [8, 8] for rank in range(ranks)]
    receivers = (*range(1, ranks), 0)
    matrix = Matrix(tuple(range(ranks)), receivers, tuple(map(len, sent)), tuple(map(sum, sent)))
    sizes = binned(size for each in sent for size in each)
    whole = summary(*threads, matrix=matrix, message_sizes=sizes, events=10 * ranks)
    regions = list(whole.regions)
    solves = binned([600, *[200] * (2 * ranks - 1)])
    regions[region("solve")] = replace(regions[region("solve")], name=name, durations=solves)
    return replace(whole, regions=tuple(regions))


def _rank(rank, solves):
    waits = [(1000 - sum(solves)) // 2] * 2
    location = thread(rank, solve=solves, MPI_Recv=waits)
    slices = {kind: (ticks // SLICES,) * SLICES for kind, ticks in location.time.items()}
    return replace(location, slices=slices, loop=Loop(None, (region("solve"), region("MPI_Recv")), 2, 1000))
