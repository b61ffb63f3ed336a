"""How a command divides its cores between ranks and threads, and so which counts it can run on."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from perfclinic.model.errors import InputError
from perfclinic.model.formatting import counted
from perfclinic.readers.commands import launcher_of, statements_in
from perfclinic.readers.timing.measure_records import filled

# Numbers that no command states, so that the reader of command lines shows where the placeholders stand.
CORES, RANKS, THREADS = 9_000_001, 9_000_002, 9_000_003


class Division(NamedTuple):
    """Of `ranks` and `threads`, one that is None fills the cores."""

    ranks: int | None
    threads: int | None
    may_have_fewer_threads: bool = False  # We set them, so a run on fewer cores can be one smaller rank.

    def of(self, cores: int) -> tuple[int, int]:
        threads = min(cores, self.threads or max(1, cores // (self.ranks or 1)))
        return self.ranks or cores // threads, threads

    def fits(self, cores: int) -> bool:
        ranks, threads = self.of(cores)
        return ranks * threads == cores and (self.may_have_fewer_threads or self.threads in (None, threads))

    def nearest(self, counts: Iterable[int], most: int) -> list[int]:
        """Rounded up where that fits, so that a count which decides the verdict still does."""
        fitting = [cores for cores in range(1, most + 1) if self.fits(cores)]
        return sorted({next((n for n in fitting if n >= count), fitting[-1]) for count in counts if fitting})

    @property
    def rule(self) -> str:
        ranks = counted(self.ranks, "rank") if self.ranks else "ranks"
        return (
            f"the command has {ranks} of {counted(self.threads, 'thread') if self.threads else 'equal size'}"
        )


def plain(words: Sequence[str]) -> str:
    command = " ".join(filled(words, CORES, RANKS, THREADS))
    return re.sub(r"\b(mpirun|mpiexec)\.\w+", r"\1", command)  # Debian's mpirun.mpich.


def division_of(words: Sequence[str], starts_ranks: bool, threads_asked: int) -> Division:
    command = plain(words)
    launcher = launcher_of(command)
    if _stated(command, "nodes") not in (None, 1):
        raise InputError(f"{launcher}: every run must be on this node. Give it no count of nodes.")
    ranks = _stated(command, "ranks") or _stated(command, "per_node")
    threads = _stated(command, "threads") or _stated(command, "width")
    if launcher and ranks in (None, THREADS):
        raise InputError(
            f"{launcher}: it is not told how many ranks to start. Write {launcher} -n {{ranks}}."
        )
    if not ranks and (starts_ranks or str(RANKS) in command):
        ranks = RANKS if str(RANKS) in command else CORES
        if str(ranks) not in command:
            raise InputError(
                "--mpi: the command is not told how many ranks to start. Pass {cores} or {ranks} to it."
            )
    fixed = None if threads in (CORES, THREADS) else threads
    if threads_asked and fixed not in (None, threads_asked):
        raise InputError("--threads: the command states another number. Write {threads} in its place.")
    if not ranks:
        if threads_asked:
            raise InputError("--threads is for each rank, and the command has none. Use --cores instead.")
        return Division(1, fixed)
    each = fixed or threads_asked or None
    if ranks == CORES and ((each or 1) > 1 or threads == CORES):
        cure = "Write {ranks} and {threads} in place of {cores}, and give --threads."
        raise InputError(f"The command would start a rank for each core, each with several threads. {cure}")
    if threads == CORES and ranks != 1:
        raise InputError(
            "Each rank would start a thread for every core. Write {threads} in place of {cores}."
        )
    if ranks in (CORES, RANKS):
        return Division(None, each or 1, may_have_fewer_threads=not fixed)
    return Division(ranks, each)


def _stated(command: str, name: str) -> int | None:
    values = {statement.value for statement in statements_in(command) if statement.name == name}
    if len(values) > 1 and values <= {CORES, THREADS if name == "threads" else RANKS}:
        return CORES
    if len(values) > 1 and name != "nodes":
        word = "ranks" if name == "ranks" else "threads"
        raise InputError(f"The command's number of {word} is unclear. State it once, as {{{word}}}.")
    return max(filter(None, values), default=None)
