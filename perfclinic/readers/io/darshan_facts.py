"""From a Darshan log to facts. Layers nest, so their times are never added together."""

import re
from collections.abc import Iterator, Sequence

from perfclinic.model.facts import Bound, Purpose, Run
from perfclinic.model.formatting import listed, percent
from perfclinic.readers.commands import program_of
from perfclinic.readers.io.darshan_files import Figure, File, files_of, of_busiest, of_files, of_ranks
from perfclinic.readers.io.darshan_log import BYTES, STACK, TIMED, TIMES, Log
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import Cell

HEADLINE = ("ranks", "elapsed", "read_time", "write_time", "meta_time", "io_fraction")
SUMMED = {
    "file_opens": ("POSIX", "OPENS"),
    "file_stats": ("POSIX", "STATS"),
    "file_seeks": ("POSIX", "SEEKS"),
    "read_requests": ("POSIX", "READS"),
    "write_requests": ("POSIX", "WRITES"),
    "small_reads": ("POSIX", "SMALL_READS"),
    "small_writes": ("POSIX", "SMALL_WRITES"),
    "random_reads": ("POSIX", "RANDOM_READS"),
    "random_writes": ("POSIX", "RANDOM_WRITES"),
    "misaligned_requests": ("POSIX", "FILE_NOT_ALIGNED"),
    "independent_reads": ("MPI-IO", "INDEP_READS"),
    "independent_writes": ("MPI-IO", "INDEP_WRITES"),
    "collective_reads": ("MPI-IO", "COLL_READS", "SPLIT_READS"),
    "collective_writes": ("MPI-IO", "COLL_WRITES", "SPLIT_WRITES"),
    "nonblocking_reads": ("MPI-IO", "NB_READS"),
    "nonblocking_writes": ("MPI-IO", "NB_WRITES"),
    "stdio_bytes_read": ("STDIO", "BYTES_READ"),
    "stdio_bytes_written": ("STDIO", "BYTES_WRITTEN"),
}
NOTICEABLE = 0.01  # Of the runtime.
BENCHMARKS = re.compile(
    r"(ior|mdtest|io500|md-workbench|fio|iozone|elbencho|bonnie\+\+)([-_.]v?\d[\d.]*)?(\.exe|\.x)?",
    re.IGNORECASE,
)
NAMELESS = re.compile(r"\d+|<unknown.*")  # An anonymised log has a hash in place of its command.


def report(log: Log, out: Collector) -> None:
    run = _job(log, out)
    ranks, elapsed = run.ranks or 1, out.value(run, "elapsed")
    files = files_of(log, ranks)
    incomplete = _incomplete(log, out)
    flags = {
        "incomplete_layers": len(incomplete),
        "negative_byte_counts": sum(count for name, count in log.negative.items() if "BYTES" in name),
        "negative_io_times": sum(count for name, count in log.negative.items() if "TIME" in name),
    }
    cells = {
        "incomplete_layers": sorted(cell for name, cell in log.module_cells.items() if name in incomplete),
        "negative_byte_counts": [cell for cell in log.negative_cells if "BYTES" in cell.label],
        "negative_io_times": [cell for cell in log.negative_cells if "TIME" in cell.label],
    }
    for metric, count in flags.items():
        out.add(run, metric, count, log.line, place="all modules", cells=cells[metric])
    figures = [*_summaries(log), *_counts(log)]
    if files:
        figures += [*of_files(log, files), *of_ranks(files, ranks)]
    _add(out, run, figures, lower=bool(incomplete or flags["negative_byte_counts"]))
    if log.has(*TIMED):
        times = list(_times(log, ranks, elapsed))
        short = _leaves_out_time(log, files, times, ranks, elapsed, out)
        invalid = any(name.endswith(("READ_TIME", "WRITE_TIME")) for name in log.negative)
        _add(out, run, times, lower=bool(incomplete or invalid or short))
        if files:
            _add(out, run, list(of_busiest(files, ranks)), lower=bool(incomplete or invalid))
        if flags["negative_io_times"]:
            _add(out, run, [time for time in times if time.metric == "meta_time"], lower=True)
    elif not incomplete:
        cure = "Add the log itself, or the text of darshan-parser with no options."
        empty = "No files are listed: either Darshan recorded none, or the output was cut short."
        out.warn(f"There are no read and write times. {cure}" if log.listed else empty)
    if (out.value(run, "io_fraction") or 0) > 1:
        out.warn("The I/O time exceeds the runtime: threads did I/O at once, and Darshan adds their times.")
    if not out.values:
        out.headline(run, *HEADLINE)
        for metric in ("bytes_read", "bytes_written"):
            if (value := out.value(run, metric)) is not None:
                out.values[metric] = round(value)
        out.values.setdefault("io_fraction", None)


def _job(log: Log, out: Collector) -> Run:
    try:
        ranks, elapsed = int(log.job["nprocs"]), float(log.job["run time"])
    except (KeyError, ValueError):
        ranks, elapsed = 0, 0
    if not 0 < ranks < 10**9:
        raise out.fault("Darshan's header lacks “nprocs” or “run time”. Add the whole log.", log.line)
    out.version = log.job.get("lib_ver", "")
    command = log.job.get("exe", "")[:500]
    command = "" if NAMELESS.fullmatch(command) else command
    program = program_of(command)
    label = ", ".join(filter(None, [program, f"job {log.job['jobid']}" if "jobid" in log.job else ""]))
    purpose: Purpose = "calibration" if BENCHMARKS.fullmatch(program) else "profile"
    run = out.run(purpose, log.line, ranks=ranks, command=command, label=label)
    if ranks > 1:  # Without MPI, each process has a log of its own.
        out.state(run, "parallel_models", "MPI", log.job_lines.get("nprocs"))
    out.add(run, "ranks", ranks, log.job_lines.get("nprocs"), place="nprocs", text=log.job["nprocs"])
    line = log.job_lines.get("run time")
    out.add(run, "elapsed", elapsed, line, place="run time", text=log.job["run time"])
    if log.job.get("darshan log version", "") < "3.41" and elapsed.is_integer():
        place = "run time is end − start + 1, in whole seconds"
        out.add(run, "runtime_excess", 2, line, place=place, text=log.job["run time"])
    return run


def _add(out: Collector, run: Run, figures: Sequence[Figure], *, lower: bool) -> None:
    for metric, value, place, cells, scope, grows in figures:
        bound: Bound = "lower" if lower and grows else "exact"
        place += ", of an incomplete log" if lower and not grows else ""
        out.add(run, metric, value, run.source.line, place=place, scope=scope, bound=bound, cells=cells)


def _incomplete(log: Log, out: Collector) -> set[str]:
    """Pass on what is wrong with the log, and give the layers that lack records."""
    for name in sorted(log.partial):
        effect = "the I/O figures are lower bounds" if name in TIMED else "this does not affect the times"
        out.warn(
            f"Darshan's {name} data is incomplete, because it ran out of room for records: {effect}. "
            "Raise DARSHAN_MODMEM and MAX_RECORDS, and run again."
        )
    if log.cut:
        out.warn(
            f"The text lacks data for {listed(sorted(log.cut))}: it was cut short, or darshan-parser stopped "
            "at an incomplete module. Add the log itself, or run darshan-parser --show-incomplete."
        )
    if log.negative:
        out.warn(f"Negative values of {listed(sorted(log.negative))} are invalid and left out.")
    if unread := log.listed & {"DFS", "DAOS"}:
        out.warn(f"The {listed(sorted(unread))} records are not read, so the I/O figures are lower bounds.")
    return (log.partial & TIMED.keys()) | log.cut | unread


def _times(log: Log, ranks: int, elapsed: float | None) -> Iterator[Figure]:
    def busy(layer: tuple[str, ...]) -> tuple[float, float]:
        moving = log.total("F_READ_TIME", *layer) + log.total("F_WRITE_TIME", *layer)
        return moving, log.total("F_META_TIME", *layer)

    modules = [name for name in (*max(STACK.values(), key=busy), "STDIO") if log.has(name)]
    modules = modules or [name for name in TIMED if log.has(name)]
    layers = " and ".join(modules)
    times = {}
    for part in ("read", "write", "meta"):
        counter = f"F_{part.upper()}_TIME"
        times[part] = log.total(counter, *modules) / ranks
        cells = log.cells([counter], *modules)
        yield Figure(f"{part}_time", times[part], f"{counter} of {layers}, mean over ranks", cells)
    if elapsed:
        share = (times["read"] + times["write"]) / elapsed
        cells = log.cells(["F_READ_TIME", "F_WRITE_TIME"], *modules)
        if line := log.job_lines.get("run time"):
            cells.insert(1, Cell(line, "run time", log.job["run time"]))
        yield Figure("io_fraction", share, f"read and write time of {layers} over run time", cells)
    if whole := sum(times.values()):
        cells = log.cells(TIMES, *modules)
        yield Figure("meta_share_of_io", times["meta"] / whole, f"times of {layers}", cells, grows=False)


def _leaves_out_time(
    log: Log,
    files: Sequence[File],
    times: Sequence[Figure],
    ranks: int,
    elapsed: float | None,
    out: Collector,
) -> bool:
    if "H5D" in log.listed and not log.has("H5D") and "H5D" not in log.cut:
        out.warn("darshan-parser --total leaves out HDF5, so the times are lower bounds. Add the log itself.")
        return True
    counted = sum(figure.value or 0 for figure in times if figure.metric in ("read_time", "write_time"))
    by_file = sum(record.transfer_time for file in files for record in file.top) / ranks
    if elapsed and by_file - counted > NOTICEABLE * elapsed:
        out.warn(
            "Some files bypass the busiest I/O layer, so the means are lower bounds. With each file at "
            f"its own top layer, reading and writing take {percent(by_file / elapsed)} of the runtime."
        )
        return True
    return False


def _counts(log: Log) -> Iterator[Figure]:
    for metric, (name, *counters) in SUMMED.items():
        module = log.modules[name]
        if counters[0] in module.sums:
            total = sum(log.total(counter, name) for counter in counters)
            yield Figure(metric, total, f"sum over {name} records", log.cells(counters, name))
        elif log.has(*TIMED) and not log.has(name) and name not in log.listed:
            yield Figure(metric, 0, f"the log has no {name} module")
    if not log.has("POSIX", "STDIO"):
        return
    moved = {way: log.total(f"BYTES_{way.upper()}", "POSIX", "STDIO") for way in ("read", "written")}
    for way, total in moved.items():
        counter = f"BYTES_{way.upper()}"
        yield Figure(
            f"bytes_{way}", total, f"{counter} of POSIX and STDIO", log.cells([counter], "POSIX", "STDIO")
        )
    if whole := sum(moved.values()):
        share = (log.total("BYTES_READ", "STDIO") + log.total("BYTES_WRITTEN", "STDIO")) / whole
        cells = [*log.cells(BYTES, "STDIO"), *log.cells(BYTES, "POSIX")]
        yield Figure("stdio_share", share, "bytes of STDIO over those of POSIX and STDIO", cells, grows=False)


def _summaries(log: Log) -> Iterator[Figure]:
    """From --perf and --file, which go by layer. Records, where there are any, replace these."""

    def of(key: str, *modules: str) -> list[Cell]:
        return [log.modules[name].summary[key] for name in modules if key in log.modules[name].summary]

    def total(cells: Sequence[Cell]) -> float:
        return sum(max(0, float(cell.text)) for cell in cells)

    slowest = "agg_time_by_slowest"
    times = [*max(of(slowest, "POSIX"), of(slowest, "MPI-IO"), key=total), *of(slowest, "STDIO")]
    if time := total(times):
        place = f"{slowest} of the busiest layer and STDIO"
        yield Figure("slowest_io_time", time, place, times)
        if total(moved := of("total_bytes", "POSIX", "STDIO")):
            cells = [*times, *moved]
            yield Figure("io_rate", total(moved) / time, f"total_bytes over {place}", cells, grows=False)
    for metric, key in (("files_used", "total"), ("shared_files", "shared")):
        if counts := of(key, "POSIX", "STDIO"):
            yield Figure(metric, total(counts), "file counts of POSIX and STDIO", counts)
