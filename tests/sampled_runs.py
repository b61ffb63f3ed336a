"""Hand-made profiles. A sample stands for 1 ms, so a worker that is never idle has 1,000 in a second."""

from perfclinic.model.call_tree import CallTree, Frame, Path, Worker
from perfclinic.readers.samples.profile_file import FORMAT, Heading, profile_text


def path(stack, *samples, activity="work", **details):
    """A stack is written as "main:3 fill:7 @write", where @ marks a library's function."""
    return stack, activity, samples, details


def profile(*paths, ranks=1, threads=1, wall_time=1.0, cpu_time=None, workers=None, **traits):
    frames, made = {}, []
    for stack, activity, samples, details in paths:
        indices = tuple(frames.setdefault(_frame(word), len(frames)) for word in stack.split())
        made.append(Path(indices, activity, samples, **details))
    workers = workers or [Worker(rank, thread == 0) for rank in range(ranks) for thread in range(threads)]
    tree = CallTree("perf", 0.001, tuple(workers), tuple(frames), tuple(made), **traits)
    return profile_text(Heading(FORMAT, "./app", ranks, threads, wall_time, tree, cpu_time))


def _frame(word):
    name, _, line = word.partition(":")
    if name.startswith("@"):
        return Frame(name[1:], "libc.so.6")
    return Frame(name, "app", "app.c" if line else "", int(line or 0), is_own=True)
