"""How a function was compiled: from the flags that -g records, or else from its instructions."""

import re
from collections.abc import Sequence

from perfclinic.measuring.machine_code.chains import chained
from perfclinic.measuring.machine_code.instructions import Instruction, Memory, Operand, arithmetic_of
from perfclinic.measuring.machine_code.loops import Loop

LEVELS = {"0": 0, "": 1, "1": 1, "g": 1, "s": 2, "z": 2, "2": 2}
LEAST_ON_STACK = 0.15  # Of the instructions of an unoptimised function.


def optimisation(producer: str, function: Sequence[Instruction], loops: Sequence[Loop]) -> int | None:
    if _keeps_variables_on_stack(function, loops):
        return 0
    if levels := re.findall(r" -O(\w*)", producer):
        level = LEVELS.get(levels[-1], 3)
    elif re.match(r"GNU (C|Fortran).* -", producer):  # Other compilers optimise unasked.
        level = 0
    else:
        return None
    # A pragma can optimise one function of an unoptimised file.
    return None if level == 0 and function and not _has_frame(function) else level


def is_for_node(producer: str, function: Sequence[Instruction], vector_bytes: int) -> bool | None:
    """Whether it uses AVX where the processor has that. Finer differences seldom matter."""
    if not (function and vector_bytes):
        return None
    if vector_bytes <= 16 or any(each.name.startswith("v") for each in function):
        return True
    if any(arithmetic_of(each.name) for each in function):
        return False
    if " -mavx" in producer:
        return True
    return False if re.search(r" -march=x86-64(-v2)?( |$)", producer) else None


def _has_frame(function: Sequence[Instruction]) -> bool:
    return any(each.name == "mov" and each.operands == ("BP", "SP") for each in function[:8])


def _is_variable(operand: Operand | None) -> bool:
    return isinstance(operand, Memory) and operand.terms == (("BP", 1),)


def _keeps_variables_on_stack(function: Sequence[Instruction], loops: Sequence[Loop]) -> bool:
    """Optimised code spills too, but keeps something in registers, and never fetches what it still holds."""
    if not _has_frame(function) or any(chained(loop.path) for loop in loops):
        return False
    if sum(_is_variable(each.memory) for each in function) < LEAST_ON_STACK * len(function):
        return False
    if any(each.name == "nop" and each.operands for each in function):
        return False  # Only an optimiser aligns its loops.
    return any(_updates_a_variable(loop) for loop in loops) or _fetches_what_it_holds(function)


def _updates_a_variable(loop: Loop) -> bool:
    written = {to for each in loop.path for to in each.destinations if _is_variable(to)}
    return any(source in written for each in loop.path for source in each.sources)


def _fetches_what_it_holds(function: Sequence[Instruction]) -> bool:
    targets = {each.target for each in function}
    held: dict[Operand, Operand] = {}
    for each in function:
        if each.address in targets:
            held.clear()
        is_move = each.name.removeprefix("v").startswith("mov") and len(each.operands) == 2
        if is_move and each.operands[1] in held:
            return True
        held = {slot: name for slot, name in held.items() if not {slot, name} & set(each.destinations)}
        if is_move and _is_variable(each.operands[0]) and isinstance(each.operands[1], str):
            held[each.operands[0]] = each.operands[1]
    return False
