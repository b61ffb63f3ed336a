"""Core performance."""
