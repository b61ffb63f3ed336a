"""Prints the rows of queries to a SQLite file as lines of JSON. It runs as a script, under readers/child.py.

A row starts with its query's number. Each text is printed once, on a line before its first row, and rows
hold [its number].
"""

import json
import sqlite3
import sys
from pathlib import Path

LONGEST_TEXT = 10_000


def main(path: str, *queries: str) -> None:
    database = sqlite3.connect(f"{Path(path).as_uri()}?immutable=1", uri=True)
    database.text_factory = lambda data: data[:LONGEST_TEXT].decode(errors="replace")
    database.execute("PRAGMA trusted_schema = OFF")
    texts: dict[str, int] = {}
    for number, query in enumerate(queries):
        try:
            rows = database.execute(query)
        except sqlite3.OperationalError as error:
            if str(error).startswith("no such table"):  # The tools make a table only for what they saw.
                continue
            raise
        for row in rows:
            for value in row:
                if isinstance(value, str) and value not in texts:
                    texts[value] = len(texts)
                    print(json.dumps(value))
            print(json.dumps([number, *([texts[v]] if isinstance(v, str) else v for v in row)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
