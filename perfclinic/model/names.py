"""Names of functions and kernels, which C++ templates can make thousands of characters long."""

import re
from collections.abc import Iterable
from itertools import pairwise

BEFORE, AFTER = 10, 14  # Characters shown round a difference.
# An operator's name may hold brackets that do not pair.
TOKEN = re.compile(r"\boperator ?(?:\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?)|->|\w+|.", re.DOTALL)
QUALIFIERS = re.compile(r"(?: const| volatile| &&?)+(?=::|$)|\[abi:\w+\]| \[clone [^]]*\]")
RETURN_TYPE = re.compile(r"^(?:(?!operator).)* (?=.*<…>$)")  # Only a template's name has one.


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


def bare(name: str) -> str:
    """A C++ function without its parameters and its templates' arguments. Other names stay as they are."""
    kept, depth = "", 0
    for token in TOKEN.findall(name.replace("(anonymous namespace)::", "")):
        if depth:
            depth += (token in ("<", "(")) - (token in (">", ")"))
        elif token in ("<", "(") and _is_after_name(kept):
            kept, depth = kept + ("<…>" if token == "<" else ""), 1
        else:
            kept += token
    return name if depth else RETURN_TYPE.sub("", QUALIFIERS.sub("", kept))


def _is_after_name(text: str) -> bool:
    """Unlike Python's `<module>` and `f.<locals>.g`, or a remark in brackets."""
    return bool(re.search(r"(?:[\w>)\]]|operator\W+)$", text[-14:]))


def tails(name: str) -> list[str]:
    """The bare name, then with ever fewer of its namespaces and classes."""
    words = bare(name).split("::")
    return ["::".join(words[start:]) for start in range(len(words))]


def function_name(name: str, others: Iterable[str], most: int) -> str:
    """Bare if it is long, unless that would make it one with another."""
    if len(name) <= most:
        return name
    if alike := [other for other in others if other != name and bare(other) == bare(name)]:
        return told_apart(name, alike, most)
    ends = tails(name)
    return next((end for end in ends if len(end) <= most), shortened(ends[-1], most))


def _first_difference(one: str, other: str) -> int:
    differing = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
