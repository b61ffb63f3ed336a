"""Which of the threads that were sampled are a run's workers."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from perfclinic.model.call_tree import Worker
from perfclinic.readers.samples.stacks import POOLED, Thread

SLIGHT = 0.03  # Of the busiest one's samples. A launcher or a progress thread stays under this.


def workers_among(
    samples: Mapping[Thread, float], ranks: int, threads: int
) -> tuple[list[Worker], dict[Thread, int]]:
    """The workers, and the one that each thread counts for. A launcher's threads count for none."""
    processes: dict[int, dict[Thread, float]] = defaultdict(dict)
    for thread in sorted(samples):
        processes[thread.process][thread] = samples[thread]
    totals = Counter({process: sum(own.values()) for process, own in processes.items()})
    most = max(totals.values(), default=0)
    busy = [process for process in processes if totals[process] >= SLIGHT * most]
    if ranks > 1 and len(processes) == 1 and threads == 1:  # As GROMACS's thread-MPI has them.
        leading = sorted(thread for thread, _ in Counter(samples).most_common(ranks))
        return [Worker(rank) for rank in range(len(leading))], {t: rank for rank, t in enumerate(leading)}
    if ranks > 1:
        busy = sorted(process for process, _ in totals.most_common(ranks))
    elif len(busy) > threads + 1:  # Started one after another, so that none is a worker for the whole run.
        first, *later = processes
        pooled = {thread: 1 for process in later for thread in processes[process]}
        return [Worker(0), Worker(1, threads=threads)], dict.fromkeys(processes[first], 0) | pooled
    workers: list[Worker] = []
    positions: dict[Thread, int] = {}
    for number, process in enumerate(busy):
        for worker, members in _team(number, processes[process], threads):
            positions |= dict.fromkeys(members, len(workers))
            workers.append(worker)
    return workers, positions


def _team(process: int, samples: Mapping[Thread, float], threads: int) -> list[tuple[Worker, list[Thread]]]:
    others = [thread for thread in samples if thread.id != thread.process]
    most = max(samples.values())
    busy = [thread for thread in others if samples[thread] >= SLIGHT * most]
    slight = [thread for thread in others if thread not in busy]
    main = [thread for thread in samples if thread.id == thread.process]
    is_turned_over = len(busy) > threads or sum(samples[thread] for thread in slight) > 0.1 * most
    if is_turned_over or any(thread.id == POOLED for thread in busy):
        # The first thread may take a share of the work, or only start the others and wait.
        shares = sum(samples[t] for t in main) > 0.25 * sum(samples[t] for t in others) / threads
        count = max(1, threads - 1) if shares and not is_turned_over else threads
        return [(Worker(process), main), (Worker(process, is_main=False, threads=count), others)]
    return [
        (Worker(process), main + slight),
        *((Worker(process, is_main=False), [thread]) for thread in busy),
    ]
