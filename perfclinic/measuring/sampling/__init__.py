"""Sampling a run with whichever profiler this machine allows, and keeping its call tree."""
