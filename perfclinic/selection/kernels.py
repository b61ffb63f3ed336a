"""Which profile speaks for which kernel, and which kernels are worth a walk."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from perfclinic.model.facts import Fact, Run
from perfclinic.model.verdicts import reaches
from perfclinic.selection.gpu_profiles import Profiles
from perfclinic.selection.pool import Pool

MOST_WALKS = 5
TENSOR_SIGNS = ("gpu_tensor_instructions", "gpu_tensor_activity", "gpu_tensor_kernel")
MOST_OF_THE_TIME, LEAST_SHARE = 0.8, 0.05


def ranked_profiles(pool: Pool, chosen: Profiles) -> list[Run]:
    """Those that the rubric scored, then the others from the longest."""
    runs = sorted(pool.runs_with("kernel_launches"), key=lambda run: -pool.value(run, "kernel_time"))
    return list(dict.fromkeys([*chosen.runs, *runs]))


def fullest_profile(pool: Pool, profiles: Sequence[Run]) -> Run | None:
    """Of the timed profiles that share kernels with the first, the one that saw most launches."""
    if not profiles:
        return None
    kernels = pool.scoped(profiles[0], "calls")
    timed = [run for run in profiles if same_kernels(kernels, pool.scoped(run, "time_share"))]
    return max(
        timed,
        key=lambda run: (pool.value(run, "kernel_launches"), bool(pool.of(run, "gpu_busy_time"))),
        default=None,
    )


def kernel_shares(pool: Pool, profiles: Sequence[Run]) -> list[Fact]:
    """Each kernel's share of the time in kernels, the largest first."""
    if run := fullest_profile(pool, profiles):
        return sorted(pool.scoped(run, "time_share").values(), key=lambda share: -share.value)
    calls = list(pool.scoped(profiles[0], "calls").values()) if profiles else []
    if len(calls) != 1:
        return []  # Without durations, nothing says which kernels matter.
    return [pool.derive("time_share", 1.0, "the only kernel in the profile", calls, calls[0].scope)]


def leading_kernels(pool: Pool, profiles: Sequence[Run]) -> list[Fact]:
    """The time_share facts of the kernels to walk, the largest first."""
    shares = kernel_shares(pool, profiles)
    leading = shares[:1]
    for share in shares[1:MOST_WALKS]:
        if reaches(sum(f.value for f in leading), MOST_OF_THE_TIME) or not reaches(share.value, LEAST_SHARE):
            break
        leading.append(share)
    return leading


def unseen_launches(pool: Pool, run: Run) -> Fact | None:
    """Launches of graphs whose kernels this profile lacks. The report of the calls may be another file."""
    kernels = pool.value(run, "kernel_launches")
    if pool.of(run, "gpu_launch_calls") or not kernels:
        return pool.of(run, "unseen_launches")
    for graphs in pool.all("unseen_launches"):
        calls = pool.runs[graphs.run]
        plain = pool.value(calls, "gpu_launch_calls") - graphs.value
        if not pool.of(calls, "kernel_launches") and (kernels <= plain or kernels < graphs.value):
            return graphs
    return None


def tensor_kernels(pool: Pool, names: Collection[str]) -> dict[str, Fact]:
    """Those that ran tensor instructions, with the sign of it. A name tells only where no counter does."""
    signs: dict[str, list[Fact]] = {name: [] for name in names}
    for run in pool.runs_with("kernel_launches"):
        for name, theirs in same_kernels(names, pool.scoped(run, "calls")).items():
            signs[name] += filter(None, (pool.of(run, metric, theirs) for metric in TENSOR_SIGNS))
    found = {}
    for name, facts in signs.items():
        counted = [fact for fact in facts if fact.metric != "gpu_tensor_kernel"]
        if sign := next((fact for fact in counted or facts if fact.value), None):
            found[name] = sign
    return found


def same_kernels(ours: Collection[str], theirs: Collection[str]) -> dict[str, str]:
    """Their name for each of ours. Tools spell signatures differently, so an unambiguous function will do."""
    pairs = {name: name for name in ours if name in theirs}
    for spelling in (_signature, _function):
        here, there = Counter(map(spelling, ours)), Counter(map(spelling, theirs))
        unique = {key: name for name in theirs if (key := spelling(name)) and here[key] == there[key] == 1}
        pairs = {name: unique[spelling(name)] for name in ours if spelling(name) in unique} | pairs
    return pairs


def _signature(name: str) -> str:
    return name.removeprefix("void ").replace(" ", "")


def _function(name: str) -> str:
    named = re.sub(r"<unnamed>|\(anonymousnamespace\)", "", _signature(name))
    return re.split(r"[<(]", named, maxsplit=1)[0].rpartition("::")[2]
