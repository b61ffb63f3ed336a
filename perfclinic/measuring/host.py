"""What Linux says of this machine: its cores, its processor and how busy it is."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from perfclinic.readers.timing.measure_records import Calls

CPUS = Path("/sys/devices/system/cpu")


def physical_cores(allowed: Iterable[int], topology: Path = CPUS) -> list[int]:
    """One allowed hardware thread of each core, a socket at a time."""
    cores: dict[str, tuple[int, int]] = {}
    for cpu in sorted(allowed):
        folder = topology / f"cpu{cpu}" / "topology"
        socket = int(text_of(folder / "physical_package_id") or 0)
        cores.setdefault(text_of(folder / "thread_siblings_list") or str(cpu), (socket, cpu))
    return [cpu for _, cpu in sorted(cores.values())]


def usable_cores() -> list[int]:
    """No more than a quota pays for, since the kernel would stop all workers now and then."""
    quota = cpu_quota()
    return physical_cores(os.sched_getaffinity(0))[: max(1, int(quota)) if quota else None]


@cache
def core_of(cpu: int) -> int:
    """The first hardware thread of its core."""
    first = re.match(r"\d+", text_of(CPUS / f"cpu{cpu}" / "topology" / "thread_siblings_list"))
    return int(first[0]) if first else cpu


def threads_per_core() -> int:
    """Those that we may use."""
    allowed = os.sched_getaffinity(0)
    return len(allowed) // len(set(map(core_of, allowed)))


def cpu_quota(root: Path = Path("/")) -> float | None:
    """In cores: the tightest of this process's control group and those above it."""
    return min(_quotas(root).values(), default=None)


def throttled_seconds(root: Path = Path("/")) -> float:
    """Core time for which a quota has held back this process's control group."""
    stats = (dict(map(str.split, text_of(group / "cpu.stat").splitlines())) for group in _quotas(root))
    return sum(int(s.get("throttled_usec", 0)) / 1e6 + int(s.get("throttled_time", 0)) / 1e9 for s in stats)


def _quotas(root: Path) -> dict[Path, float]:
    quotas = {}
    for line in text_of(root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        # A container may see its own group at the top, whatever its name.
        own = Path(name.lstrip("/"))
        for group in (root / "sys/fs/cgroup" / controllers / part for part in (own, *own.parents)):
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            if found := re.fullmatch(r"(\d+) (\d+)", " ".join(text_of(group / file) for file in files)):
                quotas[group] = int(found[1]) / int(found[2])
    return quotas


def node_cores() -> int:
    return len(physical_cores(int(path.parent.name[3:]) for path in CPUS.glob("cpu[0-9]*/topology")))


@contextmanager
def confined_to(cpus: Iterable[int]) -> Iterator[None]:
    """Narrows this thread's affinity mask, which a child inherits."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cpus)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def processor() -> str:
    found = re.search(r"^model name\s*: (.*)", text_of(Path("/proc/cpuinfo")), re.MULTILINE)
    return found[1] if found else os.uname().machine


def processor_flags() -> set[str]:
    """With the vendor's name among them."""
    return set(text_of(Path("/proc/cpuinfo")).partition("\n\n")[0].split())


def busy_seconds() -> float:
    """CPU time that the whole machine has spent, or lost to a hypervisor, since it started."""
    ticks = [int(word) for word in text_of(Path("/proc/stat")).partition("\n")[0].split()[1:9]]
    return (sum(ticks) - sum(ticks[3:5])) / os.sysconf("SC_CLK_TCK")  # Those two are idle and iowait.


def calls_so_far() -> tuple[Calls, int] | None:
    """Of this process and the children that it has reaped, and the bytes that one read took to learn it."""
    try:
        with Path("/proc/self/io").open("rb", buffering=0) as file:
            text = file.read(4096)
    except OSError:
        return None
    counts = dict(line.split(b": ") for line in text.splitlines())
    return Calls(*(int(counts[name]) for name in (b"syscr", b"syscw", b"rchar", b"wchar"))), len(text)


def own_peak_memory() -> int | None:
    found = re.search(r"VmHWM:\s*(\d+) kB", text_of(Path("/proc/self/status")))
    return 1024 * int(found[1]) if found else None


def text_of(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""
