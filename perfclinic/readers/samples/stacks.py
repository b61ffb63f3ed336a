"""Call stacks as a profiler gives them, before anything is made of them."""

from collections import Counter, defaultdict
from typing import NamedTuple

KERNEL = "[kernel]"
MOST_REGISTERS = 8  # Samples kept of each address.


class Call(NamedTuple):
    """One frame. A compiled one has an address, and an interpreted one a file and a line."""

    function: str  # Empty where the profiler has no name for it.
    object: str = ""
    address: int = 0  # As an offset into the object's file.
    file: str = ""
    line: int = 0


class Thread(NamedTuple):
    process: int
    id: int  # That of the process for its first thread.


Stack = tuple[Call, ...]  # The outermost first.
POOLED = -1  # Stands for all but a process's first thread, where the profiler does not tell them apart.


class Recording:
    """Memory grows with the samples, so whoever records sets their rate by the length of the run."""

    def __init__(self, tool: str) -> None:
        self.tool = tool
        self.period = 0.0  # Seconds; 0 where the profiler's nominal rate cannot be trusted.
        self.wall_time = 0.0
        self.sees_system = True
        self.sees_interpreter = False
        self.counts: Counter[tuple[Thread, Stack]] = Counter()
        self.moments: list[tuple[float, Thread, Stack]] = []
        self.registers: dict[Call, list[dict[str, int]]] = defaultdict(list)
        self._stacks: dict[Stack, Stack] = {}

    def add(self, thread: Thread, stack: Stack, count: int = 1, moment: float | None = None) -> None:
        stack = self._stacks.setdefault(stack, stack)
        self.counts[thread, stack] += count
        if moment is not None:
            self.moments.append((moment, thread, stack))

    def note_registers(self, stack: Stack, values: dict[str, int]) -> None:
        if (call := running(stack)) and len(self.registers[call]) < MOST_REGISTERS:
            self.registers[call].append(values)


def running(stack: Stack) -> Call | None:
    """The innermost frame outside the kernel."""
    return next((call for call in reversed(stack) if call.object != KERNEL), None)
