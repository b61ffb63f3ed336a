"""What each count gains and costs, and the count to run on."""

from collections.abc import Iterator

from perfclinic.model.facts import Fact, Term
from perfclinic.model.formatting import percent
from perfclinic.model.insights import Row, Statement, Table
from perfclinic.model.verdicts import exceeds, reaches
from perfclinic.rubrics.insights.wording import Part, on, rounded, speed_up, times
from perfclinic.rubrics.scaling.curves import Curve, Step
from perfclinic.selection.node import node_figure
from perfclinic.selection.pool import Pool


class Costs:
    def __init__(self, pool: Pool, curve: Curve) -> None:
        self.pool, self.curve, self.steps = pool, curve, curve.counted
        self.node = node_figure(pool, "cores_per_node") if curve.unit == "node" else None
        # Whole nodes are paid for, however many of their cores a run uses.
        widths = {step.at.runs[0].workers / step.p for step in self.steps}
        self.width = self.node.value if self.node else widths.pop() if len(widths) == 1 else 0
        if not self.node and any(not (s.at.runs[0].cores or s.at.runs[0].threads) for s in self.steps):
            self.width = 1 if curve.unit == "core" else 0  # A rank may have several cores.
        self.noun = "core-hours" if self.width else "node-hours"
        self.piece = next((step.at.runs[0].piece for step in self.steps), "")

    def of(self, step: Step) -> Fact:
        at, width = step.at, self.width or 1
        factor = f" × {width:g} cores" if self.curve.unit == "node" and self.width else ""
        return self.pool.derive(
            "core_hours" if self.width else "node_hours",
            step.p * width * at.time.value / 3600,
            f"{self.curve.unit}s{factor} × runtime ÷ 3600 s",
            [at.count, at.time, *filter(None, [self.node])],
            at.label,
        )

    def table(self) -> Table:
        pool, curve, rows = self.pool, self.curve, []
        for step in self.steps:
            cells: list[Term] = [rounded(pool, step.at.time)]
            if curve.is_fixed:
                cells.append(times(pool, speed_up(pool, self.steps[0], step)))
            cells += [pool.term(step.efficiency), rounded(pool, self.of(step))]
            rows.append(Row(str(step.p), tuple(cells)))
        columns = ["Runtime", "Speed-up", "Efficiency", self.noun.capitalize()]
        title, note = "Speed-up and cost", f"Speed-up is over {on(curve, self.steps[0])}."
        if not curve.is_fixed:
            columns.remove("Speed-up")
            title, note = "Cost", "The problem grows with the count, so no count is the one to run on."
        if self.piece:
            note += f" Runtime and cost are those of one {self.piece}, worked out from the rates."
        return Table("cost", title, f"{curve.unit.capitalize()}s", tuple(columns), tuple(rows), note)

    def count_to_run_on(self) -> Iterator[Statement]:
        pool, curve, limit = self.pool, self.curve, self.pool.method.efficiency_high
        holding = [step for step in self.steps if reaches(step.efficiency.value, limit)]
        fastest = min(self.steps, key=_runtime)
        if not holding:
            none: list[Part] = [f"No count holds {percent(limit)} efficiency. The fastest is "]
            none += [on(curve, fastest), ", at ", *self._time_and_cost(fastest), "."]
            yield Statement("count-to-run-on", "No count is efficient", pool.terms(*none), is_headline=True)
            return
        best = min(holding, key=_runtime)
        parts: list[Part] = [f"It is the fastest count that holds {percent(limit)} efficiency: "]
        parts += [*self._time_and_cost(best), ". ", *self._against(best, fastest)]
        where = "Within a node" if curve.unit == "core" else "Across nodes"
        title = f"{where}, run on {on(curve, best)}"
        yield Statement("count-to-run-on", title, pool.terms(*parts), is_headline=True)

    def _time_and_cost(self, step: Step) -> list[Part]:
        pool, each = self.pool, f" per {self.piece}" if self.piece else ""
        return [rounded(pool, step.at.time), " for ", rounded(pool, self.of(step)), f" {self.noun}{each}"]

    def _against(self, best: Step, fastest: Step) -> list[Part]:
        pool, noise = self.pool, self.pool.method.limit("noise")
        if best is self.steps[-1]:
            return ["No larger count was timed."]
        gain = speed_up(pool, best, fastest)
        if not exceeds(gain.value, 1 + noise):
            return [f"No other count is over {percent(noise)} faster."]
        costs = [self.of(fastest), self.of(best)]
        how = f"cost on {fastest.at.label} ÷ on {best.at.label}"
        dearer = pool.derive("cost_factor", costs[0].value / costs[1].value, how, costs)
        return [
            *(
                f"The fastest of all, {on(self.curve, fastest)}, is ",
                times(pool, gain),
                " as fast and costs ",
            ),
            *(times(pool, dearer), " as much: ", *self._time_and_cost(fastest), "."),
        ]


def _runtime(step: Step) -> float:
    return step.at.time.value
