"""Rates of progress, such as ns/day and steps/s, whose inverse is the time for a fixed piece of the run."""

import re
from typing import NamedTuple

from perfclinic.model.units.durations import SECONDS_IN, TIME_UNITS

# Not atom-steps or cell updates: those grow with the problem, so they are no fixed piece of it.
_PIECES = {
    "step": r"(?:time[ _-]?)?steps?",
    "iteration": r"it|iters?|iterations?",
    "frame": r"frames?",
    "fs": "fs",
    "ps": "ps",
    "ns": "ns",
    "µs": "[uµμ]s",
    "tau": "tau",
    "simulated day": r"(?:sim(?:ulated)?[ _-])?days",
    "simulated year": r"(?:sim(?:ulated)?[ _-])?years",
}
_PACE = (
    rf"(?i)(?<![^\W\d_])(?<!-)(?:({'|'.join(_PIECES.values())})(?: ?/ ?|[ _]per[ _]|_)"
    r"(s|sec|second|min|minute|h|hr|hour|d|day)|sypd)(?![a-z/])"
)


class Pace(NamedTuple):
    piece: str = "unit of work"
    seconds: float = 1  # In the rate's unit of wall-clock time.

    @property
    def is_known(self) -> bool:
        return self.piece in _PIECES

    @property
    def remark(self) -> str:
        return f"The time is that for one {self.piece}, worked out from the rate."

    def time_at(self, rate: float) -> float:
        return self.seconds / rate


def split_pace(text: str) -> tuple[Pace, str]:
    """The first rate of progress that the text names, or else one of unknown work; and the other text."""
    if not (found := re.search(_PACE, text)):
        return Pace(), text
    written, unit = (found[1] or "years").lower(), (found[2] or "day").lower()
    piece = next((name for name, spelt in _PIECES.items() if re.fullmatch(spelt, written)), Pace().piece)
    return Pace(
        piece, SECONDS_IN[TIME_UNITS.get(unit, "s")]
    ), f"{text[: found.start()]} {text[found.end() :]}"
