"""The public guide to concepts and tools."""
