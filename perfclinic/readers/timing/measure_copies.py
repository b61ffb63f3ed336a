"""The times of several copies of a benchmark that ran at once. They are never a scaling series."""

from statistics import fmean

from perfclinic.readers.collector import Collector
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Reader
from perfclinic.readers.timing.measure_records import Copies, Setup, records_in


def read(document: Document, out: Collector) -> None:
    usable = None
    for line, record in records_in(document, out):
        if isinstance(record, Setup):
            usable = record.usable_cores
        if not isinstance(record, Copies):
            continue
        out.values["runs"] = out.values.get("runs", 0) + 1
        if record.failure or len(record.times) != record.copies:
            why = record.failure or "a time is missing"
            out.warn(f"A run of {record.copies} at once is left out: {why}.", line)
            continue
        run = out.run("calibration", line, label=f"{record.copies} at once", cores=record.cores)
        out.add(run, "copies", record.copies, line, place="copies")
        out.add(run, "copy_time", fmean(record.times), line, place="mean of times")
        out.add(run, "other_load", record.other_load, line, place="other_load")
        out.add(run, "usable_cores", usable, line)


READER = Reader(
    "perfclinic-copies",
    "perfclinic measure --copies",
    "perfclinic measure --out DIR --copies 1,2,4 -- ./app",
    "Slow-down and throughput on a loaded node, shown beside the intra-node score",
    read,
    marks=('{"perfclinic":"copies"',),
)
