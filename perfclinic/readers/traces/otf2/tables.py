"""Hash tables and histograms within the block."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from perfclinic.model.trace import Bin

Block: TypeAlias = "memoryview[int]"

SCATTER = 1_540_483_477  # Odd, and small enough that its product with a 32-bit id fits 63 bits.


def hash_table(values: Mapping[int, int]) -> list[int]:
    """A mask, then slots of (id + 1, value), over half of them empty."""
    mask = (2 << len(values).bit_length()) - 1
    table = [mask] + [0, -1] * (mask + 1)
    for ref, value in values.items():
        slot = (ref * SCATTER >> 20) & mask
        while table[1 + 2 * slot]:
            slot = (slot + 1) & mask
        table[1 + 2 * slot : 3 + 2 * slot] = ref + 1, value
    return table


def find_slot(block: Block, table: int, ref: int) -> int:
    """Where the id's value is kept."""
    slot = (ref * SCATTER >> 20) & block[table]
    while block[table + 1 + 2 * slot] != ref + 1 and block[table + 1 + 2 * slot] != 0:
        slot = (slot + 1) & block[table]
    return table + 2 + 2 * slot


def look_up(block: Block, table: int, ref: int) -> int:
    """The id's value, or -1."""
    return block[find_slot(block, table, ref)]


def bit_length(value: int) -> int:
    return value.bit_length()


def add_to_bin(block: Block, bins: int, value: int, bits: int) -> None:
    """A value's bin is set by its leading bits + 1 binary digits."""
    shift = max(0, bit_length(value) - 1 - bits)
    place = bins + 2 * ((shift << bits) + (value >> shift))
    block[place] += 1
    block[place + 1] += value


def summed_bins(histograms: Iterable[Block], bits: int) -> tuple[Bin, ...]:
    cells = list(map(sum, zip(*histograms, strict=True)))
    bins = []
    for index, count in enumerate(cells[::2]):
        if count:
            shift = max(0, (index >> bits) - 1)
            leading = index - (shift << bits)
            bins.append(Bin(leading << shift, (leading + 1) << shift, count, cells[2 * index + 1]))
    return tuple(bins)
