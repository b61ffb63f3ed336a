"""I/O performance."""
