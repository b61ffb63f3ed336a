"""Tool output for a node of 2 × 16 cores with 128 MiB of last-level cache."""

from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"
LSCPU = (SAMPLES / "lscpu/two-sockets.txt").read_bytes()
NCU = (SAMPLES / "ncu/mixed.raw.csv").read_bytes()


def bench(test, threads, size, mflops=0, mbytes=0):
    """The rates are on lines 6 and 7."""
    return (
        f"LIKWID MICRO BENCHMARK\nTest: {test}\nUsing {threads} threads\nTime: 1.5 sec\n"
        f"Size (Byte): {size}\nMFlops/s: {mflops}\nMByte/s: {mbytes}\n"
    ).encode()


PEAK = bench("peakflops", 1, 16000, mflops=8000)
ONE_CORE = bench("stream_mem_avx", 1, 2 * 10**9, mbytes=12000)
ALL_CORES = bench("stream_mem_avx", 32, 2 * 10**9, mbytes=200000)
