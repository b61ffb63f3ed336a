"""Prints a cProfile file as JSON. It runs in a process of its own, because marshal trusts its input."""

import json
import marshal
import sys
from pathlib import Path

LONGEST_NAME = 500


def main(path: str) -> None:
    stats = marshal.loads(Path(path).read_bytes())
    numbers = {key: number for number, key in enumerate(stats)}
    for (file, line, name), (_, calls, own, _, callers) in stats.items():
        # The older `profile` module keeps only a count for each caller.
        shares = [
            (numbers.get(caller), float(figures[2]) if isinstance(figures, tuple) else None)
            for caller, figures in callers.items()
        ]
        row = (name[:LONGEST_NAME], file[-LONGEST_NAME:], int(line), int(calls), float(own), shares)
        print(json.dumps(row))


if __name__ == "__main__":
    main(sys.argv[1])
