"""Scaling within a node."""
