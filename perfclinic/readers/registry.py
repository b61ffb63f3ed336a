"""Every tool's reader. Where a file holds several outputs, the earliest here names its format."""

from perfclinic.files.bundles import BUNDLES
from perfclinic.readers import cpu, gpu, io, profiles, timing

READERS = {reader.format: reader for group in (io, gpu, profiles, cpu, timing) for reader in group.READERS}


def title_of(format: str | None) -> str:
    titles: dict[str | None, str] = {kind.format: kind.title for kind in BUNDLES}
    titles |= {name: reader.title for name, reader in READERS.items()}
    return titles.get(format) or (format or "not recognised").capitalize()
