"""Lines with which any job's output may say how its runs were made, as those of a kit do."""

import re
from dataclasses import replace
from itertools import islice

from perfclinic.model.setup import Detail, detail_of
from perfclinic.readers.document import Document
from perfclinic.readers.reading import Reading

SETUP_MARK = "# Perfclinic setup, "
LINE = re.compile(rf"{SETUP_MARK}(\w+): (.*)")
MOST_LINES = 300


def with_stated_setup(document: Document, reading: Reading) -> Reading:
    """They hold for every run in the file."""
    lines = ((number, found) for number, line in document.lines() if (found := LINE.match(line)))
    stated: list[Detail] = []
    for number, found in islice(lines, MOST_LINES):
        stated += filter(None, [detail_of(found[1], found[2], number)])
    setup = tuple(stated)
    return replace(reading, runs=tuple(replace(run, setup=run.setup + setup) for run in reading.runs))
