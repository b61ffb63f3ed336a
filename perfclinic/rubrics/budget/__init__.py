"""The time budget: workers × wall time of a sampled run, split into parts that add up."""
