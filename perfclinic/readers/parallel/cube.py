"""Score-P's and Scalasca's profile, a .cubex file."""

from perfclinic.files.archive_members import is_cube
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader


def read(document: Document, out: Collector) -> None:
    if not is_cube(document.head):
        return
    # Imported late, since numpy would slow every command's start.
    from perfclinic.readers.parallel import cube_facts, cube_file

    if profile := cube_file.load(document, out):
        cube_facts.report(profile, out)


READER = Reader(
    "cube",
    "Score-P profile",
    "scorep mpicc -O3 -g -o app app.c, run it, then scorep-*/profile.cubex",
    "Hotspots; MPI share and efficiencies; the time budget and the flame graph",
    read,
    kind="binary",
    claims=is_cube,
)
