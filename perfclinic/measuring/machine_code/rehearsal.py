"""Acts out a few turns of a loop, to see how its addresses move.

Only arithmetic on addresses is done for real. Every other value is an arbitrary number that depends on
its inputs alone, so it stays the same from turn to turn exactly if the real one does. What comes out alike
under two seeds does not depend on anything that was made up.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import prod

from perfclinic.measuring.machine_code.instructions import Instruction, Memory, Operand

TURNS = 6
COPIES = ("mov", "movsxd", "movsx", "movzx", "movabs", "movq", "movd", "vmovq", "vmovd")
SETS_FLAGS = ("add", "sub", "inc", "dec", "and", "or", "xor", "neg", "shl", "shr", "sar")


def step_of(values: Sequence[int]) -> int | None:
    """None if they move irregularly. In the first turns, a value may still be passing through registers."""
    steps = {after - before for before, after in pairwise(values[2:])}
    return steps.pop() if len(steps) == 1 else None


class Rehearsal:
    def __init__(
        self,
        path: Sequence[Instruction],
        seed: int,
        registers: Mapping[str, int],
        lead_in: Sequence[Instruction] = (),
    ) -> None:
        self._seed = seed
        self._registers = {name: value - 2**64 * (value >> 63) for name, value in registers.items()}
        self._memory: dict[int, tuple[int, int]] = {}  # Each value with the turn that stored it.
        self._turn = self._flags = 0
        # By instruction, turn after turn: the address that it touched, or the difference that it tested.
        self.touched: dict[int, list[int]] = defaultdict(list)
        self.tested: dict[int, list[int]] = defaultdict(list)
        self.held: dict[str, list[int]] = defaultdict(list)
        self.reads_earlier_turn = False
        for instruction in lead_in:
            self._do(instruction)
        for turn in range(TURNS):
            self._turn = turn
            for instruction in path:
                self._do(instruction)
            for name, value in self._registers.items():
                self.held[name].append(value)

    def _do(self, instruction: Instruction) -> None:
        if memory := instruction.memory:
            self.touched[instruction.address].append(self._address(memory))
        if instruction.is_branch:
            self.tested[instruction.address].append(self._flags)
        value = self._result(instruction)
        if instruction.is_compare or instruction.name in SETS_FLAGS:
            self._flags = value
        for destination in instruction.destinations:
            if isinstance(destination, Memory):
                self._memory[self._address(destination)] = value, self._turn
            elif isinstance(destination, str):
                self._registers[destination] = value

    def _result(self, instruction: Instruction) -> int:
        name = instruction.name
        if name == "lea" and isinstance(memory := instruction.operands[-1], Memory):
            return self._address(memory)
        values = [self._value(source) for source in instruction.sources]
        match name, values:
            case _, []:
                return self._arbitrary(self._flags) if name.startswith("set") else 0
            case _, [value] if name in COPIES:
                return value
            case "add", [first, second]:
                return first + second
            case "sub" | "cmp", [first, second]:
                return first - second
            case "inc" | "dec", [value]:
                return value + (1 if name == "inc" else -1)
            case "neg", [value]:
                return -value
            case "imul", _ if not instruction.is_wide:
                return (prod(values) + 2**63) % 2**64 - 2**63
            case "shl", [value, bits] if 0 <= bits < 32:
                return value << bits
            case "test", [first, second] if first == second:
                return first
        return self._arbitrary(instruction.address, *values)

    def _value(self, operand: Operand) -> int:
        if isinstance(operand, int):
            return operand
        if isinstance(operand, str):
            if operand not in self._registers:
                self._registers[operand] = self._arbitrary(*operand.encode())
            return self._registers[operand]
        address = self._address(operand)
        value, turn = self._memory.get(address, (self._arbitrary(address), self._turn))
        self.reads_earlier_turn |= turn < self._turn
        return value

    def _address(self, memory: Memory) -> int:
        return memory.offset + sum(self._value(name) * factor for name, factor in memory.terms)

    def _arbitrary(self, *inputs: int) -> int:
        # Python's hash of whole numbers is the same in every run, but nearly linear.
        return pow(hash((self._seed, *inputs)), 3, 2**31 - 1)
