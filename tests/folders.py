"""Small assessment folders for tests."""

import re
import tempfile
from hashlib import sha256
from io import BytesIO
from pathlib import Path

import perfclinic
from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.recognising import read_file


def assess(toml="", method=None, verdict=None, **files):
    """Score a folder with this assessment.toml and a file for each keyword: `runs` is runs.csv."""
    with tempfile.TemporaryDirectory() as folder:
        if toml:
            Path(folder, "assessment.toml").write_text(toml)
        for name, text in files.items():
            Path(folder, "decisions.toml" if name == "decisions" else f"{name}.csv").write_text(text)
        return perfclinic.assess(folder, method, verdict=verdict)


def table(header, *rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def cores(*rows):
    return table("cores,time", *rows)


def node(count):
    return f"[machine]\ncores_per_node = {count}\n"


def raised(result, check):
    return [each for each in result.checks if each.id == check]


def read(content, name="input"):
    """The reading of a file with this text or these bytes."""
    data = content if isinstance(content, bytes) else content.encode()
    return read_file(EvidenceFile(name, sha256(data).hexdigest(), len(data), lambda: BytesIO(data)))


def assess_files(files, method=None):
    """Score a folder given as {name: text, bytes or a path to copy}."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            data = content.read_bytes() if isinstance(content, Path) else content
            path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return perfclinic.assess(folder, method)


def as_if_idle(folder):
    """Scores what `measure` has just written. Other tests' load would spoil the runs."""
    for record in Path(folder).glob("*.jsonl"):
        record.write_text(re.sub(r'"other_load":[\d.e-]+', '"other_load":0', record.read_text()))
    return perfclinic.assess(folder)
