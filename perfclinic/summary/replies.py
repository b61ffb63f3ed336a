"""What was run, where the time goes, and how to run it meanwhile. Each says so where it is not known."""

from collections.abc import Iterable, Iterator, Sequence

from perfclinic.model.facts import Term
from perfclinic.model.formatting import counted, listed
from perfclinic.model.insights import COUNT_TO_RUN_ON, IDLE_CORES, Statement
from perfclinic.model.names import function_name, shortened
from perfclinic.model.places import Places
from perfclinic.model.result import Hotspot, Point, Profile, Result, Series
from perfclinic.model.summary import Reply
from perfclinic.model.time_spent import Budget, BudgetPart
from perfclinic.model.verdicts import FLAWED

MOST_SIGNS, MOST_HOTSPOTS, LONGEST_NAME = 2, 3, 44
LONGEST_COMMAND = 120  # The section on the runs has a longer one.
LEAST_PART = 0.05
Phrase = Sequence[Term | str]


def replies(result: Result) -> list[Reply]:
    return [
        Reply("run", tuple(_what_was_run(result))),
        Reply("time", tuple(_where_the_time_goes(result))),
        Reply("meanwhile", tuple(_how_to_run(result))),
    ]


def _what_was_run(result: Result) -> Iterator[Statement]:
    code, machine = (result.description.get(section, {}) for section in ("code", "machine"))
    setup = result.setup
    program = _brief(code.get("name") or setup.of("program") or result.folder, 80)
    version = _brief(code.get("revision") or setup.of("version"), 40)
    case = _brief(code.get("benchmark") or setup.of("input"), 140).rstrip(".")
    hardware = [machine.get("processor") or setup.of("processor"), setup.of("gpu")]
    parts = listed([_brief(each, 60) for each in hardware if each])
    name = _brief(machine.get("name") or setup.of("machine"), 60)
    where = f"{name} ({parts})" if name and parts else name or parts
    what = " ".join(filter(None, [program or "A program that the files do not name", version]))
    yield _said("workload", [f"{what}, on {where or 'a machine that is not recorded'}."])
    if case:
        yield _said("benchmark", [f"The benchmark is “{case}”."])
    if " " in (command := setup.of("command")) and len(command) <= LONGEST_COMMAND:
        yield _said("command", [f"The command is “{_brief(command, LONGEST_COMMAND)}”."])
    timed = [series for rubric in result.ordered_rubrics for series in _leading(rubric.series)]
    timed = timed or [rubric.lone for rubric in result.ordered_rubrics if rubric.lone]
    if result.selected.candidates:
        timed = []
    for series in timed:
        yield _said("runtime", _runtimes(series))
    if not timed:
        yield _said("runtime", _other_runtime(result))


def _leading(every: Sequence[Series]) -> list[Series]:
    """The scored one, or else the only one."""
    timed = [series for series in every if any(point.counts for point in series.points)]
    return [series for series in timed if series.scored][:1] or (timed if len(timed) == 1 else [])


def _runtimes(series: Series) -> Phrase:
    points = [point for point in series.points if point.counts]
    is_fixed = series.kind == "strong"
    fastest = [min(points, key=lambda point: point.time)] if is_fixed else []
    shown = sorted({points[0], *fastest, points[-1]}, key=lambda point: point.count)

    def at(point: Point) -> Phrase:
        return [point.time_term, f" on {counted(point.count, series.unit)}"]

    subject = f"one {series.piece}" if series.piece else "a run"
    subject = f"Across nodes, {subject}" if series.unit == "node" else subject.capitalize()
    caveat = ", as the problem grows" if series.scored else ", perhaps of different problems"
    return [f"{subject} takes ", *_joined(map(at, shown)), "." if is_fixed or not shown[1:] else f"{caveat}."]


def _other_runtime(result: Result) -> Phrase:
    if result.selected.candidates or any(rubric.series for rubric in result.ordered_rubrics):
        return ["The files hold several sets of runs, and which of them is the benchmark is not settled."]
    if budgets := result.time_spent.budgets:
        return ["With the profiler, a run takes ", budgets[0].wall_term, f" on {budgets[0].layout}."]
    metrics = ("elapsed", "gpu_runtime", "io_runtime", "porting_runtime")
    runtimes = sorted(
        (f for f in result.facts.values() if f.metric in metrics), key=lambda f: (f.value, f.id)
    )
    if not runtimes:
        return ["How long a run takes is not known."]
    least, most = (Term(result.figures[fact.id], fact.id) for fact in (runtimes[0], runtimes[-1]))
    if least.text == most.text:
        return ["The runtime on record is ", least, "."]
    return ["The runtimes on record are from ", least, " to ", most, "."]


def _where_the_time_goes(result: Result) -> Iterator[Statement]:
    if result.selected.candidates:
        yield _said("not-known", ["That depends on which runs are the benchmark."])
        return
    spent = result.time_spent
    if spent.budgets:
        yield _said("budget", _budget(spent.budgets[-1], Places(result)))
    yield from (_said("remark", [remark]) for remark in spent.remarks[:1])
    if spent.budgets:
        return
    if result.profiles and not spent.remarks:  # Without a budget, a remark says why they decide nothing.
        yield _said("hotspots", _hotspots(result, result.profiles[0]))
    if (io := result.rubrics["io"]).verdict in FLAWED and not io.override:
        yield _said("io", [io.summary])
    elif not (result.profiles or spent.remarks):
        yield _said("not-known", ["The evidence does not show which functions take the time."])
    signs: dict[str, Statement] = {}
    for each in result.headlines:
        if each.id not in (COUNT_TO_RUN_ON, IDLE_CORES):
            signs.setdefault(each.id, each)
    # What a program or a layout shows comes nearer to a cause than the curve's shape does.
    yield from sorted(signs.values(), key=lambda each: each.id in ("plateau", "slow-down"))[:MOST_SIGNS]


def _budget(budget: Budget, places: Places) -> Phrase:
    def told(part: BudgetPart) -> Phrase:
        names = [place.spot.function for place in places.of(part.where[:2]) if place.spot.share >= LEAST_PART]
        functions = listed([function_name(name, names, LONGEST_NAME) for name in dict.fromkeys(names)])
        where = f" (most in {functions})" if functions and part.name == "useful" else ""
        return [part.share_term, f" {AS_A_SHARE[part.name]}{where}"]

    parts = sorted((part for part in budget.parts if part.share >= LEAST_PART), key=lambda part: -part.share)
    whose = "the time" if budget.workers == 1 else "the cores' time"
    return [f"Of {whose} on {budget.layout}, ", *_joined(map(told, parts[:4]), ", and "), "."]


AS_A_SHARE = {
    "useful": "goes to the program's own work",
    "gpu": "goes to driving the GPU and waiting for it",
    "serial": "is lost while one core works and the others wait",
    "imbalance": "is lost waiting for those that have more work",
    "synchronisation": "is lost at locks and barriers",
    "management": "goes to managing threads",
    "mpi_transfer": "goes to sending messages",
    "mpi_waiting": "is lost waiting for messages",
    "mpi": "goes to sending and waiting for messages",
    "io": "goes to files",
    "system": "goes to the operating system",
    "unexplained": "is start-up or unexplained",
}


def _hotspots(result: Result, profile: Profile) -> Phrase:
    def told(spot: Hotspot) -> Phrase:
        name = function_name(spot.name, profile.names, LONGEST_NAME)
        return [spot.share_term, f" in “{name}”" if profile.noun == "Timer" else f" in {name}"]

    if result.facts[profile.hotspots[0].share_term.fact].metric == "instruction_share":
        whole = "The instructions counted"
    else:
        wholes = {"Timer": "The time on the program's own timers", "Kernel": "The time in GPU kernels"}
        whole = wholes.get(profile.noun, "The profiled time")
    leading = _joined(map(told, profile.hotspots[:MOST_HOTSPOTS]))
    return [f"{whole} ({shortened(profile.file, 60)}): ", *leading, "."]


def _how_to_run(result: Result) -> Iterator[Statement]:
    if result.selected.candidates:
        yield _said("not-known", ["No count can be advised until the benchmark is chosen."])
        return
    if advice := [each for each in result.headlines if each.id == COUNT_TO_RUN_ON]:
        yield from advice
        if any(each.outcome.kind == "redo" for each in result.diagnosis.findings):
            yield _said("provisional", ["This is provisional until the runs are measured again."])
        return
    scaling = [result.rubrics[name] for name in ("intra_node", "inter_node")]
    if any(each.id == IDLE_CORES for each in result.headlines):
        text = "On fewer cores, as recommended above."
    elif any(rubric.question for rubric in scaling):
        text = "No count can be advised until the question above is answered."
    elif any(series.points[1:] for rubric in scaling for series in rubric.series):
        text = "No count can be advised until one fixed problem is timed on several counts."
    elif result.selected.left_out:
        text = "Not known, because runs were left out. Time them again, on several counts of cores."
    else:
        text = "As you do now. No other way to run it was timed, so none can be advised."
    yield _said("not-known", [text])


def _said(name: str, phrase: Phrase) -> Statement:
    return Statement(name, "", tuple(Term(each) if isinstance(each, str) else each for each in phrase))


def _joined(phrases: Iterable[Phrase], last: str = " and ") -> Phrase:
    first, *others = phrases
    joined = list(first)
    for number, phrase in enumerate(others, start=1):
        joined += [last if number == len(others) else ", ", *phrase]
    return joined


def _brief(text: object, most: int) -> str:
    """On one line, and ending at a whole word where that loses little."""
    line = " ".join(str(text).split())
    if len(line) <= most:
        return line
    space = line.rfind(" ", most - 20, most)
    return line[: space if space > 0 else most] + "…"
