"""What files and the request state of a workload, and when two statements conflict."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from perfclinic.model.facts import Part, Run
from perfclinic.readers.commands import call_of
from perfclinic.selection.names import PIECE

Key = tuple[Part, str]  # A part, and where it is stated. Only values with one key are compared.
Identity = Mapping[Key, str]  # What is missing is not known, and conflicts with nothing.

PROGRAM: Key = ("program", "command")
APPLICATION: Key = ("program", "application")  # As its own log names it.
VERSION: Key = ("build", "version")
BUILD: Key = ("build", "command")
INPUT: Key = ("input", "command")
SCRIPT: Key = ("job", "command")
ANY = "…"  # Stands for a number that is a count, or that changes from run to run.
NUMBER = re.compile(r"\d+")
_HIDING = re.compile(
    r"\b(?:sbatch|qsub|bsub|make +(?:run|bench\w*|test))\b|(?:^|\s)[\"./]*\$\{?(?:EXE|APP|BIN)"
)
_PROSE = re.compile(r"[A-Z][a-z]+ [a-z]+ [a-z]+")
_KIT = re.compile(r"(?:^|/)kit-\d+/results/")  # Its timings say "benchmark" for whatever the owner runs.
_SCRIPT = re.compile(r".*\.(?:(?:ba|c|z)?sh|slurm|sbatch|pbs|job)")
# What people append to a program's name: for a build of its own, or for one that a profiler needs.
_BUILDS = (
    r"mpi|omp|openmp|hybrid|serial|seq|par|cpu|gpu|cuda|hip|sycl|opt|O\d|debug|dbg|release|[sd]p|d|v\d+|old|new"
    r"|gcc|gnu|intel|icx|cray|clang|nvhpc|[ps]{1,2}(?:smp|opt)|std|gam|ncl"
)
_NEUTRAL = r"x|exe?|out|bin|scorep|inst|instr|instrumented|prof|pg|pat|tau|trace|traced|darshan|likwid"
_SUFFIX = re.compile(rf"(?<=..)[-_.+](?:({_BUILDS})|{_NEUTRAL})$", re.IGNORECASE)
# These options say where results go or which repeat this is, not what is solved.
_ASIDE = re.compile(
    r"-{1,2}(?:o|out(?:put)?(?:[-_]?(?:dir|file))?|log(?:[-_]?file)?|screen|seed|rep(?:eat)?|trial|run(?:[-_]?id)?"
    r"|tag|label)(=.*)?|\d?>>?(.+)?"
)


def stated_by(run: Run) -> dict[Key, str]:
    is_placeholder = run.command.removeprefix("./") == "benchmark" and _KIT.search(run.source.name)
    stated = {} if is_placeholder else dict(_of_command(run.command))
    for trait in run.traits:
        stated[trait.part, trait.name] = trait.value
    return stated


@lru_cache(maxsize=4096)
def _of_command(command: str) -> Identity:
    name, arguments = call_of(command)
    if not name:
        return {}
    program, build = program_and_build(name)
    stated = {SCRIPT: name} if _SCRIPT.fullmatch(name) else {PROGRAM: program, BUILD: build}
    return {key: value for key, value in (stated | {INPUT: _input(arguments)}).items() if value}


def program_and_build(name: str) -> tuple[str, str]:
    """heat_omp.x is the OpenMP build of heat."""
    builds: list[str] = []
    while suffix := _SUFFIX.search(name):
        name, builds = name[: suffix.start()], [*filter(None, [suffix[1]]), *builds]
    return name, " ".join(builds)


def _input(arguments: list[str]) -> str:
    kept, words = [], iter(arguments)
    for word in words:
        if word in ("|", "&&", "&"):
            break
        if not (aside := _ASIDE.fullmatch(word)):
            kept.append(word)
        elif not any(aside.groups()):
            next(words, "")
    return " ".join(word for word in kept if word != "<")


def is_of_hosts(key: Key) -> bool:
    return key[0] == "machine" and key[1].lower().startswith(("host", "node"))


def wording(key: Key, value: str) -> str:
    """What is left of a value without the numbers that may differ within one workload."""
    if key[0] == "job":
        return re.sub(r"([\W_])[\W_]+", r"\1", PIECE.sub("", value)).strip("-_.+ ")
    if is_of_hosts(key):  # cn1 and cn2 are one machine.
        return " ".join(sorted(set(re.findall(r"(?<![\w.-])[^\W\d_]+", value))))
    return NUMBER.sub(ANY, value) if key == INPUT else value


def conflict(one: Identity, other: Identity, *parts: Part) -> Key | None:
    """The first key, of these parts or any, on which both are known and differ."""
    shared = (key for key in one if key in other and (not parts or key[0] in parts))
    differing = [key for key in shared if not _agree(key, one[key], other[key])]
    return min(differing, key=lambda key: key[0] != "program", default=None)


def _agree(key: Key, one: str, other: str) -> bool:
    if key == PROGRAM:
        return one[:15].lower() == other[:15].lower()  # Linux keeps no more of a process's name.
    if key == INPUT:  # A profiled run often has a further option or two.
        return _is_within(one.split(), other.split()) or _is_within(other.split(), one.split())
    return one == other


def _is_within(words: list[str], others: list[str]) -> bool:
    return all(any(_same_word(word, other) for other in others) for word in words)


def _same_word(one: str, other: str) -> bool:
    """A path is the same as its own ending, since jobs start in different folders."""
    pieces = [[p for p in re.split(rf"(\d+|{ANY}|/)", word.lstrip("./")) if p] for word in (one, other)]
    short, long = sorted(pieces, key=len)
    if not short or (len(long) > len(short) and long[-len(short) - 1] != "/"):
        return one == other
    pairs = zip(short, long[-len(short) :], strict=True)
    return all(a == b or (ANY in (a, b) and (a + b).strip(ANY).isdigit()) for a, b in pairs)


class Request:
    """The programs and inputs that the owner names. Instructions hold prose and chores too."""

    def __init__(self, typed: Mapping[str, Any]) -> None:
        text = "\n".join(typed.get(f"code.{key}", "") for key in ("run_instructions", "job_script"))[:20_000]
        lines = [re.sub(r"(^|\s)#.*", "", line).strip() for line in text.replace("\\\n", " ").splitlines()]
        self._calls = [(line, _of_command(line)) for line in lines if line]
        self._has_prose = any(_PROSE.match(line) for line in lines)
        self._inputs = _words(typed.get("code.benchmark_input", "")[:2000])
        self._name = {program_and_build(word)[0].lower() for word in typed.get("code.name", "").split()}
        self._mentioned = {
            program_and_build(w.rpartition("/")[2])[0].lower() for w in _words(" ".join(lines))
        }
        # A script may run anything, so then the instructions rule nothing out.
        hidden = any(SCRIPT in call or _HIDING.search(line) for line, call in self._calls)
        run = (
            call[PROGRAM] for line, call in self._calls if PROGRAM in call and f"./{call[PROGRAM]}" in line
        )
        self.programs = [] if hidden else [name for name in run if name != "configure"]

    def rules_out(self, identity: Identity) -> bool:
        named = self._name | self._mentioned
        return bool(self.programs) and PROGRAM in identity and identity[PROGRAM].lower() not in named

    def names_any(self, identity: Identity) -> bool:
        return any(self._names(key, identity) for key in identity)

    def prefers(self, one: Identity, other: Identity) -> bool:
        """Whether it names what one of two conflicting workloads has, and not what the other has instead."""
        key = conflict(one, other)
        return key is not None and self._names(key, one) and not self._names(key, other)

    def _names(self, key: Key, identity: Identity) -> bool:
        value = identity[key]
        if key[0] in ("program", "job"):
            name = program_and_build(value)[0].lower()
            return name in self._name or (bool(self.programs) and name in self._mentioned)
        calls = [
            call for _, call in self._calls if PROGRAM in call and call[PROGRAM] == identity.get(PROGRAM)
        ]
        if key == BUILD:
            return any(call.get(BUILD) == value for call in calls)
        given = " ".join(call.get(INPUT, "") for call in calls)
        if key[0] != "input" or (key != INPUT and value[0].isdigit()):
            return False
        # A variable may stand for any input, and prose may say that a command is only a test.
        given = "" if self._has_prose else given
        return "$" in given or _is_within(value.split(), [*given.split(), *self._inputs])


def _words(text: str) -> list[str]:
    return [word.strip(".,;:") for word in re.split(r"[\s\"'`()]+", text)]
