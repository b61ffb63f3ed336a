"""The JSON of a result: its figures under keys that scripts rely on, and each section as plain text."""

from collections.abc import Iterator
from typing import Any

from perfclinic.files.result_json import as_document
from perfclinic.model.result import Result
from reports.blocks import Slot
from reports.sections import sections
from reports.text_writer import TextWriter


class JsonWriter(TextWriter):
    def slot(self, slot: Slot, indent: str) -> Iterator[str]:
        """The request is the caller's own input, and the API has a route for it."""
        return iter(()) if slot.name == "request" else super().slot(slot, indent)


def as_json(result: Result) -> dict[str, Any]:
    writer = JsonWriter()
    texts = ((each, "\n".join(writer.blocks(each.blocks)).strip()) for each in sections(result))
    written = [{"id": section.id, "title": section.title, "text": text} for section, text in texts if text]
    return as_document(result) | {"since_last": list(result.since_last), "sections": written}
