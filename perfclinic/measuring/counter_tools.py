"""The tools that read the processor's counters."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from perfclinic.measuring import host
from perfclinic.measuring.benchmark import Benchmark
from perfclinic.measuring.processes import Launch
from perfclinic.measuring.tools import UNSUPPORTED, ObstacleError, Trial, around, need, printed
from perfclinic.readers.cpu.perf_flops import AMD, INTEL, LANES

FLOP_GROUPS = ("FLOPS_DP", "FLOPS_SP")
GET_PERF = "on Debian, run apt install linux-perf"


def counters_work(cpu: int) -> bool | None:
    """Tried with what every processor counts. None if there is no tool to try with."""
    probes = (
        ["perf", "stat", "-e", "instructions", "-o", "/dev/stdout", "true"],
        ["likwid-perfctr", "-c", str(cpu), "-g", "BRANCH", "true"],
    )
    said = [printed(words) for words in probes if shutil.which(words[0])]
    return any(text and UNSUPPORTED not in text for text in said) if said else None


def likwid_perfctr(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    """Both precisions, or a single-precision code would seem to calculate nothing."""

    def trial(group: str) -> Trial:
        words = ["likwid-perfctr", "-c", ",".join(map(str, cpus)), "-g", group]
        return Trial(
            "likwid-perfctr",
            f"likwid-{group.lower()}.txt",
            ("flop_rate", "flop_rate_per_core"),
            lambda path: around(benchmark, cpus, [*words, "-o", str(path)]),
            [*words, "true"],
        )

    return [trial(group) for group in FLOP_GROUPS]


def perf_flops(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    events = ",".join(["task-clock", *flop_events(host.processor_flags())])
    return [_perf_stat(benchmark, cpus, ["-e", events], "perf-stat.txt", "counted_flops")]


def flop_events(flags: set[str]) -> list[str]:
    if "AuthenticAMD" in flags:
        return [AMD[0]]
    if "GenuineIntel" in flags:
        return [INTEL + name for name in LANES if "512" not in name or "avx512f" in flags]
    raise ObstacleError("perf's floating-point events are known only for AMD and Intel processors")


def top_down_groups(flags: set[str]) -> list[str]:
    """For perf stat -M, the most telling first."""
    return ["PipelineL1"] if "AuthenticAMD" in flags else ["TopdownL1,TopdownL2", "TopdownL1"]


def perf_top_down(benchmark: Benchmark, cpus: Sequence[int]) -> list[Trial]:
    need("perf", GET_PERF)
    *fuller, plainest = top_down_groups(host.processor_flags())
    known = (each for each in fuller if printed(["perf", "stat", "-M", each, "-o", "/dev/stdout", "true"]))
    return [_perf_stat(benchmark, cpus, ["-M", next(known, plainest)], "perf-topdown.txt", "retiring")]


def _perf_stat(
    benchmark: Benchmark, cpus: Sequence[int], options: list[str], file: str, metric: str
) -> Trial:
    words = ["perf", "stat", *options]

    def launch(path: Path) -> Launch:
        return around(benchmark, cpus, [*words, "-o", str(path), "--"])

    return Trial("perf", file, (metric,), launch, [*words, "true"])
