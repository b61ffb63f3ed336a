"""The graphs, answers and typed figures that an assessor's decisions hold."""

from collections.abc import Iterable, Iterator, Mapping

from decision_trees.answers import Answer, read_answer
from decision_trees.graph import Graph, GraphError
from decision_trees.loading import installed_graph, installed_texts, load_graph
from decision_trees.walking import Place
from perfclinic.model import units
from perfclinic.model.decisions import Decision, Kind, standing
from perfclinic.model.errors import InputError, nearest
from perfclinic.model.facts import Fact, Source
from perfclinic.model.metrics import METRICS, QUESTION_METRICS

FILE = "decisions.toml"  # The pages store only sound answers, so a faulty one was written there.


def graphs_in_force(decisions: Iterable[Decision]) -> dict[str, Graph]:
    """The installed graphs, but for those of which the assessment keeps its own version."""
    kept = {name: _kept_graph(decision) for name, decision in sorted(standing(decisions, "graph").items())}
    return {name: installed_graph(name) for name in installed_texts()} | kept


def subject_of(place: Place) -> str:
    return f"{place.graph}/{place.node}" + (f"@{place.subject}" if place.subject else "")


def in_order(decisions: Iterable[Decision], kind: Kind) -> dict[str, Decision]:
    """Those that stand, the latest last: two subjects may turn out to name one kernel."""
    latest: dict[str, Decision] = {}
    for decision in (each for each in decisions if each.kind == kind):
        latest.pop(decision.subject, None)
        latest[decision.subject] = decision
    return standing(latest.values(), kind)


def answers_given(decisions: Iterable[Decision], graphs: Mapping[str, Graph]) -> dict[Place, Answer]:
    """By the kernel's name as it was written, the latest last."""
    answers = {}
    for subject, decision in in_order(decisions, "answer").items():
        question, _, kernel = subject.partition("@")
        graph, _, node = question.partition("/")
        try:
            answers[_checked(Place(graph, node, kernel), graphs)] = read_answer(
                decision.value, note=decision.reason, author=decision.author, time=decision.time
            )
        except GraphError as error:
            raise InputError(f'{FILE}, answer "{subject}": {error}') from None
    return answers


def _checked(place: Place, graphs: Mapping[str, Graph]) -> Place:
    if place.graph not in graphs:
        cure = f'write its subject as "graph/question" with one of: {", ".join(sorted(graphs))}'
        raise GraphError(f'the graph "{place.graph}" is not installed; {cure}')
    questions = {question.id.lower(): question for question in graphs[place.graph].questions}
    question = questions[nearest(place.node, questions)]
    if question.id != place.node:
        raise GraphError(f'no such question; the nearest is "{place.graph}/{question.id}"')
    if place.subject and not question.subject:
        raise GraphError(f"{question.id} is asked of the whole run; remove @{place.subject}")
    return place


def _kept_graph(decision: Decision) -> Graph:
    place = f'{FILE}, graph "{decision.subject}"'
    if not isinstance(decision.value, str):
        raise InputError(f"{place}: the value must be the text of a graph's data file")
    if decision.value == installed_texts().get(decision.subject):
        return installed_graph(decision.subject)
    try:
        graph = load_graph(decision.value, place, facts=QUESTION_METRICS)
    except GraphError as error:
        raise InputError(str(error)) from None
    if graph.id != decision.subject:
        raise InputError(f'{place}: the text is that of the graph "{graph.id}"; make the two names agree')
    return graph


FLAGS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


def parse_figure(metric: str, typed: str) -> float:
    """In base units. The error says what is wrong; the caller adds where."""
    value = _number(metric, typed)
    if why := impossible(metric, value, typed):
        raise InputError(why)
    return value


def impossible(metric: str, value: float, typed: str) -> str:
    if METRICS[metric].unit == "ratio" and abs(value) > 1 and not METRICS[metric].unbounded:
        return f"“{typed}” is more than the whole. Write a share of at most 100 %."
    return ""


def _number(metric: str, typed: str) -> float:
    unit = METRICS[metric].unit
    if unit == "flag":
        if typed.strip().lower() not in FLAGS:
            raise InputError(f"“{typed}” is neither yes nor no. Write one of them.")
        return FLAGS[typed.strip().lower()]
    value = units.PARSERS.get(unit, units.parse_number)(typed)
    if value < 0 and not METRICS[metric].signed:
        raise InputError(f"“{typed}” is negative. Leave it empty if it was not measured.")
    if unit == "ratio" and value > 1 and "%" not in typed:
        raise InputError(f"“{typed}” is more than the whole. Write a share as 0.3 or as 30 %.")
    return value


def typed_figures(decisions: Iterable[Decision]) -> Iterator[Fact]:
    """A "figure" decision's subject is a metric, or metric@kernel. Some may be `impossible`."""
    for key, decision in in_order(decisions, "figure").items():
        metric, _, subject = key.partition("@")
        try:
            if metric not in QUESTION_METRICS:
                raise InputError(
                    f"no question compares it. Did you mean {nearest(metric, QUESTION_METRICS)}?"
                )
            value = _number(metric, str(decision.value))
        except InputError as error:
            raise InputError(f'decisions.toml, figure "{key}": {error}') from error
        source = Source("entry", f"figure.{metric}", place=decision.reason, text=str(decision.value))
        yield Fact(metric, value, source, scope=subject)
