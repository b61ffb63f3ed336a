"""Picks the runs of the two scaling rubrics from among the workloads that may go with the benchmark."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from perfclinic.model.facts import Part, Run
from perfclinic.model.formatting import listed
from perfclinic.model.result import Choice, Option
from perfclinic.selection.core_runs import CoreRuns, lend_serial_time, problem_of, series_of
from perfclinic.selection.identity import APPLICATION, PROGRAM, conflict, stated_by
from perfclinic.selection.pool import MOST_OPTIONS, Ambiguity, Pool, grouped
from perfclinic.selection.series import Group, configurations, spans_nodes, split_by_layout
from perfclinic.selection.sweeps import Shape, Sweeps, sign_of_weak_scaling, sweeps_of
from perfclinic.selection.workloads import Found, Workload

INTRA, INTER = "intra_node", "inter_node"
UNITS = {INTRA: "core", INTER: "node"}
WEAK = Option("weak", "Weak scaling: the problem changes with the count")
STRONG = Option("strong", "Strong scaling: the problem is the same throughout")
APART = Option("apart", "No: they are different workloads")
TOGETHER = Option("together", "Yes: they are one series")
MOST_RIVALS = 6
WEAK_IN_PROSE = re.compile(r"weak[ _-]scal", re.IGNORECASE)

# Every reading of the evidence asks for them again.
_SWEEPS: WeakKeyDictionary[Workload, dict[float | None, Sweeps]] = WeakKeyDictionary()


@dataclass
class NodeRuns:
    runs: list[Run] = field(default_factory=list)
    series: list[tuple[Group, str]] = field(default_factory=list)  # With its kind: sized, weak or strong.
    rivals: list[tuple[Group, str]] = field(default_factory=list)
    kind_is_open: bool = False
    unrelated: list[Group] = field(default_factory=list)  # Until the assessor says otherwise.
    choices: list[Choice] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def _sweeps(pool: Pool, workload: Workload, node: float | None) -> Sweeps:
    known = _SWEEPS.setdefault(workload, {})
    if node not in known:
        known[node] = sweeps_of(pool, [workload], node)
    return known[node]


def _is_one_problem(group: Group) -> bool:
    """A program states its problem in its log. A command or a column may stay the same while that grows."""
    timed = [run for run in group.runs if not run.failure]
    problems = {frozenset(trait for trait in run.traits if trait.part == "input") for run in timed}
    is_stated = all(APPLICATION in stated_by(run) for run in timed)
    return is_stated and len(problems) == 1 and all(problems)


class Scaling:
    def __init__(self, pool: Pool, found: Found, workloads: Sequence[Workload], node: float | None) -> None:
        self.pool, self.found, self.node = pool, found, node
        self.sweeps = {each: _sweeps(found.pool, each, node) for each in workloads}
        self.used: list[Workload] = []
        self.shapes = {group: shape for each in self.sweeps.values() for group, shape in each.within.items()}
        self.absurd = [group for group, shape in self.shapes.items() if shape.is_absurd]
        if len(self.absurd) == len(self.shapes):
            self.absurd = []
        text = f"{pool.typed.get('code.benchmark', '')} {pool.typed.get('code.run_instructions', '')}"
        requested = pool.typed.get("inter_node.scaling") == WEAK.id or bool(WEAK_IN_PROSE.search(text))
        requested = requested and not any(sweeps.across for sweeps in self.sweeps.values())
        self.weak = {
            g: why for g, shape in self.shapes.items() if (why := self._why_weak(g, shape, requested))
        }

    def _why_weak(self, group: Group, shape: Shape, requested: bool) -> str:
        kind = self.pool.settled(f"{INTRA}.scaling")
        if shape.sizes_grow:
            return f"the problem size in {group.name} grows with the cores"
        sign = "" if kind == STRONG.id else sign_of_weak_scaling(group, shape, requested=requested)
        if not sign and kind == WEAK.id and shape.is_flat:
            return f"the assessor says that {group.name} is weak scaling"
        return sign

    def groups(self, rubric: str, workload: Workload) -> list[Group]:
        sweeps = self.sweeps[workload]
        if rubric == INTER:
            return sweeps.across
        return [group for group in sweeps.within if group not in self.weak and group not in self.absurd]

    def counts(self, rubric: str, workload: Workload) -> set[int]:
        return {count for group in self.groups(rubric, workload) for count in group.counts[UNITS[rubric]]}

    def on_cores(
        self, benchmark: Workload | None, others: Sequence[Workload], rivals: Sequence[Workload]
    ) -> CoreRuns:
        runs = CoreRuns()
        taken, shown = self._take(INTRA, benchmark, others, rivals, runs.choices)
        known = identity = {key: value for each in reversed(taken) for key, value in each.identity.items()}
        near = []
        for each in dict.fromkeys(filter(None, [benchmark, *taken, *others])):
            if each in (benchmark, *taken) or not conflict(known, each.identity, "program"):
                near.append(each)
                known = each.identity | known if self._has_weak(each) else known
        runs.weak = [group for each in near for group in self.sweeps[each].within if group in self.weak]
        runs.why_weak = self.weak[runs.weak[0]] if runs.weak else ""
        self.used += [each for each in near if self._has_weak(each) and not self.groups(INTRA, each)]
        runs.unplaced = [run for each in taken or near for run in self.sweeps[each].unplaced]
        runs.remarks = [remark for each in taken for remark in self.sweeps[each].remarks]
        runs.remarks += [
            f"{g.name} is left out: its figures fall far too fast to be runtimes." for g in self.absurd
        ]
        groups = [group for each in taken for group in self.groups(INTRA, each)]
        self._offer_kind(runs, groups)
        runs.problem = problem_of(self.pool, groups)
        runs.rivals = [series_of(self.groups(INTRA, each)) for each in shown] + runs.problem.other_sizes
        lend_serial_time(self.pool, runs.problem, identity, self.found)
        return runs

    def _has_weak(self, workload: Workload) -> bool:
        return any(group in self.weak for group in self.sweeps[workload].within)

    def _offer_kind(self, runs: CoreRuns, fixed: Sequence[Group]) -> None:
        doubted = [group for group in runs.weak if not self.shapes[group].sizes_grow]
        if doubted or self.pool.settled(f"{INTRA}.scaling") or any(self.shapes[g].is_flat for g in fixed):
            why = f"That is because {runs.why_weak}." if doubted else "Nothing says that it grows."
            doubt = Ambiguity(
                f"{INTRA}.scaling",
                label="Kind of scaling",
                options=[WEAK, STRONG] if doubted else [STRONG, WEAK],
                why=why,
                rubrics=(INTRA,) if doubted else (),
                question="Was the problem the same on every core count?",
                because=f"{runs.why_weak}, and this rubric needs a fixed problem",
                is_open=False,
            )
            runs.choices.append(self.pool.doubt(doubt))

    def on_nodes(
        self, benchmark: Workload | None, others: Sequence[Workload], rivals: Sequence[Workload]
    ) -> NodeRuns:
        runs = NodeRuns()
        taken, shown = self._take(INTER, benchmark, others, rivals, runs.choices)
        sweeps = sweeps_of(self.pool, taken, self.node) if len(taken) != 1 else self.sweeps[taken[0]]
        runs.remarks += sweeps.remarks
        groups = self._node_series(sweeps, runs)
        groups = self._without_unrelated(groups, runs)
        kinds = {group: self._kind(group) for group in groups}
        kind = WEAK.id
        if unknown := [group for group in groups if not kinds[group]]:
            names = listed([group.name for group in unknown])
            options = [STRONG, WEAK] if self._falls(unknown[0]) else [WEAK, STRONG]
            doubt = Ambiguity(
                f"{INTER}.scaling",
                label="Kind of scaling",
                options=options,
                why="No sizes are given; the times fit this best.",
                rubrics=(INTER,),
                question=f"Did the problem grow with the nodes in {names}?",
                because="weak and strong scaling give different verdicts, and nothing says which this is",
            )
            runs.choices.append(choice := self.pool.doubt(doubt))
            kind, runs.kind_is_open = choice.chosen, not choice.by_assessor
        runs.series = [(group, kinds[group] or kind) for group in groups]
        others_series = (g for each in shown for g in self._node_series(self.sweeps[each], NodeRuns()))
        runs.rivals = [(group, self._kind(group) or kind) for group in others_series]
        return runs

    def _without_unrelated(self, groups: list[Group], runs: NodeRuns) -> list[Group]:
        """Whether weak or strong, any two jobs make a curve, so nothing in the times can vouch for them."""
        if not (doubted := [group for group in groups if group.may_be_unrelated]):
            return groups
        names = listed([group.name for group in doubted])
        doubt = Ambiguity(
            f"{INTER}.jobs",
            label="Jobs without names",
            options=[APART, TOGETHER],
            why="Their summaries name neither job nor program.",
            rubrics=(INTER,),
            question=f"Are the jobs in {names} all runs of the benchmark?",
            because=f"the jobs in {names} have no names, and may have nothing to do with each other",
            is_open=False,
        )
        runs.choices.append(choice := self.pool.doubt(doubt))
        runs.unrelated = [] if choice.chosen == TOGETHER.id else doubted
        return [group for group in groups if group not in runs.unrelated]

    def _node_series(self, sweeps: Sweeps, runs: NodeRuns) -> list[Group]:
        groups = []
        for table in sweeps.across:
            if not spans_nodes(table.runs):
                runs.remarks.append(f"{table.name} has only one node count, so it shows no scaling.")
                continue
            # A failed run still counts as the fullest, so that a half-empty node never becomes the baseline.
            alike = grouped(
                (r for r in table.runs if r.nodes), lambda r: (r.nodes, r.size if r.nodes != 1 else None)
            )
            most = {key: max(run.workers for run in each) for key, each in alike.items()}
            fullest = tuple(run for key, each in alike.items() for run in each if run.workers == most[key])
            runs.runs += fullest
            if any(run.workers < most[key] for key, each in alike.items() if key[0] != 1 for run in each):
                runs.remarks.append(
                    f"Where {table.name} has several core counts on as many nodes, the fullest is used."
                )
            groups += split_by_layout(replace(table, runs=fullest), lambda run: (run.nodes, run.size))
        return [group for group in groups if len(group.counts["node"]) > 1]

    def _kind(self, group: Group) -> str:
        if all(run.size for run in group.runs if not run.failure):
            return "sized"
        contradicted = group.named == WEAK.id and self._falls(group)
        stated = ("" if contradicted else group.named) or (STRONG.id if _is_one_problem(group) else "")
        return str(self.pool.typed.get("inter_node.scaling", stated))

    def _falls(self, group: Group) -> bool:
        """Too far for weak scaling."""
        times = [at.time.value for at in configurations(self.pool, group.runs, "node")]
        return bool(times) and times[0] / min(times) > self.pool.method.limit("unclear_scaling")

    def _take(
        self,
        rubric: str,
        benchmark: Workload | None,
        others: Sequence[Workload],
        rivals: Sequence[Workload],
        choices: list[Choice],
    ) -> tuple[list[Workload], list[Workload]]:
        """The workloads whose runs the rubric uses, and those to show beside them."""
        holders = [each for each in others if self.groups(rubric, each)]
        if benchmark and self.groups(rubric, benchmark):
            main = benchmark
        elif not holders:
            return [], []
        elif len(holders) == 1:
            main, rivals = holders[0], ()
        else:
            options = [Option(each.key, each.title) for each in holders[:MOST_OPTIONS]]
            doubt = Ambiguity(
                f"{rubric}.workload",
                label="Runs used",
                options=options,
                why="They have the most counts.",
                rubrics=(rubric,),
                question="Which of these are the benchmark's runs?",
                because="the workloads that were timed give different verdicts",
            )
            choices.append(choice := self.pool.doubt(doubt))
            main = next(each for each in holders if each.key == choice.chosen)
            rivals = () if choice.by_assessor else holders
        taken = [main, *self._continuations(rubric, main, holders, choices)]
        self.used += taken
        shown = [each for each in rivals if each not in taken and len(self.counts(rubric, each)) > 1]
        return taken, shown[:MOST_RIVALS]

    def _continuations(
        self, rubric: str, main: Workload, holders: Sequence[Workload], choices: list[Choice]
    ) -> list[Workload]:
        """Runs on other counts, of which nothing shows whether they are of the same workload."""
        counts, more = self.counts(rubric, main), []
        for each in holders:
            # Within one file or folder, a changing option or label need not be another problem.
            parts: tuple[Part, ...] = ()
            if each.sets[0].place == main.sets[0].place:
                parts = ("program",) if PROGRAM in main.identity else ("program", "job")
            own = self.counts(rubric, each)
            is_alike = each.sets[0].runs[0].piece == main.sets[0].runs[0].piece
            if (
                own
                and is_alike
                and counts.isdisjoint(own)
                and not conflict(main.identity, each.identity, *parts)
            ):
                counts |= own
                more.append(each)
        if not more:
            return []
        names = listed([each.title for each in more], most=3)
        doubt = Ambiguity(
            f"{rubric}.joined",
            label=f"{names} as part of the series",
            options=[APART, TOGETHER],
            why="They share no count, so nothing shows it.",
            rubrics=(rubric,),
            question=f"Do {main.title} and {names} time the same workload?",
            because="runs on different counts may or may not be of one workload",
            defaults=(APART.id,),
        )
        choices.append(choice := self.pool.doubt(doubt))
        return more if choice.chosen == TOGETHER.id else []
