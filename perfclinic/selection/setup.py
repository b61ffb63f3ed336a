"""What the benchmark's own runs state of how they were made. Files that disagree have all their say."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from perfclinic.model.call_tree import MPI
from perfclinic.model.facts import Run
from perfclinic.model.formatting import listed
from perfclinic.model.result import FileSummary
from perfclinic.model.setup import ASPECTS, Aspect, Detail, Setup, Stated
from perfclinic.readers.commands import CHORES, call_of, launcher_of
from perfclinic.readers.registry import title_of
from perfclinic.readers.tables.words import word_set
from perfclinic.selection.benchmark import BENCHMARK
from perfclinic.selection.identity import ANY, NUMBER, PROGRAM, SCRIPT, program_and_build, stated_by, wording
from perfclinic.selection.node import chosen_node
from perfclinic.selection.pool import grouped
from perfclinic.selection.selection import Selection

Values = dict[str, str]  # With the first place that states each.
Workloads = Sequence[Sequence[Run]]  # The benchmark, and those that are used with it.
Tools = Mapping[str, Sequence[str]]  # By file.

MOST_VALUES, MOST_LISTED = 6, 80
# These are lists, to which every run adds. Of the rest, a profile says only what no timing does.
LISTS: dict[Aspect, str] = {
    "parallel_models": ", ",
    "environment": "\n",
    "modules": " ",
    "libraries": ", ",
    "tools": ", ",
}
HOME = re.compile(r"(?<![\w.~/}-])(?:/(?:home\d?|Users)/[^/\s'\":]+|/root)(?![\w.-])")
OF_MPI = re.compile(r"(likwid-)?mpi.*|[op]rterun|ibrun")  # srun starts any program.
INLINE = re.compile(r"(python[\d.]*|julia|Rscript|perl) -[ce] ")
OF_THE_SHELL = CHORES | {"ulimit", "source", ".", "unset", "ml"}
NO_NAMES = word_set(
    "sh bash zsh wrap stdin interactive job jobs run test submit slurm pbs batch sbatch script bench "
    "benchmark scaling weak strong my cmd"
)


def setup_of(
    selection: Selection, undisputed: Selection, disputed: Collection[str], files: Iterable[FileSummary]
) -> Setup:
    """While several workloads have a claim to be the benchmark, only what all of them state alike."""
    tools = {file.name: file.tools for file in files}
    first, *others = (_stated(undisputed, each, tools) for each in _claimants(selection, disputed))
    agreed = (a for a in first if all(a in other and other[a].value == first[a].value for other in others))
    return Setup(tuple(first[aspect] for aspect in agreed))


def _claimants(selection: Selection, disputed: Collection[str]) -> list[Workloads]:
    if not selection.workloads:  # Runs that are all spoiled, or of a serial build, still say what was run.
        timings = [run for run in selection.found.pool.runs.values() if run.purpose == "scaling"]
        return [[runs] for runs in grouped(timings, lambda run: run.source.name).values()] or [[]]
    doubt = selection.doubts.get(BENCHMARK)
    claims = {*doubt.defaults, *disputed} if doubt and doubt.is_open else set()
    rivals: list[Workloads] = [[list(each.runs)] for each in selection.candidates if each.key in claims]
    if rivals[1:]:
        return rivals
    # A rubric may have taken one of several sweeps only to show its workings.
    doubts = (each for key, each in selection.doubts.items() if each.is_open and key != BENCHMARK)
    offered = {option.id for each in doubts for option in each.options}
    return [[list(each.runs) for each in selection.used if each.key not in offered]]


def _stated(selection: Selection, workloads: Workloads, tools: Tools) -> dict[Aspect, Stated]:
    runs = _successful([run for each in workloads for run in each])
    found = _values(selection, [run for run in runs if run.purpose == "scaling"], tools)
    profiled = _values(selection, [run for run in runs if run.purpose != "scaling"], tools)
    for aspect, values in profiled.items():
        if aspect in LISTS or not found[aspect]:
            found[aspect] = found[aspect] | {v: at for v, at in values.items() if v not in found[aspect]}
    node, _ = chosen_node(selection)
    if node and node.device and "processor" not in found:
        found["processor"] = {node.device: str(node.source)}
    first, *others = [_programs(_successful(each)) for each in workloads] or [{}]
    found["program"] = first or {name: at for each in others for name, at in each.items()} or _job(runs)
    return {aspect: _joined(aspect, found[aspect]) for aspect in ASPECTS if found[aspect]}


def _successful(runs: Sequence[Run]) -> Sequence[Run]:
    """A failed run may have had a mistyped command, so it speaks only where all have failed."""
    return [run for run in runs if not run.failure] or runs


def _values(selection: Selection, runs: Sequence[Run], tools: Tools) -> defaultdict[Aspect, Values]:
    found = defaultdict[Aspect, Values](dict)
    for run in runs:
        for aspect, value, line in (*run.setup, *_implied(selection, run, tools)):
            if aspect != "command" and value not in found[aspect]:
                found[aspect][value] = _place(run, line)
    found["command"] = _commands(runs)
    return found


def _place(run: Run, line: int | None = None) -> str:
    line = line or run.source.line
    return f"{run.source.name}, line {line}" if line else run.source.name


def _implied(selection: Selection, run: Run, tools: Tools) -> Iterator[Detail]:
    pool = selection.found.pool
    if run.device:
        yield Detail("gpu" if run.gpu_maker else "processor", run.device)
    paths = tree.paths if (tree := pool.trees.get(run.id)) else ()
    is_launched = run.command and OF_MPI.fullmatch(launcher_of(run.command))
    if is_launched or pool.value(run, "mpi_fraction") or any(path.activity in MPI for path in paths):
        yield Detail("parallel_models", "MPI")
    if any(path.region for path in paths):
        yield Detail("parallel_models", "OpenMP")
    if not (run.self_timed or run.tabulated or any(each.aspect == "tools" for each in run.setup)):
        title = title_of(run.format)
        yield from (Detail("tools", t) for t in tools.get(run.source.name, ()) if t.startswith(title))


def _with_commands(runs: Iterable[Run]) -> list[Run]:
    """One for each command and layout. A command that is stated for showing is the fuller one."""
    distinct: dict[object, Run] = {}
    for run in runs:
        if stated := next((each for each in run.setup if each.aspect == "command"), None):
            source = replace(run.source, line=stated.line or run.source.line)
            run = replace(run, command=stated.value, source=source)
        if run.command:
            distinct.setdefault((run.command, run.workers, run.ranks, run.nodes), run)
    return [run for run in distinct.values() if stated_by(run).keys() & {PROGRAM, SCRIPT}]


def _commands(runs: Sequence[Run]) -> Values:
    """Those that differ only in their counts are given once, as `measure` would take them."""
    commands: Values = {}
    # Some tools know only the name of the process, which is no command.
    whole = [run for run in _with_commands(runs) if run.command != call_of(run.command)[0]]
    for words, alike in grouped(whole, lambda run: tuple(NUMBER.split(run.command))).items():
        columns = zip(*(NUMBER.findall(run.command) for run in alike), strict=True)
        numbers = [_number_or_count(column, alike) for column in columns]
        if all(numbers):
            command = "".join(word + number for word, number in zip(words, [*numbers, ""], strict=True))
            commands[command] = _place(alike[0])
        else:
            commands |= {run.command: _place(run) for run in alike}
    return commands


def _number_or_count(numbers: Sequence[str], runs: Sequence[Run]) -> str:
    """Empty where they differ, and follow no count."""
    if len(set(numbers)) == 1:
        return numbers[0]
    counts = list(map(_counts, runs))
    return next((f"{{{name}}}" for name in counts[0] if list(numbers) == [c[name] for c in counts]), "")


def _counts(run: Run) -> dict[str, str]:
    counts = {"cores": run.workers, "ranks": run.ranks, "threads": run.threads, "nodes": run.nodes}
    counts |= {"ranks_per_node": (run.ranks or 0) // (run.nodes or 1), "size": round(run.size or 0)}
    return {name: str(count) for name, count in counts.items()}


def _programs(runs: Sequence[Run]) -> Values:
    """As it is stated, or else called, by timings first. Several builds of one program go by its own name."""
    details = ((each, run) for run in reversed(runs) for each in run.setup if each.aspect == "program")
    if stated := {each.value: _place(run, each.line) for each, run in details}:
        return stated
    called = [run for run in _with_commands(runs) if PROGRAM in stated_by(run)]
    timed = [run for run in called if run.purpose == "scaling"]
    names = {name: _place(run) for run in reversed(timed or called) if (name := _called_by(run.command))}
    return names if len(names) == 1 else {program_and_build(name)[0]: at for name, at in names.items()}


def _called_by(command: str) -> str:
    if INLINE.search(command):
        return ""
    names = (call_of(part)[0] for part in re.split("[;&]", command))
    return next((name for name in names if name and name not in OF_THE_SHELL), "")


def _job(runs: Sequence[Run]) -> Values:
    """The name of the script or job, if all have the same and it is a name."""
    jobs = {
        value if value.endswith("+") else wording(key, value): run  # sacct cuts long names with a plus.
        for run in reversed(runs)
        if not run.tabulated
        for key, value in stated_by(run).items()
        if key[0] == "job"
    }
    if len(jobs) != 1:
        return {}
    name, run = jobs.popitem()
    is_name = re.fullmatch(r"[\w.-]{2,40}", name) and not NO_NAMES.issuperset(
        re.split(r"[._-]", name.lower())
    )
    return {name: _place(run)} if is_name else {}


def _joined(aspect: Aspect, values: Values) -> Stated:
    texts = list(dict.fromkeys(HOME.sub("~", value) for value in values))
    if aspect == "date":
        text = " to ".join(dict.fromkeys((min(texts), max(texts))))
    elif aspect in LISTS:
        # A tool that one file gives with its version needs no second mention.
        texts = texts[: MOST_LISTED + 1]
        texts = [each for each in texts if not any(other.startswith(f"{each} ") for other in texts)]
        text = LISTS[aspect].join(
            _first(sorted(texts) if aspect == "parallel_models" else texts, MOST_LISTED)
        )
    elif aspect in ("command", "compiler_flags"):
        text = "\n".join(_first(texts, MOST_VALUES))
    elif aspect == "program":
        text = listed(sorted(texts), most=3)
    else:
        text = "; ".join(_first(texts, MOST_VALUES))
    by_file = {place.rpartition(", line ")[0] or place: place for place in reversed(values.values())}
    return Stated(aspect, text, "; ".join(_first(sorted(by_file.values()), 3)))


def _first(texts: Sequence[str], most: int) -> list[str]:
    return [*texts[:most], ANY] if texts[most:] else list(texts)
