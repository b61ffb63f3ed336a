"""A function's innermost loops, and the way round each that the samples favour."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from perfclinic.measuring.machine_code.instructions import Instruction

ENDS = ("jmp", "ret", "ud2", "hlt")
LONGEST_LEAD_IN = 40


class Loop(NamedTuple):
    body: list[Instruction]
    path: list[Instruction]  # Once round, from its head.
    lead_in: list[Instruction]  # What is sure to run just before it.


class Flow:
    """Which instruction can follow which, by address."""

    def __init__(self, function: Sequence[Instruction]) -> None:
        self.at = {each.address: each for each in function}
        self.after: dict[int, list[int]] = {each.address: [] for each in function}
        self.before: dict[int, list[int]] = defaultdict(list)
        for each, following in zip(function, [*function[1:], None], strict=True):
            onward = following.address if following and each.name not in ENDS else None
            for address in (onward, each.target if each.name != "call" else None):
                if address is not None and address in self.at:
                    self.after[each.address].append(address)
                    self.before[address].append(each.address)

    def innermost_loops(self, hits: Mapping[int, float]) -> list[Loop]:
        """Only those with samples. A loop within one does not count if it has none."""
        finished, back_edges = self._search()
        bodies = {head: self._body(head, tails, finished) for head, tails in back_edges.items()}
        hot = {head: body for head, body in bodies.items() if not body.isdisjoint(hits)}
        loops: list[Loop] = []
        taken: set[int] = set()
        for head, body in sorted(hot.items(), key=lambda item: len(item[1])):
            if taken.isdisjoint(body):
                path = self._busiest_path(head, sorted(body, key=finished.__getitem__), hits)
                loops.append(
                    Loop([self.at[address] for address in sorted(body)], path, self._lead_in(head, body))
                )
            taken |= body
        return loops

    def _search(self) -> tuple[dict[int, int], dict[int, list[int]]]:
        """Depth first: the order in which instructions are left, and the jumps back to each head."""
        finished: dict[int, int] = {}
        back_edges: dict[int, list[int]] = defaultdict(list)
        seen: set[int] = set()
        for root in self.at:  # The cases of a switch have no known way in.
            stack = [] if root in seen else [(root, iter(self.after[root]))]
            seen.add(root)
            while stack:
                address, onward = stack[-1]
                if (following := next(onward, None)) is None:
                    finished[stack.pop()[0]] = len(finished)
                elif following not in seen:
                    seen.add(following)
                    stack.append((following, iter(self.after[following])))
                elif following not in finished:
                    back_edges[following].append(address)
        return finished, back_edges

    def _body(self, head: int, tails: list[int], finished: Mapping[int, int]) -> set[int]:
        body, waiting = {head}, list(tails)
        while waiting:
            if (address := waiting.pop()) not in body and finished[address] < finished[head]:
                body.add(address)
                waiting += self.before[address]
        return body

    def _lead_in(self, head: int, body: set[int]) -> list[Instruction]:
        found: list[Instruction] = []
        ways = [address for address in self._ways_to(head) if address not in body]
        while len(ways) == 1 and ways[0] not in body and len(found) < LONGEST_LEAD_IN:
            found.append(self.at[ways[0]])
            ways = self._ways_to(ways[0])
        return found[::-1]

    def _ways_to(self, address: int) -> list[int]:
        """Not from padding that nothing leads to."""
        return [way for way in self.before[address] if self.before[way] or self.at[way].name != "nop"]

    def _busiest_path(self, head: int, last_first: list[int], hits: Mapping[int, float]) -> list[Instruction]:
        best: dict[int, tuple[float, int]] = {}  # The samples from here back to the head, and where to go.
        for address in last_first:
            ways = [
                (0.0, head) if to == head else (best[to][0], to)
                for to in self.after[address]
                if to in best or to == head
            ]
            if ways:
                samples, following = max(ways, key=lambda way: way[0])
                best[address] = samples + hits.get(address, 0), following
        path = [head]
        while (following := best[path[-1]][1]) != head:
            path.append(following)
        return [self.at[address] for address in path]
