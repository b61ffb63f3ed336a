"""The user's own command, in the parts between which a tool's words go."""

import re
import shlex
from typing import NamedTuple

from perfclinic.readers.commands import LAUNCHERS, PROFILERS, program_of

INTERPRETER = re.compile(r"python[\d.]*|julia|Rscript|perl|(ba|z)?sh")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*", re.DOTALL)
RANK_OPTION = re.compile(r"(-n|-np|--np|--n|--ntasks)(=?\d+)?")
PLACEMENT = re.compile(r"(-N|--nodes|--ntasks-per-node|-ppn|-npernode|--npernode)(=?\d+)?")
OF_A_SHELL = re.compile(r"[$`|&;<>()*?~\n]")


class OwnCommand(NamedTuple):
    variables: list[str]  # NAME=VALUE
    launcher: list[str]  # With its options.
    program: list[str]  # With its interpreter and arguments.

    def launcher_for(self, ranks: str) -> list[str]:
        """For so many ranks on one node."""
        if not self.launcher:
            return []
        options, kept = iter(self.launcher[1:]), []
        for word in options:
            if not (counted := RANK_OPTION.fullmatch(word) or PLACEMENT.fullmatch(word)):
                kept.append(word)
            elif not counted[2]:
                next(options, "")
        return [self.launcher[0], "-n", ranks, *kept]


def own_command(text: str) -> OwnCommand | None:
    """None where it is more than one plain call, or where its parts cannot be told."""
    try:
        words = shlex.split(text)
    except ValueError:
        return None
    if OF_A_SHELL.search(re.sub(r"'[^']*'|\"[^\"$`]*\"", "", text.strip())) or ":" in words:
        return None
    # Debian installs each MPI's launcher under a name of its own.
    plain = [re.sub(r"(?<=mpi)(run|exec)\.(mpich|openmpi)$", r"\1", word) for word in words]
    plain = [re.sub(r"[\s\"'();]", "_", word) for word in plain]  # `program_of` would split them there.
    names = ["" if ASSIGNMENT.fullmatch(word) else word.rpartition("/")[2] for word in plain]
    name = program_of(" ".join(plain))
    if name not in names or name in LAUNCHERS or PROFILERS.fullmatch(name) or INTERPRETER.fullmatch(name):
        return None
    start = names.index(name)
    start = next((i for i in range(start) if INTERPRETER.fullmatch(names[i])), start)
    launch = next((i for i, each in enumerate(names) if each in LAUNCHERS), start)
    if not name or launch > start or PROFILERS.fullmatch(names[launch]):
        return None
    variables = [word for word in words[:launch] if ASSIGNMENT.fullmatch(word)]
    return OwnCommand(variables, words[launch:start], words[start:])


def quoted(words: list[str]) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """Only the value of an assignment may be quoted, and a count's placeholder need not be."""
    name, equals, value = word.partition("=") if ASSIGNMENT.fullmatch(word) else ("", "", word)
    bare = re.sub(r"\{(cores|ranks|threads)\}", "1", value)
    return name + equals + (value if shlex.quote(bare) == bare else shlex.quote(value))
