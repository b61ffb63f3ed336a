import io
import tarfile
import zipfile
from types import SimpleNamespace

import pytest

from perfclinic.files import trace_unpacking as unpacking
from perfclinic.files.folder import file_at
from perfclinic.model.errors import InputError
from perfclinic.readers.traces import opening
from perfclinic.readers.traces.opening import is_trace, summary_of

TRACE = {"run/traces/0.evt": b"events", "run/traces.def": b"definitions", "run/traces.otf2": b"anchor"}


def tar(path, members):
    """A member that is text is a link to there."""
    with tarfile.open(path, "w:gz") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname, content = tarfile.SYMTYPE, content, b""
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return path


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def folder(path, members):
    for name, content in members.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


@pytest.fixture
def anchors(monkeypatch):
    """Stands in for the reader, and gives back the event file that lies beside the anchor."""
    seen = []

    def summarise(anchor, progress):
        seen.append(anchor)
        if progress:
            progress(1)
        if not (events := anchor.with_suffix("") / "0.evt").exists():
            raise InputError(f"{events}: it is missing.")
        return events.read_bytes()

    monkeypatch.setattr(opening, "summarise", summarise)
    return seen


@pytest.mark.parametrize("pack", [tar, zipped, folder])
def test_a_trace_is_found_however_it_is_packed(pack, tmp_path, anchors):
    shares = []
    path = pack(tmp_path / "trace", {**TRACE, "run/._traces.otf2": b"macOS", "run/notes.txt": b""})
    assert summary_of(path, shares.append) == b"events"
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert anchors[0].exists() == (pack is folder)


def test_an_archive_is_a_trace_by_its_members(tmp_path):
    cases = {"whole": TRACE, "unfinished": {"t/0.evt": b""}, "other": {"times.csv": b"", "._a.otf2": b""}}
    found = [is_trace(file_at(tar(tmp_path / name, members), name)) for name, members in cases.items()]
    assert found == [True, True, False]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({**TRACE, "second/traces.otf2": b""}, r"2 traces \(run/traces.otf2 and second/traces.otf2\)"),
        ({"traces/0.evt": b""}, "no anchor file"),
        ({"times.csv": b""}, "holds no trace"),
        ({"run/traces.otf2": b""}, r"^t\.tgz/run/traces/0.evt: it is missing"),
        ({**TRACE, "run/../../0.evt": b""}, "leads out of the archive"),
        ({**TRACE, "run/traces/1.evt": "0.evt"}, "is a link"),
        ({**TRACE, "run/traces.otf2/x": b""}, "could not be unpacked"),
    ],
)
def test_faults_are_named_with_the_archive(members, message, tmp_path, anchors):
    with pytest.raises(InputError, match=message) as raised:
        summary_of(file_at(tar(tmp_path / "t.tgz", members), "t.tgz"))
    assert str(raised.value).startswith("t.tgz")


def test_nothing_is_written_through_a_link_or_an_absolute_path(tmp_path):
    outside, into = tmp_path / "outside", tmp_path / "into"
    outside.mkdir()
    into.mkdir()
    path = tar(tmp_path / "t.tgz", {"link": str(outside), "link/0.evt": b"a", f"{outside}/1.evt": b"b"})
    unpacking.unpack_trace(file_at(path, "t.tgz"), into)
    assert not list(outside.iterdir())
    assert sorted(path.name for path in into.rglob("*.evt")) == ["0.evt", "1.evt"]


def test_an_archive_that_is_cut_short_is_not_read(tmp_path, anchors):
    path = tar(tmp_path / "t.tgz", TRACE)
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(InputError, match="cut short"):
        summary_of(path)
    assert not anchors


@pytest.mark.parametrize(("limit", "message"), [("MOST_ENTRIES", "2 entries"), ("MOST_BYTES", "than 2 B")])
def test_an_archive_beyond_the_limits_is_refused(limit, message, tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, limit, 2)
    with pytest.raises(InputError, match=message):
        summary_of(zipped(tmp_path / "t.zip", TRACE))


def test_the_disk_is_not_filled(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=unpacking.SPARE_DISK + 5))
    with pytest.raises(InputError, match="TMPDIR"):
        summary_of(zipped(tmp_path / "t.zip", TRACE))
