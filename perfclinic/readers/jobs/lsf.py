"""The report that LSF mails, or puts before or after a job's output. Each attempt appends one."""

import re
from collections.abc import Iterator

from perfclinic.readers.commands import whole
from perfclinic.readers.cpu.labelled import entry_in, stripped_lines
from perfclinic.readers.document import Document
from perfclinic.readers.jobs.summaries import Summary, size
from perfclinic.readers.reading import Cell

SUBJECT = re.compile(r"Subject: Job ([\d\[\]]+): <(.*)>")
HOST = re.compile(r"(Job was executed on host\(s\) )?<(?:(\d+)\*)?([\w.-]+)>(?:,|$)")
EXITED = re.compile(r"Exited(?: with exit code (\d{1,3})\.| with signal.*|\.)?")
SECONDS = re.compile(r"(\d{1,12}(?:\.\d{1,6})?) sec\.")
FIGURES = {"Run time": "elapsed", "CPU time": "cpu_time", "Max Memory": "memory"}
UNFINISHED = "its summary does not say how it ended"
Hosts = list[tuple[str, int, Cell]]


def summaries(document: Document) -> Iterator[Summary]:
    job: Summary | None = None
    hosts: Hosts = []
    in_usage = False
    for number, line in stripped_lines(document):
        if line.startswith("Sender: LSF System"):
            if job:
                yield _closed(job, hosts)
            job, hosts, in_usage = Summary(number, failure=UNFINISHED), [], False
        elif not job or not line:
            continue
        elif line.startswith(("The output (if any)", "PS:")) or (in_usage and ":" not in line):
            yield _closed(job, hosts)
            job = None
        elif in_usage:
            _note_usage(job, number, line)
        elif line == "Resource usage summary:":
            in_usage = True
        elif (host := HOST.match(line)) and (host[1] or (hosts and hosts[-1][2].line == number - 1)):
            text = f"{host[2]}*{host[3]}" if host[2] else host[3]
            hosts.append((host[3], whole(host[2] or "1") or 0, Cell(number, "host", text)))
        elif subject := SUBJECT.match(line):
            job.id, job.name = subject[1], subject[2].rpartition("> in cluster <")[0] or subject[2]
        else:
            _note_ending(job, line)
    if job:
        yield _closed(job, hosts)


def _note_ending(job: Summary, line: str) -> None:
    if line == "Successfully completed.":
        job.failure, job.exit_status = "" if job.failure == UNFINISHED else job.failure, 0
    elif killed := re.match(r"(TERM_[A-Z_]{1,40}): ", line):
        job.failure = f"LSF ended it ({killed[1]})"
    elif exited := EXITED.fullmatch(line):
        job.exit_status = int(exited[1]) if exited[1] else None
        if job.failure == UNFINISHED:
            job.failure = line[:80].rstrip(".").lower()


def _note_usage(job: Summary, number: int, line: str) -> None:
    if (entry := entry_in(number, line)) and (name := FIGURES.get(entry.label)):
        seconds = SECONDS.fullmatch(entry.text)
        job.note(name, size(entry.text) if name == "memory" else seconds and float(seconds[1]), entry.cell)


def _closed(job: Summary, hosts: Hosts) -> Summary:
    # Where jsrun starts the ranks, the first slot is on a launch node, which computes nothing.
    if hosts and re.fullmatch(r"1\*(batch|login|launch)\d*", hosts[0][2].text):
        hosts = hosts[1:]
    if hosts and all(slots for _, slots, _ in hosts):
        cells = [cell for _, _, cell in hosts]
        job.note("cores", sum(slots for _, slots, _ in hosts), *cells)
        job.note("nodes", len({name for name, _, _ in hosts}), *cells)
    job.drop_use_of_first_node()
    return job
