"""A result with a time budget, flame graphs and a finding's places, all made by hand."""

from dataclasses import replace

from perfclinic.model.facts import Fact, Source, Term
from perfclinic.model.formatting import figure
from perfclinic.model.summary import Summary
from perfclinic.model.time_spent import Budget, BudgetPart, Flame, Growth, SourceLine, Spot, TimeSpent
from tests.reports.walked import ONE_BIG_TASK, walked

KERNEL = (
    "void flow::detail::Stencil<double, std::array<int, 3ul>, flow::Periodic<flow::Grid<3> > >"
    "::sweep<true>(std::vector<double, std::allocator<double> >&, int) const"
)
LINES = ("for (int i = 0; i < n; i++) {", "\t// <b>hot</b> ```", "\tu[i] = pow(v[i], 2);", "}")


def calls(name, seconds, *callees, kind="own"):
    return Flame(name, seconds, kind, "/home/ada/flow/src/solve.cpp:99" if kind == "own" else "", callees)


def flame(waiting):
    sweep = calls(KERNEL, 6, calls("pow", 3, kind="library"))
    halo = calls("halo", waiting, calls("MPI_Wait", waiting, kind="mpi"))
    save = calls("<i>save", 1, calls("write", 0.5, kind="io"))
    solve = calls("solve", 6 + waiting, sweep, halo)
    return calls("All", 8 + waiting, calls("main", 8 + waiting, solve, save))


def profiled(result=None):
    result = result or walked(ONE_BIG_TASK)
    facts = dict(result.facts)

    def term(metric, value):
        fact = Fact(metric, value, Source("derived", f"figure {len(facts)}"))
        facts[fact.id] = fact
        return Term(figure(fact), fact.id)

    def spot(function, file, line, share, texts=()):
        source = tuple(SourceLine(number, f"    {text}") for number, text in enumerate(texts, line - 2))
        return Spot(function, file, line, share, term("place_share", share), source)

    def budget(workers, layout, wall, waiting, shares):
        parts = tuple(
            BudgetPart(name, share * workers * wall, share, term("budget_share", share), tuple(where))
            for name, share, *where in shares
        )
        return Budget(
            f"{workers}.profile",
            "perf",
            workers,
            layout,
            wall,
            term("elapsed", wall),
            4000,
            parts,
            flame(waiting),
        )

    sweep = spot(KERNEL, "/home/ada/flow/src/solve.cpp", 99, 0.3, LINES)
    halo = spot("halo", "/home/ada/flow/mpi/util.c", 7, 0.2, ["int private_line;"])
    save = spot("<i>save", "/home/ada/flow/io/util.c", 12, 0.05)
    budgets = (
        budget(1, "1 rank", 10, 0.01, [("useful", 0.9, sweep), ("io", 0.1, save)]),
        budget(4, "4 ranks", 5, 4, [
            ("useful", 0.45, sweep, spot("main", "", 0, 0.1)), ("imbalance", 0.25, sweep),
            ("mpi_waiting", 0.2, halo), ("io", 0.05, save), ("unexplained", 0.05),
        ]),
    )  # fmt: skip
    growth = Growth(halo, 0.01, 4, term("sampled_time", 0.01), term("sampled_time", 4))
    where = (sweep, halo, spot("stripped", "", 0, 0.04))
    findings = [
        replace(found, where=where, fitted_remedy="Move the boundaries.")
        for found in result.diagnosis.findings
    ]
    return replace(
        result,
        time_spent=TimeSpent(budgets, (growth,), ("Build with -g to see <lines>.",)),
        diagnosis=replace(result.diagnosis, findings=tuple(findings)),
        summary=Summary(),  # So that it is written from these.
        facts=facts,
        figures={key: figure(fact) for key, fact in facts.items()} | result.figures,
    )
