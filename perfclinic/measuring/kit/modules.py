"""The `module` commands that people mean by names, by pasted commands or by what `module list` printed."""

import re
from collections.abc import Iterator

from perfclinic.model.errors import InputError

Command = tuple[str, ...]  # The words after `module`.

WORD = re.compile(r"[\w/][\w.,+@/:=-]{0,199}", re.ASCII)
LIST_MARKS = re.compile(
    r"Currently Loaded Module\w*:|(?<!\S)\d+\)|\((?:default|[A-Z,]+)\)|<[a-zA-Z:]+>|\b(?:Where|Key):.*",
    re.DOTALL,
)
BETWEEN = re.compile(r"[;\n]|&&|(?<!\S)(?=(?:module|ml)\s)")
ALONE = ("purge", "reset")
WITH_NAMES = ("unload", "rm", "swap", "switch", "use", "unuse", "restore")
ONLY_PRINTING = ("list", "avail", "show", "spider", "help", "whatis")
OTHER_PROGRAMS = ("export", "unset", "source", "spack", "conda", "uenv")


def module_commands(text: str) -> tuple[Command, ...]:
    parts = BETWEEN.split(LIST_MARKS.sub(" ", text))
    return tuple(command for part in parts for command in _commands(part.replace(",", " ").split()))


def _commands(words: list[str]) -> Iterator[Command]:
    if not words:
        return
    if words[0] in OTHER_PROGRAMS:
        cure = "Take it out here, and write it into the kit's environment.sh."
        raise InputError(f"{' '.join(words)[:60]!r} is no module command. {cure}")
    if is_command := words[0] in ("module", "ml"):
        words = words[1:]
    force = ("--force",) if "--force" in words else ()
    verb, *names = [_checked(word) for word in words if word != "--force"] or ["list"]
    if is_command and verb in ONLY_PRINTING:
        return
    if is_command and verb in WITH_NAMES:
        yield (*force, verb, *names)
        return
    if verb in ALONE:
        yield (*force, verb)
    elif verb not in ("load", "add"):
        names = [verb, *names]
    yield from (("load", name) for name in names)


def _checked(word: str) -> str:
    if not WORD.fullmatch(word):
        cure = "Give names of letters, digits and _ . , + @ / : = - or commands such as module purge."
        raise InputError(f"{word[:60]!r} cannot go into a job script. {cure}")
    return word
