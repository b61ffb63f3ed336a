"""The one folder that holds a site's database, files and secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

DATABASE = "perfclinic.sqlite3"
CHECKOUT = Path(__file__).resolve().parent.parent


def location() -> Path:
    if chosen := os.environ.get("PERFCLINIC_DATA"):
        return Path(chosen).expanduser().absolute()
    if (CHECKOUT / "manage.py").is_file() and (CHECKOUT / "pyproject.toml").is_file():
        return CHECKOUT / "data"
    # The XDG specification says to ignore a relative path.
    home = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (home if home.is_absolute() else Path.home() / ".local" / "share") / "perfclinic"


def prepare(folder: Path) -> Path:
    """A folder that exists keeps its permissions, so what goes into it is private too."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def database(folder: Path) -> Path:
    """SQLite would make a file that everyone can read."""
    path = prepare(folder) / DATABASE
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    return path


def check_writable(folder: Path) -> None:
    """SQLite opens a read-only database without complaint, and fails at the first write."""
    for path in (folder, folder / DATABASE, folder / "files"):
        if path.exists() and not os.access(path, os.W_OK):
            raise OSError(f"you may not write to {path}")


def secret_key(folder: Path) -> str:
    """Made on first use. Processes that start together agree on one key and never see half of it."""
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as new, suppress(FileExistsError):
            new.write(secrets.token_urlsafe(50) + "\n")
            new.flush()
            os.fsync(new.fileno())
            os.link(new.name, path)  # Unlike a rename, this never replaces another process's key.
    if key := path.read_text(errors="replace").strip():
        return key
    raise OSError(f"{path.name} is empty; delete it to have a new key made")
