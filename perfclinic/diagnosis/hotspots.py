"""The leading functions or kernels of each profile."""

from collections.abc import Iterator

from perfclinic.model.facts import Run
from perfclinic.model.formatting import counted, percent
from perfclinic.model.result import Hotspot, Profile
from perfclinic.readers.registry import title_of
from perfclinic.selection.gpu_profiles import plain_runtime
from perfclinic.selection.kernels import tells_shares
from perfclinic.selection.pool import Pool
from perfclinic.selection.sampled_runs import without_the_script

MOST_PROFILES, MOST_HOTSPOTS, LEAST_SHARE = 12, 10, 0.005


def _telling(pool: Pool) -> list[Run]:
    blind = without_the_script(pool)
    runs = [run for run in pool.runs_with("time_share") if run not in blind]
    runtime = plain_runtime(pool, next((r for r in pool.runs_with("kernel_launches") if r.command), None))
    # Every log of a series has its timers. Those of its two ends stand for the rest.
    logs = sorted((run for run in runs if run.self_timed), key=lambda run: run.workers)
    runs = [*(run for run in runs if not run.self_timed), *dict.fromkeys(logs[-1:] + logs[:1])]
    return [run for run in runs if tells_shares(pool, run, runtime)] + pool.runs_with("instruction_share")


def profiles(pool: Pool) -> Iterator[Profile]:
    for run in _telling(pool)[:MOST_PROFILES]:
        timed = pool.scoped(run, "time_share")
        shares = sorted(
            (timed or pool.scoped(run, "instruction_share")).values(), key=lambda fact: -fact.value
        )
        shown = [fact for fact in shares[:MOST_HOTSPOTS] if fact.value >= LEAST_SHARE] or shares[:1]
        hotspots = []
        for share in shown:
            time, calls = (pool.of(run, metric, share.scope) for metric in ("self_time", "calls"))
            terms = [pool.term(fact) if fact else None for fact in (time, calls)]
            hotspots.append(Hotspot(share.scope, share.value, pool.term(share), *terms))
        noun = "Kernel" if pool.of(run, "kernel_launches") else "Timer" if run.self_timed else "Function"
        covered = sum(fact.value for fact in shown)
        whole = "profiled time" if timed else "instructions"
        rest = f"These hold {percent(min(covered, 1))} of the {whole}." if covered < 0.995 else ""
        if others := len(shares) - len(shown):
            rest += f" Not listed: at least {counted(others, 'smaller ' + noun.lower())}."
        title = ", ".join(filter(None, [title_of(run.format), run.label]))
        yield Profile(title, run.source.name, noun, tuple(hotspots), rest.strip())
