"""Whether one hot loop loses its time to a flaw: yes, no, or None where only a simulation could tell."""

from typing import NamedTuple

from perfclinic.model.call_tree import HotCode, Suspects, instruction_scope
from perfclinic.model.facts import Fact
from perfclinic.selection.pool import Pool

OWN_CACHES = 2**20  # Bytes that a core can be relied on to keep close.
HELD_UP = 0.2  # Of a loop's samples. With fewer after them, the instructions are not what it waits for.
HELD_UP_BY_GUESSES = 0.4
SHORT = 12  # Instructions. In such a loop, a store that misses holds up the next load as often as itself.
FEW_LINES, MANY_LINES = 64, 256  # In a pass. So few stay in the cache for the next pass, as in a tile.
FEWEST_PACKED_TURNS = 16
LEARNABLE = 2**16  # Bytes of data that a loop branches on.
DENSE = 0.5  # Operations for each byte, from which memory keeps up with scalar arithmetic.
FEWEST_SIMULATED = 100_000  # Executions. In fewer, the misses of an empty cache would count.
# For each execution. Reading doubles in order misses once in 8, and floats once in 16.
OFTEN_NEAR, EVER_FAR, OFTEN_WRONG = 0.6, 0.04, 0.2


class Simulated(NamedTuple):
    """What happened for each execution of one instruction."""

    near_misses: float
    far_misses: float
    mispredictions: float


class Loop:
    def __init__(self, pool: Pool, code: HotCode, binary: str) -> None:
        self.pool, self.code, self.binary = pool, code, binary
        self.cited: list[Fact] = []  # The simulation's facts that were looked at.

    def is_strided(self) -> bool | None:
        code = self.code
        turns = code.turns or 0
        lines = turns * code.strided_lines
        if not code.strided or 0 < lines <= FEW_LINES or self._fits_the_cache():
            return False
        beside = code.streaming.samples if code.streaming and code.instructions <= SHORT else 0
        if code.strided.samples + beside < HELD_UP * code.samples:
            return False
        if lines >= MANY_LINES and turns * code.stride > 2 * OWN_CACHES:
            return True
        return self._misses(code.strided)

    def is_scattered(self) -> bool | None:
        indirect = self.code.indirect
        if not indirect or indirect.samples < HELD_UP * self.code.samples or self._fits_the_cache():
            return False
        return self._misses(indirect)

    def is_mispredicted(self) -> bool | None:
        """The simulated predictor is simpler than a real one, so the samples must agree with it."""
        branches = self.code.branches
        if not branches or branches.samples < HELD_UP_BY_GUESSES * self.code.samples:
            return False
        rates = self._simulated(branches)
        if rates and all(each.mispredictions <= OFTEN_WRONG for each in rates):
            return False
        return True if rates and not self._may_be_learned() else None

    def is_needlessly_scalar(self) -> bool | None:
        """Vectors do not help a loop that waits for memory."""
        code = self.code
        if not code.could_be_packed or code.lanes < 2 or (code.turns and code.turns < FEWEST_PACKED_TURNS):
            return False
        is_dense = code.operations >= DENSE * code.bytes_moved
        if code.strided:  # Its step is set at run time, as for an array of assumed shape, and was not seen.
            if is_dense and self.is_strided() is False:
                return True
            return False if self._streams(code.strided) else None
        if is_dense or self._fits_the_cache():
            return True
        if code.spread and code.spread > 4 * OWN_CACHES:
            return False
        streams = self._streams(code.streaming) if code.streaming else None
        return None if streams is None else not streams

    def _may_be_learned(self) -> bool:
        """A real predictor learns by heart some thousands of outcomes that come round again."""
        if self.code.spread is not None:
            return bool(self.code.streaming) and self.code.spread <= LEARNABLE
        rates = self._simulated(self.code.streaming) if self.code.streaming else []
        return bool(rates) and all(each.near_misses < EVER_FAR / 10 for each in rates)

    def _fits_the_cache(self) -> bool:
        return self.code.spread is not None and self.code.spread <= OWN_CACHES / 2

    def _misses(self, accesses: Suspects) -> bool | None:
        """Nearly every access needs a new line, and the data are more than the core can keep."""
        rates = self._simulated(accesses)
        return any(r.near_misses > OFTEN_NEAR and r.far_misses > EVER_FAR for r in rates) if rates else None

    def _streams(self, accesses: Suspects) -> bool | None:
        rates = self._simulated(accesses)
        return any(each.far_misses > EVER_FAR / 4 for each in rates) if rates else None

    def _simulated(self, suspects: Suspects) -> list[Simulated]:
        found = []
        for run in self.pool.runs_with("simulated_instructions"):
            for scope in (instruction_scope(self.binary, address) for address in suspects.addresses):
                count = self.pool.of(run, "simulated_instructions", scope)
                if count and count.value >= FEWEST_SIMULATED:
                    facts = [self.pool.of(run, f"simulated_{name}", scope) for name in Simulated._fields]
                    found.append(Simulated(*(fact.value / count.value if fact else 0 for fact in facts)))
                    self.cited += [count, *filter(None, facts)]
        return found
