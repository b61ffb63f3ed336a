"""A thread's events in order. The package's own iterator stops early on some whole traces."""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from perfclinic.readers.traces.otf2.layout import MOST_DEPTH


def event_ids(thread: Any) -> Iterator[int]:
    """A broken structure yields too few or too many, so the caller checks the count."""
    bodies = {_key(each.id): ([_key(token) for token in each.tokens], 1) for each in thread.sequences}
    bodies |= {_key(loop.id): ([_key(loop.sequence.id)], loop.nb_iterations) for loop in thread.loops}
    stack: list[Iterator[tuple[str, int]]] = [iter(_root(thread))]
    while 0 < len(stack) <= MOST_DEPTH:
        for token in stack[-1]:
            if token[0] == "EVENT":
                yield token[1]
            elif token in bodies:
                stack.append(chain.from_iterable(repeat(*bodies[token])))
                break
        else:
            stack.pop()


def _root(thread: Any) -> list[tuple[str, int]]:
    """The sequence that no other holds, and that lasts as long as the thread."""
    held = {_key(token) for sequence in thread.sequences for token in sequence.tokens}
    length = thread.finish_timestamp - thread.starting_timestamp
    return [
        _key(sequence.id)
        for sequence in thread.sequences
        if _key(sequence.id) not in held and sequence.n_iterations == 1 and sequence.durations[0] == length
    ][:1]


def _key(token: Any) -> tuple[str, int]:
    return token.type.name, token.id
