"""From a Pallas trace to its summary, through the pallas-trace package."""

from perfclinic.readers.traces.pallas.supervising import summarise

__all__ = ["summarise"]
