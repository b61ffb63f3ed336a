"""What an assessor may ask of a kit. Whatever reaches a job script is checked here."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from perfclinic.measuring.kit.modules import Command, module_commands
from perfclinic.model.errors import InputError
from perfclinic.model.units import parse_duration
from perfclinic.model.verdicts import RUBRICS

# sbatch reads #SBATCH lines by rules of its own, so no quoting is relied on there.
NAME = re.compile(r"\w[\w.,+@/:=-]{0,199}", re.ASCII)
MOST_COUNTS = 40


class OptionError(InputError):
    def __init__(self, option: str, fault: str) -> None:
        super().__init__(f"--{option.replace('_', '-')}: {fault}")
        self.option, self.fault = option, fault


@dataclass(frozen=True)
class Options:
    account: str = ""
    partition: str = ""
    gpu_partition: str = ""
    qos: str = ""
    mpi: str = ""
    modules: tuple[Command, ...] = ()
    time: int = 0  # Minutes; 0 leaves it to the estimate.
    repeats: int = 3
    cores_per_node: int = 0
    sweep: str = ""
    threads: int = 1  # Of each rank.
    cores: tuple[int, ...] = ()
    nodes: tuple[int, ...] = ()
    sizes: tuple[int, ...] = ()
    rubrics: tuple[str, ...] = ()


def _name(text: str) -> str:
    if not NAME.fullmatch(text):
        cure = "Give one name of letters, digits and _ . , + @ / : = - that starts with a letter or digit."
        raise InputError(f"{text[:60]!r} cannot go into a job script. {cure}")
    return text


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _whole(text: str, most: int = 100_000) -> int:
    if not re.fullmatch(r"[0-9]{1,16}", text) or not 0 < int(text) <= most:
        raise InputError(f"{text[:60]!r} cannot be used. Give a whole number from 1 to {most}.")
    return int(text)


def _wholes(text: str, most: int = 100_000) -> tuple[int, ...]:
    if len(words := _words(text)) > MOST_COUNTS:
        raise InputError(f"There are {len(words)} numbers. Give at most {MOST_COUNTS}.")
    return tuple(_whole(word, most) for word in words)


def _minutes(text: str) -> int:
    # Slurm reads a bare 30 as minutes and people read 1:30 as hours, so neither is guessed at.
    if re.fullmatch(r"[\d.]+(:\d+)?", text) or not 60 <= (seconds := parse_duration(text)) <= 30 * 86400:
        raise InputError(f"{text[:60]!r} cannot be used. Give 1 minute to 30 days, as in 45 min or 2:00:00.")
    return -int(-seconds // 60)


def _one_of(text: str, *known: str) -> str:
    if text not in known:
        raise InputError(f"{text[:60]!r} is not known. Use one of {', '.join(known)}.")
    return text


class Option(NamedTuple):
    label: str
    help: str
    parse: Callable[[str], Any]


OPTIONS = {
    "account": Option("Account", "The project that the jobs are charged to.", _name),
    "partition": Option("Partition", "One whose nodes are all alike.", _name),
    "modules": Option(
        "Modules",
        "Names, or commands such as module purge, in order. Add gperftools, LIKWID, Darshan and ncu.",
        module_commands,
    ),
    "nodes": Option("Node counts", "For the inter-node series; 1,2,4,8 unless given.", _wholes),
    "sizes": Option(
        "Problem sizes",
        "The whole problem on each node count, or one size for all. The run commands get it as $SIZE.",
        lambda text: _wholes(text, 10**15),
    ),
    "time": Option("Time limit", "For each job, as in 45 min or 2:00:00.", _minutes),
    "repeats": Option("Repeats", "Timed runs of each count; 3 unless given.", lambda text: _whole(text, 100)),
    "cores_per_node": Option("Cores per node", "Physical cores, if the assessment lacks them.", _whole),
    "cores": Option("Core counts", "For the intra-node sweep, as in 1,2,4.", _wholes),
    "sweep": Option(
        "Fill cores with",
        "ranks or threads; ranks for an MPI code unless given.",
        lambda text: _one_of(text, "ranks", "threads"),
    ),
    "threads": Option("Threads per rank", "For a hybrid code; 1 unless given.", _whole),
    "rubrics": Option(
        "Only these rubrics",
        f"Any of {', '.join(RUBRICS)}.",
        lambda text: tuple(_one_of(word.replace("-", "_"), *RUBRICS) for word in _words(text)),
    ),
    "gpu_partition": Option("GPU partition", "For the GPU job, if it differs.", _name),
    "qos": Option("Quality of service", "Where the cluster asks for one.", _name),
    "mpi": Option(
        "Start ranks with",
        "mpirun, or a plug-in of srun such as pmix. Unless given, each job finds one that works.",
        _name,
    ),
}


def parse_options(typed: Mapping[str, str]) -> Options:
    values = {}
    for key, option in OPTIONS.items():
        try:
            if text := typed.get(key, "").strip():
                values[key] = option.parse(text)
        except InputError as error:
            raise OptionError(key, str(error)) from error
    return Options(**values)
