"""What a name says: counts, as in threads-16.txt or 4nodes/time.log, and the kind of scaling."""

import re
from collections import defaultdict

from perfclinic.model.facts import Run

WORDS = {
    "threads": r"omp[-_]?(?:num[-_]?)?threads|n?threads?|omp",
    "ranks": r"mpi[-_]?(?:ranks?|tasks?|procs?)|n?ranks?|n?tasks?|n?procs?|processes|np",
    "cores": r"n?cores?|n?cpus?",
    "nodes": r"n?nodes|(?<=\d)node|(?<=\d[-_ ])node",  # "node12" is a host.
    "size": r"size",
}
ANY_WORD = "|".join(f"(?P<{name}>{words})" for name, words in WORDS.items())
PIECE = re.compile(rf"(?<![a-z])(?:{ANY_WORD})(?![a-z])|(?P<number>\d+(?:\.\d+(?![a-z]))*)", re.IGNORECASE)
MOST = 10**6
SCALING = re.compile(
    r"(?<![a-z])(weak|strong)(?:[-_ ]?scal|(?![a-z]|[-_ ](?:form|field|coupl|interact|lens|shock)))",
    re.IGNORECASE,
)
DOUBTFUL = re.compile(r"(?<![a-z])nt[-_=]?\d+|\d+nt(?![a-z])", re.IGNORECASE)  # Threads, or time steps.
SERIAL = re.compile(
    r"(?:^|/)(?:serial(?:[-_]build)?/"
    r"|(?![^/]*(?:parallel|no[nt].serial))(?:[^/]*[^a-z/])?serial(?![a-z]))[^/]*$",
    re.IGNORECASE,
)


def counts_in(name: str) -> dict[str, int]:
    """Empty unless every count can be told for certain."""
    found: dict[str, set[int]] = defaultdict(set)
    for part in name.split("/"):
        if (pairs := _pairs(part)) is None:
            return {}
        for word, count in pairs:
            found[word].add(count)
    if any(len(counts) > 1 for counts in found.values()):
        return {}
    return {word: counts.pop() for word, counts in found.items()}


def _pairs(part: str) -> list[tuple[str, int]] | None:
    """Words go before their numbers throughout, or after them throughout. None if both would fit."""
    pieces = list(PIECE.finditer(part))
    before, after = (_paired(part, pieces, side) for side in (1, -1))
    if before and after and len(before) == len(after):
        # In rep1-threads-16 the 1 belongs to "rep"; in 2-threads-16 either could be the count.
        glued = [pairs for pairs in (before, after) if all(is_glued for *_, is_glued in pairs)]
        before, after = (glued[0], []) if len(glued) == 1 else (before, after)
        if after:
            return None
    return [(word, count) for word, count, _ in max(before, after, key=len)]


def _paired(part: str, pieces: list[re.Match[str]], side: int) -> list[tuple[str, int, bool]]:
    pairs = []
    for index, word in enumerate(pieces):
        if word.lastgroup == "number" or not 0 <= index + side < len(pieces):
            continue
        number = pieces[index + side]
        first, second = (word, number) if side > 0 else (number, word)
        gap = part[first.end() : second.start()]
        if not number[0].isdigit() or gap not in ("", "-", "_", "=", " ", "."):
            continue
        # A number that touches another word is that word's, unless it touches this one too.
        outside = part[number.end() :][:1] if side > 0 else part[: number.start()][-1:]
        is_range = side > 0 and re.match(r"(-to-|to|x|,)\d", part[number.end() :])
        in_range = int(number[0]) > 0 and (word.lastgroup == "size" or int(number[0]) < MOST)
        if in_range and not is_range and not (gap and outside.isalpha()):
            pairs.append((str(word.lastgroup), int(number[0]), not gap))
    return pairs


def scaling_named(run: Run) -> str:
    """Weak or strong, by the nearest name that says just one of them."""
    for name in (*(trait.value for trait in run.traits), *reversed(run.source.name.split("/"))):
        if kinds := {kind.lower() for kind in SCALING.findall(name)}:
            return kinds.pop() if len(kinds) == 1 else ""
    return ""
