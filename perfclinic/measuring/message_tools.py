"""The tools that watch a program's MPI calls, and TALP."""

import os
import re
import shlex
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import get_args

from perfclinic.files.folder import file_at
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.counter_tools import counters_work
from perfclinic.measuring.processes import Launch
from perfclinic.measuring.tools import (
    LARGEST_EVIDENCE,
    ObstacleError,
    Trial,
    counts_text,
    in_each_rank,
    library_of,
    need,
    preloading,
    printed,
    with_variables,
)
from perfclinic.model.errors import InputError
from perfclinic.model.facts import Bound
from perfclinic.model.trace import Summary
from perfclinic.readers.profiles.counts import Count, Metric
from perfclinic.readers.profiles.mpip_calls import COLLECTIVE
from perfclinic.readers.profiles.ompi_monitoring import COMMAND
from perfclinic.readers.recognising import read_file

COUNTS = ("messages", "mpi_calls")
# A rank can fill a trace at some 50 MB a second.
LONGEST_TRACED, LARGEST_TRACE = 30, 500 * 10**6  # Seconds over all cores, and bytes.
# Under EZTrace's names: what the library is called, or the launcher says of itself.
LIBRARIES = {"openmpi": r"libmpi\.so\.40|Open ?(MPI|RTE)", "mpich": r"libmpich\.so|HYDRA build"}
UNUSED_BINS = re.compile(r"(?:,0)+$")


def monitoring_variables(prefix: str) -> dict[str, str]:
    """Each rank writes PREFIX.RANK.prof when it finalises MPI."""
    return {
        "OMPI_MCA_pml_monitoring_enable": "2",  # The program's messages apart from the collectives'.
        "OMPI_MCA_pml_monitoring_enable_output": "3",
        "OMPI_MCA_pml_monitoring_filename": prefix,
    }


def mpip_variables(folder: str) -> dict[str, str]:
    return {"MPIP": f"-p -f {folder}"}


def scorep_variables(folder: str) -> dict[str, str]:
    tracing = {"SCOREP_ENABLE_TRACING": "true", "SCOREP_ENABLE_PROFILING": "false"}
    return tracing | {"SCOREP_EXPERIMENT_DIRECTORY": folder}


def eztrace_words(library: str, folder: str) -> list[str]:
    """They go after the launcher's options, since MPICH's launcher does not survive being traced."""
    return ["eztrace", "-t", library, "-o", folder]


def talp_variables(file: str, *, with_counters: bool = False) -> dict[str, str]:
    """DLB before 3.7 needs the options for OpenMP and PAPI. Later ones warn that they are deprecated."""
    options = f"--talp --ompt --talp-openmp --talp-output-file={file}"
    return {"DLB_ARGS": f"{options} --talp-papi" if with_counters else options}


def talp(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    name, bare = "libdlb_mpi.so" if benchmark.is_mpi else "libdlb.so", benchmark.launch(cpus)
    library = library_of("DLB", name, "DLB_PREFIX", "dlb")
    if not benchmark.is_mpi and not re.search(r"lib(i?omp|craymp)", _linked(bare.words)):
        raise ObstacleError("TALP sees threads only through the OpenMP runtime of LLVM, Intel or Cray")

    def launch(path: Path) -> Launch:
        options = talp_variables(_as_one_word(path), with_counters=bool(counters_work(cpus[0])))
        added = preloading(library) | options
        if benchmark.is_mpi:
            return in_each_rank(benchmark, bare, ["env", *_assignments(added)])
        return with_variables(bare, added)

    return [Trial("TALP", f"talp-{len(cpus)}.json", ("parallel_efficiency",), launch)]


def open_mpi(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    if _mpi_library(benchmark, len(cpus)) != "openmpi":
        raise ObstacleError("only Open MPI counts its own messages")
    bare = benchmark.launch(cpus)

    def launch(folder: Path) -> Launch:
        added = monitoring_variables(str(folder / "rank"))
        if (chosen := bare.environment.get("OMPI_MCA_pml", "")) and not chosen.startswith("^"):
            added["OMPI_MCA_pml"] = f"{chosen},monitoring"
        return with_variables(bare, added)

    def joined(folder: Path) -> str:
        whole = folder / "joined.txt"
        with whole.open("w", errors="replace") as text:
            print(COMMAND + " ".join(shlex.join(benchmark.on(len(cpus))).splitlines()), file=text)
            for path in sorted(folder.glob("rank.*.prof"), key=lambda path: int(path.suffixes[0][1:])):
                text.writelines(_telling_lines(path))
        if whole.stat().st_size <= LARGEST_EVIDENCE:
            return whole.read_text()
        # It grows with the pairs of ranks, and with every communicator that was made.
        facts = read_file(file_at(whole, whole.name)).facts
        found = [
            Count(name, f.value, bound=f.bound)
            for name in get_args(Metric)
            for f in facts
            if f.metric == name
        ]
        return counts_text("Open MPI's monitoring", benchmark, len(cpus), found)

    return [Trial("Open MPI's monitoring", f"messages-{len(cpus)}.txt", COUNTS, launch, digest=joined)]


def _telling_lines(path: Path) -> Iterator[str]:
    with path.open(errors="replace") as lines:
        for line in lines:
            if not line.startswith("C"):  # What a collective would send without a tree.
                yield UNUSED_BINS.sub("", line) if line.startswith(("E", "I")) else line


def score_p(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    if "libscorep" not in _linked(benchmark.on(len(cpus))):
        raise ObstacleError("the program was not built with Score-P")
    bare = benchmark.launch(cpus)
    return [
        _tracer(
            "Score-P",
            benchmark,
            len(cpus),
            lambda folder: with_variables(bare, scorep_variables(str(folder / "scorep"))),
        )
    ]


def mpip(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    library, bare = library_of("mpiP", "libmpiP.so", "MPIP_DIR"), benchmark.launch(cpus)

    def launch(folder: Path) -> Launch:
        added = preloading(library) | mpip_variables(_as_one_word(folder))
        return in_each_rank(benchmark, bare, ["env", *_assignments(added)])

    def report(folder: Path) -> str:
        return "".join(path.read_text(errors="replace") for path in sorted(folder.glob("*.mpiP")))

    return [Trial("mpiP", f"messages-{len(cpus)}.txt", COUNTS, launch, digest=report)]


def eztrace(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    need("eztrace", "on Debian or Ubuntu, run apt install eztrace")
    if not (library := _mpi_library(benchmark, len(cpus))):
        raise ObstacleError("EZTrace needs a program that uses Open MPI or MPICH")
    bare = benchmark.launch(cpus)
    return [
        _tracer(
            "EZTrace",
            benchmark,
            len(cpus),
            lambda folder: in_each_rank(benchmark, bare, eztrace_words(library, str(folder))),
        )
    ]


def _tracer(tool: str, benchmark: Benchmark, cores: int, launch: Callable[[Path], Launch]) -> Trial:
    def counted(folder: Path) -> str:
        # Imported late, to keep other commands quick.
        from perfclinic.readers.traces.opening import summary_of

        if sum(path.stat().st_size for path in folder.rglob("*.evt")) > LARGEST_TRACE:
            raise ObstacleError(f"{tool}'s trace is over {LARGEST_TRACE // 10**6} MB; measure a shorter run")
        try:
            trace = summary_of(folder)
        except InputError as error:
            raise ObstacleError(f"{tool} left no usable trace ({str(error).rstrip('.')})") from error
        return counts_text(tool, benchmark, cores, counts_in(trace))

    return Trial(tool, f"messages-{cores}.jsonl", COUNTS, launch, digest=counted, longest=LONGEST_TRACED)


def counts_in(trace: Summary) -> Iterator[Count]:
    """Nothing of its times, which tracing has stretched."""
    from perfclinic.readers.traces.facts.ranks import middle_bin
    from perfclinic.readers.traces.otf2.caveats import misses_sendrecv

    calls = Counter[str]()
    for profile in (location.profile for location in trace.locations):
        for region, count in zip(profile.regions, profile.calls, strict=True):
            if (name := trace.regions[region].name).lower().startswith("mpi_"):
                calls["MPI_" + name[4:].rstrip("_").capitalize()] += count  # Fortran's are mpi_send_.
    if not calls:
        return
    yield Count("mpi_calls", calls.total())
    yield from (Count("mpi_calls", count, name) for name, count in calls.most_common())
    yield Count("collective_calls", sum(calls[name] for name in calls if COLLECTIVE.match(name[4:])))
    bound: Bound = "lower" if misses_sendrecv(trace) else "exact"
    yield Count("messages", trace.messages, bound=bound)
    yield Count("message_bytes", trace.message_bytes, bound=bound)
    if bound == "exact" and (sizes := middle_bin(trace)):
        yield Count("middle_message_size", sizes.total / sizes.count)


def _mpi_library(benchmark: Benchmark, cores: int) -> str:
    """Empty for any other, such as Intel's. A script or an interpreter is taken to match its launcher."""
    if not benchmark.is_mpi:
        raise ObstacleError("the command starts no MPI ranks")
    words = benchmark.on(cores)
    launcher = next((word for word in words if Path(word).name.startswith(("mpirun", "mpiexec"))), "mpirun")
    said = _linked([word for word in words if word != launcher])
    if "libmpi" not in said:
        said = printed([launcher, "--version"])
    return next((name for name, sign in LIBRARIES.items() if re.search(sign, said)), "")


def _linked(words: Sequence[str]) -> str:
    programs = list(filter(None, map(shutil.which, words)))
    return printed(["ldd", *programs], may_fail=True)  # It fails if one of them is a script.


def _as_one_word(path: Path) -> str:
    """mpiP and DLB split their options at spaces, which may be only in the working directory's own path."""
    return os.path.relpath(path) if " " in str(path) else str(path)


def _assignments(variables: Mapping[str, str]) -> list[str]:
    return [f"{name}={value}" for name, value in variables.items()]
