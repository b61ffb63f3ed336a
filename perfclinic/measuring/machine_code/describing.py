"""From a function's instructions and samples to what the profile keeps of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from perfclinic.measuring.machine_code import build
from perfclinic.measuring.machine_code.accesses import CACHE_LINE, Access, Movement, Registers, movement_of
from perfclinic.measuring.machine_code.chains import chained, is_reduction
from perfclinic.measuring.machine_code.instructions import Instruction, arithmetic_of
from perfclinic.measuring.machine_code.loops import Flow, Loop
from perfclinic.model.call_tree import HotCode, Suspects

Hits = Mapping[int, float]
MOST_SUSPECTS = 16


def busiest(hits: Hits) -> int:
    return max(hits, key=hits.__getitem__)


def describe(
    function: Sequence[Instruction],
    producer: str,
    hits: Hits,
    registers: Registers,
    vector_bytes: int,
    least: float = 0,
) -> Iterator[tuple[int, HotCode]]:
    """Its innermost loops with at least `least` samples, then its rest."""
    flow = Flow(function)
    if not flow.at.keys() >= hits.keys():  # The file is not the one that ran.
        function, flow = [], Flow([])
    loops = flow.innermost_loops(hits)
    built = HotCode(
        frame=0,
        samples=0,
        is_read=bool(function),
        optimisation=build.optimisation(producer, function, loops),
        is_for_node=build.is_for_node(producer, function, vector_bytes),
    )
    rest = dict(hits)
    for loop in loops:
        if sum(hits.get(each.address, 0) for each in loop.body) < least:
            continue
        own = {each.address: rest.pop(each.address) for each in loop.body if each.address in rest}
        code = _with_samples(built, loop.body, flow, own)
        if built.optimisation != 0:
            code = _with_loop(code, loop, flow, own, registers, vector_bytes)
        yield busiest(own), code
    if rest:
        yield busiest(rest), _with_samples(built, function, flow, rest)


def _held_up_by(instructions: Iterable[Instruction], flow: Flow, hits: Hits) -> float:
    """A timer interrupts once the instruction that all waits for is done, so its samples are on the next.

    After a wrong guess, that instruction is the first on the right side of the branch.
    """
    after: set[int] = set()
    for each in instructions:
        after.update(flow.after[each.address])
        if each.is_branch:
            after.update(second for first in flow.after[each.address] for second in flow.after[first])
    return sum(hits.get(address, 0) for address in after)


def _with_samples(code: HotCode, instructions: Sequence[Instruction], flow: Flow, hits: Hits) -> HotCode:
    slow = [each for each in instructions if each.is_slow]
    return replace(
        code,
        samples=sum(hits.values()),
        at_slow_operations=_held_up_by(slow, flow, hits),
        at_accesses=sum(hits.get(each.address, 0) for each in instructions if _is_off_the_stack(each)),
    )


def _is_off_the_stack(instruction: Instruction) -> bool:
    return bool(instruction.memory and instruction.memory.terms not in ((("SP", 1),), (("BP", 1),)))


def _with_loop(
    code: HotCode, loop: Loop, flow: Flow, hits: Hits, registers: Registers, vector_bytes: int
) -> HotCode:
    def suspects(instructions: Sequence[Instruction]) -> Suspects | None:
        ranked = sorted(instructions, key=lambda each: -_held_up_by([each], flow, hits))[:MOST_SUSPECTS]
        addresses = tuple(each.address for each in ranked)
        return Suspects(addresses, _held_up_by(ranked, flow, hits)) if ranked else None

    movement = movement_of(loop.path, loop.lead_in, registers)
    unseen = [each for each in movement.accesses if each.is_regular and each.step is None]
    arithmetic = [found for each in loop.path if (found := arithmetic_of(each.name))]
    is_packed = any(each.is_packed for each in arithmetic)
    is_scalar = bool(arithmetic) and not is_packed
    return replace(
        code,
        instructions=len(loop.path),
        turns=movement.turns,
        operations=sum(2 if each.operation.startswith("f") else 1 for each in arithmetic),
        is_packed=is_packed,
        lanes=vector_bytes // max(each.size for each in arithmetic) if arithmetic else 0,
        could_be_packed=is_scalar and _has_independent_turns(loop, movement),
        bytes_moved=sum(map(movement.bytes_used, {each.step for each in movement.accesses})),
        spread=movement.spread,
        stride=max((abs(each.step or 0) for each in movement.strided), default=0),
        strided_lines=_lines_of(movement.strided or unseen),
        streaming=suspects(
            [each.instruction for each in movement.accesses if each.step and each not in movement.strided]
        ),
        strided=suspects([each.instruction for each in movement.strided or unseen]),
        indirect=suspects([each.instruction for each in movement.accesses if not each.is_regular]),
        branches=suspects(movement.data_branches),
    )


def _lines_of(accesses: Sequence[Access]) -> int:
    places = sorted({each.place for each in accesses})
    return 1 + sum(after - before >= CACHE_LINE for before, after in pairwise(places))


def _has_independent_turns(loop: Loop, movement: Movement) -> bool:
    if sum(each.is_branch for each in loop.body) != 1 or any(each.name == "call" for each in loop.body):
        return False
    if movement.data_branches or movement.reads_earlier_turn or not movement.is_contiguous:
        return False
    return all(is_reduction(register, loop.path) for register in chained(loop.path) - movement.counters)
