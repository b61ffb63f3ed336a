import bz2
import gc
import gzip
import io
import lzma
import tarfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perfclinic
from perfclinic import InputError
from perfclinic.files import archive_members
from perfclinic.files.archives import is_archive, unpack
from perfclinic.files.folder import load_folder
from tests.folders import assess_files, cores, node
from tests.perfclinic.tables import evidence

RUNS = cores((1, 100), (2, 50)).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def tarred(files):
    """A member given as text is a link to that path."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(data, str):
                entry.type, entry.linkname, data = tarfile.SYMTYPE, data, b""
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return stream.getvalue()


def contents(files):
    found = {}
    for file in files:
        with file.open() as stream:
            found[file.name] = stream.read()
    return found


PACKERS = {
    "zip": zipped,
    "tar": tarred,
    "gz": lambda files: gzip.compress(tarred(files)),
    "bz2": lambda files: bz2.compress(tarred(files)),
    "xz": lambda files: lzma.compress(tarred(files), preset=0),
}
every_kind = pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)


@every_kind
def test_members_are_named_after_their_archive_and_litter_is_passed_over(pack, tmp_path):
    file = evidence(pack({"./a/runs.csv": RUNS, "__MACOSX/a/._runs.csv": b"x", "a/.DS_Store": b"x"}), "in")
    unpacked = unpack(file, tmp_path)
    assert is_archive(file)
    assert (contents(unpacked.files), unpacked.warnings) == ({"in/a/runs.csv": RUNS}, [])
    assert (unpacked.files[0].sha256, unpacked.files[0].size) == (evidence(RUNS).sha256, len(RUNS))


def test_a_lone_compressed_file(tmp_path):
    assert contents(unpack(evidence(gzip.compress(RUNS), "a.csv.gz"), tmp_path).files) == {
        "a.csv.gz/a.csv": RUNS
    }


@pytest.mark.parametrize("data", [RUNS, b"", b"BZh,time\n", zipped({"[Content_Types].xml": "", "xl/a": ""})])
def test_what_is_no_archive(data):
    assert not is_archive(evidence(data))


def test_paths_and_links_never_leave_the_folder(tmp_path):
    outside = str(tmp_path / "outside")
    files = {"../up": b"1", outside: b"2", "link": outside, "link/through": b"3", "up": b"4"}
    unpacked = unpack(evidence(tarred(files), "a"), tmp_path / "into")
    assert contents(unpacked.files) == {
        "a/up": b"1",
        f"a{outside}": b"2",
        "a/link/through": b"3",
        "a/up (2)": b"4",
    }
    assert [path.name for path in tmp_path.iterdir()] == ["into"]
    assert all(path.is_file() and not path.is_symlink() for path in (tmp_path / "into").iterdir())
    assert "is a link" in unpacked.warnings[1]


@every_kind
def test_a_cut_archive_says_so(pack, tmp_path):
    data = pack({f"{n}.csv": str(7**n).encode() for n in range(300, 330)})
    with pytest.raises(InputError, match="a: the archive is cut short"):
        unpack(evidence(data[: len(data) // 2], "a"), tmp_path)


def test_a_tar_cut_between_members_says_so(tmp_path):
    with pytest.raises(InputError, match="cut short"):
        unpack(evidence(tarred({"a": RUNS, "b": RUNS})[:1024]), tmp_path)


def test_a_changed_digit_is_noticed(tmp_path):
    for data in (zipped({"a": RUNS}, zipfile.ZIP_STORED), gzip.compress(tarred({"a": RUNS}), 0)):
        with pytest.raises(InputError, match="damaged"):
            unpack(evidence(data.replace(b"2,50", b"2,60")), tmp_path)


def test_an_encrypted_zip_says_so(tmp_path):
    data = bytearray(zipped({"a": RUNS}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(InputError, match="encrypted"):
        unpack(evidence(bytes(data)), tmp_path)


@every_kind
def test_limits_on_entries_and_declared_size(pack, tmp_path, monkeypatch):
    monkeypatch.setattr(archive_members, "MOST_ENTRIES", 3)
    monkeypatch.setattr(archive_members, "MOST_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacks to more than"):
        unpack(evidence(pack({"a": bytes(10_001)})), tmp_path)
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="more than 3 entries"):
        unpack(evidence(pack(dict.fromkeys("abcd", RUNS))), tmp_path)


def test_real_bytes_are_counted_across_nested_archives(tmp_path, monkeypatch):
    monkeypatch.setattr(archive_members, "ALWAYS_ALLOWED", 10**6)
    inner = gzip.compress(bytes(600_000))
    with pytest.raises(InputError, match="outer: it unpacks to more than 1 MB and 300 times"):
        unpack(evidence(zipped({"a.gz": inner, "b.gz": inner}), "outer"), tmp_path)


def test_nesting_is_followed_four_deep(tmp_path):
    data = RUNS
    for _ in range(4):
        data = zipped({"z": data})
    assert contents(unpack(evidence(data, "a"), tmp_path).files) == {"a/z/z/z/z": RUNS}
    with pytest.raises(InputError, match="more than 4 deep"):
        unpack(evidence(zipped({"z": data})), tmp_path)


@every_kind
@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 1200), st.integers(0, 255)), max_size=4))
def test_damage_is_reported_or_harmless(pack, changes):
    data = bytearray(pack({"a/runs.csv": RUNS}))
    for place, byte in changes:
        data[place % len(data)] = byte
    assert assess_files({"a": bytes(data), "b.csv": cores((1, 8), (2, 4))}).rubrics["intra_node"].series


def test_a_damaged_archive_is_reported_beside_the_usable_files():
    result = assess_files({"bad.zip": zipped({"a": RUNS})[:40], "good.zip": zipped({"runs.csv": RUNS})})
    assert [(file.name, bool(file.error)) for file in result.files] == [
        ("bad.zip", True),
        ("good.zip", False),
        ("good.zip/runs.csv", False),
    ]


@pytest.mark.parametrize("top", ["", "study/"])
def test_an_archive_of_an_assessment_folder(top, tmp_path):
    files = {"assessment.toml": node(2).encode(), "a/runs.csv": RUNS, "issued/old.csv": b"1 9\n2 9\n"}
    (tmp_path / "in").write_bytes(zipped({top + name: data for name, data in files.items()}))
    result = perfclinic.assess(tmp_path / "in")
    assert (result.rubrics["intra_node"].score, [file.name for file in result.files]) == (1, ["a/runs.csv"])


def test_a_faulty_description_is_named_within_its_archive(tmp_path):
    (tmp_path / "in.zip").write_bytes(zipped({"study/assessment.toml": "[machin]\na = 1"}))
    with pytest.raises(InputError, match=r"^in\.zip/study/assessment\.toml: "):
        load_folder(tmp_path / "in.zip")


def test_a_single_file_is_assessed(tmp_path):
    (tmp_path / "runs.csv").write_bytes(RUNS)
    assert contents(load_folder(tmp_path / "runs.csv").files) == {"runs.csv": RUNS}


def test_unpacked_files_last_as_long_as_the_inputs(tmp_path):
    (tmp_path / "in.zip").write_bytes(zipped({"runs.csv": RUNS}))
    inputs = load_folder(tmp_path)
    gc.collect()
    with inputs.files[1].open() as stream:
        path = Path(stream.name)
    del inputs
    gc.collect()
    assert not path.parent.exists()
