"""A storage that has no local paths, like one on another machine, and stalls a worker where a test says."""

import os
import threading
from contextlib import suppress
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, Storage


class TrappingStorage(Storage):
    def __init__(self, traps):
        self.traps, disk = Path(traps), FileSystemStorage()
        self.disk, self._open, self.exists = disk, disk.open, disk.exists
        self.listdir, self.get_modified_time = disk.listdir, disk.get_modified_time

    def _save(self, name, content):
        data = b"".join(content.chunks())
        is_pdf = data.startswith(b"%PDF")
        if is_pdf and (self.traps / "writing").exists():
            self.disk.save(name, ContentFile(data[:100]))
            self._stall_if_set("writing")
            self.disk.delete(name)
        name = self.disk.save(name, ContentFile(data))
        if is_pdf:
            self._stall_if_set("written")
        return name

    def delete(self, name):
        if name.startswith("unfinished/"):
            self._stall_if_set("committed")
        self.disk.delete(name)

    def _stall_if_set(self, trap):
        with suppress(FileNotFoundError):
            (self.traps / trap).rename(self.traps / f"{trap}.{os.getppid()}")  # The worker's id.
            threading.Event().wait()
