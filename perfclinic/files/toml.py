"""TOML files as people save them."""

import codecs
import tomllib
from pathlib import Path
from typing import Any

from perfclinic.model.errors import InputError

FORMAT = 1


def read_toml(path: Path) -> dict[str, Any]:
    """The file's content without its `format` key, which is checked here."""
    try:
        content = tomllib.loads(_decode(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path and its permissions.") from error
    except (ValueError, RecursionError) as error:
        cure = 'Put text and figures with units in straight quotes: peak = "8.8 GFLOP/s".'
        raise InputError(f"{path}: this is not valid TOML: {error}. {cure}") from error
    if (stated := content.pop("format", FORMAT)) != FORMAT:
        raise InputError(
            f"{path}: format = {stated!r}, but this version reads format {FORMAT}. Upgrade Perfclinic."
        )
    return content


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def write_toml(content: dict[str, Any]) -> bytes:
    import tomli_w

    return tomli_w.dumps({"format": FORMAT, **content}).encode()
