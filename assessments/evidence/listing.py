"""What each file was understood as."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from assessments.models import Evidence
from assessments.scoring.case import Case
from assessments.scoring.readings.current import Unread
from assessments.scoring.readings.keeping import Correction, as_file
from perfclinic.model.decisions import Decision
from perfclinic.model.facts import Run
from perfclinic.model.formatting import counted, figure, quantity
from perfclinic.readers.reading import Reading
from perfclinic.readers.recipes import logs
from perfclinic.readers.registry import READERS, title_of
from perfclinic.selection.corrections import lacks_counts, settle
from perfclinic.selection.evidence import exclusions_of
from reports.traces import extent

HEADLINES = 3
# What the scores rest on comes first, where a file has it.
LEADING = {
    *("core_peak", "loaded_core_peak", "single_peak", "vector_peak", "single_vector_peak"),
    *("flop_rate_per_core", "stream_bandwidth", "memory_bandwidth", "cores_per_node"),
    *("gpu_occupancy", "read_time", "write_time"),
}


@dataclass(frozen=True)
class Listed:
    evidence: Evidence
    reading: Reading  # With its runs' counts settled.
    correction: Correction
    exclusion: Decision | None
    unread: Unread | None
    members: int

    @property
    def size(self) -> str:
        return quantity(self.evidence.size, "B", 3)

    @property
    def is_table(self) -> bool:
        return self.reading.format == "table"

    @property
    def is_log(self) -> bool:
        """Read by a recipe."""
        return logs.FORMAT in (self.reading.format, *(each.format for each in self.reading.outputs))

    @property
    def may_be_marked(self) -> bool:
        return not self.exclusion and (self.is_log or self.reading.may_be_log or bool(self.uncounted))

    @property
    def is_history(self) -> bool:
        return self.reading.format == "asv"

    @property
    def may_be_table(self) -> bool:
        return self.is_table or bool(self.reading.error and not (self.reading.format or self.unread))

    @property
    def counts(self) -> bool:
        return not (self.exclusion or self.reading.error)

    @property
    def needs_attention(self) -> bool:
        return not self.exclusion and bool(self.reading.error or self.reading.warnings or self.uncounted)

    @property
    def tools(self) -> list[str]:
        titles = (f"{title_of(each.format)} {each.version}".strip() for each in self.reading.outputs)
        return list(dict.fromkeys(titles)) or [title_of(self.reading.format)]

    @property
    def feeds(self) -> list[str]:
        formats = (each.format for each in self.reading.outputs)
        return list(dict.fromkeys(READERS[name].feeds.rstrip(".") for name in formats if name in READERS))

    @property
    def timings(self) -> list[Run]:
        """The runs whose counts an assessor may set. A table's are set through its columns."""
        timed = {fact.run for fact in self.reading.facts if fact.metric == "elapsed" and not fact.scope}
        runs = self.reading.runs if self.counts and not self.is_table else ()
        return [run for run in runs if run.id in timed and not run.failure]

    @property
    def uncounted(self) -> list[Run]:
        return [run for run in self.timings if lacks_counts(run)]

    @property
    def remarks(self) -> list[str]:
        return list(dict.fromkeys(run.remark for run in self.reading.runs if run.remark))[:3]

    @property
    def headlines(self) -> list[tuple[str, str]]:
        """Figures of whole runs. Of several runs, only those that the reader itself put forward."""
        offered = [item for output in self.reading.outputs for item in output.values.items()]
        whole = [fact for fact in self.reading.facts if not fact.scope]
        facts = [fact for fact in whole if (fact.metric, fact.value) in offered]
        facts += whole if len(self.reading.runs) == 1 and not self.is_table else []
        # By the line above.
        given = ("cores", "nodes", *(("ranks", "elapsed", "trace_events") if self.reading.trace else ()))
        shown: dict[str, str] = {}
        for fact in sorted(facts, key=lambda fact: fact.metric not in LEADING):
            if fact.metric not in given:
                shown.setdefault(fact.meaning, figure(fact))
        return list(shown.items())[:HEADLINES]

    @property
    def contents(self) -> str:
        """Such as "8 runs on 1 to 128 cores, 1 left out"."""
        if self.reading.format == "archive":
            return f"{counted(self.members, 'file')} added from it"
        if self.reading.trace:
            return extent(self.reading.trace)
        if self.is_history:
            values = self.reading.values
            return f"{counted(values['benchmarks'], 'benchmark')} over {counted(values['commits'], 'commit')}"
        runs = [run for run in self.reading.runs if run.purpose != "machine"]
        nodes, cores = {run.nodes for run in runs if run.nodes}, {run.cores for run in runs if run.cores}
        counts, unit = (nodes, "node") if len(nodes) > 1 or not cores else (cores, "core")
        words = counted(len(runs), "run") if runs else counted(len(self.reading.facts), "figure")
        if counts:
            words += " on " + (f"{min(counts)} to " if len(counts) > 1 else "") + counted(max(counts), unit)
        failed = sum(bool(run.failure) for run in runs)
        return words + (f", {failed} left out" if failed else "")


def listing(case: Case, only: Iterable[Evidence] = ()) -> list[Listed]:
    """Every file, unless some are named."""
    readings, decided = case.readings, [made for made in case.inputs.decisions if made.kind == "run"]
    exclusions = exclusions_of(case.inputs)
    members = Counter(evidence.archive_id for evidence in readings.evidence.values())
    return [
        Listed(
            evidence,
            settle(readings.read(as_file(evidence)), as_file(evidence), decided),
            readings.corrections.get(evidence.sha256),
            exclusions.get(evidence.name),
            readings.unread.get(evidence.sha256),
            members[evidence.pk],
        )
        for evidence in sorted(only or readings.evidence.values(), key=_natural_order)
    ]


def _natural_order(evidence: Evidence) -> str:
    """So that threads-8 comes before threads-16."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), evidence.name.casefold())
