"""Inputs of a few kilobytes that could cost gigabytes. Each is given to a process that has 400 MB."""

import gzip
import json
import subprocess
import sys
import tarfile
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from assessments.issuing.transfer.opening import open_zip
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.recognising import read_file
from perfclinic.readers.timing import sacct_listing
from tests.site.serving import PERFCLINIC, environment

HEADER = b"commit,date,benchmark,value"
DOTTED = "a." * 20_000 + "a = 1\n"
LOAD_GRAPH = "import sys, decision_trees.loading as graphs; graphs.load_graph(open(sys.argv[1]).read())"


def refusal_of(*command):
    capped = ["sh", "-c", 'ulimit -d 400000 && exec "$@"', "sh", *command]
    variables = environment(OPENBLAS_NUM_THREADS="1")
    ended = subprocess.run(capped, env=variables, capture_output=True, text=True, timeout=120)
    assert ended.returncode > 0
    return ended.stderr.splitlines()[-1]


def asv(benchmarks, *params):
    results = {f"time_{number}": [None, params] for number in range(benchmarks)}
    heading = {"version": 2, "commit_hash": "a" * 8, "date": 1, "result_columns": ["result", "params"]}
    return json.dumps(heading | {"results": results}).encode()


def many_tables():
    packed, table = BytesIO(), HEADER + b"\n" * 30_000
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for number in range(300):
            entry = tarfile.TarInfo(f"{number}.csv")
            entry.size = len(table)
            archive.addfile(entry, BytesIO(table))
    return packed.getvalue()


HISTORIES = {
    "over 2,000,000 cells": lambda: b"commit,benchmark,value\n" + b"a,b,1\n" * 8_000_000,
    "over 2,000,000 rows": lambda: HEADER + b"\r" * 8_000_000,
    "3.csv: with it there are over 100,000 rows": many_tables,
    "over 1,000 columns": lambda: HEADER + b",p" * 2000 + b"\na,2024-01-01,b,1\n" * 3,
    "over 100,000 rows or values": lambda: asv(1000, list(range(100)), list(range(200))),
    "bytes unpacked": lambda: asv(1, ["x" * 10**6], list(range(100)), list(range(200))),
    "40,000 series": lambda: asv(2, list(range(100)), list(range(200))),
}


@pytest.mark.parametrize("reason", HISTORIES)
def test_a_history(tmp_path, reason):
    (path := tmp_path / "history.gz").write_bytes(gzip.compress(HISTORIES[reason](), 6))
    assert path.stat().st_size < 100_000
    assert reason in refusal_of(PERFCLINIC, "history", path)


def test_a_comparison_with_a_wide_header_over_short_rows(tmp_path):
    header = b"time (s)" + b"".join(b",p%d" % number for number in range(600))
    (path := tmp_path / "runs.csv").write_bytes(header + b"\n1,2" * 2000)
    assert "runs.csv: line 1: the rows lack over 1,000,000 cells" in refusal_of(
        PERFCLINIC, "compare", path, path
    )


def test_a_dotted_key(tmp_path):
    (path := tmp_path / "assessment.toml").write_text("format = 1\n" + DOTTED)
    reason = "line 2: a key has over 32 parts"
    assert f"assessment.toml: {reason}" in refusal_of(PERFCLINIC, "assess", tmp_path)
    assert f"GraphError: graph: {reason}" in refusal_of(sys.executable, "-c", LOAD_GRAPH, path)


def test_an_export_whose_record_unpacks_to_millions_of_lists(tmp_path):
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("assessment.toml", "format = 1")
        archive.writestr("issued/record.json", '{"format": [' + "[]," * 4_000_000 + "[]]}")
    with pytest.raises(InputError, match=r"With issued/record.json, .* 10 MB and 50 times the zip's size"):
        open_zip(EvidenceFile.in_memory("export.zip", packed.getvalue()), tmp_path)


@pytest.mark.parametrize(("item", "count", "reason"), [(b"[],", 10**7, "items"), (b"1,", 10**6, "timings")])
def test_a_hyperfine_export(tmp_path, item, count, reason):
    export = b'{"results": [{"command": "a", "mean": 1, "times": [' + item * count + b"1]}]}"
    (path := tmp_path / "scan.json.gz").write_bytes(gzip.compress(export, 6))
    assert f"00,000 {reason}. Keep fewer runs." in refusal_of(PERFCLINIC, "read", path)


def test_a_sacct_listing(monkeypatch):
    monkeypatch.setattr(sacct_listing, "MOST_ROWS", 3)
    listing = b"JobID|Elapsed|NCPUS|State\n" + b"1|00:01:00|4|COMPLETED\n" * 4
    assert "more than 3 jobs and steps" in read_file(EvidenceFile.in_memory("jobs.txt", listing)).error


def test_talp_json(tmp_path):
    report = b'{"dlbVersion": "3.5", "Process": [' + b"[]," * 10**7 + b"[]]}"
    (path := tmp_path / "talp.json.gz").write_bytes(gzip.compress(report, 6))
    assert "over 3,000,000 items or lines" in refusal_of(PERFCLINIC, "read", path)
