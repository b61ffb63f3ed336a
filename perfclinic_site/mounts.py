"""What SQLite can rely on where its file lies. Only Linux tells."""

import re
from pathlib import Path
from typing import NamedTuple

TABLE = Path("/proc/self/mounts")
# Other machines may reach the same file, and cannot share the memory that indexes a write-ahead log.
WITH_LOCKS = {"nfs", "nfs4", "lustre", "gpfs", "ceph", "cifs", "smb3", "panfs", "wekafs", "gfs2", "ocfs2"}
WITH_LOCKS |= {"9p", "virtiofs", "vboxsf", "fuse.glusterfs", "fuse.ceph-fuse", "fuse.juicefs"}
# As these usually come, a lock on one machine keeps no other machine out.
WITHOUT_LOCKS = {"afs", "beegfs", "dvs", "pvfs2", "fuse.daos", "fuse.sshfs", "fuse.s3fs", "fuse.rclone"}
WITHOUT_LOCKS |= {"fuse.gcsfuse"}
NO_LOCKS = {"nolock", "local_lock=all", "local_lock=posix", "localflock", "localflocks", "noflock", "nobrl"}


class Mount(NamedTuple):
    kind: str = ""
    options: frozenset[str] = frozenset()

    @property
    def is_shared(self) -> bool:
        return self.kind in WITH_LOCKS | WITHOUT_LOCKS

    @property
    def locks_hold(self) -> bool:
        """Whether a lock keeps out every process that can reach the file."""
        if self.kind == "lustre":  # It lists this option whenever it is in force.
            return "flock" in self.options
        return not self.is_shared or (self.kind in WITH_LOCKS and self.options.isdisjoint(NO_LOCKS))


def mount_of(path: Path) -> Mount:
    if not TABLE.exists():
        return Mount()
    path, found = path.resolve(), dict[Path, Mount]()
    for line in TABLE.read_text(errors="surrogateescape").splitlines():
        _, point, kind, options, *_ = line.split(" ")
        point = re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), point)
        found[Path(point)] = Mount(kind, frozenset(options.split(",")))  # A later one covers an earlier.
    return next((found[place] for place in (path, *path.parents) if place in found), Mount())
