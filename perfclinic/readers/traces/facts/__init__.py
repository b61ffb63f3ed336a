"""An execution trace as one file of an assessment."""
