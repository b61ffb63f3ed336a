"""Methods: which measure scores each rubric, and the thresholds."""

import math
from dataclasses import dataclass
from typing import Any

MEASURES = {"intra_node": ("c60", "c80"), "inter_node": ("p60", "jumps"), "gpu": ("occupancy", "flop_ratio")}
MEASURE_TITLES = {
    "core": "Share of the core's peak",
    "c60": "Share of cores used efficiently (C{low:g})",
    "c80": "Share of cores used efficiently (C{high:g})",
    "p60": "Share of the nodes tried",
    "jumps": "Share of efficient jumps",
    "occupancy": "Achieved occupancy",
    "flop_ratio": "FLOP ratio",
    "io": "Share of time outside I/O",
}
BANDS = ("good", "potential_flaw")


@dataclass(frozen=True)
class Method:
    content: dict[str, Any]  # Complete, so that an assessment can record it.

    @property
    def name(self) -> str:
        return str(self.content["name"])

    @property
    def title(self) -> str:
        adjusted = self.content.get("adjusted")
        return str(self.content["title"]) + (f", adjusted: {adjusted}" if adjusted else "")

    @property
    def efficiency_high(self) -> float:
        return float(self.content["efficiency"]["high"])

    @property
    def efficiency_low(self) -> float:
        return float(self.content["efficiency"]["low"])

    def bands(self, rubric: str) -> tuple[float, float]:
        """The lowest scores of good and of a potential flaw."""
        bands = self.content["verdicts"] | self.content[rubric]
        return bands["good"], bands["potential_flaw"]

    def measure(self, rubric: str) -> str:
        return str(self.content[rubric]["measure"])

    def measure_title(self, rubric: str) -> str:
        title = MEASURE_TITLES[self.measure(rubric) if rubric in MEASURES else rubric]
        return title.format(low=100 * self.efficiency_low, high=100 * self.efficiency_high)

    def limit(self, name: str) -> float:
        return float(self.content["checks"][name])

    def porting(self, name: str) -> float:
        return float(self.content["porting"][name])


def deciding_count(whole: int, share: float) -> int:
    """The fewest cores or nodes that make up this share of them all."""
    return math.ceil(share * whole - 1e-9)


def default_counts(cores: int, method: Method) -> list[int]:
    """Powers of two, the counts that decide the intra-node verdict, and the whole node."""
    deciding = [deciding_count(cores, share) for share in method.bands("intra_node")]
    return sorted({*(2**power for power in range(cores.bit_length())), *deciding, cores})
