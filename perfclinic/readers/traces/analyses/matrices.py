"""Who sends to whom, point to point."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass

from perfclinic.model.trace import Matrix, Summary

Grid = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Pair:
    sender: int
    receiver: int
    count: int
    bytes: int


@dataclass(frozen=True)
class Communication:
    """Row i, column j: what ranks i * block to (i + 1) * block - 1 sent to those of block j."""

    ranks: int
    block: int
    counts: Grid
    bytes: Grid
    pairs: int  # How many are in use.
    heaviest: tuple[Pair, ...]  # By bytes.
    busiest: tuple[Pair, ...]  # By count.
    pair_block: int  # Above 1 where the summary itself merged ranks: each end of a pair is then so many.

    def label(self, index: int) -> str:
        """The ranks of a row or column."""
        return ranks_from(index * self.block, self.block, self.ranks)

    def ends(self, pair: Pair) -> tuple[str, str]:
        sender, receiver = (
            ranks_from(end, self.pair_block, self.ranks) for end in (pair.sender, pair.receiver)
        )
        return sender, receiver


def matrix(summary: Summary, side: int = 32, pairs: int = 10) -> Communication | None:
    """With at most `side` rows and columns. None if no message was sent."""
    sent = summary.matrix
    if not sent.senders:
        return None
    ranks = max(summary.ranks, max(sent.senders) + 1, max(sent.receivers) + 1)
    block = sent.block * math.ceil(ranks / (side * sent.block))
    return Communication(
        ranks=ranks,
        block=block,
        counts=_grid(sent, sent.counts, block, math.ceil(ranks / block)),
        bytes=_grid(sent, sent.bytes, block, math.ceil(ranks / block)),
        pairs=len(sent.senders),
        heaviest=_largest(sent, sent.bytes, pairs),
        busiest=_largest(sent, sent.counts, pairs),
        pair_block=sent.block,
    )


def ranks_from(first: int, block: int, ranks: int) -> str:
    last = min(first + block, ranks) - 1
    return f"{first} to {last}" if last > first else str(first)


def _grid(sent: Matrix, amounts: Sequence[int], block: int, side: int) -> Grid:
    grid = [[0] * side for _ in range(side)]
    for sender, receiver, amount in zip(sent.senders, sent.receivers, amounts, strict=True):
        grid[sender // block][receiver // block] += amount
    return tuple(map(tuple, grid))


def _largest(sent: Matrix, amounts: Sequence[int], most: int) -> tuple[Pair, ...]:
    rows = heapq.nlargest(most, range(len(amounts)), key=amounts.__getitem__)
    return tuple(Pair(sent.senders[i], sent.receivers[i], sent.counts[i], sent.bytes[i]) for i in rows)
