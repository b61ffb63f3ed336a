"""Machines: what a node and its accelerators can do, and where each figure came from."""
