"""Writing to a terminal or a pipe."""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable
from typing import Any

# Names come from files, and must not steer the terminal.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=1, allow_nan=False))


def print_lines(lines: Iterable[str]) -> None:
    text = CONTROLS.sub("?", "\n".join(lines))
    print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def width() -> int:
    return min(max(shutil.get_terminal_size((110, 24)).columns, 70), 130)


def wrapped(opening: str, text: str, indent: int | None = None) -> str:
    hanging = " " * (len(opening) if indent is None else indent)
    return textwrap.fill(
        text,
        width(),
        initial_indent=opening,
        subsequent_indent=hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )
