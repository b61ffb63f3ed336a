"""The leading functions or kernels of each profile."""

from collections.abc import Iterator

from perfclinic.model.formatting import counted, percent
from perfclinic.model.result import Hotspot, Profile
from perfclinic.readers.registry import title_of
from perfclinic.selection.pool import Pool

MOST_PROFILES, MOST_HOTSPOTS, LEAST_SHARE = 12, 10, 0.005


def profiles(pool: Pool) -> Iterator[Profile]:
    for run in pool.runs_with("time_share")[:MOST_PROFILES]:
        shares = sorted(pool.scoped(run, "time_share").values(), key=lambda fact: -fact.value)
        shown = [fact for fact in shares[:MOST_HOTSPOTS] if fact.value >= LEAST_SHARE] or shares[:1]
        hotspots = []
        for share in shown:
            time, calls = (pool.of(run, metric, share.scope) for metric in ("self_time", "calls"))
            terms = [pool.term(fact) if fact else None for fact in (time, calls)]
            hotspots.append(Hotspot(share.scope, share.value, pool.term(share), *terms))
        noun = "Kernel" if pool.of(run, "kernel_launches") else "Function"
        covered = sum(fact.value for fact in shown)
        rest = f"These hold {percent(min(covered, 1))} of the profiled time." if covered < 0.995 else ""
        if others := len(shares) - len(shown):
            rest += f" Not listed: at least {counted(others, 'smaller ' + noun.lower())}."
        title = ", ".join(filter(None, [title_of(run.format), run.label]))
        yield Profile(title, run.source.name, noun, tuple(hotspots), rest.strip())
