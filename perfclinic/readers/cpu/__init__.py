"""Hardware counters, processor benchmarks and descriptions of a node."""
