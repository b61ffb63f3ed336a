class RefusedError(Exception):
    """A service will not make this change. The message says why, for the person who asked."""
