from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from perfclinic_site import data_folder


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
