"""The workloads in the evidence: which sets of runs are known to belong together, and how that is known."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

from perfclinic.model.facts import Run, short_id
from perfclinic.model.formatting import counted, number
from perfclinic.selection.identity import NUMBER, PROGRAM, VERSION, Identity, Key, conflict
from perfclinic.selection.pool import Pool, grouped
from perfclinic.selection.run_sets import NAMED, RunSet, folder_of, homes_of, run_sets
from perfclinic.selection.variants import STEADY

LINK, SEPARATE = "workload.", "separate"  # A choice with this prefix joins a set to another, or parts it.
SAME_TIME, OTHER_TIME = 1.1, 1.25
MODEL = re.compile(r"(?<![a-z])(?:mpi|(?:open|o)mp|hybrid|p?thread|rank)")  # A name that tells layouts apart.
MOST_COMPARED = 200
NOTABLE_LOAD = 0.25  # Cores. The daemons of an idle node stay under this.
OF_THE_MACHINE = ("machine", "calibration")


@dataclass(eq=False)
class Workload:
    sets: list[RunSet]  # The first, with most counts, gives it its name.
    identity: dict[Key, str]
    reasons: dict[RunSet, str] = field(default_factory=dict)  # Why each later set belongs.
    is_separate: bool = False  # The assessor said that it goes with no other.

    @property
    def key(self) -> str:
        return self.sets[0].key

    @property
    def title(self) -> str:
        first = self.sets[0]
        naming = {key: first.identity[key] for key in _naming(first.identity)}
        name, said = " ".join(naming.values()), {f"{key[1]} {value}" for key, value in naming.items()}
        more = [words for words in first.apart.split(", ") if words not in name and words not in said]
        known = ", ".join(filter(None, [name, *more]))
        return f"{known} ({first.where})" if known else first.where

    @property
    def runs(self) -> Iterator[Run]:
        return (run for each in self.sets for run in each.runs)

    @cached_property
    def counts(self) -> set[tuple[int, int]]:
        return {setting[:2] for each in self.sets for setting in each.times}


def _naming(identity: Identity) -> list[Key]:
    """Its command, or else the program as its log or a column names it, or else its job."""
    if of_command := [key for key in identity if key[1] == "command"]:
        return of_command
    if programs := [key for key in identity if key[0] == "program"]:
        return [programs[0], VERSION] if VERSION in identity else programs[:1]
    return [key for key in identity if key[0] == "job"][:1]


class Found:
    """What is the same under every reading of the evidence, and so is worked out once."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.spoiled = dict(_spoiled(pool))
        runs = [run for run in pool.runs.values() if run.id not in self.spoiled]
        self.serial = [run for run in runs if run.serial]
        self.of_machine = [run for run in runs if run.purpose in OF_THE_MACHINE and not run.serial]
        links = {
            key.removeprefix(LINK): str(d.value) for key, d in pool.chosen.items() if key.startswith(LINK)
        }
        own = [run for run in runs if not run.serial and run.purpose not in OF_THE_MACHINE]
        sets = _of_their_folders_program(run_sets(pool, own, links))
        self.sets = sorted(_on_machines(sets, self.of_machine), key=_rank)
        self.homes = homes_of(self.sets)
        self.links, self.earlier_benchmark = _earlier_choices(pool, self.sets)
        self.links |= links
        self._recorded_in = {run.about: run.source.sha256 for run in pool.runs.values() if run.about}
        self._workloads: dict[frozenset[tuple[str, str]], list[Workload]] = {}

    def workloads(self, more_links: Mapping[str, str]) -> list[Workload]:
        """The likeliest benchmark first."""
        if (key := frozenset(more_links.items())) not in self._workloads:
            self._workloads[key] = _Joining(self.sets, {**self.links, **more_links}).workloads(
                self._recorded_in, self.homes
            )
        return self._workloads[key]


def _of_their_folders_program(sets: Sequence[RunSet]) -> list[RunSet]:
    """A profile that names no program is of the one that its folder's other files name.

    A folder with a sweep is that sweep's home, and the top one may hold anything.
    """
    mixed = {"", *(folder for each in sets if len(each.times) > 1 for folder in each.folders)}
    programs: dict[str, set[str]] = {}
    for each in (each for each in sets if PROGRAM in each.identity):
        for folder in each.folders - mixed:
            programs.setdefault(folder, set()).add(each.identity[PROGRAM])

    def named(each: RunSet) -> RunSet:
        near = programs.get(min(each.folders), set())
        if len(near) != 1 or PROGRAM in each.identity or any(run.purpose == "scaling" for run in each.runs):
            return each
        return replace(each, identity={**each.identity, PROGRAM: min(near)})

    return list(map(named, sets))


def _on_machines(sets: Sequence[RunSet], described: Sequence[Run]) -> Iterator[RunSet]:
    """Where folders describe different processors, each folder's runs are of its own."""
    processors = {folder_of(run): run.device for run in described if run.purpose == "machine" and run.device}
    for each in sets:
        folder = _nearest(min(each.folders), processors)
        if len(set(processors.values())) > 1 and folder:
            yield replace(each, identity={**each.identity, ("machine", "processor"): processors[folder]})
        else:
            yield each


def _nearest(folder: str, among: Container[str]) -> str:
    while folder and folder not in among:
        folder = folder.rpartition("/")[0]
    return folder


def _rank(each: RunSet) -> tuple[int, int, float, str]:
    """Most counts first, then most runs, then the longest."""
    return -len(each.times), -len(each.runs), -sum(each.times.values()), each.key


def _spoiled(pool: Pool) -> Iterator[tuple[str, str]]:
    """Runs that had to share their cores, with the reason."""
    by_file = grouped(pool.runs.values(), lambda run: run.source.sha256)
    nodes = {folder_of(pool.runs[fact.run]): fact.value for fact in pool.all("cores_per_node") if fact.run}
    for load in pool.all("other_load"):
        record = pool.runs[load.run]
        usable = pool.of(record, "usable_cores")
        whole = max(usable.value if usable else 0, nodes.get(folder_of(record), 0))
        for run in by_file.get(record.about, []) if record.about else [record]:
            copies = pool.of(run, "copies")
            needed = (run.workers or 1) * (copies.value if copies else 1)
            if load.value - max(0, whole - needed) >= NOTABLE_LOAD:
                yield run.id, f"other programs kept {number(load.value, 2)} of {whole:g} cores busy"


def _earlier_choices(pool: Pool, sets: Sequence[RunSet]) -> tuple[dict[str, str], str]:
    """The links and the benchmark that follow from a chosen series, and from choices stored by 0.1.0."""
    links, benchmark = dict[str, str](), ""
    for key, decision in pool.chosen.items():
        kind, _, place = key.partition(".")
        if kind in ("runs", "variant") or key == "intra_node.program":
            among = [each for each in sets if each.times and place in (each.place.id, "program")]
            if decision.value == "all":
                links |= {each.key: among[0].key for each in among[1:]}
            benchmark = next((each.key for each in among if decision.value in _earlier_ids(each)), benchmark)
        elif place == "series":
            benchmark = benchmark or next((each.key for each in sets if each.place.id == decision.value), "")
    return links, benchmark


def _earlier_ids(each: RunSet) -> set[str]:
    run = each.runs[0]
    jobs = (NUMBER.sub("", trait.value).strip("-_.+ ") for trait in run.traits)
    program = next(
        (word.rpartition("/")[2] for word in run.command.split() if each.identity.get(PROGRAM, "/") in word),
        "",
    )
    return set(map(short_id, (each.apart, program, run.command, NUMBER.sub("…", run.command), *jobs)))


class _Joining:
    def __init__(self, sets: Sequence[RunSet], links: Mapping[str, str]) -> None:
        self.sets, self.links = sets, links
        self.order = {each: index for index, each in enumerate(sets)}
        self.of = {
            each: Workload([each], _lasting(each.identity), is_separate=links.get(each.key) == SEPARATE)
            for each in sets
        }

    def workloads(self, recorded_in: Mapping[str, str], homes: Mapping[str, list[RunSet]]) -> list[Workload]:
        timed = [each for each in self.sets if each.times][:MOST_COMPARED]
        for first, second in combinations(timed, 2):
            if (
                first.place != second.place
                and self._may_join(first, second)
                and (why := _same(first, second))
            ):
                self._join(first, second, why)
        by_file = {each.runs[0].source.sha256: each for each in reversed(timed)}
        for each in self.sets:
            if (
                record := by_file.get(recorded_in.get(each.runs[0].source.sha256, ""))
            ) and each.key not in self.links:
                self._join(record, each, f"{record.where} records that it was measured with them.")
        self._attach_profiles([each for each in timed if len(each.times) > 1], homes)
        by_key = grouped(self.sets, lambda each: each.key)
        for key, target in self.links.items():
            for each in by_key.get(key, []) if target in by_key else ():
                if self.of[each] is not self.of[by_key[target][0]]:
                    self.of[each].identity = {}  # Whatever it states, it is now of the other's workload.
                    self._join(by_key[target][0], each, "The assessor joined it.")
        return list(dict.fromkeys(self.of.values()))

    def _may_join(self, first: RunSet, second: RunSet) -> bool:
        one, other = self.of[first], self.of[second]
        # A set that the assessor moved takes along those that follow it, unless it is to time nothing else.
        decided = second.key in self.links or (one.is_separate and bool(second.times))
        return one is not other and not decided and not conflict(one.identity, other.identity)

    def _attach_profiles(self, sweeps: Sequence[RunSet], homes: Mapping[str, list[RunSet]]) -> None:
        """To the one sweep in their folder or of their program, or else to others that state the same."""
        alike: dict[tuple[tuple[Key, str], ...], RunSet] = {}
        for each in (each for each in self.sets if not (each.times or self.of[each].sets[0].times)):
            folder = _nearest(min(each.folders), homes)
            near = homes.get(folder, [])
            if len({self.of[sweep] for sweep in near}) == 1 and self._may_join(near[0], each):
                self._join(near[0], each, f"It lies with the timings in {folder}.")
            elif PROGRAM in each.identity and len(own := self._of_program(each, sweeps)) == 1:
                self._join(own.popitem()[1], each, "It names the same program.")
            elif each.identity:
                first = alike.setdefault(tuple(sorted(each.identity.items())), each)
                if self._may_join(first, each):
                    self._join(first, each, "It states the same command.")

    def _of_program(self, profile: RunSet, sweeps: Sequence[RunSet]) -> dict[Workload, RunSet]:
        return {
            self.of[each]: each
            for each in sweeps
            if PROGRAM in each.identity and self._may_join(each, profile)
        }

    def _join(self, first: RunSet, second: RunSet, why: str) -> None:
        one, other = self.of[first], self.of[second]
        if one is other:
            return
        one.reasons |= {**other.reasons, second: why}
        one.identity = other.identity | one.identity
        one.sets = (
            sorted([*one.sets, *other.sets], key=self.order.__getitem__)
            if other.sets[0].times
            else [*one.sets, *other.sets]
        )
        self.of |= dict.fromkeys(other.sets, one)


def _lasting(identity: Identity) -> dict[Key, str]:
    """A weak and a strong sweep of one program are parts of one assessment."""
    return {key: value for key, value in identity.items() if key != NAMED}


def _part_ways(first: RunSet, second: RunSet) -> bool:
    """Tuning seldom changes the time on one core, but one workload has one time for each layout."""
    if set(MODEL.findall(first.key.lower())) != set(MODEL.findall(second.key.lower())):
        return False
    ratios = (
        first.times[setting] / second.times[setting] for setting in first.times.keys() & second.times.keys()
    )
    return any(max(ratio, 1 / ratio) > OTHER_TIME for ratio in ratios)


def _same(first: RunSet, second: RunSet) -> str:
    """Why two sets are known to be of one workload; empty if they are not."""
    # Only the smallest shared count tells: the curves of two problems may well cross further on.
    shared = [
        (one[:2], max(time, other_time) / min(time, other_time))
        for one, time in first.times.items()
        for other, other_time in second.times.items()
        if one[:2] == other[:2] and (one.size == other.size or None in (one.size, other.size))
    ]
    (nodes, workers), apart = min(shared, default=((0, 0), 1.0))
    if _part_ways(first, second):
        return ""
    if shared and apart <= SAME_TIME:
        where = counted(nodes, "node") if nodes > 1 or not workers else counted(workers, "core")
        return f"On {where} its time is within 10% of that in {first.where}."
    named = any(key[0] in ("program", "job", "input") for key in first.identity)
    if named and _lasting(first.identity) == _lasting(second.identity) and apart <= STEADY:
        return f"It states the same as {first.where}."
    return ""
