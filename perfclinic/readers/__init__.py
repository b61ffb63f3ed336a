"""Readers say what a file holds and where. They judge nothing."""
