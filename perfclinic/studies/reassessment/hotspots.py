"""The functions and kernels whose share of a profile moved."""

from collections.abc import Sequence
from dataclasses import dataclass

from perfclinic.model.result import Hotspot, Profile
from perfclinic.model.verdicts import reaches
from perfclinic.selection.kernel_names import same_kernels

LEAST_MOVE = 0.02


@dataclass(frozen=True)
class Move:
    name: str
    before: Hotspot | None  # None where it is not among the leading ones, which is not a share of zero.
    after: Hotspot | None

    @property
    def change(self) -> float | None:
        return self.after.share - self.before.share if self.before and self.after else None


@dataclass(frozen=True)
class ProfileChange:
    before: Profile | None
    after: Profile | None
    moves: tuple[Move, ...] = ()  # The largest first; empty for a profile without a counterpart.


def profile_changes(before: Sequence[Profile], after: Sequence[Profile]) -> tuple[ProfileChange, ...]:
    """Each profile is paired with the likest one by the same tool, since tools count time differently."""
    candidates = [
        (i, j) for i, old in enumerate(before) for j, new in enumerate(after) if _tool(old) == _tool(new)
    ]
    paired: dict[int, int] = {}
    for i, j in sorted(candidates, key=lambda pair: _likeness(before[pair[0]], after[pair[1]]), reverse=True):
        if i not in paired and j not in paired.values():
            paired[i] = j
    return (
        *(ProfileChange(before[i], after[j], _moves(before[i], after[j])) for i, j in sorted(paired.items())),
        *(ProfileChange(old, None) for i, old in enumerate(before) if i not in paired),
        *(ProfileChange(None, new) for j, new in enumerate(after) if j not in paired.values()),
    )


def _tool(profile: Profile) -> str:
    return profile.title.partition(", ")[0]


def _likeness(old: Profile, new: Profile) -> tuple[bool, bool, int]:
    return old.title == new.title, old.file == new.file, len(_later_names(old, new))


def _later_names(old: Profile, new: Profile) -> dict[str, str]:
    """Of the hotspots that both have. A tool's version and options change how it spells a kernel."""
    if old.noun == new.noun == "Kernel":
        return same_kernels(old.names, new.names)
    return {name: name for name in old.names if name in new.names}


def _moves(before: Profile, after: Profile) -> tuple[Move, ...]:
    later = _later_names(before, after)
    old = {later.get(spot.name, spot.name): spot for spot in before.hotspots}
    new = {spot.name: spot for spot in after.hotspots}
    moves = (Move(name, old.get(name), new.get(name)) for name in old | new)
    return tuple(sorted((m for m in moves if reaches(_size(m), LEAST_MOVE)), key=_size, reverse=True))


def _size(move: Move) -> float:
    """For ranking alone, an unlisted hotspot counts as nothing."""
    old, new = (spot.share if spot else 0 for spot in (move.before, move.after))
    return abs(new - old)
