"""Execution traces: read once into a summary, from which every analysis comes."""
