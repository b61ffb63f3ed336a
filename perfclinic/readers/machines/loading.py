"""A machine from a machine file, or from tool output with each figure's file and line."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import Any

from perfclinic.files.folder import expanded, file_at, files_below
from perfclinic.files.toml import read_toml
from perfclinic.model.errors import InputError
from perfclinic.model.facts import Fact, Run
from perfclinic.model.formatting import counted, figure
from perfclinic.model.inputs import EvidenceFile
from perfclinic.model.machines.content import Content, machine_from, written
from perfclinic.model.machines.machine import ACCELERATOR, NODE, Machine
from perfclinic.readers.machines.devices import devices_in
from perfclinic.readers.recognising import read_file


def load_machine(path: str | os.PathLike[str]) -> Machine:
    """From a .toml file, or a folder, archive or file of tool output. The path lends it a name."""
    given = Path(path)
    if not given.exists():
        raise InputError(f"{given}: there is no such file. Give a machine file, or tool output.")
    if given.is_file() and given.suffix.lower() == ".toml":
        content = {"name": given.stem, "source": given.name} | read_toml(given)
    else:
        files = files_below(given) if given.is_dir() else [file_at(given, given.name)]
        found = read_output([each for file in files for each in expanded(file)])
        if not found.files:
            raise InputError(" ".join([f"{given}: {NO_FIGURES}", *found.notes[:1]]))
        content = found.added_to({"name": given.resolve().name if given.is_dir() else given.stem})
    try:
        return machine_from(content)
    except InputError as error:
        raise InputError(f"{given}: {error}") from error


NO_FIGURES = (
    "nothing here describes a machine. Give the output of lscpu, likwid-topology, /proc/meminfo, "
    "likwid-bench, nvidia-smi with memory.total, or ncu with --csv --page raw."
)
DESCRIBED = ("sockets", "cores_per_node", "numa_domains", "last_level_cache", "memory_per_node")
PEAKS = {"scalar_peak": "core_peak", "vector_peak": "vector_peak"}
PARTS = {"sockets_streamed": "sockets", "domains_streamed": "numa_domains"}
BEYOND_CACHE = 3  # Times the last-level cache, above which a stream comes mostly from memory.
Stated = dict[str, tuple[str, str]]  # By figure: as it is written, and its source.


@dataclass
class Found:
    node: Stated = field(default_factory=dict)
    accelerators: dict[str, Stated] = field(default_factory=dict)
    files: set[str] = field(default_factory=set)  # The names of those that gave a figure.
    notes: list[str] = field(default_factory=list)  # What was not taken, and why.

    def take(self, key: str, fact: Fact, test: str = "") -> None:
        if key not in self.node:
            source = f"{fact.source} ({test})" if test else str(fact.source)
            self.node[key] = written(NODE[key], fact.value), source
            self.files.add(fact.source.name)

    def added_to(self, content: Content) -> dict[str, Any]:
        """What was found replaces what was there; the rest stays."""
        rows = {row["name"]: row for row in content.get("accelerator", [])}
        for name, stated in self.accelerators.items():
            rows[name] = _updated(rows.get(name, {"name": name}), stated)
        return _updated(content, self.node) | ({"accelerator": list(rows.values())} if rows else {})


def _updated(part: Content, stated: Stated) -> dict[str, Any]:
    sources = part.get("sources", {}) | {key: source for key, (_, source) in stated.items()}
    return {**part, **{key: text for key, (text, _) in stated.items()}, "sources": sources}


def read_output(files: Iterable[EvidenceFile], cores: int | None = None, cache: float | None = None) -> Found:
    """`cores` and `cache` are the node's, if known already: without them a stream cannot be judged."""
    found, runs, facts = Found(), dict[str, Run](), list[Fact]()
    for file in files:
        reading = read_file(file)
        if reading.error:
            found.notes += [reading.error] if reading.format else []
            continue
        own = {run.id: run for run in reading.runs if run.purpose in ("machine", "calibration")}
        runs |= own
        facts += [fact for fact in reading.facts if fact.run in own and not fact.scope]
        found.notes += [f"{file.name}: {warning}" for warning in reading.warnings if own]
        for name, key, value, source in devices_in(file, reading):
            found.accelerators.setdefault(name, {}).setdefault(
                key, (written(ACCELERATOR[key], value), source)
            )
            found.files.add(file.name)
    node: dict[str, float] = {}
    for fact in _of_one_node(facts, runs, found):
        found.take(fact.metric, fact)
        node.setdefault(fact.metric, fact.value)
    fastest = sorted(facts, key=lambda fact: (fact.bound != "exact", -fact.value))
    for key, metric in PEAKS.items():
        for fact in (fact for fact in fastest if fact.metric == metric and fact.bound == "exact"):
            found.take(key, fact, runs[fact.run].label)
    known = {"cores_per_node": cores or 0, "last_level_cache": cache or 0}
    _streams(fastest, runs, known | node, found)
    return found


def _of_one_node(facts: list[Fact], runs: Mapping[str, Run], found: Found) -> Iterator[Fact]:
    """The description with the most cores counts, as in an assessment: a login node usually has fewer."""
    described = [fact for fact in facts if runs[fact.run].purpose == "machine" and fact.metric in DESCRIBED]
    cores = {fact.run: fact.value for fact in described if fact.metric == "cores_per_node"}
    most = max(cores.values(), default=0)
    for run in (runs[each] for each in cores):
        if cores[run.id] < most:
            found.notes.append(f"{run.source} is left out: it describes another node, with fewer cores.")
        elif run.device:
            found.node.setdefault("processor", (run.device, str(run.source)))
    files = {runs[run].source.name for run in cores}
    others = files - {runs[run].source.name for run in cores if cores[run] == most}
    return (
        fact for fact in described if cores.get(fact.run, most) == most and fact.source.name not in others
    )


def _streams(fastest: list[Fact], runs: Mapping[str, Run], node: Mapping[str, float], found: Found) -> None:
    """A few cores cannot fill a node's memory channels, so only a stream on all of them is the node's."""
    cores, cache = node["cores_per_node"], node["last_level_cache"]
    sets = {fact.run: fact.value for fact in fastest if fact.metric == "working_set"}
    confined = {f.run for f in fastest if f.metric in PARTS and f.value < node.get(PARTS[f.metric], inf)}
    partial = []
    for fact in (fact for fact in fastest if fact.metric == "stream_bandwidth"):
        run, stream = runs[fact.run], f"{fact.source.name}: {runs[fact.run].label}, {figure(fact)},"
        if cache and sets[fact.run] < BEYOND_CACHE * cache:
            cure = f"Stream at least {BEYOND_CACHE} times the last-level cache."
            found.notes.append(f"{stream} is left out: much of it may have come from the cache. {cure}")
            continue
        if run.cores == 1:
            found.take("core_bandwidth", fact, run.label)
        if cores and (run.cores or 0) >= cores and run.id not in confined:
            found.take("memory_bandwidth", fact, run.label)
        else:
            partial.append(stream)
    if partial and "memory_bandwidth" not in found.node:
        cure = (
            f"Stream on all {counted(int(cores), 'core')}. Use -W N, which spreads the data too."
            if cores
            else "That needs a stream on all its cores, given together with the output of lscpu."
        )
        found.notes.append(f"{partial[0]} is not taken as the node's bandwidth. {cure}")
