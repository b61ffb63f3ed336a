"""MAQAO's list of functions, lprof_functions.csv."""

from perfclinic.readers.document import Document
from perfclinic.readers.profiles.entries import number_in
from perfclinic.readers.profiles.functions import Function, add_functions
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

HEADER = "function_id;module;function_name"
MOST_ROWS = 100_000
Rows = dict[int, dict[str, str]]  # By line.


def read(document: Document, out: Collector) -> None:
    columns: list[str] = []
    rows: Rows = {}
    for number, line in document.lines():
        if line.startswith(HEADER) and ";time_p;" in line:
            _add(out, rows)
            columns, rows = line.split(";"), {}
        elif len(cells := line.split(";")) == len(columns) and len(rows) < MOST_ROWS:
            row = dict(zip(columns, cells, strict=True))
            if 0 <= _number(row["time_p"], -1) <= 100:
                rows[number] = row
    _add(out, rows)


def _number(text: str, otherwise: float = 0) -> float:
    return otherwise if (value := number_in(text)) is None else value


def _add(out: Collector, rows: Rows) -> None:
    if not rows:
        return
    run, is_first = out.run("profile", min(rows)), not out.values
    shares = {line: _number(row["time_p"]) / 100 for line, row in rows.items()}
    cited = {line: Cell(line, "time_p", row["time_p"]) for line, row in rows.items()}
    functions = [Function(row["function_name"], n, shares[n], cells=[cited[n]]) for n, row in rows.items()]
    add_functions(out, run, functions)
    # `cats` splits a function's time by who called it, in percent: the program, MPI, OpenMP and so on.
    in_mpi = {
        line: part / 100
        for line, row in rows.items()
        if (part := _number("".join(row.get("cats", "").split(",")[1:2])))
    }
    threads = {line: _number(row.get("nb_threads", "")) for line, row in rows.items()}
    # Threads that never call MPI would dilute the ranks' share.
    if (
        in_mpi
        and max(map(threads.__getitem__, in_mpi)) == max(threads.values())
        and sum(shares.values()) > 0.98
    ):
        cells = [cited[line] for line in in_mpi]
        share = sum(shares[line] * part for line, part in in_mpi.items())
        out.add(run, "mpi_fraction", min(1, share), place="time_p × the part under MPI in cats", cells=cells)
    if is_first:
        out.headline(run, "mpi_fraction")


READER = Reader(
    "maqao-csv",
    "MAQAO",
    "maqao oneview -R1 -- ./app, then shared/lprof_*/lprof_functions.csv in its folder",
    "Hotspots; MPI share",
    read,
    marks=(HEADER,),
)
