"""A file that is one JSON object, perhaps among a job's other output."""

import json
import re
from typing import TypeVar

import msgspec

from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector

MOST_BYTES = 128 * 2**20
START = re.compile(r'^\{\s*"', re.MULTILINE)
Shape = TypeVar("Shape")


def object_in(document: Document, shape: type[Shape], out: Collector) -> Shape | None:
    """None if the text only mentions the tool."""
    with document.stream() as stream:
        text = stream.read(MOST_BYTES)
    if not (start := START.search(text)):
        return None
    if len(text) == MOST_BYTES:
        raise out.fault(f"its JSON is over {MOST_BYTES // 2**20} MB. Profile a shorter run.")
    try:
        return msgspec.convert(json.JSONDecoder().raw_decode(text, start.start())[0], shape)
    except (ValueError, RecursionError) as error:
        raise out.fault(
            f"its JSON is cut short or damaged ({error}). Add the tool's file unchanged."
        ) from None
