"""Names of functions and kernels, which C++ templates can make thousands of characters long."""

from collections.abc import Iterable
from itertools import pairwise

BEFORE, AFTER = 10, 14  # Characters shown round a difference.


def shortened(name: str, most: int = 160) -> str:
    """The middle goes, since instances of one template often differ only near the end."""
    return name if len(name) <= most else f"{name[: most * 2 // 3]} … {name[-(most // 3) :]}"


def told_apart(name: str, others: Iterable[str], most: int = 160) -> str:
    """Shortened, but never to the same text as one of the others: the places where they differ stay."""
    short = shortened(name, most)
    alike = sorted({name, *(other for other in others if shortened(other, most) == short)})
    if len(alike) == 1:
        return short
    pieces = [[0, most // 2]]
    for place in sorted(_first_difference(*pair) for pair in pairwise(alike)):
        if place - BEFORE <= pieces[-1][1]:
            pieces[-1][1] = max(pieces[-1][1], place + AFTER)
        else:
            pieces.append([place - BEFORE, place + AFTER])
    shown = " … ".join(name[start:end] for start, end in pieces if start < len(name))
    return f"{shown} …" if pieces[-1][1] < len(name) else shown


def _first_difference(one: str, other: str) -> int:
    differing = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
