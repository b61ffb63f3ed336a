"""What the words of one column's header say about it."""

import re
from functools import lru_cache

from perfclinic.model.units.durations import TIME_UNITS
from perfclinic.readers.tables.outcomes import names_status
from perfclinic.readers.tables.time_headers import timed
from perfclinic.readers.tables.words import BRACKETS, Meaning, word_set, words_of

_COUNTED = {
    "threads": word_set("thread threads thr omp openmp nt hilos"),
    "ranks": word_set(
        "rank ranks mpi task tasks process processes proc procs np pe pes prozesse processus procesos"
    ),
    "cores": word_set(
        "core cores cpu cpus processor processors p workers kerne coeurs cœurs nucleos prozessoren"
    ),
    "nodes": word_set("node nodes hosts knoten noeuds nœuds nodos"),
}
_NOUNS = {noun: role for role, nouns in _COUNTED.items() for noun in nouns}
_ABOUT_COUNTS = word_set(
    "n no nr nb num number of count counts total used alloc allocated physical the slurm anzahl de"
)
_PER_NODE = {"ranks": "ranks_per_node", "cores": "cores_per_node"}
SHARES = {"per node": "nodes", "per core": "cores", "per rank": "ranks", "per thread": "threads"}
SIZE_WORDS = word_set("size atoms particles cells elements dof dofs unknowns points gridpoints workload")
_ABOUT_SIZES = word_set("problem relative rel grid mesh input system global work factor")
MEMORY_WORDS = word_set("memory mem rss maxrss hwm vmhwm ram")
_PEAK = word_set("rss maxrss hwm vmhwm peak max maximum")
_NOT_PEAK = word_set(
    "node total sum requested req limit available free bandwidth bw virtual gpu ave average mean"
)
_NOT_PARALLEL = word_set("cpu memory mem energy power cache vector vectorisation communication comm ideal")
_SIZE_UNIT = re.compile(
    r"(?<![a-z])(?:[kmgt]i?b|[kmgt]?bytes)(?![a-z])|(?<=[(\[])[bkmgt](?=[)\]])", re.IGNORECASE
)


@lru_cache(maxsize=4096)
def meaning_of(header: str) -> Meaning:
    if header.count(" ") > 10:  # A sentence.
        return Meaning()
    words, main = words_of(header), words_of(BRACKETS.sub(" ", header[:120]))
    found = set(words)
    if len(main) > 7:
        return Meaning()
    if found & {"efficiency", "eff", "effizienz", "efficacite"} or main == ["e"]:
        return Meaning("ignored" if found & _NOT_PARALLEL else "efficiency")
    if found & MEMORY_WORDS:
        unit = _SIZE_UNIT.search(header)
        peak = found & _PEAK and not found & _NOT_PEAK
        return Meaning("memory" if peak else "ignored", unit[0] if unit else "")
    if names_status(found):
        return Meaning("status")
    # sacct's TotalCPU is a time.
    if (
        words != ["total", "cpu"]
        and not found & {*TIME_UNITS, "percent"}
        and (role := _counted(words) or _counted(main))
    ):
        return Meaning(role)
    return _sized(words, main) or timed(header[:120])


def _sized(words: list[str], main: list[str]) -> Meaning | None:
    """A size, whose unit is a key of SHARES if it is that of each node, core or rank."""
    if "per" not in words:
        return Meaning("size") if _names_size(main) else None
    at = words.index("per")
    within = _counted(words[at + 1 :]) or (_counted(main[at + 1 :]) if "per" in main else None)
    unit = next((unit for unit, role in SHARES.items() if role == within), None)
    return Meaning("size", unit) if unit and _names_size(words[:at]) else None


def _names_size(words: list[str]) -> bool:
    sized = {word.removeprefix("n") if word[1:] in SIZE_WORDS else word for word in words}
    return bool(sized & SIZE_WORDS) and sized <= SIZE_WORDS | _ABOUT_SIZES | _ABOUT_COUNTS


def _counted(words: list[str]) -> str | None:
    if words in (["ppn"], ["rpn"]):
        return "ranks_per_node"
    if "per" in words:
        what, within = _counted(words[: words.index("per")]), _counted(words[words.index("per") + 1 :])
        if within == "nodes":
            return _PER_NODE.get("cores" if what == "threads" else what or "")
        return "threads" if within == "ranks" and what in ("threads", "cores") else None
    roles = {_noun(word) for word in words if word not in _ABOUT_COUNTS}
    if roles == {"threads"} and "total" in words:
        return "cores"
    return "cores" if roles == {"cores", "threads"} else roles.pop() if len(roles) == 1 else None


def _noun(word: str) -> str | None:
    return _NOUNS.get(word) or _NOUNS.get(re.sub(r"^(?:number|num|alloc|mpi|omp|n)|count$", "", word))
