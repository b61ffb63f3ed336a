"""A concept and a tool, in the shape of their data files. In their prose, backticks mark code."""

from typing import Annotated

from msgspec import Meta

from decision_trees.graph import Name, Part, Text

HARDWARE = {
    "intel": "Intel CPUs",
    "amd": "AMD CPUs",
    "arm": "Arm CPUs",
    "nvidia-gpu": "NVIDIA GPUs",
    "amd-gpu": "AMD GPUs",
}


class GuideError(ValueError):
    """A data file of the guide that cannot be used."""


class Concept(Part, frozen=True):
    id: Name
    title: Text
    summary: Text
    explanation: Text  # Paragraphs, with an empty line between them.
    example: Text
    in_assessment: Text
    prerequisites: tuple[str, ...] = ()

    @property
    def paragraphs(self) -> list[str]:
        return self.explanation.strip().split("\n\n")


class Tool(Part, frozen=True):
    id: Name
    title: Text
    answers: Text
    rubrics: tuple[str, ...]
    free: bool  # Of charge.
    licence: Text
    commands: tuple[Text, ...]
    note: Text
    url: Annotated[str, Meta(pattern=r"^https?://")] | None = None  # Perfclinic's own have none.
    hardware: tuple[str, ...] = ()  # Empty where the hardware makes no difference.
    formats: tuple[str, ...] = ()  # Of its output, by the names that readers have or will have.
    reading: tuple[Text, ...] = ()  # What Perfclinic reads of that output, and what to watch for.
    concepts: tuple[str, ...] = ()

    def works_on(self, hardware: str) -> bool:
        return not self.hardware or hardware in self.hardware

    @property
    def hardware_label(self) -> str:
        return ", ".join(HARDWARE[name] for name in self.hardware) or "Any hardware"
