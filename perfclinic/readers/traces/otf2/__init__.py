"""From an OTF2 archive to its summary, in one pass over the events."""

from perfclinic.readers.traces.otf2.supervising import summarise

__all__ = ["summarise"]
