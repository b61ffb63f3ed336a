"""Benchmark results over commits, and the steps in them."""
