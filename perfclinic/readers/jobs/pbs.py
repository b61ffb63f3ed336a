"""PBS Pro, OpenPBS and Torque: `qstat -f`, and the epilogues that sites append to a job's output."""

import re
from collections.abc import Iterator

from perfclinic.readers.commands import whole
from perfclinic.readers.cpu.labelled import stripped_lines
from perfclinic.readers.document import Document
from perfclinic.readers.jobs.summaries import Summary, clock, size
from perfclinic.readers.reading import Cell

Record = dict[str, Cell]  # By qstat's names, in lower case.

ATTRIBUTE = re.compile(
    r"((?:resources_used|Resource_List)\.\w+|Job_Name|job_state|exec_host|[Ee]xit_status) ?= ?(.*)"
)
# An epilogue prints its sixth and seventh arguments under a label of the site's choosing.
LISTED = re.compile(
    r"(?i:(Resources?[ _](?:used|allocated)|Resources)"
    r"|Resources?[ _](?:requested|list)|Limits|Req\w* Resources)\s*:\s*(\w+=\S+)"
)
HEADING = re.compile(r"(?i:Job[ _]?(id|name)|(Exit[ _](?:status|code)))\s*:\s*(\S+)$")
# NCI's epilogue has what was asked for and what was used side by side.
PAIR = re.compile(r"(NCPUs|CPU Time|Memory|Walltime) Used: +(\S+)")
PAIRED = {"NCPUs": "ncpus", "CPU Time": "cput", "Memory": "mem", "Walltime": "walltime"}
USED, ASKED = "resources_used.", "resource_list."
ENDED = ("C", "F", "E", "X")
MOST_HOSTS = 10**6  # Characters.


def summaries(document: Document) -> Iterator[Summary]:
    for record in _records(document):
        if f"{USED}walltime" in record or (f"{USED}cput" in record and "id" in record):
            yield _summary(record)


def _records(document: Document) -> Iterator[Record]:
    record: Record = {}
    hosts: Cell | None = None  # While its value may go on.
    for number, line in stripped_lines(document):
        if hosts and line and " " not in line and len(hosts.text) < MOST_HOSTS:
            hosts = record["exec_host"] = hosts._replace(text=hosts.text + line)
            continue
        found = dict(_cells(number, line))
        has_use = f"{USED}walltime" in record
        # A prologue names the same job as its epilogue.
        is_next = "id" in found and "id" in record and (has_use or found["id"].text != record["id"].text)
        if is_next or (has_use and any(key in record for key in found if key.startswith((USED, ASKED)))):
            yield record
            record = {}
        record |= found
        hosts = found.get("exec_host")
    yield record


def _cells(number: int, line: str) -> Iterator[tuple[str, Cell]]:
    if found := ATTRIBUTE.match(line):
        yield found[1].lower(), Cell(number, found[1], found[2])
    elif found := LISTED.match(line):
        for key, text in re.findall(r"(\w+)=([^,]+)", found[2]):
            yield (USED if found[1] else ASKED) + key, Cell(number, key, text)
    elif found := HEADING.match(line):
        key = "exit_status" if found[2] else {"id": "id", "name": "job_name"}[found[1].lower()]
        yield key, Cell(number, key, found[3])
    elif " Used: " in line and (found := PAIR.search(line)):
        yield USED + PAIRED[found[1]], Cell(number, f"{found[1]} Used", found[2])
        yield "whole_job", Cell(number, "", "")
    elif "PBS: job killed" in line:
        yield "killed", Cell(number, "", line)


def _summary(record: Record) -> Summary:
    texts = {key: cell.text for key, cell in record.items()}
    first = record.get("id") or record[f"{USED}walltime"]
    job = Summary(first.line, texts.get("id", ""), texts.get("job_name", ""))
    for name, key, parse in (
        ("elapsed", "walltime", clock),
        ("cpu_time", "cput", clock),
        ("memory", "mem", size),
    ):
        if cell := record.get(USED + key):
            job.note(name, parse(cell.text), cell)
    _note_counts(job, record)
    if "whole_job" not in record:
        job.drop_use_of_first_node()
    state, limit = texts.get("job_state"), clock(texts.get(f"{ASKED}walltime", ""))
    if state and state not in ENDED:
        job.failure = f"it had not ended (state {state[:10]})"
    elif re.fullmatch(r"-?[0-9]{1,4}", texts.get("exit_status", "")):
        job.ended_with(int(texts["exit_status"]))
    elif state:
        job.failure = "its summary gives no exit status"
    elif "killed" in record or (limit and job.get("elapsed") >= limit):
        job.failure = "PBS killed it at a limit"
    return job


def _note_counts(job: Summary, record: Record) -> None:
    if hosts := record.get("exec_host"):
        chunks = [chunk.partition("/") for chunk in hosts.text.split("+")]
        cell = hosts._replace(text=hosts.text[:20].partition("+")[0])
        if all(slots := [_slots(chunk[2]) for chunk in chunks]):
            job.note("cores", sum(slots), cell)
            job.note("nodes", len({chunk[0] for chunk in chunks}), cell)
    elif (asked := record.get(f"{ASKED}nodes")) and (
        found := re.fullmatch(r"(\d+):ppn=(\d+)(:\D.*)?", asked.text)
    ):
        job.note("nodes", whole(found[1]), asked)
        job.note("cores", (whole(found[1]) or 0) * (whole(found[2]) or 0), asked)
    if (used := record.get(f"{USED}ncpus")) and (cores := whole(used.text)) and cores != job.get("cores"):
        job.note("cores", cores, used)
        job.figures.pop("nodes", None)  # On a Cray, the host is only the one that launched the job.


def _slots(text: str) -> int:
    """PBS Pro writes 0*4 for four cores, and Torque 0-3 or 0,2,5-6."""
    if found := re.fullmatch(r"\d+\*(\d+)", text):
        return whole(found[1]) or 0
    spans = [re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?", span) for span in text.split(",")]
    return sum(int(span[2] or span[1]) - int(span[1]) + 1 for span in spans if span) if all(spans) else 0
