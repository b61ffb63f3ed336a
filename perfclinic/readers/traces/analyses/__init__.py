"""What a trace's summary says, in seconds, bytes and ratios. Nothing here reads the trace again."""

from perfclinic.readers.traces.analyses.breakdowns import KIND_TITLES, Breakdown, RankTime, breakdown
from perfclinic.readers.traces.analyses.contention_scores import Contention, ThreadScore, contention
from perfclinic.readers.traces.analyses.distributions import Bar, Distribution, histogram, sizes
from perfclinic.readers.traces.analyses.loops import MainLoop, loop
from perfclinic.readers.traces.analyses.matrices import Communication, Pair, matrix
from perfclinic.readers.traces.analyses.pop import Efficiencies, Efficiency, efficiencies
from perfclinic.readers.traces.analyses.profiles import Function, Spread, profile

__all__ = [
    "KIND_TITLES", "Bar", "Breakdown", "Communication", "Contention", "Distribution", "Efficiencies",
    "Efficiency", "Function", "MainLoop", "Pair", "RankTime", "Spread", "ThreadScore", "breakdown",
    "contention", "efficiencies", "histogram", "loop", "matrix", "profile", "sizes",
]  # fmt: skip
