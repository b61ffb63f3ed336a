"""What each count gains and costs, and the count to run on."""

from perfclinic.model.facts import Fact, Term
from perfclinic.model.formatting import counted, percent
from perfclinic.model.insights import COUNT_TO_RUN_ON, Row, Statement, Table
from perfclinic.model.verdicts import exceeds, reaches
from perfclinic.rubrics.insights.wording import Part, gain_beside, on, rounded, speed_up, spoken
from perfclinic.rubrics.scaling.curves import Curve, Step
from perfclinic.rubrics.scaling.summaries import Baseline
from perfclinic.selection.node import node_figure
from perfclinic.selection.pool import Pool

# A larger count than the efficient one is advised if it multiplies the speed by so much more than the cost:
# by a little where it holds the method's lower efficiency, and by a lot where it does not.
WORTH_IT, BARGAIN = 1.1, 2
FEWEST_HOURS = 0.01  # Under this, costs read better in seconds.


class Costs:
    def __init__(self, pool: Pool, curve: Curve) -> None:
        self.pool, self.curve, self.steps = pool, curve, curve.counted
        self.node = node_figure(pool, "cores_per_node") if curve.unit == "node" else None
        # Whole nodes are paid for, however many of their cores a run uses.
        widths = {step.at.runs[0].workers / step.p for step in self.steps}
        self.width = self.node.value if self.node else widths.pop() if len(widths) == 1 else 0
        if not self.node and any(not (s.at.runs[0].cores or s.at.runs[0].threads) for s in self.steps):
            self.width = 1 if curve.unit == "core" else 0  # A rank may have several cores.
        least = min(step.p * (self.width or 1) * _runtime(step) for step in self.steps)
        self.in_hours = least >= FEWEST_HOURS * 3600
        self.noun = f"{'core' if self.width else 'node'}-{'hours' if self.in_hours else 'seconds'}"
        self.piece = next((step.at.runs[0].piece for step in self.steps), "")

    def of(self, step: Step) -> Fact:
        at, width = step.at, self.width or 1
        factor = f" × {counted(f'{width:g}', 'core')}" if self.curve.unit == "node" and self.width else ""
        return self.pool.derive(
            self.noun.replace("-", "_"),
            step.p * width * at.time.value / (3600 if self.in_hours else 1),
            f"{self.curve.unit}s{factor} × runtime" + (" ÷ 3600 s" if self.in_hours else ""),
            [at.count, at.time, *filter(None, [self.node])],
            at.label,
        )

    def table(self, baseline: Baseline | None = None) -> Table:
        """The baseline is the score's: the first count, unless one is given."""
        pool, curve, rows = self.pool, self.curve, []
        base = baseline or Baseline(self.steps[0].at.time, self.steps[0].p)
        over = counted(base.p, curve.unit) if base.p else "the serial build"
        for step in self.steps:
            cells: list[Term] = [rounded(pool, step.at.time)]
            if curve.is_fixed:
                time, how = step.at.time, f"runtime {'on' if base.p else 'of'} {over} ÷ runtime"
                parents = list(dict.fromkeys([base.time, time]))
                gain = pool.derive(
                    "measured_speed_up", base.time.value / time.value, how, parents, step.at.label
                )
                cells.append(gain_beside(pool, gain, base.time, time))
            cells += [pool.term(step.efficiency), rounded(pool, self.of(step))]
            rows.append(Row(str(step.p), tuple(cells)))
        columns = ["Runtime", "Speed-up", "Efficiency", self.noun.capitalize()]
        title, note = "Speed-up and cost", f"Speed-up is over {over}."
        if not base.p:
            note = f"Speed-up is over {over}, which takes {rounded(pool, base.time).text}."
        if not curve.is_fixed:
            columns.remove("Speed-up")
            title, note = "Cost", "The problem grows with the count, so no count is the one to run on."
        if self.piece:
            note += f" Runtime and cost are those of one {self.piece}, worked out from the rates."
        return Table("cost", title, f"{curve.unit.capitalize()}s", tuple(columns), tuple(rows), note)

    def chosen(self) -> Step:
        """The fastest count that is efficient, unless a larger one is clearly the better buy."""
        efficient = self._efficient()
        if self._is_charged_whole():
            return self._fastest()

        def is_better(step: Step) -> bool:
            margin = WORTH_IT if reaches(step.efficiency.value, self.pool.method.efficiency_low) else BARGAIN
            return step.p > efficient.p and _value_for_money(step) >= margin * _value_for_money(efficient)

        return max(filter(is_better, self.steps), key=_value_for_money, default=efficient)

    def _efficient(self) -> Step:
        """Where no count holds the efficiency, the one that comes nearest."""
        holding = [s for s in self.steps if reaches(s.efficiency.value, self.pool.method.efficiency_high)]
        return min(holding, key=_runtime) if holding else max(self.steps, key=lambda s: s.efficiency.value)

    def _fastest(self) -> Step:
        """The smallest count that is as fast as any, but for noise."""
        least = min(map(_runtime, self.steps)) * (1 + self.pool.method.limit("noise"))
        return next(step for step in self.steps if not exceeds(_runtime(step), least))

    def _is_charged_whole(self) -> bool:
        """A code that is run on several nodes is given whole ones."""
        return self.curve.unit == "core" and any((run.nodes or 1) > 1 for run in self.pool.runs.values())

    def count_to_run_on(self, serial: Fact | None = None) -> Statement:
        """`serial` is the runtime of a serial build of the same problem."""
        pool, chosen, efficient = self.pool, self.chosen(), self._efficient()
        where = "Within a node" if self.curve.unit == "core" else "Across nodes"
        title = f"{where}, run on {on(self.curve, chosen)}{self._layout(chosen)}"
        quickest = min(self.steps, key=_runtime)
        if serial and not exceeds(serial.value / _runtime(quickest), 1 + pool.method.limit("noise")):
            title = f"{where}, run the serial build"
            parts: list[Part] = ["It takes ", rounded(pool, serial), ", and the parallel build at best "]
            parts += [rounded(pool, quickest.at.time), f", on {on(self.curve, quickest)}."]
        elif chosen.p > efficient.p:
            parts = self._beyond(efficient, chosen)
        else:
            parts = [self._merit(chosen), *self._time_and_cost(chosen), ". ", *self._against(chosen)]
        return Statement(COUNT_TO_RUN_ON, title, pool.terms(*parts), is_headline=True)

    def _layout(self, step: Step) -> str:
        run = step.at.runs[0]
        if self.curve.unit == "node" or min(run.ranks or 1, run.threads or 1) == 1:
            return ""
        return f", as {run.ranks} ranks of {run.threads} threads"

    def _merit(self, step: Step) -> str:
        limit = self.pool.method.efficiency_high
        if not reaches(step.efficiency.value, limit):
            return f"No count holds {percent(limit)} efficiency. This one takes "
        if step is self.steps[0] or step is not self._efficient():
            return "It takes "
        return f"It is the fastest count that holds {percent(limit)} efficiency. It takes "

    def _beyond(self, efficient: Step, chosen: Step) -> list[Part]:
        gain, dearer = self._gain_and_cost(efficient, chosen)
        fewer = on(self.curve, efficient)
        parts: list[Part] = ["That is ", gain, f" as fast as {fewer}: ", rounded(self.pool, chosen.at.time)]
        parts += [" against ", rounded(self.pool, efficient.at.time), ". "]
        if self._is_charged_whole():
            parts.append("A node that is allocated whole costs the same by the hour, however many of its ")
            return [
                *parts,
                "cores work. Where only the cores used are charged, it costs ",
                dearer,
                " as much.",
            ]
        return [*parts, "It costs ", dearer, f" as much, so keep to {fewer} if cost matters more than time."]

    def _time_and_cost(self, step: Step) -> list[Part]:
        pool, each = self.pool, f" per {self.piece}" if self.piece else ""
        time = rounded(pool, step.at.time)
        if step.p == 1 and self.curve.unit == "core":
            return [time, each]
        return [time, each, ", at a cost of ", rounded(pool, self.of(step)), f" {self.noun}"]

    def _gain_and_cost(self, fewer: Step, more: Step) -> tuple[Term, Term]:
        costs, how = [self.of(more), self.of(fewer)], f"cost on {more.at.label} ÷ on {fewer.at.label}"
        dearer = self.pool.derive("cost_factor", costs[0].value / costs[1].value, how, costs)
        gain = speed_up(self.pool, fewer, more)
        faster = gain_beside(self.pool, gain, fewer.at.time, more.at.time, is_spoken=True)
        return faster, spoken(self.pool, dearer)

    def _against(self, chosen: Step) -> list[Part]:
        unit, fastest = self.curve.unit, self._fastest()
        if chosen is self.steps[-1]:
            node = node_figure(self.pool, "cores_per_node") if unit == "core" else None
            return [
                "That fills the node." if node and chosen.p >= node.value else "No larger count was timed."
            ]
        if fastest.p <= chosen.p or _runtime(chosen) < WORTH_IT * _runtime(fastest):
            noise = self.pool.method.limit("noise")
            larger = [step for step in self.steps if step.p > chosen.p]
            if all(exceeds(_runtime(step) / _runtime(chosen), 1 + noise) for step in larger):
                return [f"More {unit}s make it slower."]
            return [f"More {unit}s cost more, and gain next to nothing."]
        gain, dearer = self._gain_and_cost(chosen, fastest)
        when = "time matters more than cost" + (", or the node is allocated whole" if unit == "core" else "")
        return [
            *(f"If {when}, use {on(self.curve, fastest)}: that is ", gain, " as fast ("),
            *(rounded(self.pool, fastest.at.time), ") for ", dearer, f" the {self.noun}."),
        ]


def _runtime(step: Step) -> float:
    return step.at.time.value


def _value_for_money(step: Step) -> float:
    """Speed ÷ cost."""
    return 1 / (step.p * _runtime(step) ** 2)
