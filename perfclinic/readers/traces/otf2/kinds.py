"""What a region's time is spent on, from its paradigm, role and name.

EZTrace calls everything a user function, so names decide where the paradigm says nothing.
"""

import re

from perfclinic.model.trace import Kind, Wait

# OTF2_Paradigm
COMPILER, OPENMP, MPI, MEASUREMENT = 2, 3, 4, 6
THREADS = {7, 14, 15, 16, 17, 20}
ACCELERATORS = {5, 18, 19, 23, 25}
# OTF2_RegionRole
FUNCTION, WRAPPER, TASK_CREATE, ARTIFICIAL, THREAD_WAIT, KERNEL = 1, 2, 21, 31, 33, 40
FILE_IO = {27, 38}
LOCKS = {12, 14, 18}  # Critical, atomic and ordered. Their bodies have roles of their own.
BARRIERS = {15, 16, 22}
OPENMP_RUNTIME = {WRAPPER, 17, TASK_CREATE}

MPI_CALL = re.compile(r"P?MPIX?_[A-Z]\w*")
MPI_FORTRAN = re.compile(r"mpif?_[a-z0-9_]+")
TRACER = re.compile(r"EZTrace .*|TRACE BUFFER FLUSH")
IO_CALL = re.compile(
    r"(p?(read|write)v?|open(at)?|creat|close|lseek|dup[23]?|f(data)?sync|sync"
    r"|f(d|re)?open|fclose|fread|fwrite|fseeko?|fflush|fgets|fputs|fprintf|fscanf)(64)?"
)
IO_LIBRARY = re.compile(r"H5[ADFG][a-z]\w+|(nc|ncmpi)_(put|get|open|create|close|sync|enddef|wait)\w*")
THREAD_CALL = re.compile(r"pthread_\w+|sem_(wait|timedwait|trywait|post)")
THREAD_LOCK = re.compile(r"pthread_(mutex|spin|rwlock)_(timed|try)?(rd|wr)?lock")
THREAD_BARRIER = re.compile(r"pthread_(join|barrier_wait|cond_(timed)?wait)|sem_(timed)?wait")
OPENMP_LOCK = re.compile(
    r"omp_(set|test)_(nest_)?lock|OpenMP (critical|ordered|acquire mutex|(set|test) (nest )?lock)", re.I
)
OPENMP_BARRIER = re.compile(r"OpenMP ((implicit )?barrier|task ?wait)", re.I)
OPENMP_CALL = re.compile(r"omp_\w+_lock|GOMP_\w+|OpenMP (unset (nest )?lock|(untied )?task create)", re.I)
ACCELERATOR_CALL = re.compile(r"(cuda|cu|hip)[A-Z]\w+")


def classify(name: str, paradigm: int, role: int) -> tuple[Kind, Wait | None]:
    # A function that the compiler instrumented is the program's own, whatever it is called.
    if paradigm == COMPILER or role == KERNEL:
        return "computation", None
    if TRACER.fullmatch(name):
        return "overhead", None
    if role in FILE_IO or name.lower().startswith("mpi_file_"):
        return "io", None
    if paradigm == MPI or MPI_CALL.fullmatch(name) or MPI_FORTRAN.fullmatch(name):
        return "mpi", None
    if paradigm == OPENMP or name.startswith(("OpenMP ", "omp_", "GOMP_")):
        return _openmp(name, role)
    if paradigm in THREADS or THREAD_CALL.fullmatch(name):
        return _threads(name, role)
    if IO_CALL.fullmatch(name) or IO_LIBRARY.fullmatch(name):
        return "io", None
    if (paradigm in ACCELERATORS and role != FUNCTION) or ACCELERATOR_CALL.fullmatch(name):
        return "accelerator", None
    # Score-P's artificial region for the whole program holds the program's own time.
    return ("overhead" if paradigm == MEASUREMENT and role != ARTIFICIAL else "computation"), None


def _openmp(name: str, role: int) -> tuple[Kind, Wait | None]:
    if role in LOCKS or OPENMP_LOCK.fullmatch(name):
        return "openmp", "lock"
    if role in BARRIERS or OPENMP_BARRIER.fullmatch(name):
        return "openmp", "barrier"
    # A parallel region, loop, section or task runs the program's own code.
    return ("openmp" if role in OPENMP_RUNTIME or OPENMP_CALL.fullmatch(name) else "computation"), None


def _threads(name: str, role: int) -> tuple[Kind, Wait | None]:
    if THREAD_LOCK.fullmatch(name):
        return "threads", "lock"
    return "threads", ("barrier" if role == THREAD_WAIT or THREAD_BARRIER.fullmatch(name) else None)
