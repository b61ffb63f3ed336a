"""Readings of evidence, kept in the database so that no page reads a big file."""
