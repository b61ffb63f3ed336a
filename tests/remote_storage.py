"""A storage like an object store: flat keys, no folders, no local paths."""

from io import BytesIO

from django.core.files import File
from django.core.files.storage import Storage
from django.utils import timezone


class RemoteStorage(Storage):
    def __init__(self):
        self.objects = {}

    def _save(self, name, content):
        self.objects[name] = b"".join(content.chunks())
        return name

    def _open(self, name, mode):
        if name not in self.objects:
            raise FileNotFoundError(name)
        return File(BytesIO(self.objects[name]), name)

    def exists(self, name):
        return name in self.objects

    def delete(self, name):
        self.objects.pop(name, None)

    def listdir(self, path):
        return [], [name.removeprefix(f"{path}/") for name in self.objects if name.startswith(f"{path}/")]

    def get_modified_time(self, name):
        return timezone.now()


def use_remote_storage(settings):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": f"{__name__}.RemoteStorage"}}
