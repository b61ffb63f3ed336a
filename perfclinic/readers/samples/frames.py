"""Which frames are the code's own, and the names that their authors know them by."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from perfclinic.model.call_tree import Frame
from perfclinic.readers.samples.stacks import Call

# Libraries that do a code's calculations for it. Runtimes, which do not, are told apart by their activity.
NUMERICAL = re.compile(
    r"lib(?:scipy_|flexi|open|c|go)?(?:blas|lapack|blis|flame|atlas|mkl|sci_|essl|armpl|fftw|gsl|petsc|slepc|HYPRE"
    r"|superlu|[sdcz]?mumps|umfpack|cholmod|arpack|scalapack|(?:par)?metis|z\.|bz2|lzma|zstd|crypto)"
)
MPI_LIBRARY = re.compile(
    r"mca_|lib(?:mpi|impi|open-(?:pal|rte)|mca_|pmi|uc[cmpst][._]|fabric|psm|ibverbs|infinipath|mlx5|hcoll|xpmem|hwloc|event_)"
)
OPENMP_LIBRARY = re.compile(r"lib(?:gomp|i?omp|nvomp|craymp|tbb)")
MATHS_LIBRARY = re.compile(r"lib(?:m|mvec|imf|svml|amdlibm|alm|pgmath|quadmath)[.-]")
FILE_LIBRARY = re.compile(r"lib(?:hdf5|p?netcdf|adios)")
GPU_LIBRARY = re.compile(r"lib(?:cuda|cublas|cufft|cusparse|nvidia|amdhip|hsa|ze_|OpenCL)")
SYSTEM_LIBRARY = re.compile(
    r"\[|ld[-.]|lib(?:c|pthread|rt|dl|stdc\+\+|c\+\+(?:abi)?|gcc_s|gfortran|ifcore\w*|intlc|flang\w*|numa|atomic"
    r"|profiler|unwind|tcmalloc\w*|jemalloc|python[\d.]*)[.-]"
)
LOADER = re.compile(r"ld[-.].*so")
LIBRARIES = (NUMERICAL, MPI_LIBRARY, OPENMP_LIBRARY, MATHS_LIBRARY, FILE_LIBRARY, GPU_LIBRARY, SYSTEM_LIBRARY)
# Templates, and runtimes that are linked into the program.
FOREIGN = re.compile(
    r"std::|__gnu_cxx::|__gthread|[Pt]?MPI_|GOMP_|gomp_|__kmp|_gfortran_|_start$|__libc_start|.*@plt$"
)
IN_MEMORY = re.compile(r"//anon|/dev/|/memfd:|/tmp/perf-\d+\.map")  # Code that was made at run time.
HEADERS = re.compile(r"/usr/(?:lib/|include/)|.*/include/(?:c\+\+|eigen3|Eigen|boost)/")
INSTALLED = re.compile(r"<frozen |.*/(?:site|dist)-packages/|.*/lib/python[\d.]+t?/")
REGION = re.compile(
    r"\._omp_fn\.\d+|\.?omp_outlined[\w.]*|\.omp_task_entry\.|__par_(?:region|loop)\w*|\.DIR\.OMP\S*"
)
LAMBDA = re.compile(r"((?:\w+::)*\w+)(?:\([^{}]*?\)(?: const)?)?::(?:\{lambda|\$_\d|'lambda)")
BRACKETED = re.compile(
    r"(?<!operator)(?<!operator<)<[^<>]*>|(?<!operator)\([^()]*\)| ?\[(?:clone|abi)[^\]]*\]"
)
CLONE = re.compile(r"(?:\.(?:isra|constprop|part|cold|lto_priv|localalias)(?:\.\d+)?)+$|@@\S+$")
FORTRAN_FILE = re.compile(r".*\.f(?:or|pp|\d\d)?$", re.IGNORECASE)
MODULE_PROCEDURE = re.compile(r"__(\w+)_MOD_(\w+)|(\w+)_mp_(\w+)_")
ANONYMOUS = ("<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>", "<lambda>")
PROGRAMS = ("main", "MAIN__", "_QQmain")


class Line(NamedTuple):
    function: str
    file: str
    line: int


class Symbol(NamedTuple):
    """What a binary says of one address."""

    function: str = ""
    lines: Sequence[Line] = ()  # The outermost first, through the functions that were inlined there.
    callee: str = ""  # The library's function that it calls, which may have jumped on to one without a name.
    through: "Symbol | None" = None  # The program's function that it calls, which jumped on to a library's.


class Named(NamedTuple):
    frame: Frame
    is_region: bool = False  # The body of an OpenMP construct.
    callee: str = ""


def library_of(call: Call) -> str:
    return PurePosixPath(call.object).name


def is_own_binary(path: str) -> bool:
    name = PurePosixPath(path).name
    return (
        path.startswith("/")
        and not IN_MEMORY.match(path)
        and not INSTALLED.match(path)
        and not any(r.match(name) for r in LIBRARIES)
    )


def is_enclosing(frame: Frame) -> bool:
    return bool(MPI_LIBRARY.match(frame.object) or LOADER.match(frame.object))


def named(
    calls: Sequence[Call], symbols: Mapping[Call, Symbol], *, is_python: bool
) -> dict[Call, list[Named]]:
    sites = defaultdict(set)
    for symbol in symbols.values():
        for outer, inner in zip(symbol.lines, symbol.lines[1:], strict=False):
            sites[inner.function].add(outer)
    helpers = {function for function, callers in sites.items() if len(callers) > 1}
    if is_python:
        return {call: [Named(_interpreted(call))] for call in calls}
    found = {call: [_compiled(call, symbols.get(call, Symbol()), helpers)] for call in calls}
    for call, symbol in symbols.items():
        if symbol.through:
            found[call].append(_compiled(call._replace(function=""), symbol.through, helpers))
    return found


def _interpreted(call: Call) -> Frame:
    """A comprehension or a lambda goes by the function round it, which Python 3.11 and later name."""
    parts = [part for part in call.function.split(".") if part != "<locals>"]
    function = ".".join(part for part in parts if part not in ANONYMOUS) or call.function
    is_own = (
        bool(call.file) and not INSTALLED.match(call.file) and (call.file[0] in "/<" or ".py" in call.file)
    )
    return Frame(function or library_of(call), library_of(call), call.file, call.line, is_own)


def _compiled(call: Call, symbol: Symbol, helpers: set[str]) -> Named:
    whole, library = call.function or symbol.function, library_of(call)
    if not is_own_binary(call.object):
        return Named(Frame(plain_name(whole) or library, library), callee=symbol.callee)
    lines = [line for line in symbol.lines if not HEADERS.match(line.file)]
    if lines[1:] and lines[0].function == "main" and FORTRAN_FILE.match(lines[0].file):
        del lines[0]  # The compiler's own, which only calls the program.
    # A program's top level and a lambda only hand the work on, unless to a helper that others call too.
    hands_on = whole in PROGRAMS
    while lines[1:] and (hands_on or LAMBDA.search(lines[0].function)) and lines[1].function not in helpers:
        lines, hands_on = lines[1:], False
    name, file, line = lines[0] if lines else (whole, "", 0)
    if name.startswith("operator()") and LAMBDA.search(whole):
        name = whole
    function = plain_name(name, file) or f"[unnamed code in {library}]"
    is_own = not FOREIGN.match(function) and bool(lines or not symbol.lines)
    return Named(Frame(function, library, file, line, is_own), bool(REGION.search(whole)), symbol.callee)


def plain_name(name: str, file: str = "") -> str:
    """Without arguments, types and what a compiler adds. A region or a lambda has its function's name."""
    name = name[:2000].replace("(anonymous namespace)::", "")
    if inside := LAMBDA.search(name):
        return inside[1]
    name = CLONE.sub("", REGION.sub("", name))
    while (shorter := BRACKETED.sub("", name)) != name:
        name = shorter
    if "operator" not in name:
        name = (
            name.removesuffix(" const").strip().rpartition(" ")[2]
        )  # A template's has its return type first.
    if procedure := MODULE_PROCEDURE.fullmatch(name):
        return "::".join(filter(None, procedure.groups()))
    if name in PROGRAMS[1:]:
        return "main program"
    return re.sub(r"_$|\.\d+$", "", name) if FORTRAN_FILE.match(file) else name
