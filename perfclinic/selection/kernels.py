"""Which profile speaks for which kernel, and which kernels are worth a walk."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from math import isclose

from perfclinic.model.facts import Fact, Run
from perfclinic.model.verdicts import reaches
from perfclinic.selection.gpu_profiles import PROFILE, Profiles, lie_together, plain_runtime
from perfclinic.selection.kernel_names import same_kernels
from perfclinic.selection.pool import Pool

MOST_WALKS, MOST_KERNELS = 5, 20
TENSOR_SIGNS = ("gpu_tensor_instructions", "gpu_tensor_activity", "gpu_tensor_kernel")
MOST_OF_THE_TIME, LEAST_SHARE = 0.8, 0.05


@dataclass
class Kernels:
    """The kernels of all profiles, each once, under the name that the fullest profile gives it."""

    # Each profile that has the kernel, with its name there. The scored profile comes first.
    profiled: dict[str, list[tuple[Run, str]]] = field(default_factory=dict)
    shares: dict[str, Fact] = field(default_factory=dict)  # Of the time in kernels, the largest first.
    leading: list[str] = field(default_factory=list)  # Those to walk.
    parts: list[Run] = field(default_factory=list)  # Where no profile has them all: those that have some.
    time: Fact | None = None  # In all of them.

    def named(self, spelling: str) -> str | None:
        """The kernel that a profile or a person spells so."""
        for name, profiles in self.profiled.items():
            if any(spelling == theirs for _, theirs in profiles):
                return name
        return same_kernels([spelling], self.profiled).get(spelling)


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
        key=lambda run: (
            pool.value(run, "kernel_launches"),
            bool(pool.of(run, "gpu_busy_time")),
            bool(pool.of(run, "median_kernel_time")),
            len(pool.scoped(run, "calls")),
        ),
        default=None,
    )


def kernels_of(pool: Pool, profiles: Sequence[Run]) -> Kernels:
    if not profiles:
        return Kernels()
    main = fullest_profile(pool, profiles) or profiles[0]
    kernels, sources = _gathered(pool, main, profiles)
    runtime = plain_runtime(pool, next((run for run in profiles if run.command), None))
    among = [main]
    if sources[1:] and not _is_whole(pool, main, runtime):
        among = kernels.parts = sources
        _add_up(pool, kernels, runtime)
    else:
        kernels.time = pool.of(main, "kernel_time")
        kernels.shares = _shares_in(pool, main) if tells_shares(pool, main, runtime) else {}
    leading = _leading(kernels.shares)
    if not kernels.shares:
        within = {(run, name) for run in among for name in _leading(_shares_in(pool, run))}
        leading = [name for name, found in kernels.profiled.items() if within.intersection(found)]
    # Somebody who profiles one kernel alone wants to know about it, however little time it takes.
    alone = [
        name
        for name, found in kernels.profiled.items()
        if any(len(pool.scoped(run, "calls")) == 1 for run, _ in found)
    ]
    kernels.leading = list(dict.fromkeys([*leading, *alone]))[:MOST_KERNELS]
    return kernels


def _gathered(pool: Pool, main: Run, profiles: Sequence[Run]) -> tuple[Kernels, list[Run]]:
    """With the profiles that each bring a kernel which those before them lack."""
    found: dict[str, dict[Run, str]] = {name: {main: name} for name in pool.scoped(main, "calls")}
    sources = [main]
    for run in (run for run in profiles if run is not main):
        spellings = same_kernels(found, pool.scoped(run, "calls"))
        new = [name for name in pool.scoped(run, "calls") if name not in spellings.values()]
        # A profile elsewhere that was passed over for the chosen one is of another run.
        if new and (lie_together(run, profiles[0]) or not pool.settled(PROFILE) or run is profiles[0]):
            spellings |= {name: name for name in new[:MOST_KERNELS]}
            sources.append(run)
        for name, theirs in spellings.items():
            found.setdefault(name, {})[run] = theirs
    profiled = {name: [(run, own[run]) for run in profiles if run in own] for name, own in found.items()}
    return Kernels(profiled), sources


def tells_shares(pool: Pool, run: Run, runtime: Fact | None) -> bool:
    """A lone kernel is all of its profile, however little it is of the program. So are a filter's few."""
    is_picked = pool.of(run, "gpu_filtered") or len(pool.scoped(run, "calls")) == 1
    return not (is_picked and pool.of(run, "kernel_launches")) or _is_whole(pool, run, runtime)


def _is_whole(pool: Pool, run: Run, runtime: Fact | None) -> bool:
    """No filter kept a leading kernel out: it is a timeline, lists only the largest, or fills the run."""
    is_timeline = pool.of(run, "median_kernel_time") or pool.of(run, "gpu_busy_time")
    listed = sum(share.value for share in pool.scoped(run, "time_share").values())
    return bool(is_timeline) or 0 < listed < 0.999 or _fills(pool, run, pool.of(run, "kernel_time"), runtime)


def _fills(pool: Pool, run: Run, time: Fact | None, runtime: Fact | None) -> bool:
    gpus = max(pool.value(run, "gpu_count"), 1)
    return bool(time and runtime and reaches(time.value, MOST_OF_THE_TIME * runtime.value * gpus))


def _add_up(pool: Pool, kernels: Kernels, runtime: Fact | None) -> None:
    """A part may hold just a few launches, so times give shares only if together they fill the run."""
    times = {}
    for name, found in kernels.profiled.items():
        own = (pool.of(run, "self_time", theirs) for run, theirs in found if run in kernels.parts)
        if time := max(filter(None, own), key=lambda fact: fact.value, default=None):
            times[name] = time
    total, main = sum(time.value for time in times.values()), kernels.parts[0]
    if not total or not all(lie_together(main, run) for run in kernels.parts):
        kernels.time = pool.of(main, "kernel_time")
        return
    whole = pool.derive("kernel_time", total, "sum over the profiles of single kernels", [*times.values()])
    kernels.time = whole
    if _fills(pool, main, whole, runtime):
        how = "its time ÷ time in all profiled kernels"
        for name, time in sorted(times.items(), key=lambda item: -item[1].value):
            kernels.shares[name] = pool.derive("time_share", time.value / total, how, [time, whole], name)


def _shares_in(pool: Pool, run: Run) -> dict[str, Fact]:
    return dict(sorted(pool.scoped(run, "time_share").items(), key=lambda item: -item[1].value))


def _leading(shares: dict[str, Fact]) -> list[str]:
    leading = list(shares)[:1]
    for name in list(shares)[1:MOST_WALKS]:
        held = sum(shares[each].value for each in leading)
        if reaches(held, MOST_OF_THE_TIME) or not reaches(shares[name].value, LEAST_SHARE):
            break
        leading.append(name)
    return leading


def time_without_overlap(pool: Pool, kernels: Kernels, fullest: Run) -> Fact | None:
    """The most time in kernels that cannot have run side by side: that of one stream, or of one launch."""
    runs = kernels.parts or [fullest]
    streams = [fact for run in runs for fact in pool.scoped(run, "gpu_stream_time").values()]
    is_one_queue = len(streams) == len(runs) and len({fact.scope for fact in streams}) == 1
    if is_one_queue and all(isclose(f.value, pool.value(pool.runs[f.run], "kernel_time")) for f in streams):
        return kernels.time
    lone = [pool.of(run, "kernel_time") for run in runs if pool.value(run, "kernel_launches") == 1]
    return max(filter(None, [*streams, *lone]), key=lambda fact: fact.value, default=None)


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
