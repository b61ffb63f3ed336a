"""perf stat: times, counters, floating-point operations and top-down shares."""

import re
from collections import defaultdict
from statistics import fmean

from perfclinic.model.facts import Bound, Purpose, Run
from perfclinic.model.formatting import listed
from perfclinic.readers.commands import launcher_of
from perfclinic.readers.cpu.perf_flops import AMD, INTEL, operations
from perfclinic.readers.cpu.perf_output import Block, Count, blocks, decimal
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

TIMES = {"elapsed": ("time elapsed", "duration_time"), "user_time": ("user", "user_time"),
         "system_time": ("sys", "system_time")}  # fmt: skip
SYNONYMS = {"cpu-cycles": "cycles", "inst_retired.any": "instructions", "branch-instructions": "branches"}
TOP_DOWN = (
    "retiring", "bad_speculation", "frontend_bound", "backend_bound", "memory_bound", "core_bound",
    "dtlb_load", "divider", "fp_assists", "ports_utilization", "contested_accesses", "false_sharing",
)  # fmt: skip
KNOWN = ("task-clock", "cpu-clock", "duration_time", "cycles", "instructions", "topdown-", INTEL, *AMD)
EVERYDAY = ("cycles", "instructions")
HEADLINES = ("elapsed", "cpu_time", "instructions", "cycles", "cpi", "flop_rate", "vector_ratio")
WHOLE_CPUS = re.compile(r"'system wide'|'CPU\(s\) ")
IDLE = 0.02  # Of one core.
STRAY = 0.05  # Of the time: what a run spends on another kind of core before it is pinned.
Counts = dict[str, float]
Cited = dict[str, list[Cell]]


def read(document: Document, collector: Collector) -> None:
    runs = []
    for block in blocks(document):
        if not (block.is_text or any(known in name.lower() for name in block.counts for known in KNOWN)):
            continue
        if block.in_parts:
            doubt = "perf stat's counts by interval, CPU or socket are not read"
            collector.warn(f"{doubt}. Run it without -I, -A and --per-….", block.line)
        elif block.is_text and not block.decimal_mark:  # Without it, 1.192 could be 1192.
            collector.warn("perf stat's output stops before the elapsed time. Add all of it.", block.line)
        else:
            runs.append((_block(block, collector), block.repeats))
    if len(runs) == 1:
        collector.headline(runs[0][0], *HEADLINES, *TOP_DOWN[:4])
    if len(runs) > 1 or any(repeats for _, repeats in runs):
        collector.values["runs"] = sum(repeats or 1 for _, repeats in runs)


def _block(block: Block, collector: Collector) -> Run:
    is_program = not (WHOLE_CPUS.match(block.subject) or re.match(r"(process|thread) id", block.subject))
    command = block.subject[1:-1] if is_program else ""
    purpose: Purpose = "calibration" if "likwid-bench" in command else "counters"
    run = collector.run(purpose, block.line, command=command, label=(command or block.subject)[:80])
    counts, cited = _counts(block, collector)
    _times(block, counts, cited, run, collector)
    if WHOLE_CPUS.match(block.subject):
        failure = "perf counted whole CPUs, so other programs' work is included"
        collector.warn(f"{failure}. Run it without -a and -C: perf stat ./app.", block.line)
        return collector.amend(run, failure=failure)
    if launcher := _lone_launcher(run, collector):
        failure = f"perf counted only {launcher}, not the program that it started"
        collector.warn(f"{failure}. Put perf after it: {launcher} … perf stat ./app.", block.line)
        return collector.amend(run, failure=failure)
    for metric in ("instructions", "cycles"):
        collector.add(run, metric, counts.get(metric), cells=cited.get(metric, ()))
    for metric, part, whole in (
        ("cpi", "cycles", "instructions"),
        ("branch_miss_ratio", "branch-misses", "branches"),
    ):
        if part in counts and counts.get(whole):
            collector.add(
                run,
                metric,
                counts[part] / counts[whole],
                place=f"{part} ÷ {whole}",
                cells=cited[part] + cited[whole],
            )
    _top_down(block, run, collector)
    _flops(block, counts, cited, run, collector)
    return run


def _top_down(block: Block, run: Run, collector: Collector) -> None:
    """A hybrid processor has shares for each kind of core, which count by the time spent on it."""
    time: dict[str, float] = defaultdict(float)
    for count in block.counts.values():
        if count.core_kind.startswith("cpu_"):
            running = 0 if count.text.startswith("<") else count.running
            time[count.core_kind] = max(time[count.core_kind], running)
    weights = {kind: share for kind, share in time.items() if share > STRAY * sum(time.values())}
    for metric in TOP_DOWN:
        by_kind = block.percentages.get(metric, {})
        if len(by_kind) == 1 and ("" in by_kind or not weights):
            ((cell, share),) = by_kind.values()
            collector.add(run, metric, share, cells=[cell])
        elif weights and by_kind.keys() >= weights.keys():
            mean = fmean([by_kind[kind][1] for kind in weights], list(weights.values()))
            cells = sorted(by_kind[kind][0] for kind in weights)
            collector.add(run, metric, mean, place=f"on {listed(list(weights))}", cells=cells)
        elif by_kind:
            doubt = "Top-down shares are left out where they do not cover the kinds of core that ran"
            collector.warn(f"{doubt}. Pin the run to one kind, with taskset.", block.line)


def _lone_launcher(run: Run, collector: Collector) -> str:
    """A daemon starts the tasks of srun and aprun. Those of mpirun may be its children, or elsewhere."""
    launcher = launcher_of(run.command)
    busy, elapsed = collector.value(run, "cpu_time"), collector.value(run, "elapsed")
    is_idle = busy is not None and elapsed and busy < IDLE * elapsed
    return launcher if launcher in ("srun", "aprun") or is_idle else ""


def _counts(block: Block, collector: Collector) -> tuple[Counts, Cited]:
    """Each event's count, with times in seconds, and its cells."""
    kinds: dict[str, dict[str, Count]] = defaultdict(dict)
    for count in block.counts.values():
        if not count.text.startswith("<"):
            kinds[SYNONYMS.get(count.event, count.event)].setdefault(count.core_kind, count)
    counts, cited, estimated = {}, {}, {}
    for event, by_kind in kinds.items():
        rows = list(by_kind.values())
        # perf scales each kind of core's count up to the whole run, so adding them would count twice.
        weights = [max(row.running, 1e-6) for row in rows] if len(rows) > 1 else [1]
        total = sum(_value(row, block) * weight for row, weight in zip(rows, weights, strict=True))
        counts[event] = total / min(1, sum(weights))
        cited[event] = [Cell(row.line, row.event, row.text) for row in rows]
        if (running := sum(row.running for row in rows)) < 0.99:
            estimated[event] = running
    failed = {
        row.event: row for row in block.counts.values() if SYNONYMS.get(row.event, row.event) not in kinds
    }
    if failed:
        doubt = f"perf could not count {listed(list(failed))}: not known, which is not the same as zero."
        collector.warn(doubt, min(row.line for row in failed.values()))
    if estimated:
        least = min(estimated.values())
        doubt = f"perf counted {listed(list(estimated))} for as little as {least:.0%} of the run"
        collector.warn(
            f"{doubt}, and estimated the rest. For exact counts, ask for fewer events.", block.line
        )
    return counts, cited


def _value(count: Count, block: Block) -> float:
    text = re.sub(rf"[^\d{block.decimal_mark}]", "", count.text) if block.is_text else count.text
    value = decimal(text) if re.fullmatch(r"\d+([.,]\d+)?", text) else float("nan")
    # Without a unit, old versions give task-clock in milliseconds with decimals, and new ones in nanoseconds.
    if count.event.endswith(("-clock", "_time")):
        return value / (1e3 if count.unit == "msec" or not (count.unit or text.isdecimal()) else 1e9)
    return value


def _time_cells(block: Block, cited: Cited, metric: str) -> list[Cell]:
    label, event = TIMES[metric]
    line, text = block.times.get(label, (0, ""))
    return [Cell(line, label, text)] if text else cited.get(event, [])


def _times(block: Block, counts: Counts, cited: Cited, run: Run, collector: Collector) -> None:
    where = {metric: _time_cells(block, cited, metric) for metric in TIMES}
    for metric, (label, event) in TIMES.items():
        _, text = block.times.get(label, (0, ""))
        collector.add(run, metric, decimal(text) if text else counts.get(event), cells=where[metric])
    user, system = collector.value(run, "user_time"), collector.value(run, "system_time")
    clock = "task-clock" if "task-clock" in counts else "cpu-clock"
    if WHOLE_CPUS.match(block.subject):
        return
    if user is not None and system is not None:
        collector.add(
            run,
            "cpu_time",
            user + system,
            place="user + sys",
            cells=where["user_time"] + where["system_time"],
        )
    elif block.is_text or clock == "task-clock":  # Whole CPUs are counted with cpu-clock, idle or not.
        collector.add(run, "cpu_time", counts.get(clock), place=clock, cells=cited.get(clock, ()))


def _flops(block: Block, counts: Counts, cited: Cited, run: Run, collector: Collector) -> None:
    found = operations(counts, {count.event for count in block.counts.values()} - set(counts))
    if not found:
        return
    cells = sorted(cell for event in found.events for cell in cited[event])
    line = cells[0].line

    def of(precision: str) -> list[Cell]:
        return [cell for cell in cells if cell.label.endswith(precision)]

    bound: Bound = "lower" if found.lacking else "exact"
    place = "floating-point events × lanes" if found.events[0].startswith(INTEL) else found.events[0]
    collector.add(run, "counted_flops", found.total, place=place, bound=bound, cells=cells)
    for precision, count in found.by_precision.items():
        collector.add(
            run, "counted_flops", count, place=place, scope=precision, bound=bound, cells=of(precision)
        )
    collector.add(
        run, "vector_ratio", found.vector_ratio, place="packed ÷ all floating-point events", cells=cells
    )
    if elapsed := collector.value(run, "elapsed"):
        time = _time_cells(block, cited, "elapsed")
        for precision, count in {"": found.total, **found.by_precision}.items():
            metric = f"{precision}_flop_rate".lstrip("_")
            collector.add(
                run,
                metric,
                count / elapsed,
                place=f"{place} ÷ elapsed",
                bound=bound,
                cells=of(precision) + time,
            )
    else:
        collector.warn("perf gave no elapsed time. With -x or -j, add the event duration_time.", line)
    if found.lacking:
        collector.warn(f"Without {listed(found.lacking)}, the operations are only a lower bound.", line)
    elif found.lacks_512:
        collector.add(run, "counted_width", 256, line, place="no 512-bit event")


READER = Reader(
    "perf-stat",
    "perf stat",
    "perf stat -e task-clock,fp_ret_sse_avx_ops.all ./app",
    "the core rubric's observed rate; CPU time, CPI and top-down shares",
    read,
    marks=(
        "Performance counter stats for",
        '"counter-value"',
        "FP_ARITH_INST_RETIRED.",
        *(name for name in KNOWN if name not in EVERYDAY),
        # Solvers print these words too. In a row of -x, they follow an empty unit or a kind of core.
        *(
            before + name
            for name in EVERYDAY
            for before in (",,", ";;", "||", "\t\t", "  ", "::", "/", "cpu-", "ref-")
        ),
    ),
    is_brief=True,
)
