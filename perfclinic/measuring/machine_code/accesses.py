"""How a loop moves through memory, and which of its branches depend on data."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from perfclinic.measuring.machine_code.instructions import Instruction
from perfclinic.measuring.machine_code.rehearsal import Rehearsal, step_of

Registers = Mapping[int, Sequence[Mapping[str, int]]]
CACHE_LINE = 64
MOST_STATES, FEWEST_STATES = 12, 3
LONGEST_REHEARSED = 400  # Instructions. A longer loop gets fewer states.


class Access(NamedTuple):
    instruction: Instruction
    size: int
    place: int  # Made up, but equal for accesses to the same element.
    is_regular: bool
    step: int | None  # Bytes a turn. None if irregular, or set at run time and not seen.


class Movement(NamedTuple):
    accesses: list[Access]  # Without those that stay in one place.
    data_branches: list[Instruction]
    turns: int | None  # In one pass; from samples, at least so many.
    spread: int | None  # Bytes between the lowest and highest address sampled, added up over the arrays.
    reads_earlier_turn: bool
    counters: set[str]  # The registers that move in equal steps.

    def bytes_used(self, step: int | None) -> int:
        """In a turn, by all that moves in this step. Unrolled loops and whole records use all of it."""
        return sum({each.place: each.size for each in self.accesses if each.step == step}.values())

    @property
    def strided(self) -> list[Access]:
        steps = {each.step for each in self.accesses if each.step and abs(each.step) >= CACHE_LINE}
        wasteful = {step for step in steps if self.bytes_used(step) <= abs(step) / 4}
        return [each for each in self.accesses if each.step in wasteful]

    @property
    def is_contiguous(self) -> bool:
        """As far as was seen: a step that is set at run time may still be large."""
        return all(
            each.is_regular and abs(each.step or 0) <= self.bytes_used(each.step) for each in self.accesses
        )


def movement_of(
    path: Sequence[Instruction], lead_in: Sequence[Instruction], registers: Registers
) -> Movement:
    """`lead_in` is the straight code before the loop, which may set its bounds."""
    made_up = Rehearsal(path, 1, {}, lead_in), Rehearsal(path, 2, {}, lead_in)
    sampled = _from_samples(path, registers)
    accesses = []
    for each in path:
        touched = made_up[0].touched.get(each.address, [])
        if each.memory and (step := step_of(touched)) != 0:
            steps = _agreed(
                [[step_of(one.touched[each.address]) for one in pair] for pair in sampled or [made_up]]
            )
            known = int(median(steps)) if steps else None
            accesses.append(Access(each, each.memory.size, touched[-1], step is not None, known))
    branches = [each for each in path if each.is_branch]
    return Movement(
        [each for each in accesses if each.step != 0],
        [each for each in branches if step_of(made_up[0].tested[each.address]) is None],
        _turns(branches, made_up, sampled),
        _spread(accesses, sampled),
        any(pair[0].reads_earlier_turn for pair in (made_up, *sampled)),
        {name for name, values in made_up[0].held.items() if step_of(values) is not None},
    )


Pair = tuple[Rehearsal, Rehearsal]


def _from_samples(path: Sequence[Instruction], registers: Registers) -> list[Pair]:
    states = [(index, state) for index, each in enumerate(path) for state in registers.get(each.address, ())]
    most = MOST_STATES if len(path) < LONGEST_REHEARSED / 4 else FEWEST_STATES
    pairs = []
    for index, state in states[:: max(1, len(states) // most)][:most]:
        turned = [*path[index:], *path[:index]]
        pairs.append((Rehearsal(turned, 1, state), Rehearsal(turned, 2, state)))
    return pairs


def _agreed(pairs: Sequence[Sequence[int | None]]) -> list[int]:
    return [first for first, second in pairs if first is not None and first == second]


def _turns(branches: Sequence[Instruction], made_up: Pair, sampled: Sequence[Pair]) -> int | None:
    """Until the two sides of its only counting test meet."""

    def left(tested: Sequence[int]) -> int | None:
        step = step_of(tested)
        return -tested[-1] // step + len(tested) if step else None

    counting = [each.address for each in branches if step_of(made_up[0].tested[each.address])]
    if len(counting) != 1:
        return None
    for pairs in ([made_up], sampled):
        found = _agreed([[left(one.tested[counting[0]]) for one in pair] for pair in pairs])
        if found and max(found) > 0 and (pairs is not sampled or len(found) >= FEWEST_STATES):
            return max(found)
    return None


def _spread(accesses: Sequence[Access], sampled: Sequence[Pair]) -> int | None:
    if len(sampled) < FEWEST_STATES:
        return None
    spreads: dict[int, int] = defaultdict(int)
    for each in accesses:
        seen = _agreed([[one.touched[each.instruction.address][0] for one in pair] for pair in sampled])
        if len(seen) < FEWEST_STATES:
            return None
        spreads[each.place // 4096] = max(seen) - min(seen)
    return sum(spreads.values())
