"""The one error that bad input raises."""

from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. The message is one line with the place, the fault and the cure."""


def nearest(word: str, known: Iterable[str]) -> str:
    """The known name that a mistyped one most resembles."""
    from difflib import get_close_matches

    return get_close_matches(word.lower(), list(known), n=1, cutoff=0)[0]
