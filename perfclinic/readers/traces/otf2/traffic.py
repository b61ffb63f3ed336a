"""Gathers the communication matrix, in blocks of ranks where single pairs would be too many."""

from collections.abc import Iterable

from perfclinic.model.trace import Matrix

MOST_PAIRS = 120_000  # Enough for 4,096 ranks with 26 neighbours each.


class Traffic:
    def __init__(self, most_pairs: int = MOST_PAIRS) -> None:
        self.most_pairs, self.block = most_pairs, 1
        self.pairs: dict[tuple[int, int], tuple[int, int]] = {}

    def add(self, sender: int, peers: Iterable[tuple[int, int, int]]) -> None:
        for receiver, count, size in peers:
            self._add(sender, receiver, count, size)
        while len(self.pairs) > self.most_pairs:
            finer, self.pairs = self.pairs, {}
            self.block *= 2
            for pair, sent in finer.items():
                self._add(*pair, *sent)

    def _add(self, sender: int, receiver: int, count: int, size: int) -> None:
        pair = sender - sender % self.block, receiver - receiver % self.block
        counted, sized = self.pairs.get(pair, (0, 0))
        self.pairs[pair] = counted + count, sized + size

    def matrix(self) -> Matrix:
        if not self.pairs:
            return Matrix()
        rows = sorted((*pair, *sent) for pair, sent in self.pairs.items())
        senders, receivers, counts, sizes = zip(*rows, strict=True)
        return Matrix(senders, receivers, counts, sizes, self.block)
