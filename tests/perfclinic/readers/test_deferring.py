import subprocess
import sys

from perfclinic.readers import deferring, registry


def test_what_is_kept_is_used_until_a_source_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(deferring, "PACKAGE", tmp_path)
    monkeypatch.setattr(deferring, "KEPT", tmp_path / "kept.json")
    real = registry.declared()
    deferring.deferred(lambda: real)
    kept = deferring.deferred(lambda: real[:1])
    assert [(r.format, r.marks, r.kind, r.cues) for r in kept] == [
        (r.format, r.marks, r.kind, r.cues) for r in real
    ]
    (tmp_path / "new.py").touch()
    assert len(deferring.deferred(lambda: real[:1])) == 1
    deferring.KEPT.write_text('{"cut')
    assert len(deferring.deferred(lambda: real[:2])) == 2


def test_a_folder_that_cannot_be_written_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setattr(deferring, "KEPT", tmp_path / "missing" / "kept.json")
    assert len(deferring.deferred(registry.declared)) == len(registry.declared())


def test_reading_a_table_imports_no_tools_reader(monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    code = "import sys, tests.folders as f; f.assess(runs=f.cores((1, 8), (2, 4))); print(*sys.modules)"
    for _ in range(2):
        modules = subprocess.check_output(
            [sys.executable, "-c", code], text=True, cwd=deferring.PACKAGE.parent
        )
    rooms = ("gpu.", "io.", "cpu.likwid", "timing.", "parallel.", "applications.gromacs")
    assert [
        name for name in modules.split() if name.removeprefix("perfclinic.readers.").startswith(rooms)
    ] == []
