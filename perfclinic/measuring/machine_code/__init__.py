"""What the machine code at the sampled addresses shows, with binutils and no hardware counters."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from perfclinic.measuring import host
from perfclinic.measuring.machine_code.binutils import Binary
from perfclinic.measuring.machine_code.describing import busiest, describe
from perfclinic.model.call_tree import HotCode

MOST_FUNCTIONS, LEAST_SHARE = 40, 0.003
MOST_BYTES = 150_000  # Of machine code. Reading more would take seconds.


def inspect(
    binary: Path, hits: Mapping[int, float], registers: Mapping[int, Sequence[Mapping[str, int]]]
) -> list[tuple[int, HotCode]]:
    """Each hot loop and the rest of each hot function, with its busiest address. They add up to the hits."""
    file = Binary(binary)
    functions: dict[range, dict[int, float]] = defaultdict(dict)
    for address, function in file.functions_at(hits).items():
        functions[function][address] = hits[address]
    hot = _hottest({function: sum(own.values()) for function, own in functions.items()})
    instructions, producers = file.instructions(hot), file.producers(hot)
    found: list[tuple[int, HotCode]] = []
    rest, width, least = dict(hits), _vector_bytes(), LEAST_SHARE * sum(hits.values())
    for function in hot:
        own = {address: rest.pop(address) for address in functions[function]}
        found += describe(
            instructions.get(function, []), producers.get(function, ""), own, registers, width, least
        )
    if rest:
        found.append((busiest(rest), HotCode(frame=0, samples=sum(rest.values()))))
    return found


def _hottest(samples: Mapping[range, float]) -> list[range]:
    chosen: list[range] = []
    least = LEAST_SHARE * sum(samples.values())
    for function in sorted(samples, key=lambda each: -samples[each])[:MOST_FUNCTIONS]:
        if samples[function] >= least and len(function) + sum(map(len, chosen)) <= MOST_BYTES:
            chosen.append(function)
    return chosen


def _vector_bytes() -> int:
    flags = host.processor_flags()
    return next((size for flag, size in (("avx512f", 64), ("avx", 32), ("sse2", 16)) if flag in flags), 0)
