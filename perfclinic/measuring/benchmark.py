"""The command to measure: how it is pinned to some cores, and where its time comes from."""

import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from perfclinic.measuring import host
from perfclinic.measuring.processes import Ending, Launch
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import counted, quantity
from perfclinic.model.units import parse_duration
from perfclinic.readers.commands import counts_from, launcher_of, statements_in
from perfclinic.readers.timing.measure_records import FORMAT, Setup

OWN_BINDING = re.compile(r"--?(bind-to|map-by|cpu[-_]bind|cpu-set|cpu-list|rankfile|rf|binding)(=.*)?")
# Before a figure, "min" is a minimum.
UNIT = re.compile(r"\s*([mµun]s|(?:milli|micro|nano)seconds?|minutes?|hours?|min(?!\s*[:=\d]))\b(?!/)")
# For Open MPI 4, Open MPI 5, MPICH, Intel MPI and Slurm. Each ignores the others' variables.
RANK_ON_EACH_CORE = {
    "OMPI_MCA_hwloc_base_binding_policy": "core",
    "OMPI_MCA_rmaps_base_mapping_policy": "core",
    "PRTE_MCA_hwloc_default_binding_policy": "core",
    "PRTE_MCA_rmaps_default_mapping_policy": "core",
    "HYDRA_BINDING": "core",
    "I_MPI_PIN_DOMAIN": "core",
    "SLURM_CPU_BIND": "cores",
}
RANKS_INHERIT_MASK = {
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
    "HYDRA_BINDING": "none",
    "I_MPI_PIN": "off",
    "SLURM_CPU_BIND": "cores",
}


class Layout(NamedTuple):
    ranks: int
    threads: int  # Of each rank.


@dataclass(frozen=True)
class Benchmark:
    words: Sequence[str]
    time_pattern: str = ""
    starts_ranks: bool = False  # Where no launcher shows it, as in a script.
    time_limit: float = 3600

    @property
    def launcher(self) -> str:
        return launcher_of(self._plain(1))

    @property
    def is_mpi(self) -> bool:
        return self.starts_ranks or bool(self.launcher)

    @property
    def is_watchable(self) -> bool:
        """Whether the program runs as our descendant. A daemon starts the tasks of these launchers."""
        return self.launcher not in ("srun", "aprun", "ibrun")

    def layout(self, cores: int) -> Layout:
        return Layout(cores, 1) if self.is_mpi else Layout(1, cores)

    def on(self, count: int) -> list[str]:
        return [word.replace("{cores}", str(count)) for word in self.words]

    def check(self, counts: Sequence[int]) -> None:
        for count in counts:
            self._check_command(count)
        if self.starts_ranks and not any("{cores}" in word for word in self.words):
            raise InputError("--mpi: the command is not told how many ranks to start. Pass {cores} to it.")
        try:
            groups = re.compile(self.time_pattern or "()").groups
        except re.error as error:
            raise InputError(f"--time-pattern: {error}. Give a Python regular expression.") from error
        if groups != 1:
            raise InputError(r"--time-pattern needs one group round the time, as in 'Loop time of (\S+)'.")

    def launch(self, cpus: Sequence[int], *, exactly_there: bool = False) -> Launch:
        """A launcher that binds ranks picks their cores itself, and may ignore the affinity mask."""
        environment = {k: v for k, v in os.environ.items() if k not in ("OMP_PLACES", "OMP_PROC_BIND")}
        environment["OMP_NUM_THREADS"] = str(self.layout(len(cpus)).threads)
        if not self.is_mpi:
            places = ",".join(f"{{{cpu}}}" for cpu in cpus)
            environment |= {"OMP_PLACES": places, "OMP_PROC_BIND": "close"}
            return Launch(self.on(len(cpus)), environment, cpus)
        if not self.binds_itself:
            may_pick = not exactly_there and len(host.usable_cores()) >= host.node_cores()
            environment |= RANK_ON_EACH_CORE if may_pick else RANKS_INHERIT_MASK
        return Launch(self.on(len(cpus)), environment, cpus)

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
            whole = quantity(ending.wall_time, "s", 2)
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
            executables=checksum.hexdigest()[:16],
        )

    def _check_command(self, count: int) -> None:
        words, stated = self.on(count), counts_from(statements_in(self._plain(count)))
        if not shutil.which(words[0]):
            cure = "No shell is used: write ./app for a program here, and env NAME=VALUE to set a variable."
            raise InputError(f"{words[0]}: there is no such executable. {cure}")
        if self.launcher and (stated.ranks, stated.cores, stated.nodes or 1) != (count, count, 1):
            raise InputError(
                f"{shlex.join(words)}: this must start one single-threaded rank for each core, on this node. "
                f"Write {self.launcher} -n {{cores}}, and no count of threads or nodes."
            )
        if not self.is_mpi and stated.cores not in (None, count):
            raise InputError(
                f"{shlex.join(words)}: this asks for {stated.cores} threads in a run on "
                f"{counted(count, 'core')}. Write {{cores}} in place of the number."
            )

    def _plain(self, count: int) -> str:
        return re.sub(r"\b(mpirun|mpiexec)\.\w+", r"\1", " ".join(self.on(count)))  # Debian's mpirun.mpich.


def _with_unit(found: re.Match[str]) -> str:
    """A unit printed after the number counts, though the group leaves it out."""
    text, unit = found[1] or "", UNIT.match(found.string, max(found.end(1), 0))
    return f"{text} {unit[1]}" if unit and text.rstrip()[-1:].isdigit() and ":" not in text else text


def _printable(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")
