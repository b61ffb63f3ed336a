"""TOML files as people save them."""

from pathlib import Path
from typing import Any

from decision_trees.bounded_toml import MOST_CHARACTERS, TOO_LONG, TooLargeError, parse_toml
from perfclinic.files.text import encoding_of
from perfclinic.model.errors import InputError

FORMAT = 1


def read_toml(path: Path) -> dict[str, Any]:
    """The file's content without its `format` key, which is checked here."""
    try:
        if path.stat().st_size > MOST_CHARACTERS:
            raise TooLargeError(TOO_LONG)
        data = path.read_bytes()
        content = parse_toml(data.decode(encoding_of(data), "replace"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path and its permissions.") from error
    except TooLargeError as error:
        raise InputError(f"{path}: {error}.") from error
    except (ValueError, RecursionError) as error:
        cure = 'Put text and figures with units in straight quotes: peak = "8.8 GFLOP/s".'
        raise InputError(f"{path}: this is not valid TOML: {error}. {cure}") from error
    if (stated := content.pop("format", FORMAT)) != FORMAT:
        raise InputError(
            f"{path}: format = {stated!r}, but this version reads format {FORMAT}. Upgrade Perfclinic."
        )
    return content


def write_toml(content: dict[str, Any]) -> bytes:
    import tomli_w

    return tomli_w.dumps({"format": FORMAT, **content}).encode()
