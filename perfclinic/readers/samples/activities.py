"""What a worker was doing, told from the libraries that its code had called."""

import re
from collections.abc import Sequence
from functools import cache

from perfclinic.model.call_tree import Activity, Frame
from perfclinic.readers.samples import frames
from perfclinic.readers.samples.stacks import KERNEL

Rules = Sequence[tuple[Activity, re.Pattern[str]]]
DECORATION = re.compile(
    r"^(?:_*GI_)?_*(?:libc_|IO_new_|IO_|isoc\d\d_)?|(?:64)?(?:_nocancel|_chk|_internal)?(?:@.*)?$"
)
BUFFERING = re.compile(
    r"gfortran_(?:transfer|st_)|for_(?:read|write)|std::.*(?:stream|filebuf)|f(?:put|get|write|read)"
)


def _rules(**patterns: str) -> Rules:
    return [(activity, re.compile(pattern)) for activity, pattern in patterns.items()]  # type: ignore[misc]


MPI_CALL = re.compile(r"(?:[pt]?mpi|ompi_mpi)_(\w+?)_*$", re.IGNORECASE)
MPI_CALLS = _rules(
    start=r"init|finalize|abort",
    read=r"file_i?read",
    write=r"file_i?write",
    metadata=r"file_",
    collective=r"i?(?:all|reduce|bcast|barrier|gather|scatter|(?:ex)?scan|neighbor|win_fence|coll_)",
    receive=r"i?m?(?:recv|probe)|wait|test|sendrecv",
    send=r"i?[sbr]?send",
)
# The first frame that one of these names decides, so the locks within a file's stream are file access.
CALLS = _rules(
    start=r"dl_(?:start|init|main|open)|dlopen|find_and_load|handle_fromlist|cuInit",
    lock=r"GOMP_(?:critical|atomic|ordered)|omp_(?:set|unset|test)_(?:nest_)?lock|kmpc_(?:end_)?(?:critical|ordered|atomic)"
    r"|kmpc_(?:un)?set_lock|pthread_(?:mutex|spin|rwlock)_|lll_lock|sem_(?:timed)?wait|std::.*mutex",
    barrier=r"GOMP_(?:barrier|taskwait|taskgroup_end|(?:loop|sections)_end$)|kmpc_(?:barrier|omp_taskwait|reduce)"
    r"|pthread_(?:barrier|cond|(?:clock)?join)|std::(?:condition_variable|thread::join|__atomic_futex)",
    team=r"GOMP_parallel|kmpc_fork_call",
    management=r"GOMP_|omp_get_|kmpc_|pthread_create|std::thread::_M_start|fork$",
    sleep=r"(?:clock_nano|nano|u)?sleep$|gfortran_sleep|(?:e?poll|select|waitpid|wait4|sched_yield)$",
)
SYSTEM_CALLS = _rules(
    metadata=r"(?:f?open(?:at|dir)?|f?close|creat|[fl]?x?stat(?:at|x)?|access|unlink|remove|rename|mkdir|lseek|readdir)$"
    r"|gfortran_st_(?:open|close|inquire)$|std::basic_filebuf::(?:open|close)$",
    write=r"(?:p?writev?|f(?:data)?sync|msync)$",
    read=r"p?readv?$",
)
STREAMS = _rules(
    text=r"v?(?:f|s|sn|as)?(?:printf|scanf)|strto[dfl]|ato[fi]$|std::.*(?:num_(?:put|get)|_M_(?:insert|extract))"
    r"|(?:save|load|genfrom)txt$|NDFrame.to_csv$|read_csv$|JSON(?:En|De)coder\.",
    write=r"(?:fwrite|f?put[sc]|fflush)(?:_unlocked)?$|gfortran_(?:st_write|transfer_\w+_write|st_flush|flush)|for_write"
    r"|std::.*(?:ostream|endl|flush)|H5Dwrite|nc_put",
    read=r"(?:fread|f?get[sc]|get(?:line|delim))(?:_unlocked)?$|gfortran_(?:st_read|transfer_)|for_read"
    r"|std::.*(?:istream|getline)|H5Dread|nc_get",
)
MEMORY_MAPS = re.compile(r"(?:mmap|munmap|mremap|madvise|mprotect|s?brk)$")
BOOKKEEPING = re.compile(
    r"std::(?:_Rb_tree|_Hash|__detail::_Map|__(?:intro|merge_|insertion_)?sort)|gfortran_internal_(?:un)?pack"
)
POWERS = re.compile(r"gfortran_pow|(?:mul|div)[sd]c3$|powidf2$")
PYTHON_POOLS = re.compile(
    r".*/(?:multiprocessing/|concurrent/futures/|joblib/|threading\.py|queue\.py|selectors\.py)"
)
PYTHON_WAITS = re.compile(
    r"(?:.*\.)?_?(?:wait\w*|join|acquire|select|poll|get|result|worker|recv|__enter__)$"
)


@cache
def bare(function: str) -> str:
    """As the manual names it: write, for the C library's __GI___libc_write."""
    return DECORATION.sub("", function)


def calculates(frame: Frame) -> bool:
    return frame.is_own or bool(frames.NUMERICAL.match(frame.object))


def activity_of(called: Sequence[Frame], *, has_caller: bool, in_region: bool) -> Activity:
    """`called` are the frames below the innermost one that calculates, and `has_caller` says if one does."""
    names, objects = [bare(frame.function) for frame in called], {frame.object for frame in called}

    def is_in(library: re.Pattern[str]) -> bool:
        return any(map(library.match, objects))

    if is_in(frames.LOADER) and not has_caller:
        return "start"
    call = next(filter(None, map(MPI_CALL.match, names)), None)
    if call or is_in(frames.MPI_LIBRARY):
        return (call and _first(MPI_CALLS, [call[1].lower()])) or "mpi"
    if is_in(frames.GPU_LIBRARY):
        return "gpu"
    first = _first([*CALLS, *SYSTEM_CALLS, *STREAMS], names)
    if not first and has_caller and is_in(frames.OPENMP_LIBRARY):
        first = "barrier" if in_region else "team"
    if first == "team" and any(not frames.OPENMP_LIBRARY.match(frame.object) for frame in called):
        return "management"  # Allocating a team or waking it, as against spinning until it is done.
    if first and first in dict(CALLS):
        return first
    if pools := [frame for frame in called if PYTHON_POOLS.match(frame.file)]:
        return "idle" if PYTHON_WAITS.match(pools[-1].function) else "management"
    if first:
        return _first(SYSTEM_CALLS, names) or _first(STREAMS[:1], names) or first
    if is_in(frames.OPENMP_LIBRARY):
        return "idle"
    if is_in(frames.FILE_LIBRARY):
        return "metadata"
    if not has_caller:
        return "work" if any(frame.file for frame in called) or "anon" in objects else "start"
    if KERNEL in objects or any(map(MEMORY_MAPS.match, names)):
        return "system"
    if is_in(frames.MATHS_LIBRARY) or any(map(POWERS.match, names)):
        return "maths"
    is_libc = bool(called) and called[0].object.startswith(
        ("libc.", "libstdc++", "libtcmalloc", "libjemalloc")
    )
    return "bookkeeping" if is_libc or any(map(BOOKKEEPING.match, names)) else "work"


def is_buffering(called: Sequence[Frame]) -> bool:
    """In a stream's own code, which converts text or only copies, and not in the system call beneath it."""
    names = [bare(frame.function) for frame in called]
    return any(map(BUFFERING.match, names)) and not _first(SYSTEM_CALLS, names)


def _first(rules: Rules, names: Sequence[str]) -> Activity | None:
    return next((activity for name in names for activity, rule in rules if rule.match(name)), None)
