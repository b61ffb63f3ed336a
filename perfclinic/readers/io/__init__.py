"""I/O logs and benchmarks."""
