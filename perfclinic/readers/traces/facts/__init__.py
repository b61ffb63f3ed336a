"""An execution trace as one file of an assessment."""

from perfclinic.readers.traces.facts.whole import reading_of, summarise

__all__ = ["reading_of", "summarise"]
