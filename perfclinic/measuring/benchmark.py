"""The command to measure: how it is pinned to some cores, and where its time comes from."""

import hashlib
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from perfclinic.measuring import binding, host
from perfclinic.measuring.division import Division, division_of, plain
from perfclinic.measuring.processes import Ending, Launch
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import quantity
from perfclinic.model.units import parse_duration
from perfclinic.readers.commands import launcher_of
from perfclinic.readers.timing.measure_records import FORMAT, Pinning, Setup, filled

OWN_BINDING = re.compile(r"--?(bind-to|map-by|cpu[-_]bind|cpu-set|cpu-list|rankfile|rf|binding)(=.*)?")
# Before a figure, "min" is a minimum.
UNIT = re.compile(r"\s*([mµun]s|(?:milli|micro|nano)seconds?|minutes?|hours?|min(?!\s*[:=\d]))\b(?!/)")
THROUGH_A_DAEMON = ("srun", "aprun", "ibrun", "jsrun")
COUNT = r"\{(?:cores|ranks)\}(?!\S)"
TOLD_ITS_COUNT = re.compile(rf"(?:[\s=]|\s-\w){COUNT}")  # Not as part of a file's name.
TOLD_ITS_WORKERS = re.compile(rf"\s--?(?:(?:n|num|max)[-_]?)?(?:workers|jobs|processes)[= ]{COUNT}")
PYTHON = re.compile(r"python[\d.]*t?")
# Their libraries bring OpenMP along, which would bind the first thread, and every worker that it starts.
INTERPRETED = re.compile(r"(.*/)?(python[\d.]*|Rscript|julia)|.*\.(py|R|jl)")


class Layout(NamedTuple):
    ranks: int
    threads: int  # Of each rank.


@dataclass(frozen=True)
class Benchmark:
    words: Sequence[str]
    time_pattern: str = ""
    starts_ranks: bool = False  # Where no launcher shows it, as in a script.
    time_limit: float = 3600
    threads: int = 0  # Of each rank; 0 leaves it to the command.
    pinning: Pinning = field(default_factory=Pinning)

    @property
    def launcher(self) -> str:
        return launcher_of(plain(self.words))

    @property
    def is_mpi(self) -> bool:
        return self.starts_ranks or bool(self.launcher)

    @property
    def is_watchable(self) -> bool:
        """Whether the program runs as our descendant. A daemon starts the tasks of these launchers."""
        return self.launcher not in THROUGH_A_DAEMON and not self.pinning.is_remote

    @cached_property
    def division(self) -> Division:
        return division_of(self.words, self.starts_ranks, self.threads)

    def layout(self, cores: int) -> Layout:
        """Without MPI there is one rank, however the program divides itself."""
        return Layout(*self.division.of(cores)) if self.is_mpi else Layout(1, cores)

    def on(self, count: int) -> list[str]:
        return filled(self.words, count, *self.division.of(count))

    def check(self) -> None:
        if not shutil.which(program := self.on(1)[0]):
            cure = "No shell is used: write ./app for a program here, and env NAME=VALUE to set a variable."
            raise InputError(f"{program}: there is no such executable. {cure}")
        try:
            groups = re.compile(self.time_pattern or "()").groups
        except re.error as error:
            raise InputError(f"--time-pattern: {error}. Give a Python regular expression.") from error
        if groups != 1:
            raise InputError(r"--time-pattern needs one group round the time, as in 'Loop time of (\S+)'.")

    def launch(self, cpus: Sequence[int], *, exactly_there: bool = False) -> Launch:
        """A launcher that binds ranks picks their cores itself, and may ignore the affinity mask."""
        threads, words = self.division.of(len(cpus))[1], self.on(len(cpus))
        unwanted = set(binding.UNWANTED)
        if self.is_mpi and self.launcher not in THROUGH_A_DAEMON:
            unwanted.update(binding.JOBS_NODES)
        environment = {name: value for name, value in os.environ.items() if name not in unwanted}
        environment |= self._thread_counts(threads)
        if self.is_mpi:
            environment |= self._rank_binding(threads, exactly_there)
            words = _with_width(words, threads) if self.launcher == "srun" else words
        elif self._may_bind_threads and environment["OMP_NUM_THREADS"] == str(len(cpus)):
            environment |= binding.thread_on_each(cpus)
        return Launch(words, environment, cpus)

    def _thread_counts(self, threads: int) -> dict[str, str]:
        command = " ".join(self.words)
        is_pool = not self.is_mpi and self.division.ranks == 1 and TOLD_ITS_WORKERS.search(command)
        if not (is_pool or self.pinning.has_no_inner_threads):
            return {"OMP_NUM_THREADS": str(threads)}
        # A program that is told nothing else may take its count of workers from OMP_NUM_THREADS.
        is_told = self.division.ranks == 1 and not self.is_mpi and TOLD_ITS_COUNT.search(command)
        return {"OMP_NUM_THREADS": "1" if is_told else str(threads), **binding.SERIAL_LIBRARIES}

    def _rank_binding(self, threads: int, exactly_there: bool) -> dict[str, str]:
        variables = dict(binding.RANKS_AS_CHILDREN)
        if self.binds_itself:
            return variables
        if self.launcher in ("srun", ""):  # A script may call it.
            variables |= binding.SRUN_BINDS
        if exactly_there or self.pinning.is_loose or len(host.usable_cores()) < host.node_cores():
            return variables | binding.RANKS_INHERIT_MASK
        if threads > 1 and self._may_bind_threads:
            variables |= binding.THREADS_WITHIN_RANK
        return variables | binding.cores_for_each_rank(threads, host.threads_per_core())

    @property
    def _may_bind_threads(self) -> bool:
        return not self.pinning.is_loose and not any(map(INTERPRETED.fullmatch, self.words))

    @property
    def binds_itself(self) -> bool:
        return self.is_mpi and any(map(OWN_BINDING.fullmatch, self.words))

    def reported_time(self, ending: Ending, output: Path) -> tuple[float | None, str]:
        """The time that the program printed last, or why the run has failed."""
        if ending.failure or not self.time_pattern:
            return None, ending.failure
        pattern, text = re.compile(self.time_pattern), None
        with output.open(errors="replace") as lines:
            for line in lines:
                for found in pattern.finditer(line.rstrip("\n")):
                    text = _with_unit(found)
        if text is None:
            return None, "the time pattern matches no line of its output"
        try:
            seconds = parse_duration(text)
        except InputError:
            seconds = 0
        if not seconds > 1e-12:
            return None, f"the time pattern found “{text[:40]}”, which is not a time above 0"
        if seconds > 1.05 * ending.wall_time + (0.01 if "." in text else 1):  # Programs round.
            whole = quantity(ending.wall_time, "s")
            return None, f"the time pattern found “{text[:40]}”, but the whole run took {whole}"
        return seconds, ""

    def setup(self) -> Setup:
        checksum = hashlib.sha256()
        for word in self.words:
            if "/" in word and shutil.which(word) and os.access(word, os.R_OK):
                with Path(word).open("rb") as executable:
                    checksum.update(hashlib.file_digest(executable, "sha256").digest())
        return Setup(
            format=FORMAT,
            argv=[_printable(word) for word in self.words],
            mpi=self.is_mpi,
            time_pattern=_printable(self.time_pattern),
            directory=_printable(str(Path.cwd())),
            processor=host.processor(),
            usable_cores=len(host.usable_cores()),
            threads=self.threads,
            executables=checksum.hexdigest()[:16],
        )


def _with_width(words: list[str], threads: int) -> list[str]:
    """Slurm's versions disagree on the variable for it. An option of the user's comes later, and wins."""
    at = next((index for index, word in enumerate(words) if word.rpartition("/")[2] == "srun"), None)
    if threads == 1 or at is None:
        return words
    return [*words[: at + 1], f"--cpus-per-task={threads * host.threads_per_core()}", *words[at + 1 :]]


def _with_unit(found: re.Match[str]) -> str:
    """A unit printed after the number counts, though the group leaves it out."""
    text, unit = found[1] or "", UNIT.match(found.string, max(found.end(1), 0))
    return f"{text} {unit[1]}" if unit and text.rstrip()[-1:].isdigit() and ":" not in text else text


def _printable(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")
