"""When two tools, or a tool and a person, mean one kernel although they spell it differently."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from perfclinic.selection.pool import grouped

NOISE = re.compile(r"^void |(?:<unnamed>|\(anonymous namespace\))::|(?: \[clone )?\.kd\]?$")
# Demanglers differ in casts and suffixes of constants, qualifiers, namespaces and the numbering of lambdas.
CAST = re.compile(r"\([\w: ]{1,200}\)(?=-?\d)")
WORD = re.compile(r"(?<!\w)(?:(-?\d+)[uUlL]*|(\w+))(?!\w|::)|\*")
SYNONYMS = {"true": "1", "false": "0", "const": "", "instance": "", "__restrict__": "", "void": ""}
MANGLED = re.compile(r"_ZN?L?(?=\d)")
LENGTH = re.compile(r"\d{1,4}")


class Spelling(NamedTuple):
    path: tuple[str, ...]  # The namespaces, then the function.
    arguments: tuple[str, ...] | None  # Of the template, else of the function. None where they are left out.
    is_cut: bool = False

    def may_be(self, other: "Spelling") -> bool:
        if any(ours != theirs for ours, theirs in zip(self.path[::-1], other.path[::-1], strict=False)):
            return False
        if self.arguments is None or other.arguments is None:
            return True
        if self.is_cut or other.is_cut:
            return all(ours == theirs for ours, theirs in zip(self.arguments, other.arguments, strict=False))
        return self.arguments == other.arguments


def same_kernels(ours: Collection[str], theirs: Collection[str]) -> dict[str, str]:
    """Their name for each of ours. A name that could stand for either of two kernels stands for neither."""
    pairs = {name: name for name in ours if name in theirs}
    others = grouped((name for name in theirs if name not in pairs), lambda name: _spelling(name).path[-1])
    fits = [
        (name, other)
        for name in ours
        if name not in pairs
        for other in others.get(_spelling(name).path[-1], ())
        if _spelling(name).may_be(_spelling(other))
    ]
    here, there = grouped(fits, lambda fit: fit[0]), grouped(fits, lambda fit: fit[1])
    return pairs | {name: other for name, other in fits if len(here[name]) == len(there[other]) == 1}


@lru_cache(maxsize=4096)
def _spelling(name: str) -> Spelling:
    if mangled := MANGLED.match(name):
        return Spelling(_mangled_path(name, mangled.end(), is_nested="N" in mangled[0]), None)
    name = NOISE.sub("", name.strip())
    function = re.split(r"[<(]", name, maxsplit=1)[0]
    path, rest = tuple(function.strip().split("::")), name[len(function) :]
    if not rest:
        return Spelling(path, None)
    # NVIDIA's tools write a template's parameters as T1, T2 and so on, so only its arguments are compared.
    arguments, is_cut = _bracketed(CAST.sub("", rest))
    found = (match[1] or match[0] for match in WORD.finditer(arguments))
    words = [word for word in (SYNONYMS.get(word, word) for word in found) if word]
    return Spelling(path, tuple(words[:-1] if is_cut else words), is_cut)


def _bracketed(text: str) -> tuple[str, bool]:
    """Up to the bracket that closes the first, and whether the name was cut off before that."""
    depth = 0
    for bracket in re.finditer(r"[<(]|([>)])", text):
        depth += -1 if bracket[1] else 1
        if not depth:
            return text[: bracket.start()], False
    return text, True


def _mangled_path(name: str, place: int, *, is_nested: bool) -> tuple[str, ...]:
    """Each part has its length in front, as in _ZN3app4stepEPd."""
    path: list[str] = []
    while (is_nested or not path) and (length := LENGTH.match(name, place)):
        place = length.end() + int(length[0])
        path.append(name[length.end() : place])
    return tuple(part for part in path if not part.startswith("_GLOBAL__N")) or (name,)
