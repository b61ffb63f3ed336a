"""The page or two that the report gives to a trace."""

from perfclinic.model.result import Trace
from perfclinic.readers.traces import analyses
from reports.traces import COLUMNS, SIDE, durations_of

FUNCTIONS, CONTENDED, PAIRS = 8, 6, 4
NEGLIGIBLE = 0.001  # A share of the time, or a score.


class TraceSection:
    def __init__(self, trace: Trace) -> None:
        self.file, self.summary = trace.file, trace.summary
        self.efficiencies = analyses.efficiencies(self.summary)
        self.time = analyses.breakdown(self.summary, COLUMNS)
        self.loop = analyses.loop(self.summary)
        self.noun = "rank" if self.summary.ranks > 1 else "thread"
        self.functions = [
            (each, each.ranks if self.noun == "rank" else each.threads)
            for each in analyses.profile(self.summary, FUNCTIONS)
            if each.share >= NEGLIGIBLE
        ]
        scored = analyses.contention(self.summary, CONTENDED, threads=1)
        self.contention = [each for each in scored if each.worst.score >= NEGLIGIBLE]
        self.sent = analyses.matrix(self.summary, SIDE, PAIRS)
        self.pairs = [(self.sent.ends(pair), pair) for pair in self.sent.heaviest] if self.sent else []
        self.sizes = analyses.sizes(self.summary)
        self.durations = durations_of(self.summary, self.contention[0].name) if self.contention else None
