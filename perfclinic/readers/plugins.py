"""Readers that installed packages add, through the entry point group `perfclinic.readers`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout, suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from perfclinic.model.errors import InputError
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Reading

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "perfclinic.readers"


class PluginError(Exception):
    """A plug-in failed on a file, which says nothing against the file."""


class Plugin(NamedTuple):
    name: str  # With its package and that package's version.
    module: str
    reader: Reader


def load_plugins(taken: Iterable[str]) -> list[Plugin]:
    """`taken` are the formats that have a reader. A broken plug-in is logged and left out."""
    plugins, formats = [], set(taken)
    for point in _entry_points():
        name = f"“{point.name}”" + (f" of {point.dist.name} {point.dist.version}" if point.dist else "")
        try:
            with redirect_stdout(sys.stderr):  # Whatever it prints would spoil --json.
                reader = _checked(point.load(), formats)
        except (Exception, SystemExit) as error:  # noqa: BLE001
            _log(f"The reader plug-in {name} is not used ({_told(error)}). Mend or uninstall it.")
        else:
            formats.add(reader.format)
            plugins.append(Plugin(name, point.module, _contained(reader, name)))
    return plugins


def fingerprint(plugins: Iterable[Plugin]) -> bytes:
    """Of their code too, since a package that is being worked on keeps its version."""
    digest = sha256()
    for plugin in plugins:
        digest.update(plugin.name.encode())
        package = sys.modules.get(plugin.module.partition(".")[0])
        paths = [path for folder in getattr(package, "__path__", ()) for path in Path(folder).rglob("*.py")]
        for path in sorted(paths) or [Path(getattr(package, "__file__", None) or "")]:
            with suppress(OSError):
                digest.update(path.read_bytes())
    return digest.digest()


def _entry_points() -> list["EntryPoint"]:
    # Importing importlib.metadata and asking it costs ten times this look, and most sites have no plug-in.
    if not (declaring := list(dict.fromkeys(_declaring()))):
        return []
    from importlib.metadata import Distribution

    points: dict[tuple[str, str], EntryPoint] = {}
    for folder in declaring:
        try:
            for point in Distribution.at(folder).entry_points.select(group=GROUP):
                points.setdefault((point.name, point.value), point)
        except (TypeError, ValueError) as error:
            _log(f"The reader plug-ins of {folder} are not used ({_told(error)}). Install it again.")
    return [points[key] for key in sorted(points)]


def _declaring() -> Iterator[Path]:
    for folder in map(Path, sys.path):
        packages: list[Path] = []
        with suppress(OSError):
            packages = [path for path in folder.iterdir() if path.name.endswith((".dist-info", ".egg-info"))]
        for package in packages:
            with suppress(OSError):
                if GROUP.encode() in (package / "entry_points.txt").read_bytes():
                    yield package


def _checked(reader: object, taken: set[str]) -> Reader:
    if not isinstance(reader, Reader) or not all(isinstance(text, str) and text for text in reader[:4]):
        raise TypeError("it must be a Reader with a format, a title, a command and what it feeds")
    words = (reader.marks, reader.cues)
    if not all(isinstance(each, tuple) and all(isinstance(w, str) and w for w in each) for each in words):
        raise TypeError("its marks and cues must be tuples of text")
    if reader.format in taken:
        raise ValueError(f"the format {reader.format} has a reader already")
    return reader


def _contained(reader: Reader, name: str) -> Reader:
    def read(document: Document, out: Collector) -> None:
        import msgspec

        try:
            with redirect_stdout(sys.stderr):
                reader.read(document, out)
            msgspec.json.decode(msgspec.json.encode(out.reading()), type=Reading)  # As the site will keep it.
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise PluginError(f"The reader plug-in {name} failed on this file ({_told(error)}).") from error

    claims, resembles = (_doubting(judge, name) for judge in (reader.claims, reader.resembles))
    return reader._replace(read=read, claims=claims, resembles=resembles)


def _doubting(judge: Callable[[Any], bool] | None, name: str) -> Callable[[Any], bool] | None:
    if judge is None:
        return None

    def judged(head: Any) -> bool:
        try:
            return bool(judge(head))
        except Exception as error:  # noqa: BLE001
            _log(f"The reader plug-in {name} failed to judge a file ({_told(error)}).")
            return False

    return judged


def _told(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:200]


def _log(text: str) -> None:
    import logging

    logging.getLogger(__name__).warning("%s", text)
