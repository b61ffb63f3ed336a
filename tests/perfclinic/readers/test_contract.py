"""What every reader must do, tried on every sample. A new sample joins by being listed in expected.json."""

import json
import random
import re
from hashlib import sha256
from io import BytesIO
from pathlib import Path

import msgspec
import pytest

from perfclinic.assessing import assess_inputs
from perfclinic.files.result_json import as_document
from perfclinic.model.inputs import EvidenceFile, Inputs
from perfclinic.readers.document import Document
from perfclinic.readers.reading import Reading
from perfclinic.readers.recognising import candidates, read_with
from perfclinic.readers.registry import READERS
from tests.cases import CASES, SAMPLES
from tests.folders import read

EXPECTED = {
    index.parent / name: sample
    for index in sorted(SAMPLES.glob("*/expected.json"))
    for name, sample in json.loads(index.read_text()).items()
    if index.parent.name != "otf2"  # A trace is an archive of many files, and has tests of its own.
}
TEXTS = [
    path
    for path, sample in EXPECTED.items()
    if READERS[sample["format"]].kind != "binary" and not sample.get("binary")
]
BEFORE = b"Loading modules: gcc/13 openmpi/5\nstep 1, residual 3.2e-04\nWarning: using 4 of 8 devices\n\n"
AFTER = b"\nWriting checkpoint 12\nJob finished.\n"
JUNK = [b"", b"0", b"-1", b"nan", b"inf", b"1e999", b"9" * 400, b"N/A", b"1,2.3", b'"', b"\xff", b"\0", b"[]"]
NUMBER = re.compile(rb"\d+(?:\.\d+)?")


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: f"{path.parent.name}/{path.name}")


def file_of(data):
    return EvidenceFile("input", sha256(data).hexdigest(), len(data), lambda: BytesIO(data))


def test_every_reader_has_a_sample_and_a_place_in_the_manual():
    assert {sample["format"] for sample in EXPECTED.values()} == set(READERS)
    manual = (Path(__file__).parents[3] / "docs/look-up/tools.md").read_text()
    assert [name for name in READERS if f"`{name}`" not in manual] == []


@each(EXPECTED)
def test_it_gives_the_expected_values(path):
    sample, reading = EXPECTED[path], read(path.read_bytes())
    assert sample["source"]
    assert reading.format == sample["format"]
    for name, value in sample["values"].items():
        assert reading.values.get(name) == (pytest.approx(value, rel=1e-3) if type(value) is float else value)
    # A false alarm teaches people to pass over the true ones. A sample that should warn says "warns": true.
    said = [*reading.warnings, *filter(None, [reading.error])]
    assert bool(said) == bool(sample.get("warns")), said
    assert msgspec.json.decode(msgspec.json.encode(reading), type=Reading).facts == reading.facts


@each([*EXPECTED, *CASES.glob("*/*.toml"), *CASES.glob("[!g]*/*.csv")])
def test_no_other_reader_claims_it(path):
    document, sample = Document(file_of(path.read_bytes())), EXPECTED.get(path, {})
    claims = {reader.format for reader in candidates(document)[0] if read_with(reader, document)}
    assert claims == ({sample["format"], *sample.get("also", [])} if sample else set())


@pytest.mark.parametrize("reader", READERS.values(), ids=READERS)
@pytest.mark.parametrize("data", [b"", b"\n\n", BEFORE + AFTER])
def test_it_finds_no_figure_where_there_is_none(reader, data):
    reading = read_with(reader, Document(file_of(data)))
    assert reading is None or reading.error


@each(TEXTS)
def test_it_reads_the_same_however_the_file_was_saved(path):
    data = path.read_bytes()
    plain = read(data)
    for saved in (data.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + data, data.decode().encode("utf-16")):
        reading = read(saved)
        assert (reading.format, reading.values, reading.warnings) == (
            plain.format,
            plain.values,
            plain.warnings,
        )
        assert [(f.value, f.source.line) for f in reading.facts] == [
            (f.value, f.source.line) for f in plain.facts
        ]


@each(TEXTS)
def test_it_reads_the_same_among_a_programs_output(path):
    plain, wrapped = read(path.read_bytes()), read(BEFORE + path.read_bytes() + AFTER)
    assert (wrapped.format, wrapped.values) == (plain.format, plain.values)


@each(EXPECTED)
def test_a_cut_file_never_changes_a_figure_silently(path):
    data = path.read_bytes()
    whole = read(data).values
    for length in range(len(data) // 13, len(data), len(data) // 13 + 1):
        if data[length - 1 : length] == b"\n":  # A list cut between two rows is a shorter list.
            continue
        reading = read(data[:length])
        changed = {name for name, value in reading.values.items() if value != whole.get(name, value)}
        assert not changed or reading.warnings or reading.error, length


def mutated(data, chance):
    lines = data.splitlines(keepends=True)
    for _ in range(chance.choice([1, 1, 3, 10])):
        at, other = chance.randrange(len(lines)), chance.randrange(len(lines))
        match chance.randrange(6):
            case 0:
                lines[at] = b""
            case 1:
                lines.insert(at, lines[other])
            case 2:
                lines[at] = lines[at][: chance.randrange(len(lines[at]) + 1)] + b"\n"
            case 3:
                lines[at] = (
                    lines[at].rstrip() + chance.choice([b" ", b"1", b",", b"(", b"|"]) * 20_000 + b"\n"
                )
            case _:
                lines[at] = NUMBER.sub(lambda m: chance.choice([m[0], chance.choice(JUNK)]), lines[at])
    return b"".join(lines)


@each(EXPECTED)
def test_damage_never_crashes_a_reader_or_the_scoring(path):
    reader, chance = READERS[EXPECTED[path]["format"]], random.Random(path.name)
    for _ in range(25 if path in TEXTS else 4):
        file = file_of(mutated(path.read_bytes(), chance))
        if reading := read_with(reader, Document(file)):
            assert not reading.error or reading.error.startswith("input")
            result = assess_inputs(Inputs({}, (file,)), read=lambda *_, reading=reading: reading)
            assert json.dumps(as_document(result), allow_nan=False)
