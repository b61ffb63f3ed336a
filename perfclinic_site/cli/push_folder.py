"""The folder that `perfclinic push` sends, and what tells it from other folders."""

import json
import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import UUID

from perfclinic.files.archives import is_archive
from perfclinic.files.decisions_file import write_decisions
from perfclinic.files.folder import DECISIONS, DESCRIPTION, is_evidence, load_folder
from perfclinic.model.description import parse_description
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile

MEMO, FORMAT = ".perfclinic-push.json", 1  # Hidden, and so not evidence.


class Folder:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise InputError(f"{path}: this is not a folder. Give the folder that holds the evidence.")
        self.path = path.resolve()
        for link in _links_out(self.path):
            raise InputError(
                f"{path / link}: this link leads out of the folder. Copy the file in, or remove it."
            )
        self._inputs = load_folder(path)
        if not (self._inputs.files or self._inputs.description):
            raise InputError(f"{path}: there is nothing to push. Add evidence or an {DESCRIPTION}.")
        self._values = parse_description(self._inputs.description)
        self.name: str = self._values.get("code.name", "").strip() or _printable(self.path.name)[:200]
        self.revision: str = self._values.get("code.revision", "").strip()
        self.unreadable = [file.name for file in self._inputs.files if not file.sha256]
        # An archive's files are listed too, and go in its place.
        self.files: list[EvidenceFile] = [
            file for file in self._inputs.files if file.sha256 and (file.error or not is_archive(file))
        ]

    def content(self) -> dict[str, Any]:
        description = dict(self._inputs.description)
        description["code"] = {**description.get("code", {}), "name": self.name}
        return {
            "description": description,
            "decisions": write_decisions(self._inputs.decisions).decode(),
            "files": [{"name": file.name, "sha256": file.sha256} for file in self.files],
        }

    @property
    def key(self) -> str:
        """The same in every fresh checkout. Without a revision, nothing but the content tells codes apart."""
        marks = [self.path.name, self.name, self.revision, self._values.get("machine.name")]
        if not self.revision:
            marks += sorted(file.sha256 for file in self.files)
        return "push-" + sha256(json.dumps(marks).encode()).hexdigest()

    def remembered(self, site: str) -> str | None:
        """The assessment of the last push to this site."""
        return self._memo().get(site)

    def remember(self, site: str, assessment_id: str) -> bool:
        """False if the folder cannot be written to."""
        if (known := self._memo()).get(site) == assessment_id:
            return True
        memo = {"format": FORMAT, "folder": str(self.path), "assessments": known | {site: assessment_id}}
        draft = self.path / f"{MEMO}.{os.getpid()}"
        try:
            draft.write_text(json.dumps(memo, indent=1) + "\n")
            draft.replace(self.path / MEMO)
        except OSError:
            return False
        return True

    def _memo(self) -> dict[str, str]:
        path = self.path / MEMO
        try:
            memo = json.loads(path.read_bytes())
            if memo["format"] != FORMAT:
                raise InputError(f"{path}: a newer Perfclinic wrote this. Upgrade, or remove the file.")
            origin = Path(memo["folder"], MEMO)
            if os.path.exists(origin) and not origin.samefile(path):  # noqa: PTH110 - Path.exists may raise.
                return {}  # This folder is a copy, and must not overwrite the original's assessment.
            return {site: str(UUID(each)) for site, each in memo["assessments"].items()}
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path}: this cannot be read. Remove it, and push with --assessment."
            ) from error


def _links_out(folder: Path) -> Iterator[str]:
    """Links to folders are never entered, here or in reading."""
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            name = path.relative_to(folder).as_posix()
            is_read = is_evidence(name) or name in (DESCRIPTION, DECISIONS)
            if is_read and path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(folder):
                yield name


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
