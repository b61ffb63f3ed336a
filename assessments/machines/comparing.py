"""How two descriptions of a machine differ."""

from typing import NamedTuple

from perfclinic.model.machines.content import Content, source_of
from perfclinic.model.machines.machine import ACCELERATOR, NODE


class Difference(NamedTuple):
    label: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.label}: {self.after or 'not known'}" + f" (was {self.before})" * bool(self.before)


def differences(before: Content, after: Content) -> list[Difference]:
    """A figure that kept its value but has another source differs too."""
    old, new, found = _flat(before), _flat(after), []
    for label in new | old:
        (was, old_source), (now, new_source) = old.get(label, ("", "")), new.get(label, ("", ""))
        if was != now:
            found.append(Difference(label, was, now))
        elif old_source != new_source:
            found.append(Difference(f"{label}, source", old_source, new_source))
    return found


def _flat(content: Content) -> dict[str, tuple[str, str]]:
    flat = {"Name": (content["name"], "")}
    parts = [
        ("", content, NODE),
        *((f"{r['name']}, ", r, ACCELERATOR) for r in content.get("accelerator", [])),
    ]
    for prefix, part, figures in parts:
        for key in (key for key in figures if key in part):
            label = prefix + figures[key].label.lower() if prefix else figures[key].label
            flat[label] = str(part[key]), source_of(part, key)
    return flat
