"""What one turn of a loop hands to the next, which decides whether turns could be done side by side."""

from collections.abc import Sequence

from perfclinic.measuring.machine_code.instructions import Instruction, Memory, arithmetic_of


def _registers_read(instruction: Instruction) -> list[str]:
    addressing = [name for each in instruction.operands if isinstance(each, Memory) for name, _ in each.terms]
    return [each for each in instruction.sources if isinstance(each, str)] + addressing


def chained(path: Sequence[Instruction]) -> set[str]:
    """The registers whose value depends on their own in an earlier turn."""
    origins: dict[str, set[str]] = {}
    for instruction in path:
        inputs = {origin for name in _registers_read(instruction) for origin in origins.get(name, {name})}
        if instruction.name == "call":
            inputs = set()  # Which registers are its arguments is not known.
        origins |= {name: inputs for name in instruction.destinations if isinstance(name, str)}
    for middle in origins:
        origins = {name: of | origins[middle] if middle in of else of for name, of in origins.items()}
    return {name for name, of in origins.items() if name in of}


def is_reduction(register: str, path: Sequence[Instruction]) -> bool:
    """Terms are only added to it, or compared with it, and nothing else uses it meanwhile."""
    holders = {register}
    for instruction in path:
        reads = [name for name in _registers_read(instruction) if name in holders]
        written = {name for name in instruction.destinations if isinstance(name, str)}
        if reads and not (len(reads) == 1 and written and _accumulates(instruction, reads[0])):
            return False
        holders = holders | written if reads else holders - written
    return register in holders


def _accumulates(instruction: Instruction, holder: str) -> bool:
    if not (arithmetic := arithmetic_of(instruction.name)):
        return instruction.name.removeprefix("v").startswith("mov")
    operation = arithmetic.operation
    if operation.startswith("f"):  # The last digit of vfmadd231sd numbers the operand that is added.
        return (
            "add" in operation
            and operation[-1].isdigit()
            and instruction.operands[int(operation[-1]) - 1] == holder
        )
    return operation in ("add", "min", "max") or (operation == "sub" and instruction.sources[0] == holder)
