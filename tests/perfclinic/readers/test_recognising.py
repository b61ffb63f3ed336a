"""Long logs, and files that no reader reads."""

import pytest

from perfclinic.readers import document
from perfclinic_site.cli import main
from reports.document import Edition
from reports.html import render_html
from tests.folders import assess_files, cores, read
from tests.perfclinic.readers.test_contract import TEXTS, each

OUTPUT = "step 12, residual 3.2e-04, elapsed 17.5 s\n"
TIME = "real\t0m{}.000s\nuser\t0m3.000s\nsys\t0m0.100s\n"


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(document, "LONG", 0)
    monkeypatch.setattr(document, "BLOCK", 2**14)


def test_a_long_log_keeps_its_commands_crashes_and_line_numbers():
    lines = 30_000
    long = OUTPUT * lines
    log = f"+ ./setup\n{long}+ mpirun -np 4 ./app\n{long}{TIME.format(8)}"
    log += f"+ mpirun -np 8 ./app\n{long}Segmentation fault (core dumped)\n{long}{TIME.format(5)}"
    assert len(log) > document.LONG
    runs = read(log).runs
    assert [(run.cores, run.source.line, bool(run.failure)) for run in runs] == [
        (4, 2 * lines + 3, False),
        (8, 4 * lines + 8, True),
    ]


def test_everyday_words_do_not_send_a_reader_through_a_long_log(small_blocks, monkeypatch):
    given, lines = [], document.Document.lines
    monkeypatch.setattr(
        document.Document, "lines", lambda self: (given.append(row) or row for row in lines(self))
    )
    output = "step 12: 5 V-cycles, 3 cycles, real part 0.5, elapsed 17.5 s\n" * 20_000
    assert read(f"JobID: 77\n{output}{TIME.format(8)}").values["elapsed"] == 8
    assert len(given) < 4000


@each(TEXTS)
def test_passing_over_a_programs_output_changes_nothing(path, request):
    data = OUTPUT.encode() * 1300 + path.read_bytes()
    whole = read(data)
    request.getfixturevalue("small_blocks")
    assert read(data) == whole


@pytest.mark.parametrize(
    ("head", "command"),
    [
        (b"PERFILE2h\0\0\0\0\0\0\0", "perf script"),
        (b"gmon\1\0\0\0\0\0\0\0", "gprof -b"),
        (b"NVIDIA Tegra Profiler Report 2024\0\0\0", "nsys "),
        (b"NVR\0\2\0\0\0", "ncu --import"),
        (b"#Paraver (02/03/2026 at 09:00):1000_ns:1(2):1:2(1:1,1:1)\n", "modelfactors.py"),
    ],
)
def test_a_known_file_is_named_with_its_export(head, command):
    reading = read(head)
    assert command in reading.error
    assert not reading.is_unknown


def test_unknown_files_are_listed_once(tmp_path, capsys):
    files = {
        "runs.csv": cores((1, 8), (2, 4)).encode(),
        "notes.txt": b"Some words.\n",
        "core.bin": b"\1\2\3\0" * 9,
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    main(["assess", str(tmp_path)])
    terminal, report = capsys.readouterr().out, render_html(assess_files(files), Edition())
    assert [terminal.count(text) for text in ("notes.txt", "core.bin", "Perfclinic reads")] == [1, 1, 1]
    assert report.count("Not recognised:</strong> notes.txt") == 1
    assert "neither a table" not in report
