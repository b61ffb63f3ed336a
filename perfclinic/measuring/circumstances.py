"""What it takes to repeat a measurement besides its command. Reports get published, so not who ran it."""

import os
import platform
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from perfclinic.measuring import binding
from perfclinic.measuring.benchmark import PYTHON, THROUGH_A_DAEMON, Benchmark
from perfclinic.measuring.division import plain
from perfclinic.measuring.machine_code.binutils import producers_of
from perfclinic.measuring.tools import printed
from perfclinic.model.setup import Aspect
from perfclinic.readers.commands import call_of
from perfclinic.readers.timing.measure_records import Circumstances
from perfclinic.version import VERSION

# Never a whole family such as OMPI_MCA_*, which holds keys and addresses too. The kit hands this to grep -E.
VARIABLES = "|".join(
    [
        "OMP_(NUM_THREADS|SCHEDULE|DYNAMIC|NESTED|MAX_ACTIVE_LEVELS|WAIT_POLICY|STACKSIZE|THREAD_LIMIT)",
        "OMP_(PLACES|PROC_BIND|TARGET_OFFLOAD)",
        "GOMP_(SPINCOUNT|STACKSIZE)",
        "KMP_(BLOCKTIME|LIBRARY|HW_SUBSET|STACKSIZE)",
        "(MKL|OPENBLAS|GOTO|BLIS|NUMEXPR|NUMBA|JULIA|RAYON)_NUM_THREADS",
        "MKL_(DYNAMIC|THREADING_LAYER|ENABLE_INSTRUCTIONS|CBWR)",
        "OPENBLAS_CORETYPE",
        "OMPI_MCA_(pml|btl|mtl|osc|coll|io|mpi_yield_when_idle|btl_[a-z]+_(eager_limit|single_copy_mechanism))",
        "I_MPI_(FABRICS|OFI_PROVIDER|ASYNC_PROGRESS|WAIT_MODE|ADJUST_[A-Z]+)",
        "MPICH_(GPU_SUPPORT_ENABLED|ASYNC_PROGRESS|RANK_REORDER_METHOD|OFI_NIC_POLICY|SMP_SINGLE_COPY_MODE)",
        "UCX_(TLS|RNDV_THRESH)",
        "FI_PROVIDER",
        "(CUDA|HIP|ROCR)_VISIBLE_DEVICES",
        "CUDA_LAUNCH_BLOCKING",
        "HSA_XNACK",
        "MALLOC_(ARENA_MAX|MMAP_THRESHOLD_|TRIM_THRESHOLD_|TOP_PAD_)",
        "GLIBC_TUNABLES",
        "LD_PRELOAD",
        "PYTHON_GIL",
    ]
)
WITH_VERSIONS = re.compile(r"mpi(run|exec)(\.\w+)?|srun")
OWN_PINNING = re.compile(r"(.*/)?(taskset|numactl|likwid-pin)|(OMP_PLACES|OMP_PROC_BIND|\w+_AFFINITY)=.*")
PATIENCE, MOST_PRODUCERS = 10, 3


def circumstances_of(benchmark: Benchmark, cpus: Sequence[int]) -> Circumstances:
    """`cpus` are those of the widest run."""
    launch = benchmark.launch(cpus)
    stated: dict[str, list[str]] = {}
    for aspect, value in (
        ("pinning", _pinning(benchmark, launch.environment)),
        *(("environment", each) for each in _variables(benchmark, launch.environment, len(cpus))),
        *(("modules", each) for each in os.environ.get("LOADEDMODULES", "").split(":")),
        *_build(tuple(launch.words)),
        ("machine", os.environ.get("SLURM_CLUSTER_NAME", "")),
        ("system", _system()),
        ("tools", f"Perfclinic {VERSION}"),
        ("date", datetime.now(UTC).date().isoformat()),
    ):
        text = os.fsencode(value).decode(errors="replace")
        if text and text not in stated.setdefault(aspect, []):
            stated[aspect].append(text)
    return Circumstances(stated)


def _pinning(benchmark: Benchmark, environment: Mapping[str, str]) -> str:
    if benchmark.binds_itself or any(map(OWN_PINNING.fullmatch, benchmark.words)):
        return "As the command itself says"
    if not benchmark.is_mpi and "OMP_PLACES" in environment:
        return "One OpenMP thread on each physical core (OMP_PLACES lists them, OMP_PROC_BIND=close)"
    if benchmark.launcher in THROUGH_A_DAEMON:
        return "Left to the launcher" + (
            ", with SLURM_CPU_BIND=cores" if benchmark.launcher == "srun" else ""
        )
    if not benchmark.is_mpi or binding.RANKS_INHERIT_MASK.items() <= environment.items():
        return "Workers share as many physical cores as the run counts, and are not bound one by one"
    return "Each rank is bound to physical cores of its own, one for each of its threads"


def _variables(benchmark: Benchmark, environment: Mapping[str, str], cores: int) -> Iterator[str]:
    """The places of a run without ranks change with its count, and are told with the pinning."""
    for name, value in sorted(environment.items()):
        if name == "OMP_NUM_THREADS" and value != "1":
            is_fixed = benchmark.division.threads and benchmark.is_mpi
            yield f"{name}={value if is_fixed else '{cores}' if value == str(cores) else '{threads}'}"
        elif re.fullmatch(VARIABLES, name) and (benchmark.is_mpi or name != "OMP_PLACES"):
            yield f"{name}={value[:200]}"


def _system() -> str:
    kernel = f"{platform.system()} {platform.release()}"
    with suppress(OSError):
        return f"{platform.freedesktop_os_release()['PRETTY_NAME']}, {kernel}"
    return kernel


def _build(words: tuple[str, ...]) -> Iterator[tuple[Aspect, str]]:
    program = call_of(plain(words))[0]
    for word in words:
        name, path = Path(word).name, shutil.which(word)
        if path and WITH_VERSIONS.fullmatch(name):
            yield "tools" if name == "srun" else "libraries", _version(path)
        elif path and PYTHON.fullmatch(name):
            yield "compilers", _version(path)
        elif name == program:
            yield from _compiled(Path(path).absolute()) if path else ()
            return  # The rest are its arguments.


@cache
def _version(program: str) -> str:
    text = printed([program, "--version"], PATIENCE)
    if hydra := re.match(r"HYDRA build details:\s+Version:\s+(\S+)", text):
        return f"Hydra (MPICH) {hydra[1]}"
    first = text.strip().partition("\n")[0][:120]
    return first if re.search(r"\d\.\d", first) else ""


@cache
def _compiled(executable: Path) -> tuple[tuple[Aspect, str], ...]:
    """Only -g records them. The .comment section would name GCC whatever else compiled the code."""
    found: list[tuple[Aspect, str]] = []
    producers = Counter(each for each in producers_of(executable).values() if "GNU AS " not in each)
    for producer, _ in producers.most_common(MOST_PRODUCERS):
        words = [word for word in producer.split() if "/" not in word]  # Paths tell whose it is.
        compiler, dash, flags = " ".join(words).partition(" -")
        found += [("compilers", compiler), ("compiler_flags", f"{dash.strip()}{flags}")]
    return tuple(found)
