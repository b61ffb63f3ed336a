"""Looks at a running program now and then, to learn which workers it really has and where they may run."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from perfclinic.measuring import host

# Shares of one core that looking may take.
CLOSELY, LIGHTLY = 0.05, 0.005
SHORTEST_GAP, LONGEST_GAP = 0.02, 2
FEWEST_LOOKS = 3  # One or two may fall on a passing state.
HELPER = 0.2  # A task with less of the busiest one's CPU time is no worker.
# By the kernel's 15 characters. The first kind has a daemon start the ranks.
REMOTE = {"srun", "aprun", "ibrun", "jsrun", "ssh", "blaunch", "qrsh"}
LAUNCHING = ("mpirun", "mpiexec", "orterun", "orted", "prte", "hydra_", "pmi_proxy", *REMOTE)


class Placement(NamedTuple):
    """What was seen of a run. A zero means that too little was seen, or nothing amiss."""

    too_many: int = 0  # Workers, where for much of the run they far outnumbered the cores.
    crowded_on: int = 0  # Cores, where workers had to share so few while others stood idle.
    reach: int = 0  # Cores that any thread of a working process was allowed.
    ever_busy: int = 0  # Tasks that did some of the work.
    is_handed_on: bool = False  # A launcher passed the work to a daemon.


class _Look(NamedTuple):
    stands_for: float  # Seconds.
    running: dict[int, frozenset[int]]  # The tasks that had or wanted a core, with those they may use.


class Watch:
    def __init__(self, leaders: Iterable[int], cores: int, effort: float) -> None:
        self._leaders, self._cores, self._effort = list(leaders), cores, effort
        self._start = self._last = time.perf_counter()
        self._looks: list[_Look] = []
        self._ticks: Counter[int] = Counter()
        self._process_of: dict[int, int] = {}
        self._allowed: dict[int, frozenset[int]] = {}
        self._masks: dict[frozenset[int], frozenset[int]] = {}
        self._is_handed_on = False

    def look(self) -> float:
        """Gives the seconds until the next look is due."""
        spent, running = time.thread_time(), {}
        for process, task, name, fields in _tasks(self._leaders):
            self._is_handed_on |= name in REMOTE
            if name.startswith(LAUNCHING):
                continue
            with suppress(OSError):
                self._allowed[task] = self._cores_of(frozenset(os.sched_getaffinity(task)))
                self._process_of[task], self._ticks[task] = process, int(fields[11]) + int(fields[12])
                if fields[0] == "R":
                    running[task] = self._allowed[task]
        now = time.perf_counter()
        self._looks.append(_Look(now - self._last, running))
        self._last = now
        gap = min(LONGEST_GAP, max(SHORTEST_GAP, (now - self._start) / 20))
        return max(gap, (time.thread_time() - spent) / self._effort)

    def placement(self) -> Placement:
        looks = [(look.stands_for, masks) for look in self._looks if (masks := self._workers(look))]
        if len(looks) < FEWEST_LOOKS:
            return Placement(is_handed_on=self._is_handed_on)
        most = max(self._ticks.values())
        busy = [task for task, ticks in self._ticks.items() if ticks >= max(2, 0.02 * most)]
        processes = {self._process_of[task] for task in busy}
        masks = [mask for task, mask in self._allowed.items() if self._process_of[task] in processes]
        return Placement(
            _too_many(looks, self._cores),
            _crowded_on(looks, self._cores),
            len(frozenset[int]().union(*masks)),
            len(busy) if most >= 20 else 0,
            self._is_handed_on,
        )

    def _workers(self, look: _Look) -> list[frozenset[int]]:
        least = max(1, HELPER * max((self._ticks[task] for task in look.running), default=0))
        return [mask for task, mask in look.running.items() if self._ticks[task] >= least]

    def _cores_of(self, cpus: frozenset[int]) -> frozenset[int]:
        if cpus not in self._masks:
            self._masks[cpus] = frozenset(map(host.core_of, cpus))
        return self._masks[cpus]


def served(masks: Sequence[frozenset[int]]) -> int:
    """How many tasks can have a core each. Masks nest or lie apart, so the narrowest may choose first."""
    taken: set[int] = set()
    for mask in sorted(masks, key=len):
        if free := mask - taken:
            taken.add(min(free))
    return len(taken)


def _too_many(looks: Sequence[tuple[float, list[frozenset[int]]]], cores: int) -> int:
    """A pool's manager may work beside its workers, so one more than the cores is no fault."""
    over = [(span, len(masks)) for span, masks in looks if len(masks) > cores + max(1, cores // 4)]
    if len(over) < FEWEST_LOOKS or sum(span for span, _ in over) < 0.3 * sum(span for span, _ in looks):
        return 0
    return max(workers for _, workers in over)


def _crowded_on(looks: Sequence[tuple[float, list[frozenset[int]]]], cores: int) -> int:
    states = [(span, min(len(masks), cores), served(masks)) for span, masks in looks]
    short = [(span, wanted, got) for span, wanted, got in states if got < wanted]
    lost = sum(span * (wanted - got) for span, wanted, got in short)
    if len(short) < FEWEST_LOOKS or lost < 0.15 * sum(span * wanted for span, wanted, _ in states):
        return 0
    return max(got for _, _, got in short)


def _tasks(leaders: Iterable[int]) -> Iterator[tuple[int, int, str, list[str]]]:
    """Each thread of these and their descendants: its process, id, name, and its stat from the state on."""
    processes = list(leaders)
    for process in processes:
        with suppress(OSError):  # It has ended.
            for folder in Path(f"/proc/{process}/task").iterdir():
                processes += map(int, host.text_of(folder / "children").split())
                name, _, fields = host.text_of(folder / "stat").partition("(")[2].rpartition(")")
                if fields:
                    yield process, int(folder.name), name, fields.split()
