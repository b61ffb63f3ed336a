"""What is said of a file that no reader reads: one that needs exporting first, or one that is not known."""

from perfclinic.files.trace_files import is_trace_part
from perfclinic.readers.document import Document
from perfclinic.readers.reading import Reading

# By their first bytes: what the file is, and how to get one that is read. Nsight's readers know their own.
TO_EXPORT = {
    (b"PERFILE2", b"2ELIFREP"): (
        "perf's own recording. Export it on the machine that made it, with: "
        "perf script --header -i perf.data > stacks.txt"
    ),
    (
        b"gmon\1\0\0\0",
        b"gmon\0\0\0\1",
    ): "gprof's raw data. Export it with: gprof -b -p ./app gmon.out > gprof.txt",
    (b"#Paraver (",): (
        "a Paraver trace. Run again under TALP, whose output is read. Or export its efficiencies with BSC's "
        "BasicAnalysis, and answer the walks from them: modelfactors.py TRACE.prv"
    ),
}


def to_export(document: Document) -> Reading | None:
    what = next((what for starts, what in TO_EXPORT.items() if document.head.startswith(starts)), None)
    return Reading(None, error=f"{document.file.name}: this is {what}") if what else None


def unknown(document: Document) -> Reading:
    name = document.file.name
    if is_trace_part(name):
        cure = "Add the trace's whole folder, as a zip or tar"
        return Reading(None, error=f"{name}: this is only a part of a trace. {cure}.")
    if document.is_text:
        fault = "this is neither a table of runs nor the output of a tool that Perfclinic reads"
        cure = (
            "A table needs a column of cores, threads or nodes, and one of times. For a program's own logs, "
            'put [logs.NAME] in assessment.toml, with a pattern such as time = "Total time: {}"'
        )
    else:
        fault = "this is a binary file that Perfclinic does not read"
        cure = "Export it as text or CSV with its tool"
    return Reading(None, error=f"{name}: {fault}. {cure}.", is_unknown=True)
