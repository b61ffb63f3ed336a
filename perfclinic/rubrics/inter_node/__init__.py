"""Scaling over nodes."""
