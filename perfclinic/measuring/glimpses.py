"""A script: runs a command that holds Callgrind, and switches its simulation on for a few moments.

Its arguments are Valgrind's --vgdb-prefix and the command. Whoever starts it stops what is left running.
"""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

PAUSES = (0.5, 1, 1.5, 2)  # Seconds in which the program runs only a few times slower than alone.
GLIMPSE = 0.5
PATIENCE = 3


def busiest(prefix: Path) -> str:
    """Of Valgrind's processes, which may include a script and its helpers. Empty while there is none."""
    ticks = {}
    for pipe in prefix.parent.glob(f"{prefix.name}-from-vgdb-to-*"):
        process = pipe.name.removeprefix(f"{prefix.name}-from-vgdb-to-").partition("-")[0]
        with suppress(OSError):
            ticks[process] = int(Path("/proc", process, "stat").read_text().rpartition(")")[2].split()[11])
    return max(ticks, key=ticks.__getitem__, default="")


def tell(prefix: Path, process: str, *order: str) -> None:
    words = ["vgdb", f"--vgdb-prefix={prefix}", f"--pid={process}", *order]
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(words, capture_output=True, timeout=PATIENCE, check=False)


def has_ended(command: subprocess.Popen[bytes], seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        command.wait(seconds)
    return command.returncode is not None


def main(prefix: Path, words: list[str]) -> None:
    command = subprocess.Popen(words)
    for pause in PAUSES:
        if has_ended(command, pause):
            return
        if process := busiest(prefix):
            tell(prefix, process, "instrumentation", "on")
            if has_ended(command, GLIMPSE):
                return
            tell(prefix, process, "dump")
            tell(prefix, process, "instrumentation", "off")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
