import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from perfclinic_site import data_folder, environment, mounts


def test_a_checkout_keeps_its_data_beside_the_code(monkeypatch):
    monkeypatch.delenv("PERFCLINIC_DATA")
    assert data_folder.location() == Path(__file__).resolve().parents[2] / "data"


@pytest.mark.parametrize("xdg", ["", "relative"])
def test_an_installed_site_keeps_its_data_in_the_home_folder(monkeypatch, tmp_path, xdg):
    monkeypatch.delenv("PERFCLINIC_DATA")
    monkeypatch.setattr(data_folder, "CHECKOUT", tmp_path / "site-packages")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", xdg)
    assert data_folder.location() == tmp_path / ".local/share/perfclinic"


def test_simultaneous_starts_agree_on_one_private_key(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        [key] = set(pool.map(data_folder.secret_key, [tmp_path] * 8))
    [file] = tmp_path.iterdir()
    assert len(key) >= 50
    assert file.stat().st_mode & 0o777 == 0o600


def test_an_empty_key_is_refused(tmp_path):
    (tmp_path / "secret-key").touch()
    with pytest.raises(OSError, match="secret-key is empty"):
        data_folder.secret_key(tmp_path)


@pytest.fixture
def mounted(monkeypatch, tmp_path):
    """A data folder that is reached by a link, on a file system of the given kind and options."""

    def mount(kind_and_options):
        (tmp_path / "my home").mkdir()
        (tmp_path / "link").symlink_to("my home")
        lines = [
            "/dev/sda1 / ext4 rw 0 0",
            rf"auto.home {tmp_path}/my\040home autofs rw 0 0",
            rf"server:/home {tmp_path}/my\040home {kind_and_options} 0 0",
            f"server:/other {tmp_path}/my nfs rw,nolock 0 0",
        ]
        (tmp_path / "mounts").write_text("\n".join(lines))
        monkeypatch.setattr(mounts, "TABLE", tmp_path / "mounts")
        return tmp_path / "link" / "data"

    return mount


@pytest.mark.parametrize(
    ("mount", "journal"),
    [
        ("xfs rw", "wal"),
        ("nfs4 rw,hard,local_lock=none", "delete"),
        ("lustre rw,flock,lazystatfs", "delete"),
        ("gpfs rw", "delete"),
    ],
)
def test_only_a_local_disk_gets_a_write_ahead_log(mounted, mount, journal):
    database = environment.database(mounted(mount))
    with closing(sqlite3.connect(database["NAME"])) as earlier:
        earlier.executescript("PRAGMA journal_mode=WAL; CREATE TABLE kept AS SELECT 7")
    with closing(sqlite3.connect(database["NAME"])) as opened:
        assert opened.execute(database["OPTIONS"]["init_command"]).fetchall() == [(journal,)]
        assert opened.execute("SELECT * FROM kept").fetchall() == [(7,)]


@pytest.mark.parametrize(
    "mount", ["nfs rw,nolock", "nfs4 rw,local_lock=all", "lustre rw,localflock", "lustre rw", "fuse.sshfs rw"]
)
def test_sqlite_is_refused_where_locks_do_not_hold(mounted, mount, monkeypatch):
    folder = mounted(mount)
    with pytest.raises(ImproperlyConfigured, match=rf"is on {mount.split()[0]}, .* a local disk with --data"):
        environment.database(folder)
    assert list(folder.iterdir()) == []
    monkeypatch.setenv("PERFCLINIC_DATABASE_URL", "postgresql://localhost/site")
    assert environment.database(folder)["NAME"] == "site"
