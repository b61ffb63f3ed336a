from typing import Literal, NamedTuple

Unit = Literal["s", "B", "B/s", "Hz", "FLOP", "FLOP/s", "ratio", "count", "number", "flag"]


class Metric(NamedTuple):
    meaning: str
    unit: Unit
    positive: bool = False  # A tool that prints 0 for it has not measured it.
    signed: bool = False  # A difference, which may be negative.
    unbounded: bool = False  # A ratio that is no part of a whole, and so may be over 1.
