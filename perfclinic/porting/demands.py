"""What a port needs besides arithmetic: the share that moves, the transfers and the memory."""

import re
from dataclasses import dataclass

from perfclinic.model.call_tree import CallTree
from perfclinic.model.facts import Fact
from perfclinic.model.formatting import listed
from perfclinic.porting.citing import Sheet
from perfclinic.porting.workload import Workload
from perfclinic.rubrics.fitness.benchmark import peak_memory

MOST_HOTSPOTS, LEAST_SHARE = 5, 0.05
# Time in these is spent communicating, waiting, copying or in I/O, none of which a GPU takes over.
NOT_THE_CODES_OWN = re.compile(
    r"(?i)^(_*(p?mpi[dr]?i?_|ompi_|opal_|mca_|uc[pst]_|gomp_|kmp|pthread_|libc_|io_|gi_|mem(cpy|set|move)|"
    r"int_(malloc|free)|h5|nc_)|(p?(read|write)(64)?|malloc|free|e?poll|sched_yield|do_(spin|wait))\b|0x|\[)"
)


@dataclass(frozen=True)
class Demands:
    share: Fact | None = None  # As typed.
    suggested_share: Fact | None = None
    transferred: Fact | None = None
    memory: Fact | None = None


def demands_of(sheet: Sheet, workload: Workload) -> Demands:
    share, transferred = sheet.pool.entry("offload_share"), sheet.pool.entry("transferred")
    sheet.show(share, "Share that can be offloaded")
    sheet.show(transferred, "Transferred to and from the device")
    suggested = None if share or workload.on_gpu else _hotspot_share(sheet)
    memory = sheet.pool.entry("memory_needed") or _measured_memory(sheet, workload)
    sheet.show(memory, "Memory needed")
    return Demands(share, suggested, transferred, memory)


def _hotspot_share(sheet: Sheet) -> Fact | None:
    pool = sheet.pool
    for run in pool.runs_with("time_share"):
        is_of_functions = not (run.self_timed or pool.of(run, "kernel_launches"))
        shares = pool.scoped(run, "time_share").values() if is_of_functions else []
        own = [f for f in shares if f.value >= LEAST_SHARE and not NOT_THE_CODES_OWN.match(f.scope)]
        if tree := pool.trees.get(run.id):
            others = _not_calculating(tree)
            own = [fact for fact in own if fact.scope not in others]
        own = [fact for fact in own if fact.bound != "upper"]  # From a shortened list.
        if leading := sorted(own, key=lambda fact: -fact.value)[:MOST_HOTSPOTS]:
            names = listed([fact.scope[:60] for fact in leading])
            sheet.assumptions.append(
                f"No offload share was typed. The lower end assumes that {names} "
                f"can be offloaded whole, and that {run.source.name} profiles the same work as was counted."
            )
            terms = [part for fact in leading for part in (" + ", fact)][1:]
            total = min(1, sum(fact.value for fact in leading))
            return sheet.step("offload_share", total, "Suggested share", "sum of the hotspots", *terms)
    return None


def _measured_memory(sheet: Sheet, workload: Workload) -> Fact | None:
    pool = sheet.pool
    if workload.on_gpu:
        peak = max(pool.all("gpu_peak_memory"), key=lambda fact: fact.value, default=None)
    else:
        peak = peak_memory(pool)
    if not peak or workload.nodes > 1:
        return None
    sheet.assumptions.append("The memory needed is the benchmark's peak, from whichever run recorded most.")
    return peak


def _not_calculating(tree: CallTree) -> set[str]:
    from perfclinic.readers.samples.hotspots import hotspot_of  # Late, to keep other assessments quick.

    calculating = {hotspot_of(tree, path) for path in tree.doing("work", "maths")}
    return {hotspot_of(tree, path) for path in tree.paths} - calculating
