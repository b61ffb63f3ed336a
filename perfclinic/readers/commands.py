"""What a command line says about its program and the cores it ran on. Doubt gives no count."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from perfclinic.model.facts import Run
from perfclinic.readers.reader import Collector

# For each count, the names that people give it, in lower case and without separators.
COUNT_NAMES = {
    "threads": r"(omp|openmp|julia)?(n|num|numberof)?(omp|openmp)?threads?(count|pertask|perrank)?|ntomp",
    "ranks": r"(n|num|numberof)?(mpi)?(ranks?|procs?|process(es)?)(count)?|(n|mpi|slurmn)tasks|np",
    "cores": r"(n|num|numberof|total)?(cores?|cpus)(count)?",
    "nodes": r"(slurm(job)?)?(n|num|numberof)?nodes?(count)?",
}
MOST_CORES = 10**7

_MPI = {"-n": "ranks", "-np": "ranks", "--np": "ranks", "--n": "ranks"}
_SRUN = {"-n": "ranks", "--ntasks": "ranks", "-N": "nodes", "--nodes": "nodes", "-c": "width"}
LAUNCHERS = {
    **dict.fromkeys(
        ("mpirun", "mpiexec", "mpiexec.hydra", "orterun", "prterun", "ibrun", "likwid-mpirun"), _MPI
    ),
    "srun": _SRUN | {"--cpus-per-task": "width", "--ntasks-per-node": "per_node"},
    "aprun": {"-n": "ranks", "-d": "width"},
    "jsrun": {},
}
CHORES = frozenset({
    "echo", "printf", "date", "cd", "tee", "grep", "tail", "cat", "set", "module", "for", "sleep", "mkdir",
    "rm", "cp", "mv",
})  # fmt: skip
_WRAPPERS = re.compile(r"g?time|env|exec|nice|nohup|numactl|taskset|timeout|stdbuf|likwid-pin|(ba|z)?sh")
_INTERPRETERS = re.compile(r"python[\d.]*|julia|Rscript|perl")
PROFILERS = re.compile(
    r"likwid-(perfctr|bench|mpirun)|perf|ncu|nv-nsight-cu-cli|nsys|nvprof|vtune|amplxe-cl|aps|map|perf-report"
    r"|rocprof\S*|omniperf|valgrind|scalasca|scan|eztrace|tau_exec|hpcrun|gdb|strace|ior|maqao|toplev(\.py)?"
)
_CONTAINERS = re.compile(r"apptainer|singularity|docker|podman|conda|mamba|uv|pixi|poetry")
_VALUED = {"time": "-o -f", "gtime": "-o -f", "likwid-pin": "-c -C -s", "env": "-u -C", "timeout": "-s",
           "numactl": "-i -m -N -C --interleave --membind --cpunodebind --physcpubind"}  # fmt: skip
_FLAGS = re.compile(
    r"-[vlu]|--(verbose|oversubscribe|allow-run-as-root|exclusive|exact|overlap|label|unbuffered"
    r"|report-bindings|use-hwthread-cpus|localalloc|portability|append)"
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*")
_THREADS = re.compile(r"(?:\bOMP_NUM_THREADS|\s--?(?:n|num[-_])?threads|\s-ntomp)[= ](\S+)")
_RANKS = re.compile(r"\s-ntmpi[= ](\S+)")  # GROMACS starts these ranks itself.


class Counts(NamedTuple):
    cores: int | None = None
    nodes: int | None = None
    ranks: int | None = None
    threads: int | None = None


class Statement(NamedTuple):
    """One mention of a count. "launched" says that there were ranks, whether or not it says how many."""

    name: str
    value: int | None  # None where it is not a plain number, such as $N.
    line: int | None = None


def count_named(name: str) -> str | None:
    bare = re.sub(r"[\s_-]", "", name.lower())
    return next((count for count, names in COUNT_NAMES.items() if re.fullmatch(names, bare)), None)


def whole(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,7}", text) and int(text) else None


def program_of(command: str) -> str:
    """The base name of what ran, behind launchers, wrappers and interpreters."""
    return _walk(command)[0]


def call_of(command: str) -> tuple[str, list[str]]:
    """The program's name, behind profilers too, and its arguments. Empty where it cannot be told."""
    name, _, arguments = _walk(command)
    if PROFILERS.fullmatch(name) or _CONTAINERS.fullmatch(name):
        # Their options are too many to know, so the program is what follows -- or looks like one.
        starts = [i + 1 for i, word in enumerate(arguments) if word == "--"] or [
            i
            for i, word in enumerate(arguments)
            if (word.startswith("./") or word in LAUNCHERS or _INTERPRETERS.fullmatch(word))
            and not re.search(r"^-.*(o|output|r|dir|file)$", arguments[i - 1] if i else "")
            and not word.endswith((".sif", ".simg"))
        ]
        return call_of(" ".join(arguments[starts[0] :])) if starts else ("", [])
    is_helper = name in LAUNCHERS or _WRAPPERS.fullmatch(name) or _INTERPRETERS.fullmatch(name)
    return ("", []) if is_helper or "$" in name else (name, arguments)


def launcher_of(command: str) -> str:
    names = (word.rpartition("/")[2] for word in _words(command))
    return next((name for name in names if name in LAUNCHERS), "")


def statements_in(command: str, line: int | None = None) -> list[Statement]:
    found = _walk(command)[1]
    found += [("threads", whole(value)) for value in _THREADS.findall(" ".join(_words(command)))]
    found += [("ranks", whole(value)) for value in _RANKS.findall(" ".join(_words(command)))]
    return [Statement(count, value, line) for count, value in found]


def counts_from(statements: Iterable[Statement]) -> Counts:
    values: dict[str, set[int | None]] = {}
    for statement in statements:
        values.setdefault(statement.name, set()).add(statement.value)
    if any(len(found) > 1 or None in found for found in values.values()):
        return Counts()
    said = {count: found.pop() or 0 for count, found in values.items()}
    nodes, cores, threads = said.get("nodes"), said.get("cores"), said.get("threads") or said.get("width")
    ranks = said.get("ranks") or said.get("per_node", 0) * (nodes or 0) or None
    if not ranks and ("launched" in said or (nodes or 1) > 1):
        return Counts(cores, nodes)  # Threads alone would pass for all of the cores.
    product = (ranks or 1) * (threads or 1) if ranks or threads else None
    total = cores or product
    if total and (total != (product or total) or not (nodes or 1) <= total <= MOST_CORES):
        return Counts()
    return Counts(total, nodes, ranks, threads)


def add_counts(out: Collector, run: Run, statements: list[Statement], place: str = "") -> None:
    """Gives the run its counts, as facts that cite the line which states them."""
    counts = counts_from(statements)
    out.amend(run, **counts._asdict())
    lines = {statement.name: statement.line for statement in statements}
    line = next((lines[count] for count in ("cores", "ranks", "threads", "width") if count in lines), None)
    product = f"{counts.ranks} × {counts.threads} threads" if counts.ranks and counts.threads else ""
    out.add(run, "cores", counts.cores, line or lines.get("per_node"), place=place, text=product)
    out.add(run, "nodes", counts.nodes, lines.get("nodes"), place=place)


def _words(command: str) -> list[str]:
    return re.sub(r"[\"'();]", " ", command[:4000]).split()


def _walk(command: str) -> tuple[str, list[tuple[str, int | None]], list[str]]:
    words, wrapper = _words(command)[::-1], ""
    found: list[tuple[str, int | None]] = []
    while words:
        word = words.pop()
        name = word.rpartition("/")[2]
        if word.startswith("-"):
            found += _option(word, words, wrapper)
        elif name in LAUNCHERS:
            wrapper = name
            found.append(("launched", 1))
        elif _WRAPPERS.fullmatch(name) or _INTERPRETERS.fullmatch(name):
            wrapper = name
        elif not (_ASSIGNMENT.fullmatch(word) or re.fullmatch(r"export|&&|\d[\d,.-]*[smh]?|0x\w+", word)):
            # A second program, as in `mpirun -np 2 a : -np 6 b`, has ranks of its own.
            more = (":" in words and wrapper in LAUNCHERS) or any(rest in LAUNCHERS for rest in words)
            return name, [*found, ("ranks", None)] if more else found, words[::-1]
    return wrapper, found, []


def _option(word: str, words: list[str], wrapper: str) -> list[tuple[str, int | None]]:
    """Takes the option's value off the words, which are in reverse."""
    joined = re.fullmatch(r"(-[\w-]+)=(.*)", word) or re.fullmatch(r"(-[nNcd])(\d.*)", word)
    option, value = joined.groups() if joined else (word, "")
    takes_value = wrapper in LAUNCHERS or option in _VALUED.get(wrapper, "").split()
    if not joined and takes_value and not (wrapper in LAUNCHERS and _FLAGS.fullmatch(option)):
        for _ in range(2 if option.lstrip("-") in ("mca", "genv", "env") else 1):
            if words and not words[-1].startswith(("-", "./") if wrapper in LAUNCHERS else "-"):
                value = words.pop()
                if "=" in value:
                    break
    count = LAUNCHERS.get(wrapper, {}).get(option)
    return [(count, whole(value))] if count else []
