"""However a trace arrives, it is one piece of evidence, and nothing beside it is lost."""

import shutil
import tarfile
from hashlib import sha256

import pytest

from perfclinic.files.bundles import bundle_of
from perfclinic.files.folder import file_at, load_folder
from perfclinic.readers.recognising import read_file
from tests.cases import SAMPLES
from tests.folders import read

ANCHOR = "halo_trace/eztrace_log.otf2"


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(SAMPLES / "otf2" / "mpi-healthy.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            path = tmp_path / "case" / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    (tmp_path / "case" / "halo_trace" / "scorep.cfg").write_text("SCOREP_ENABLE_TRACING=true\n")
    return tmp_path / "case"


def checksums(path):
    return {file.name: file.sha256 for file in load_folder(path).files}


def test_a_folder_is_one_file_that_reads_like_the_archive(folder):
    (file,) = load_folder(folder).files
    with file.open() as stream:
        data = stream.read()
    assert (file.name, file.sha256, file.size) == (ANCHOR, sha256(data).hexdigest(), len(data))
    assert read_file(file).values["messages"] == 16
    assert checksums(folder / ANCHOR) == {"eztrace_log.otf2": file.sha256}


@pytest.mark.parametrize("packing", ["zip", "gztar"])
def test_an_archive_is_unpacked_only_if_it_holds_more_than_one_trace(folder, tmp_path, packing):
    def packed():
        return tmp_path / shutil.make_archive(str(tmp_path / "packed"), packing, folder)

    assert bundle_of(file_at(packed(), "packed")).format == "otf2"
    shutil.copytree(folder / "halo_trace", folder / "second")
    assert set(checksums(packed())) == {ANCHOR, "second/eztrace_log.otf2"}
    shutil.rmtree(folder / "second")
    (folder / "halo_trace" / "runs.csv").write_text("cores,time\n1,10\n2,6\n")
    assert set(checksums(folder)) == {ANCHOR, "halo_trace/runs.csv"}
    assert list(checksums(packed()).values()) == list(checksums(folder).values())


def test_it_survives_being_written_out(folder, tmp_path):
    for file in load_folder(folder).files:
        (path := tmp_path / "copy" / file.name).parent.mkdir(parents=True, exist_ok=True)
        with file.open() as stream:
            path.write_bytes(stream.read())
    assert checksums(tmp_path / "copy") == checksums(folder)
    packed = shutil.make_archive(str(tmp_path / "packed"), "zip", tmp_path / "copy")
    assert list(checksums(packed).values()) == list(checksums(folder).values())


def test_a_missing_event_file_is_an_error_of_the_trace(folder):
    (folder / "halo_trace" / "eztrace_log" / "0.evt").unlink()
    (file,) = load_folder(folder).files
    assert read_file(file).error.startswith(ANCHOR)


def test_an_anchor_alone_asks_for_the_rest(folder):
    assert "whole folder" in read((folder / ANCHOR).read_bytes(), "traces.otf2").error


def test_a_pallas_folder_is_one_file_too(tmp_path):
    thread = ("thread.pallas", "event_durations.dat", "sequence_durations.dat")
    for name in (
        "log.pallas",
        "time.txt",
        "archive_0/archive.pallas",
        *(f"archive_0/thread_0/{n}" for n in thread),
    ):
        (path := tmp_path / "run" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    found = checksums(tmp_path)
    assert set(found) == {"run/log.pallas", "run/time.txt"}
    assert checksums(tmp_path / "run" / "log.pallas") == {"log.pallas": found["run/log.pallas"]}
