"""The command line of each tool that watches a benchmark, or why the tool cannot be used."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from perfclinic.measuring import host
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.processes import Launch
from perfclinic.readers.cpu.perf_flops import AMD, INTEL, LANES
from perfclinic.readers.profiles import counts

NCU_METRICS = (
    "gpu__time_duration.sum",
    "sm__warps_active.avg.pct_of_peak_sustained_active",
    "sm__inst_executed_pipe_tensor.sum",
    "dram__bytes_read.sum",
    "dram__bytes_write.sum",
    # A pattern, because only some GPUs have the packed fadd2, fmul2 and ffma2.
    r"regex:sm__sass_thread_inst_executed_op_[dfh](add|mul|fma)2?_pred_on\.sum$",
)
# Options of a launcher whose value is a program, but not the ranks'.
NAMES_A_PROGRAM = re.compile(r"--?(launcher|bootstrap|rmk|launch-agent|.*-exec)|plm_\w+")


class ObstacleError(Exception):
    """Why a tool gave nothing, in lower case and without a full stop."""


class Trial(NamedTuple):
    tool: str
    file: str  # Its name as evidence.
    metrics: tuple[str, ...]  # Output with none of these is useless.
    launch: Callable[[Path], Launch]  # Given where to write. A tool that writes nothing there prints instead.
    probe: Sequence[str] = ()  # Fails at once where the benchmark would be run in vain.
    # If given, `launch` gets a folder that is removed afterwards, and this makes the evidence from it.
    digest: Callable[[Path], str] | None = None
    longest: float | None = None  # The seconds, over all cores, beyond which a run would leave too much.


def lscpu(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    return [Trial("lscpu", "lscpu.txt", ("cores_per_node",), lambda _: plain(["lscpu"], cpus))]


def likwid_bench(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    words = ["likwid-bench", "-t", "peakflops", "-W", "N:16kB:1"]
    return [Trial("likwid-bench", "likwid-bench.txt", ("core_peak",), lambda _: plain(words, cpus[:1]))]


def likwid_perfctr(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    """Both precisions, or a single-precision code would seem to calculate nothing."""

    def trial(group: str) -> Trial:
        words = ["likwid-perfctr", "-c", ",".join(map(str, cpus)), "-g", group]
        return Trial(
            "likwid-perfctr",
            f"likwid-{group.lower()}.txt",
            ("flop_rate", "flop_rate_per_core"),
            lambda path: _round(benchmark, cpus, [*words, "-o", str(path)]),
            [*words, "true"],
        )

    return [trial("FLOPS_DP"), trial("FLOPS_SP")]


def perf_stat(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    words = ["perf", "stat", "-e", ",".join(["task-clock", *flop_events(host.processor_flags())])]

    def launch(path: Path) -> Launch:
        return _round(benchmark, cpus, [*words, "-o", str(path), "--"])

    return [Trial("perf", "perf-stat.txt", ("counted_flops",), launch, [*words, "true"])]


def flop_events(flags: set[str]) -> list[str]:
    if "AuthenticAMD" in flags:
        return [AMD[0]]
    if "GenuineIntel" in flags:
        return [INTEL + name for name in LANES if "512" not in name or "avx512f" in flags]
    raise ObstacleError("perf's floating-point events are known only for AMD and Intel processors")


def darshan(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    library, bare = (
        library_of("Darshan", "libdarshan.so", "DARSHAN_DIR", "darshan-config"),
        benchmark.launch(cpus),
    )
    with Path(shutil.which(bare.words[0]) or os.devnull).open("rb") as program:
        if not benchmark.is_mpi and program.read(2) == b"#!":
            raise ObstacleError("Darshan would watch the script, not its program; measure the program itself")

    def launch(path: Path) -> Launch:
        added = preloading(library) | {"DARSHAN_LOGFILE": str(path)}
        added |= {} if benchmark.is_mpi else {"DARSHAN_ENABLE_NONMPI": "1"}
        return with_variables(bare, added)

    return [Trial("Darshan", "io.darshan", ("io_fraction",), launch)]


def ncu(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    words = ["ncu", "--target-processes", "all", "--metrics", ",".join(NCU_METRICS), "--csv", "--page", "raw"]

    def launch(path: Path) -> Launch:
        return _round(benchmark, cpus, [*words, "--log-file", str(path)])

    return [Trial("ncu", "ncu.csv", ("gpu_occupancy", "gpu_flops"), launch, ["nvidia-smi", "-L"])]


def plain(words: Sequence[str], cpus: Sequence[int]) -> Launch:
    return Launch(words, {**os.environ, "LC_ALL": "C"}, cpus)


def _round(benchmark: Benchmark, cpus: Sequence[int], tool: Sequence[str]) -> Launch:
    if not benchmark.is_watchable:
        raise ObstacleError(f"{tool[0]} would see only {benchmark.launcher}; use mpirun, or perfclinic plan")
    launch = benchmark.launch(cpus, exactly_there=True)
    return launch._replace(words=[*tool, *launch.words])


def in_each_rank(benchmark: Benchmark, launch: Launch, tool: Sequence[str]) -> Launch:
    """Puts the tool between the launcher's options and the program."""
    words = launch.words
    starts = [at for at, word in enumerate(words) if Path(word).name.partition(".")[0] == benchmark.launcher]
    for at in range(starts[0] + 1, len(words)) if benchmark.launcher and starts else ():
        if shutil.which(words[at]) and words[at] != "env" and not NAMES_A_PROGRAM.fullmatch(words[at - 1]):
            return launch._replace(words=[*words[:at], *tool, *words[at:]])
    raise ObstacleError("the tool must follow the launcher's options; give the launcher's own command")


def with_variables(launch: Launch, added: Mapping[str, str]) -> Launch:
    return launch._replace(environment={**launch.environment, **added})


def preloading(library: Path) -> dict[str, str]:
    return {"LD_PRELOAD": ":".join(filter(None, [str(library), os.environ.get("LD_PRELOAD")]))}


def library_of(tool: str, name: str, variable: str, program: str = "") -> Path:
    """Under the folder that the variable names, beside the tool's program, or on the loader's path."""
    found = program and shutil.which(program)
    roots = [os.environ.get(variable), found and str(Path(found).resolve().parents[1])]
    folders = [f"{root}/{lib}" for root in roots if root for lib in ("lib", "lib64")]
    for folder in filter(None, [*folders, *os.environ.get("LD_LIBRARY_PATH", "").split(":")]):
        if (library := Path(folder, name)).is_file():
            return library.absolute()
    raise ObstacleError(f"{tool} was not found; set {variable} to the folder that holds lib/{name}")


def counts_text(tool: str, benchmark: Benchmark, cores: int, found: Iterable[counts.Count]) -> str:
    ranks, threads = benchmark.layout(cores)
    command = os.fsencode(shlex.join(benchmark.on(cores))).decode(errors="replace")
    return counts.as_text(counts.Counted(counts.FORMAT, tool, command, ranks, threads), found)
