"""Benchmark histories: asv results, and tables over commits or dates."""
