"""What was run: workloads, series, and which run is used for what."""
