"""Folders, archives, text and TOML, and the forms in which a result is written."""
