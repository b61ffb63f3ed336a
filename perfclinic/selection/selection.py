"""The one selection made before scoring: the benchmark, the runs that count, and why the rest do not."""

from collections.abc import Collection, Iterator, Mapping

from perfclinic.model.facts import Run, derive
from perfclinic.model.result import Option
from perfclinic.model.verdicts import RUBRICS
from perfclinic.selection.benchmark import BENCHMARK, choose_benchmark
from perfclinic.selection.counters import counter_run, observed_rate, peak_rate
from perfclinic.selection.gpu_profiles import chosen_profiles
from perfclinic.selection.identity import PROGRAM, Identity, Request, conflict
from perfclinic.selection.io_runs import RANKS, io_run
from perfclinic.selection.kernels import kernels_of, ranked_profiles
from perfclinic.selection.node import node_figure
from perfclinic.selection.pool import Ambiguity, Pool
from perfclinic.selection.run_sets import folder_of
from perfclinic.selection.scaling import INTER, INTRA, Scaling
from perfclinic.selection.workloads import LINK, SEPARATE, Found, Workload

NODE_SIZE = "machine.cores_per_node"
LARGEST_NODE = 1024
COMMON_NODES = (128, 32, 40, 48, 64, 96, 112, 192)
MOST_OFFERS = 3
FEW_RANKS = 16  # A sweep within a node starts below this, and one over nodes does not.


def _may_span(runs: Collection[Run]) -> bool:
    """Some programs log their ranks alone, on however many nodes they ran."""
    counts = [run.workers for run in runs if run.self_timed and not run.nodes and (run.ranks or 1) > 1]
    return bool(counts) and (min(run.workers for run in runs) >= FEW_RANKS or max(counts) > max(COMMON_NODES))


class Selection(Pool):
    """The pool as one reading of the evidence leaves it. `assumed` answers doubts that nobody has settled.

    One that is `on_trial` is only scored, so it need not show rival workloads.
    """

    def __init__(
        self,
        found: Found,
        assumed: Mapping[str, str],
        within: Collection[str] | None = None,
        *,
        on_trial: bool = False,
    ) -> None:
        super().__init__(found.pool.method, found.pool.typed, found.pool, (), found.pool.chosen)
        self.found, self.assumed = found, assumed
        links = {key.removeprefix(LINK): value for key, value in assumed.items() if key.startswith(LINK)}
        self.workloads = found.workloads(links)
        self.why_left_out: dict[Workload, str] = {}
        self.other_programs: list[tuple[Workload, str]] = []  # With the benchmark's program.
        self._request = Request(self.typed)
        self._scaling = scaling = Scaling(self, found, self.workloads, self._node_size())
        self.benchmark, self.candidates, self.choices = choose_benchmark(
            self, scaling, self._request, found.earlier_benchmark
        )
        rivals = self.candidates if BENCHMARK in self.doubts and not on_trial else []
        self.cores = scaling.on_cores(self.benchmark, self._of_the_same_program(), rivals)
        self.nodes = scaling.on_nodes(self.benchmark, self._of_the_same_program(), rivals)
        self._ask_node_size()
        self.used = self._with_profiles(*self._timed())
        runs = [run for each in self.used for run in each.runs]
        runs += (*self.cores.problem.serial_runs, *self._of_the_machine())
        kept = {run.id: run for run in runs if within is None or run.id in within}
        self.keep(kept[run_id] for run_id in found.pool.runs if run_id in kept)
        self.counters, choices = counter_run(self)
        self.observed, self.peak = observed_rate(self, self.counters, choices), peak_rate(self)
        self.gpu = chosen_profiles(self)
        self.gpu_profiles = ranked_profiles(self, self.gpu)
        self.kernels = kernels_of(self, self.gpu_profiles)
        self.io, self.io_choices = io_run(self)
        self.io_ranks = self.doubt(RANKS)

    def citing_with(self, other: Pool) -> "Selection":
        self.cited, self.figures, self.rivals = other.cited, other.figures, other.rivals
        return self

    def _node_size(self) -> float | None:
        if node := node_figure(self.found.pool, "cores_per_node"):
            return node.value
        if not (answer := self.settled(NODE_SIZE)).isdecimal() or not 0 < len(answer.lstrip("0")) < 6:
            return None
        self.answered.append(
            derive("cores_per_node", int(answer), f"{answer} cores, as the assessor answered", [])
        )
        return int(answer)

    def _ask_node_size(self) -> None:
        runs = [run for group in self.cores.problem.groups for run in group.runs]
        largest = max((run.workers for run in runs), default=0)
        because = f"no node has {largest:,} cores, so these runs span nodes of unknown size"
        if largest <= LARGEST_NODE:
            because = "the logs do not state their nodes, and runs on so many ranks may span several"
        self.cores.may_span_nodes = (largest > LARGEST_NODE or _may_span(runs)) and not self._scaling.node
        if self.cores.may_span_nodes or self.answered:
            sizes = sorted({*COMMON_NODES, *(round(fact.value) for fact in self.answered)})
            options = [Option("unknown", "Not known"), *(Option(str(n), f"{n} cores") for n in sizes)]
            doubt = Ambiguity(
                NODE_SIZE,
                label="Cores of a node",
                options=options,
                why="No evidence describes the node.",
                rubrics=(INTRA, INTER),
                question="How many physical cores does a node have?",
                because=because,
                is_open=False,
                needed_by=INTRA,
            )
            self.cores.choices.append(self.doubt(doubt))

    def _is_ruled_out(self, workload: Workload) -> bool:
        """The assessor's choice outranks the request."""
        chosen = self.benchmark and self._request.rules_out(self.benchmark.identity)
        return not chosen and self._request.rules_out(workload.identity)

    def _timed(self) -> tuple[list[Workload], Identity]:
        """The benchmark and the sweeps taken with it so far, and all that they state, the benchmark first."""
        timed = list(dict.fromkeys(filter(None, [self.benchmark, *self._scaling.used])))
        return timed, {key: value for each in reversed(timed) for key, value in each.identity.items()}

    def _of_the_same_program(self) -> list[Workload]:
        """The sweep over nodes has an input, a build and a job's name of its own as a matter of course."""
        _, known = self._timed()
        others = (each for each in self.workloads if each is not self.benchmark and not each.is_separate)
        return [w for w in others if not (self._is_ruled_out(w) or conflict(known, w.identity, "program"))]

    def _with_profiles(self, timed: list[Workload], stated: Identity) -> list[Workload]:
        """Adds whatever conflicts with none of what is used already, profiles before stray timings."""
        used, known = list(timed), [{**stated, **each.identity} for each in timed] or [{}]
        counts = {count for each in timed for count in each.counts}
        for each in sorted((w for w in self.workloads if w not in timed), key=lambda w: bool(w.counts)):
            fits = not all(conflict(identity, each.identity) for identity in known)
            is_rival = len(each.counts) > 1 or bool(each.counts & counts)
            if why := self._why_not(each, known[0], fits=fits, is_rival=is_rival):
                self.why_left_out[each] = why
            else:
                used.append(each)
                for identity in known:
                    identity |= {key: value for key, value in each.identity.items() if key not in identity}
        return used

    def _why_not(self, workload: Workload, known: Identity, *, fits: bool, is_rival: bool) -> str:
        if workload.is_separate:
            return "The assessor keeps it apart."
        key = None if fits else conflict(known, workload.identity)
        if self._is_ruled_out(workload):
            key, known = PROGRAM, {PROGRAM: self._request.programs[0], **known}
        if key and key[0] == "program":
            self.other_programs.append((workload, known[key]))
        if key:
            part = "program" if key[0] == "job" else key[0]
            where = "" if key[1] == "command" else f" ({key[1]})"
            why = f"It is of another {part}{where}: {workload.identity[key]}, not {known[key]}."
        else:
            why = "Nothing shows that it is of the benchmark's workload." if is_rival else ""
        if why:
            self._offer_to_join(workload, why)
        return why

    def _offer_to_join(self, workload: Workload, why: str) -> None:
        rubrics = [
            name
            for name, runs in ((INTRA, self.cores.problem.groups), (INTER, self.nodes.series))
            if not runs
        ]
        rubrics = [name for name in rubrics if len(self._scaling.counts(name, workload)) > 1]
        if any(run.purpose != "scaling" for run in workload.runs):
            rubrics += [name for name in RUBRICS if name not in (INTRA, INTER)]
        if self.benchmark and rubrics and sum(key.startswith(LINK) for key in self.doubts) < MOST_OFFERS:
            options = [
                Option(SEPARATE, "No: leave it out"),
                Option(self.benchmark.key, "Yes: it is the same"),
            ]
            doubt = Ambiguity(
                LINK + workload.key,
                label=f"{workload.title} as the benchmark's",
                options=options,
                why=why,
                rubrics=tuple(rubrics),
                question=f"Is {workload.title} a run of the benchmark after all? {why}",
                because="the only evidence for it is of another workload than the benchmark",
                is_open=False,
            )
            self.doubt(doubt)

    def _of_the_machine(self) -> Iterator[Run]:
        """Those that lie with another workload's timings count only where the benchmark has none."""
        own = {folder for each in self.used for part in each.sets for folder in part.folders}
        foreign = self.found.homes.keys() - own
        kinds = {run.format for run in self.found.of_machine if folder_of(run) not in foreign}
        return (
            run for run in self.found.of_machine if folder_of(run) not in foreign or run.format not in kinds
        )
