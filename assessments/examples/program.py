"""The small program that one worked example takes from a command to a cure."""

from pathlib import Path

FOLDER = Path(__file__).parent / "neighbours"
SOURCE = FOLDER / "neighbours.c"


def commands() -> list[str]:
    """Those that recorded the folders `before` and `after`."""
    return (FOLDER / "commands.sh").read_text(encoding="utf-8").splitlines()
