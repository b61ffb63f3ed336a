"""A machine's figures as its page lists them."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from uuid import UUID

from django.urls import reverse

from perfclinic.model.machines.content import Content, source_of
from perfclinic.model.machines.machine import Figure


class Row(NamedTuple):
    label: str
    figure: str = ""
    source: str = ""
    url: str = ""  # Of the line that it was read from.


def rows(
    part: Content, figures: Mapping[str, Figure], machine_id: UUID, outputs: Mapping[str, UUID]
) -> list[Row]:
    def row(key: str) -> Row:
        if key not in part:
            return Row(figures[key].label)
        source, url = source_of(part, key), ""
        if (place := re.match(r"(.+?), line (\d+)", source)) and place[1] in outputs:
            page = reverse("machines:output", args=[machine_id, outputs[place[1]]])
            url = f"{page}?line={place[2]}#L{place[2]}"
        return Row(figures[key].label, str(part[key]), source, url)

    return [row(key) for key in figures]
