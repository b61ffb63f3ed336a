"""Whether the request and the benchmark are fit for an assessment."""
