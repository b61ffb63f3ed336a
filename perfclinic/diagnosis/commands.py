"""Chooses the tool that fits the case, and writes its commands for the user's own program."""

import re
from functools import cached_property
from typing import NamedTuple

from decision_trees.graph import OF_THE_MACHINE, Graph, Need, Question, Tool
from perfclinic.model.facts import Run
from perfclinic.readers.commands import program_of, statements_in
from perfclinic.selection.case import ruled_out, runs_of_the_code
from perfclinic.selection.own_command import OwnCommand, own_command, quoted
from perfclinic.selection.sampled_runs import needs_a_longer_run
from perfclinic.selection.selection import Selection

PROGRAM = re.compile(r"(mpirun -np P |mpiexec -n P )?((?:(?!mpiexec -n P ).)*?)(\./app|python app\.py)(?!\S)")
IN_PROSE = re.compile(r"(?<= )\./app(?=[);]|\.?$|\. )")
COUNT = re.compile(r"\b(P|THREADS|WORKERS|CORES)\b")
SWEEP = "perfclinic diagnose --out results"
LONGER_RUN = "A longer run, on an input that takes a few seconds"
NO_TOOL = "None of the graph's tools can tell more of this code. Answer it from what you know of the source."


class Advice(NamedTuple):
    tool: str = ""
    commands: tuple[str, ...] = ()
    obstacle: str = ""  # Why there is no tool.
    is_sweep: bool = False  # One run of it answers many questions.


class Example(NamedTuple):
    """A run to repeat under a tool."""

    command: OwnCommand
    run: Run | None = None

    @property
    def workers(self) -> int:
        return self.run.workers if self.run else 0

    @property
    def ranks(self) -> int:
        return (self.run and self.run.ranks) or 0

    @property
    def threads(self) -> int:
        return (self.run and self.run.threads) or 0

    @property
    def nodes(self) -> int:
        return (self.run and self.run.nodes) or 1


class Commands:
    def __init__(self, pool: Selection) -> None:
        self._pool = pool

    @cached_property
    def ruled_out(self) -> frozenset[Need]:
        return ruled_out(self._pool)

    def advice(self, graph: Graph, question: Question) -> Advice:
        unmet = [(tool, graph.needs_of(tool) & self.ruled_out) for tool in question.tools]
        if any(needs == {"no-profile-yet"} for _, needs in unmet) and needs_a_longer_run(self._pool):
            return Advice(LONGER_RUN, (self._sweep(f"{SWEEP} -- ./app"),), is_sweep=True)
        if tool := next((tool for tool, needs in unmet if not needs), None):
            templates = self._templates(graph, tool)
            commands = tuple(self.fitted(template, graph.id) for template in templates)
            return Advice(tool.name, commands, is_sweep=any(c.startswith(SWEEP) for c in commands))
        elsewhere = [(tool, needs) for tool, needs in unmet if needs <= OF_THE_MACHINE.keys()]
        if elsewhere:
            return Advice(obstacle=_on_another_machine(*min(elsewhere, key=lambda each: len(each[1]))))
        return Advice(obstacle=NO_TOOL if unmet else "")

    def fitted(self, template: str, graph: str) -> str:
        """A template without a launcher is for one process."""
        if template.startswith(SWEEP):
            return self._sweep(template)
        found = PROGRAM.search(template, max(0, template.find("mpiexec -n P ")))
        is_launched = bool(found and found[1]) or template.startswith("likwid-mpirun")
        example = self._example(graph, is_launched=is_launched)
        if not found:
            return _counted(template, example)
        before, tool, after = (
            _counted(text, example) for text in (template[: found.start()], found[2], template[found.end() :])
        )
        generic = "" if "ranks" in self.ruled_out else _counted(found[1] or "", example)
        if not example:
            return before + generic + tool + found[3] + after
        own = example.command
        if found[1]:
            starts_itself = example.run is not None and example.run.purpose == "scaling" and example.workers
            launcher = quoted(own.launcher) or ("" if starts_itself else generic.strip())
        else:
            launcher = "" if is_launched else quoted(own.launcher_for("1"))
        parts = (quoted(self._variables(example)), before, launcher, tool)
        return "".join(f"{part.strip()} " for part in parts if part) + quoted(own.program) + after

    def in_prose(self, text: str) -> str:
        """A rubric's next step names its tool for one process."""
        example = self._example("core", is_launched=False) if IN_PROSE.search(text) else None
        return IN_PROSE.sub(lambda _: quoted(example.command.program), text) if example else text

    def _templates(self, graph: Graph, tool: Tool) -> list[str]:
        recipe = graph.recipe_of(tool)
        without_ranks = recipe.without_ranks if recipe and "ranks" in self.ruled_out else ()
        return [*(without_ranks or (recipe.commands if recipe else ())), *tool.commands]

    @cached_property
    def _examples(self) -> list[Example]:
        """The fewest workers first. Timings have the launcher, which a profiler inside a rank never sees."""
        runs = [run for run in runs_of_the_code(self._pool) if run.command and not run.serial]
        if not runs:  # Runs that were spoiled or failed still show how the program is started.
            left_out = [
                r for r in self._pool.found.pool.runs.values() if r.purpose == "scaling" and r.command
            ]
            is_one_program = len({program_of(run.command) for run in left_out}) == 1
            runs = left_out if is_one_program and not self._pool.why_left_out else []
        distinct = {(run.command, run.purpose, run.workers, run.ranks): run for run in runs}.values()
        found = [Example(own, run) for run in distinct if (own := own_command(run.command))]
        timed = [each for each in found if each.run and each.run.purpose == "scaling"]
        stated = own_command(self._pool.typed.get("code.run_instructions", ""))
        if not found and stated and "/" in stated.program[0]:  # The field may also hold a sentence.
            return [Example(stated)]
        return sorted(timed or found, key=lambda each: each.workers)

    def _example(self, graph: str, *, is_launched: bool) -> Example | None:
        if not (examples := self._examples):
            return None
        if graph == "intra_node":
            examples = [each for each in examples if each.nodes == 1] or examples
            if not is_launched:
                examples = [each for each in examples if each.ranks <= max(1, examples[0].ranks)]
            series = self._pool.scored_series.get(graph)
            trouble = series.p80 if series else examples[-1].workers
            return next((each for each in examples if each.workers > trouble), examples[-1])
        if graph in ("core", "gpu") and not is_launched:
            return examples[0]
        return examples[-1] if is_launched or not examples[-1].command.launcher else examples[0]

    def _variables(self, example: Example) -> list[str]:
        """With the number of threads, unless the command has a way of its own to set it."""
        own, models = example.command, set(self._pool.typed.get("code.parallel_models", ()))
        is_told = any(each.command.program != own.program for each in self._examples) or any(
            statement.name in ("threads", "ranks")
            for statement in statements_in(quoted([*own.variables, *own.program]))
        )
        if is_told or not example.threads or (models and not models & {"OpenMP", "other"}):
            return own.variables
        return [*own.variables, f"OMP_NUM_THREADS={example.threads}"]

    def _sweep(self, template: str) -> str:
        """Perfclinic fills in the counts, so they become placeholders again."""
        examples = [each for each in self._examples if each.nodes == 1] or self._examples
        has_ranks = "one-process" in self.ruled_out
        if not examples:
            return f"{SWEEP} -- mpirun -n {{cores}} ./app" if has_ranks else template
        narrow, wide = examples[0], examples[-1]
        own, is_hybrid = wide.command, wide.ranks > 1 and wide.threads > 1
        count = "{ranks}" if is_hybrid else "{cores}"
        launcher = own.launcher_for(count if has_ranks else "1")
        if has_ranks and not launcher and not (wide.run and wide.run.purpose == "scaling"):
            launcher = ["mpirun", "-n", count]
        variables = [word for word in own.variables if not word.startswith("OMP_NUM_THREADS=")]
        variables = _with_placeholders(variables, narrow.command.variables, wide, narrow)
        program = _with_placeholders(own.program, narrow.command.program, wide, narrow)
        words = [*(["env", *variables] if variables else []), *launcher, *program]
        return f"{SWEEP}{f' --threads {wide.threads}' if is_hybrid else ''} -- {quoted(words)}"


def _with_placeholders(words: list[str], others: list[str], wide: Example, narrow: Example) -> list[str]:
    """Where the words of two runs differ just as their counts do."""
    if len(words) != len(others):
        return words
    counts = (("{cores}", wide.workers, narrow.workers), ("{ranks}", wide.ranks, narrow.ranks))

    def general(word: str, other: str) -> str:
        for placeholder, many, few in counts:
            candidate = re.sub(rf"(?<!\d){many}(?!\d)", placeholder, word)
            if word != other and candidate.replace(placeholder, str(few)) == other:
                return candidate
        return word

    return [general(word, other) for word, other in zip(words, others, strict=True)]


def _counted(text: str, example: Example | None) -> str:
    if not (example and example.workers):
        return text
    threads = example.threads or (example.workers // example.ranks if example.ranks else example.workers)
    counts = {
        "P": str(example.ranks or example.workers),
        "THREADS": str(threads),
        "WORKERS": str(example.workers),
        "CORES": f"N:0-{threads - 1}" if threads > 1 else "N:0",  # LIKWID then takes physical cores first.
    }
    return COUNT.sub(lambda found: counts[found[1]], text)


def _on_another_machine(tool: Tool, needs: frozenset[Need]) -> str:
    lacking = " and ".join(words for need, words in OF_THE_MACHINE.items() if need in needs)
    return f"This machine cannot measure it. {tool.name.partition(',')[0]} could, on one with {lacking}."
