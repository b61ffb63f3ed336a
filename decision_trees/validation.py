"""What makes a graph walkable: every answer leads somewhere, and every path ends."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from difflib import get_close_matches

import networkx as nx

from decision_trees.graph import Condition, Graph, GraphError


def as_network(graph: Graph) -> "nx.DiGraph[str]":
    network: nx.DiGraph[str] = nx.DiGraph(name=graph.title)
    network.add_nodes_from((node.id, {"label": node.title}) for node in graph.nodes.values())
    network.add_edges_from((question.id, target, {"label": side}) for question, side, target in graph.edges)
    network.add_edges_from((start, end, {"label": ""}) for start, _, end in graph.asides if "/" not in end)
    return network


def validate(graph: Graph, facts: Collection[str] | None = None) -> None:
    _check_names(graph)
    for question in graph.questions:
        for condition in question.conditions:
            _check_condition(f"question {question.id}", condition, facts)
    for outcome in graph.outcomes:
        for condition in outcome.conditions:
            _check_condition(f"outcome {outcome.id}", condition, facts)
    _check_questions(graph)
    _check_asides(graph)
    network = as_network(graph)
    if not nx.is_directed_acyclic_graph(network):
        cycle = [edge[0] for edge in nx.find_cycle(network)]
        raise GraphError(f"{' → '.join([*cycle, cycle[0]])} is a cycle; point one of these answers elsewhere")
    reached = {graph.root.id, *nx.descendants(network, graph.root.id)}
    if lost := [name for name in network if name not in reached]:
        raise GraphError(
            f"{', '.join(lost)} cannot be reached from {graph.root.id}; lead an answer there or remove it"
        )
    for outcome in graph.outcomes:
        for name in outcome.rests_on:
            if "/" not in name and name not in nx.ancestors(network, outcome.id):
                raise GraphError(f"outcome {outcome.id}: {name} is not on the way here; take it off rests_on")


def validate_together(graphs: Mapping[str, Graph]) -> None:
    """Every jump lands on a question, and no way through several graphs comes round again."""
    network: nx.DiGraph[str] = nx.DiGraph()
    for graph in graphs.values():
        for start, _, end in (*((q.id, side, target) for q, side, target in graph.edges), *graph.asides):
            network.add_edge(f"{graph.id}/{start}", end if "/" in end else f"{graph.id}/{end}")
    questions = {f"{graph.id}/{question.id}" for graph in graphs.values() for question in graph.questions}
    for graph in graphs.values():
        for jump in (
            name for outcome in graph.outcomes for name in (outcome.id, outcome.further) if "/" in name
        ):
            if jump not in questions:
                raise GraphError(f"{graph.id} jumps to {jump}, which does not exist; add it or mend the jump")
    if not nx.is_directed_acyclic_graph(network):
        cycle = [edge[0] for edge in nx.find_cycle(network)]
        raise GraphError(f"{' → '.join([*cycle, cycle[0]])} is a cycle; point one of these answers elsewhere")


def _check_condition(place: str, condition: Condition, facts: Collection[str] | None) -> None:
    compares = [bool(condition.fact), condition.op is not None, condition.threshold is not None]
    if [any(compares), bool(condition.all), bool(condition.any)].count(True) != 1 or any(compares) != all(
        compares
    ):
        raise GraphError(f"{place}: a condition has fact, op and threshold, or else one of all and any")
    if condition.if_unmeasured is not None and not condition.fact:
        raise GraphError(f"{place}: if_unmeasured belongs to one comparison; put it beside a fact")
    if not math.isfinite(condition.threshold or 0):
        raise GraphError(f"{place}: the threshold of {condition.fact} is not a number; give one")
    if condition.fact and facts is not None and condition.fact not in facts:
        nearest = "".join(get_close_matches(condition.fact, sorted(facts), 1, 0))
        raise GraphError(f'{place}: the fact "{condition.fact}" is unknown; the nearest is "{nearest}"')
    for part in condition.all + condition.any:
        _check_condition(place, part, facts)


def _check_names(graph: Graph) -> None:
    names = [question.id for question in graph.questions] + [outcome.id for outcome in graph.outcomes]
    for ids in (names, [recipe.id for recipe in graph.recipes]):
        if repeated := [name for name, count in Counter(ids).items() if count > 1]:
            raise GraphError(f"the id {repeated[0]} is used twice; rename one")
    for outcome in graph.outcomes:
        if (outcome.kind == "jump") != ("/" in outcome.id):
            raise GraphError(
                f'outcome {outcome.id}: a jump, and only a jump, has an id like "graph/question"'
            )
        if outcome.id.startswith(f"{graph.id}/"):
            raise GraphError(
                f"outcome {outcome.id}: a jump leads to another graph; name the question instead"
            )


def _check_questions(graph: Graph) -> None:
    nodes, recipes = graph.nodes, {recipe.id for recipe in graph.recipes}
    for question, side, target in graph.edges:
        if target not in nodes:
            raise GraphError(
                f'question {question.id}: {side} = "{target}" is a dead end; '
                "add a question or an outcome with that id"
            )
    for question in graph.questions:
        if question.yes == question.no:
            raise GraphError(f"question {question.id}: both answers lead to {question.yes}; change one")
        if (question.published or question.published_edges) and not graph.publisher:
            raise GraphError(f"question {question.id} is marked as published; name the graph's publisher")
        for tool in question.tools:
            if tool.recipe and tool.recipe not in recipes:
                raise GraphError(f'question {question.id}: there is no recipe "{tool.recipe}"; add it')


def _check_asides(graph: Graph) -> None:
    questions = {question.id for question in graph.questions}
    flaws = {outcome.id for outcome in graph.outcomes if outcome.kind != "jump"}
    for question in graph.questions:
        if question.so_far and question.so_far not in flaws:
            raise GraphError(f'question {question.id}: so_far = "{question.so_far}" is no outcome; name one')
        if question.so_far and question == graph.root:
            raise GraphError(
                f"question {question.id}: nothing is known before the first question; remove so_far"
            )
        if question.optional and question.target(question.optional) not in questions:
            raise GraphError(f"question {question.id}: optional must name a side that leads to a question")
    for outcome in graph.outcomes:
        if outcome.further_when and not outcome.further:
            raise GraphError(f"outcome {outcome.id}: further_when needs a question to go on to; add further")
        if outcome.further and outcome.kind == "jump":
            raise GraphError(f"outcome {outcome.id}: a jump goes on by itself; remove further")
        if outcome.further.startswith(f"{graph.id}/"):
            raise GraphError(f"outcome {outcome.id}: further names its own graph; give the question alone")
        if outcome.further and "/" not in outcome.further and outcome.further not in questions:
            raise GraphError(f'outcome {outcome.id}: further = "{outcome.further}" is no question; name one')
