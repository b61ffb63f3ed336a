"""Sampled call stacks, from any profiler, and the call tree that is kept of them."""
