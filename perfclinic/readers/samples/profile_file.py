"""The JSON lines in which `perfclinic diagnose` keeps a call tree, and those with the quoted source."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Annotated, TypeVar

import msgspec
from msgspec.structs import replace

from perfclinic.model.call_tree import CallTree, Frame, HotCode, Path, Quote
from perfclinic.model.formatting import counted
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.samples.tree_facts import add_tree
from perfclinic.readers.timing.measure_records import Count, Seconds

FORMAT = 1
MOST_LINES, LONGEST_QUOTE = 50_000, 240
ROW = re.compile(r'\{"(profile|frame|path|code|paths|source)":(.*)\}\s*')
Row = TypeVar("Row")


class Heading(msgspec.Struct, frozen=True, omit_defaults=True):
    format: int
    command: str
    ranks: Count
    threads: Count
    wall_time: Seconds
    tree: CallTree  # Without its frames, paths and code, which have a line each.
    cpu_time: Annotated[float, msgspec.Meta(ge=0, lt=1e15)] | None = None
    sampler: str = ""  # With its version.


class Quoted(msgspec.Struct, frozen=True):
    file: str
    line: Count
    text: str


def profile_text(heading: Heading) -> bytes:
    tree = heading.tree
    rows = [
        ("profile", replace(heading, tree=replace(tree, frames=(), paths=(), code=()))),
        *(("frame", frame) for frame in tree.frames),
        *(("path", path) for path in tree.paths),
        *(("code", code) for code in tree.code),
        ("paths", len(tree.paths)),
    ]
    return _lines(rows)


def source_text(quotes: Iterable[Quote]) -> bytes:
    return _lines(("source", Quoted(q.file, q.line, q.text[:LONGEST_QUOTE])) for q in quotes)


def _lines(rows: Iterable[tuple[str, object]]) -> bytes:
    return b"".join(msgspec.json.encode({kind: row}) + b"\n" for kind, row in rows)


def _rows(document: Document, out: Collector) -> dict[str, list[tuple[int, str]]]:
    rows = defaultdict(list)
    for count, (number, row) in enumerate(
        (n, r) for n, line in document.lines() if (r := ROW.fullmatch(line))
    ):
        if count > MOST_LINES:
            raise out.fault(f"it has over {MOST_LINES:,} records. Add the file unchanged.", number)
        rows[row[1]].append((number, row[2]))
    return rows


def _decoded(rows: Iterable[tuple[int, str]], kind: type[Row], out: Collector) -> Iterator[tuple[int, Row]]:
    for number, text in rows:
        try:
            yield number, msgspec.json.decode(text, type=kind)
        except ValueError as error:
            raise out.fault(
                "this record is damaged. Add the file unchanged, or measure again.", number
            ) from error


def read(document: Document, out: Collector) -> None:
    rows = _rows(document, out)
    if not rows["profile"]:
        return
    if not rows["profile"][0][1].startswith(f'{{"format":{FORMAT},'):
        raise out.fault(
            f"this version reads format {FORMAT} only. Upgrade Perfclinic.", rows["profile"][0][0]
        )
    (line, heading), *others = _decoded(rows["profile"], Heading, out)
    tree = replace(
        heading.tree,
        frames=tuple(frame for _, frame in _decoded(rows["frame"], Frame, out)),
        paths=tuple(replace(path, line=number) for number, path in _decoded(rows["path"], Path, out)),
        code=tuple(replace(code, line=number) for number, code in _decoded(rows["code"], HotCode, out)),
    )
    used = [*(index for path in tree.paths for index in path.frames), *(code.frame for code in tree.code)]
    if (
        others
        or [text for _, text in rows["paths"]] != [str(len(tree.paths))]
        or max(used, default=-1) + 1 != len(tree.frames)
        or any(len(path.samples) != len(tree.workers) for path in tree.paths)
    ):
        raise out.fault("the profile is not whole. Add the file unchanged, or measure again.")
    ranks, threads, command = heading.ranks, heading.threads, heading.command
    run = out.run(
        "profile",
        line,
        command=command,
        label=counted(ranks * threads, "core"),
        cores=ranks * threads,
        nodes=1,
        ranks=ranks,
        threads=threads,
    )
    out.add(run, "elapsed", heading.wall_time, line, place="wall_time")
    out.add(run, "cpu_time", heading.cpu_time, line, place="cpu_time")
    out.state(run, "tools", heading.sampler)
    add_tree(out, run, tree)


def read_source(document: Document, out: Collector) -> None:
    for _, quoted in _decoded(_rows(document, out)["source"], Quoted, out):
        out.quotes.append(Quote(quoted.file, quoted.line, quoted.text[:LONGEST_QUOTE]))
        out.values["lines"] = len(out.quotes)
    if out.quotes and document.ends_in_mid_line:
        out.warn("The file has no last line end, so it may have been cut short.")


READER = Reader(
    "perfclinic-profile",
    "perfclinic diagnose",
    "perfclinic diagnose --out DIR -- ./app",
    "The time budget, the flame graph, and the questions of four graphs with their places in the code",
    read,
    marks=('{"profile":{"format":',),
)
SOURCE = Reader(
    "perfclinic-source",
    "Quoted source lines",
    "perfclinic diagnose --out DIR -- ./app",
    "The lines that are shown with each finding",
    read_source,
    marks=('{"source":{"file":',),
)
