"""The command line of each tool that watches a benchmark, or why the tool cannot be used."""

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from perfclinic.measuring import host
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.processes import Launch
from perfclinic.readers.cpu.perf_flops import AMD, INTEL, LANES

NCU_METRICS = (
    "gpu__time_duration.sum",
    "sm__warps_active.avg.pct_of_peak_sustained_active",
    "sm__inst_executed_pipe_tensor.sum",
    "dram__bytes_read.sum",
    "dram__bytes_write.sum",
    # A pattern, because only some GPUs have the packed fadd2, fmul2 and ffma2.
    r"regex:sm__sass_thread_inst_executed_op_[dfh](add|mul|fma)2?_pred_on\.sum$",
)


class ObstacleError(Exception):
    """Why a tool gave nothing, in lower case and without a full stop."""


class Trial(NamedTuple):
    tool: str
    file: str  # Its name as evidence.
    metrics: tuple[str, ...]  # Output with none of these is useless.
    launch: Callable[[Path], Launch]  # Given where to write. A tool that writes nothing there prints instead.
    probe: Sequence[str] = ()  # Fails at once where the benchmark would be run in vain.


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
    library, bare = _darshan_library(), benchmark.launch(cpus)
    with Path(shutil.which(bare.words[0]) or os.devnull).open("rb") as program:
        if not benchmark.is_mpi and program.read(2) == b"#!":
            raise ObstacleError("Darshan would watch the script, not its program; measure the program itself")

    def launch(path: Path) -> Launch:
        preloaded = ":".join(filter(None, [str(library), os.environ.get("LD_PRELOAD")]))
        added = {"LD_PRELOAD": preloaded, "DARSHAN_LOGFILE": str(path)}
        added |= {} if benchmark.is_mpi else {"DARSHAN_ENABLE_NONMPI": "1"}
        return bare._replace(environment={**bare.environment, **added})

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


def _darshan_library() -> Path:
    config = shutil.which("darshan-config")
    roots = [os.environ.get("DARSHAN_DIR"), config and str(Path(config).resolve().parents[1])]
    folders = [*(f"{root}/lib" for root in roots if root), *os.environ.get("LD_LIBRARY_PATH", "").split(":")]
    for folder in filter(None, folders):
        if (library := Path(folder, "libdarshan.so")).is_file():
            return library.absolute()
    raise ObstacleError("Darshan was not found; set DARSHAN_DIR to the folder that holds lib/libdarshan.so")
