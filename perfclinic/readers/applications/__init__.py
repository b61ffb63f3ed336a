"""The logs that well-known programs write themselves."""
